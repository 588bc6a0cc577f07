"""The trained trees that come with the package, and their file format."""

import zlib
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from wildtext.common.errors import WildtextError
from wildtext.common.storage import replacing_file
from wildtext.matcher.rerank.reranker import Reranker
from wildtext.matcher.rerank.trees import Forest


class Trees(NamedTuple):
    reranker: Reranker
    verifier: Forest  # says whether two strings name the same institution


SHIPPED = Path(str(files(__package__) / "trees.npz"))


def load_trees(path: Path = SHIPPED) -> Trees:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            first, second, verifier = (
                Forest(*(arrays[f"{name}.{part}"] for part in Forest._fields)).checked()
                for name in ("first", "second", "verifier")
            )
            names = arrays["feature_names"]
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error) as error:
        raise WildtextError(f"{path} is damaged, or holds no trees of a matcher") from error
    return Trees(Reranker(first, second, names), verifier)


def load_own_trees(path: Path) -> Trees:
    trees = load_trees(path)
    if np.setdiff1d(trees.reranker.feature_names, load_trees().reranker.feature_names).size:
        raise WildtextError(f"{path} uses features that this release lacks; fit the trees again")
    return trees


def save_trees(trees: Trees, path: Path) -> None:
    forests = {
        "first": trees.reranker.first,
        "second": trees.reranker.second,
        "verifier": trees.verifier,
    }
    arrays = {
        f"{name}.{part}": array
        for name, forest in forests.items()
        for part, array in forest._asdict().items()
    }
    with replacing_file(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, feature_names=trees.reranker.feature_names, **arrays)
