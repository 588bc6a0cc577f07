"""Word vectors from a text file in GloVe's format: a word and its numbers on each line."""

from collections.abc import Container
from pathlib import Path

import numpy as np

from wildtext.common.errors import WildtextError
from wildtext.products.arrays import Floats


def read_glove(path: Path, wanted: Container[str]) -> dict[str, Floats]:
    """The vectors of the wanted words. The rest of the file is never held in memory."""
    vectors: dict[str, Floats] = {}
    size = 0
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, start=1):
            word, _, rest = line.rstrip().partition(" ")
            # fastText and word2vec put the count of words and their size on a first line.
            if not word or (number == 1 and word.isdigit() and rest.isdigit()):
                continue
            size = size or rest.count(" ") + 1
            # A few of GloVe's "words" hold spaces, and no title's word does.
            if word not in wanted or word in vectors or rest.count(" ") >= size:
                continue
            try:
                vectors[word] = np.array(rest.split(" "), dtype=np.float32).reshape(size)
            except ValueError as error:
                raise WildtextError(
                    f"{path}, line {number}: expected a word and {size} numbers"
                ) from error
    if not vectors:
        raise WildtextError(f"{path} has a vector for no word of the titles; is it a GloVe file?")
    return vectors
