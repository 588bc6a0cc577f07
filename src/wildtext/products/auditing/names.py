"""How well each category's name fits each title, which no wrong label can change."""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from scipy import sparse

from wildtext.products.arrays import Floats, Integers

Vectors: TypeAlias = Floats | sparse.csr_matrix

_BLOCK_CELLS = 2**22


@dataclass(frozen=True)
class NameScale:
    """Turns a catalogue's cosines between titles and names into evidence."""

    spread: float
    # From 0, where names are codes or private words, to 1, where they describe their products.
    trust: float

    @classmethod
    def fit(cls, cosines: Floats, given: np.ndarray, labels: Integers) -> Self:
        """Trust is Somers' D, squared, of how a title's own category ranks among its candidates.

        Each category counts alike, so that a large one that is wrong as a whole costs little.
        """
        beaten = np.sign(cosines[given][:, None] - cosines).sum(axis=1) / (cosines.shape[1] - 1)
        somers = np.average(beaten, weights=1 / np.bincount(labels)[labels])
        return cls(float(np.sqrt(cosines.var(axis=1).mean())) + 1e-6, max(float(somers), 0) ** 2)

    def scores(self, cosines: Floats) -> Floats:
        """Standard scores among each title's candidates, times the trust."""
        return (cosines - cosines.mean(axis=1, keepdims=True)) * (self.trust / self.spread)


def name_cosines(titles: Vectors, names: Vectors, candidates: Integers) -> Floats:
    """Of each title with the names of its candidates."""
    cosines = np.empty(candidates.shape, dtype=np.float32)
    columns = (
        names.T.tocsr() if isinstance(names, sparse.csr_matrix) else names.T.astype(np.float32)
    )
    size = max(1, _BLOCK_CELLS // names.shape[0])
    for block in (slice(start, start + size) for start in range(0, len(candidates), size)):
        every = titles[block] @ columns
        every = every if isinstance(every, np.ndarray) else every.toarray()
        cosines[block] = np.take_along_axis(every, candidates[block], axis=1)
    return cosines
