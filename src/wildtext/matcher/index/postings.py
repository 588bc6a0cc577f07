"""The inverted index from terms to names."""

import numpy as np

from wildtext.matcher.compiled.arrays import Ragged, Rows, ragged, records
from wildtext.matcher.index.schema import NAME_POSTING, OTHER_TERMS, POSTING_SCALE, Kind
from wildtext.matcher.search import prescore
from wildtext.matcher.text.lexicon import Role


def post_names(names: Rows, words: Rows, term_count: int) -> Ragged:
    """Prefix filtering: a name is posted only under its rarest terms, one of which a matching
    string nearly always has.

    Each posting serves the strings that lack all of the name's rarer terms. So it bounds the
    prescore tightly, and is left out if even its best case falls short.
    """
    name = np.repeat(np.arange(len(names)), names["length"])
    words = words[np.lexsort((-words["weight"], name))]
    weight, total = words["weight"].astype(np.float64), names["weight"][name]
    first, is_full = names["first"][name], names["kind"][name] < Kind.LEARNED

    def of_rarer(values: Rows) -> Rows:
        before = np.cumsum(values) - values
        return np.asarray(before - before[first])

    # What the prescore loses without each word, and what it can afford to lose.
    worth = weight * (prescore.FOR_SHARE / total + prescore.FOR_WEIGHT) + _penalties(words)
    spare = names["prior"][name] + prescore.FOR_RAREST * weight - prescore.LOWEST_PRESCORE
    spare += prescore.FOR_SHARE + prescore.FOR_WEIGHT * total
    spare -= of_rarer(worth)
    is_rare = of_rarer(weight) / total < np.where(is_full, 0.4, 0.22)
    can_suffice = spare >= prescore.LOWEST_BY_WORDS - prescore.LOWEST_PRESCORE
    own = np.flatnonzero((is_rare | (weight > 8) & is_full) & can_suffice)

    listed = own[:, None] + np.roll(np.arange(OTHER_TERMS + 1), -1)
    last = (first + names["length"][name] - 1)[own, None]
    listed, is_word = np.minimum(listed, last), listed <= last
    gains = np.rint(POSTING_SCALE * worth[listed] * is_word).clip(0, 255)
    postings = records(
        NAME_POSTING,
        len(own),
        name=name[own],
        terms=words["term"][listed[:, :-1]],
        shares=gains,
        slack=np.ceil(POSTING_SCALE * spare[own]) - gains.sum(axis=1),
    )
    return ragged(words["term"][own], postings, term_count)


def _penalties(words: Rows) -> Rows:
    by_weight = np.zeros(len(Role))
    by_weight[Role.PLACE] = prescore.MISSING_PLACE
    by_weight[[Role.UNIT, Role.SUBJECT]] = prescore.MISSING_GENERAL
    is_head = words["role"] == Role.HEAD
    return np.asarray(by_weight[words["role"]] * words["weight"] + prescore.MISSING_HEAD * is_head)
