"""Learn which terms stand for one another: translations, exonyms and abbreviations.

Two names of one record mostly say the same thing. So where one has a word that the other lacks,
and the reverse, the two words may be equivalent; and they are if many records agree.
"""

import numpy as np
from scipy import sparse

from wildtext.matcher.compiled.arrays import Indices, groups_of, ranks
from wildtext.matcher.index.schema import Kind
from wildtext.matcher.index.sources import Sources
from wildtext.matcher.text.lexicon import Role

_FEWEST_RECORDS = 3
_LOWEST_DICE = 0.3
_MOST_SYNONYMS = 3
_LONGEST_DIFFERENCE = 4


def learn_synonyms(sources: Sources, token_term: Indices, size: int) -> list[tuple[int, int]]:
    """Pairs of (term as written, term that it may stand for)."""
    rows = sources.tokens.rows
    usable = (token_term >= 0) & ~rows["unspaced"] & (rows["role"] != Role.NUMBER)
    string = groups_of(sources.tokens.offsets)[usable]
    shape = (len(sources.kind), size)
    bags = sparse.csr_array((np.ones(len(string), bool), (string, token_term[usable])), shape)

    display = np.zeros(sources.record.max(initial=0) + 1, np.int64)
    displays = np.flatnonzero(sources.kind == Kind.DISPLAY)
    display[sources.record[displays]] = displays
    others = np.flatnonzero(np.isin(sources.kind, (Kind.LABEL, Kind.ALIAS)))
    main, other = bags[display[sources.record[others]]], bags[others]
    left, right = (main > other).astype(np.float32), (other > main).astype(np.float32)
    sizes = np.diff(left.indptr), np.diff(right.indptr)
    comparable = (np.minimum(*sizes) > 0) & (np.maximum(*sizes) <= _LONGEST_DIFFERENCE)
    once = np.flatnonzero(comparable)
    left, right = left[once], right[once]

    together = (left.T @ right + right.T @ left).tocoo()
    apart = left.sum(axis=0) + right.sum(axis=0)
    written, meant, count = together.row, together.col, together.data
    # A rare translation of a common word has a low Dice score, but always comes with that word.
    strength = np.maximum(
        2 * count / (apart[written] + apart[meant]), 0.5 * count / (apart[written] + 2)
    )
    good = (count >= _FEWEST_RECORDS) & (strength >= _LOWEST_DICE)
    written, meant, strength = written[good], meant[good], strength[good]
    best = ranks(written, strength) < _MOST_SYNONYMS
    return list(zip(written[best].tolist(), meant[best].tolist(), strict=True))
