"""Checksums of the strings that trees learnt from, so that a test can leave those out.

They have 32 bits, so no string can be read back, and under one other string in 50,000 collides.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from wildtext.common.storage import replacing_file
from wildtext.corpus.cleaning import CleaningRules
from wildtext.corpus.raw_strings import clean_strings


def save_seen(texts: Iterable[str], trees: Path, part: str) -> None:
    """Write `<trees>.<part>.npy`. Each command that fits some of the trees has its own part."""
    with replacing_file(trees.with_suffix(f".{part}.npy")) as draft, draft.open("wb") as file:
        np.save(file, np.unique(_checksums(texts)))


def was_seen(texts: Iterable[str], folder: Path = Path(__file__).parent) -> NDArray[np.bool_]:
    """Whether the trees in `folder`, by default the shipped ones, learnt from each string."""
    seen = [np.load(path, allow_pickle=False) for path in folder.glob("*.npy")]
    return np.isin(_checksums(texts), np.concatenate(seen))


def _checksums(texts: Iterable[str]) -> NDArray[np.uint32]:
    """Case, accents, markup, spacing and punctuation make no difference."""
    folded = (re.sub(r"\W", "", text) for text in clean_strings(texts, CleaningRules()))
    return np.array([crc32(text.encode()) for text in folded], np.uint32)
