"""The trained trees that come with the package, and their file format."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from wildtext.common.errors import WildtextError
from wildtext.common.storage import replacing_file
from wildtext.matcher.boosting.trees import Forest
from wildtext.matcher.compiled.arrays import Rows
from wildtext.matcher.rerank.reranker import Passes

SHIPPED = Path(str(files(__package__) / "trees.npz"))
_FORESTS = ("mentions.first", "mentions.second", "lists.first", "lists.second", "pairs")


class Trees(NamedTuple):
    mentions: Passes  # score the names that a string mentions
    lists: Passes  # score those again beside whole-string similarity
    pairs: Forest  # say whether two strings name one entity


def load_trees(path: Path = SHIPPED) -> Trees:
    with open_trees(path) as arrays:
        *passes, pairs = (
            Forest(*(arrays[f"{name}.{part}"] for part in Forest._fields)).checked()
            for name in _FORESTS
        )
    return Trees(Passes(*passes[:2]), Passes(*passes[2:]), pairs)


@contextmanager
def open_trees(path: Path) -> Iterator[Mapping[str, Rows]]:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            yield arrays
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error) as error:
        raise WildtextError(f"{path} is damaged, or holds no trees of a matcher") from error


def save_trees(trees: Trees, path: Path) -> None:
    arrays = {
        f"{name}.{part}": array
        for name, forest in zip(_FORESTS, (*trees.mentions, *trees.lists, trees.pairs), strict=True)
        for part, array in forest._asdict().items()
    }
    with replacing_file(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
