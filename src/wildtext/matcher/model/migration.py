"""Open a matcher of format 1, whose index is built again from its registry and examples."""

import logging
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import xxhash
from platformdirs import user_cache_path

from wildtext.common.errors import WildtextError
from wildtext.matcher.model import stored
from wildtext.matcher.model.building import build_parts
from wildtext.matcher.rerank.shipped import SHIPPED, load_trees
from wildtext.matcher.train.reading import Row
from wildtext.matcher.train.training import SETTINGS, train_parts
from wildtext.registry import REGISTRY
from wildtext.registry.labelled import LABELLED

_SHIPPED_WITH_FORMAT_1 = "89bdcc8a1a1b3344"  # the hash of those trees' leaves
_FEWEST_EXAMPLES = 100  # to fit trees on

_log = logging.getLogger(__name__)


def migrate(folder: Path, manifest: dict[str, Any]) -> stored.Parts:
    """The result is kept in the user's cache, since the model's own folder may be read-only."""
    digest = xxhash.xxh3_128(f"{stored.FORMAT_VERSION} {manifest.get('ror_release')}".encode())
    for path in (SHIPPED, *(folder / name for name in stored.SOURCES)):
        digest.update(memoryview(pa.memory_map(str(path)).read_buffer()))
    cached = user_cache_path("wildtext") / "migrated" / digest.hexdigest()
    with suppress(WildtextError):  # absent or damaged
        return stored.load_parts(cached)
    _log.warning("%s is from an older release; its index is being built again, once", folder)
    parts = replace(_rebuild(folder), ror_release=manifest.get("ror_release"))
    try:
        stored.save_parts(parts, cached)
    except (OSError, WildtextError) as error:
        _log.warning("the new index cannot be kept (%s), so it will be built each time", error)
    return parts


def _rebuild(folder: Path) -> stored.Parts:
    registry = _sound_table(folder / "registry.arrow", REGISTRY)
    examples = _sound_table(folder / "examples.arrow", pa.schema(list(LABELLED)[:2]))
    leaves = load_trees(folder / "trees.npz").reranker.first.leaf
    if xxhash.xxh3_64_hexdigest(leaves.tobytes()) == _SHIPPED_WITH_FORMAT_1:
        return build_parts(registry, examples, load_trees(), with_doubts=True)
    rows = [Row(row["text"], "|".join(row["ids"])) for row in examples.to_pylist() if row["ids"]]
    if len(rows) >= _FEWEST_EXAMPLES:
        with suppress(WildtextError):  # they give nothing to learn from
            return replace(train_parts(rows, registry, SETTINGS, seed=0), examples=examples)
    _log.warning("it has too few examples to fit its own trees again, and gets the package's")
    return build_parts(registry, examples, load_trees())


def _sound_table(path: Path, schema: pa.Schema) -> pa.Table:
    """Format 1 has no checksums, and Arrow follows a damaged offset wherever it leads."""
    table = stored.read_table(path)
    table.validate(full=True)
    return table.select(schema.names).cast(schema)
