"""Open a matcher of format 1 or 2.

Its index folds words otherwise than format 3 does, so it is built or trained again from the
registry and the strings that it holds.
"""

import logging
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import xxhash
from platformdirs import user_cache_path

from wildtext.common import storage
from wildtext.common.errors import WildtextError
from wildtext.matcher.boosting.trees import Forest
from wildtext.matcher.model import stored
from wildtext.matcher.model.stored import Artifacts, read_table
from wildtext.matcher.rerank.reranker import Passes
from wildtext.matcher.rerank.shipped import SHIPPED, Trees, load_trees, open_trees

_ONCE_SHIPPED = ("89bdcc8a1a1b3344", "41cebadce7c19c75")  # the hashes of those trees' leaves
_FEWEST_EXAMPLES = 100  # to train on

_log = logging.getLogger(__name__)


def read_own_trees(path: Path) -> Trees:
    """A file from before format 3 has the trees for mentions; the others are the package's."""
    with open_trees(path) as arrays:
        if "feature_names" not in arrays:
            return load_trees(path)
        names = arrays["feature_names"]
        names = np.strings.replace(names, "promise", "prescore")
        names = np.strings.replace(names, "renown", "popularity")
        passes = []
        for name in Passes._fields:
            feature, threshold, leaf = (arrays[f"{name}.{part}"] for part in Forest._fields[:3])
            passes.append(Forest(feature, threshold, leaf, names[: feature.max() + 1]).checked())
    return load_trees()._replace(mentions=Passes(*passes))


def migrate(folder: Path, manifest: dict[str, Any]) -> Artifacts:
    """The result is kept in the user's cache, since the model's own folder may be read-only."""
    is_trained = stored.LABELS in manifest.get("files", ())
    digest = xxhash.xxh3_128(f"{stored.FORMAT_VERSION} {manifest.get('ror_release')}".encode())
    sources = (stored.REGISTRY, stored.EXAMPLES, stored.TREES, *[stored.LABELS] * is_trained)
    for path in (SHIPPED, *(folder / name for name in sources)):
        digest.update(memoryview(pa.memory_map(str(path)).read_buffer()))
    cached = user_cache_path("wildtext") / "migrated" / digest.hexdigest()
    with suppress(WildtextError):  # absent or damaged
        return stored.read_artifacts(cached, storage.read_manifest(cached))
    _log.warning("%s is from an older release; its index is being built again, once", folder)
    artifacts = _rebuild(folder, manifest["format_version"], is_trained)
    artifacts = replace(artifacts, ror_release=manifest.get("ror_release"))
    try:
        stored.save_artifacts(artifacts, cached)
    except (OSError, WildtextError) as error:
        _log.warning("the new index cannot be kept (%s), so it will be built each time", error)
    return artifacts


def _rebuild(folder: Path, version: int, is_trained: bool) -> Artifacts:
    """No encoder is used, so the model needs no more than it did."""
    from wildtext.matcher.model.building import build_artifacts
    from wildtext.matcher.train.labels import Labelled
    from wildtext.matcher.train.reading import Row
    from wildtext.matcher.train.training import SETTINGS, Trainer, train_artifacts
    from wildtext.registry import REGISTRY
    from wildtext.registry.labelled import LABELLED

    registry = _sound_table(folder / stored.REGISTRY, REGISTRY)
    if is_trained:
        labels = read_table(folder / stored.LABELS)
        artifacts = Trainer(Labelled.from_table(labels, registry), SETTINGS, seed=0).train()
        assert artifacts.trained is not None
        return replace(artifacts, trained=replace(artifacts.trained, labels=labels))
    examples = _sound_table(folder / stored.EXAMPLES, pa.schema(list(LABELLED)[:2]))
    with open_trees(folder / stored.TREES) as arrays:
        leaves = dict(arrays)["first.leaf"]  # all are read, so that any damage is reported
    if xxhash.xxh3_64_hexdigest(leaves.tobytes()) in _ONCE_SHIPPED:
        return build_artifacts(registry, examples, load_trees(), use_encoder=False)
    if version > 1:
        trees = read_own_trees(folder / stored.TREES)
        return build_artifacts(registry, examples, trees, use_encoder=False)
    rows = [Row(row["text"], "|".join(row["ids"])) for row in examples.to_pylist() if row["ids"]]
    if len(rows) >= _FEWEST_EXAMPLES:
        with suppress(WildtextError):  # they give nothing to learn from
            return replace(train_artifacts(rows, registry, SETTINGS, seed=0), examples=examples)
    _log.warning("it has too few examples to fit its own trees again, and gets the package's")
    return build_artifacts(registry, examples, load_trees(), use_encoder=False)


def _sound_table(path: Path, schema: pa.Schema) -> pa.Table:
    """Format 1 has no checksums, and Arrow follows a damaged offset wherever it leads."""
    table = read_table(path)
    table.validate(full=True)
    return table.select(schema.names).cast(schema)
