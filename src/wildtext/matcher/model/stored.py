"""A matcher's folder.

It holds what the model was built from as well as the index, so that a later release with another
index can rebuild it.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from wildtext.common import storage
from wildtext.common.errors import WildtextError
from wildtext.matcher.index.files import load_index, save_index
from wildtext.matcher.index.schema import Index
from wildtext.matcher.rerank.shipped import Trees, load_trees, save_trees

if TYPE_CHECKING:
    from wildtext.matcher.train.learned import Learned

KIND, FORMAT_VERSION = "matcher", 2
SOURCES = ("registry.arrow", "examples.arrow", "trees.npz")
LEARNED = "learned"

# An example that the index leaves out, beside what its string names by the registry alone.
DOUBTED = pa.schema(
    {
        **dict.fromkeys(("text", "id", "name", "match_id", "match_name"), pa.string()),
        "match_confidence": pa.float64(),
    }
)


@dataclass(frozen=True)
class Parts:
    registry: pa.Table
    examples: pa.Table
    index: Index
    trees: Trees
    summary: dict[str, int]
    ror_release: str | None = None
    doubted_examples: pa.Table = field(default_factory=lambda: pa.Table.from_batches([], DOUBTED))
    learned: "Learned | None" = None  # what `train` adds


def save_parts(parts: Parts, folder: Path) -> None:
    storage.check_model_target(folder)
    with storage.replacing_folder(folder) as draft:
        for name, table in (("registry", parts.registry), ("examples", parts.examples)):
            with pa.ipc.new_file(draft / f"{name}.arrow", table.schema) as writer:
                writer.write_table(table)
        save_index(parts.index, draft / "index")
        save_trees(parts.trees, draft / "trees.npz")
        if parts.learned is not None:
            parts.learned.save(draft / LEARNED)
        storage.write_manifest(
            draft, KIND, FORMAT_VERSION, summary=parts.summary, ror_release=parts.ror_release
        )


def load_parts(folder: Path, is_default: bool = False) -> Parts:
    storage.restore_folder(folder)
    if is_default and not folder.exists():
        raise WildtextError(
            "there is no model yet; run `wildtext fetch ror`, or name a model with --model"
        )
    folder = _latest_version(folder)
    manifest = storage.read_manifest(folder, KIND, FORMAT_VERSION)
    try:
        if manifest["format_version"] == 1:
            from wildtext.matcher.model.migration import migrate

            return migrate(folder, manifest)
        registry, examples = (read_table(folder / name) for name in SOURCES[:2])
        index, trees = load_index(folder / "index"), load_trees(folder / "trees.npz")
        parts = Parts(
            registry, examples, index, trees, manifest["summary"], manifest.get("ror_release")
        )
        if any(name.startswith(f"{LEARNED}/") for name in manifest["files"]):
            from wildtext.matcher.train.learned import Learned

            return replace(parts, learned=Learned.load(folder / LEARNED))
        return parts
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        raise WildtextError(f"{folder} is damaged ({error}); build the model again") from error


def read_table(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def _latest_version(folder: Path) -> Path:
    """A pipeline keeps each version in a folder of its own; their parent stands for the last."""
    if (folder / storage.MANIFEST).exists():
        return folder
    versions = sorted(folder.glob(f"[0-9]*/{folder.name}/{storage.MANIFEST}"))
    return versions[-1].parent if versions else folder
