"""Autocomplete: records for a name that someone has begun to type."""

import numpy as np

from wildtext.matcher.compiled.arrays import positions_in
from wildtext.matcher.compiled.hashing import encode
from wildtext.matcher.index.schema import Index, Kind
from wildtext.matcher.search.spelling import prefix_ranges
from wildtext.matcher.text.cyrillic import STEM_MARK
from wildtext.matcher.text.lexicon import term_of
from wildtext.matcher.text.tokens import tokenize

_MOST_WORDS = 12


def suggest_records(index: Index, typed: str, limit: int) -> list[int]:
    """Records with a name that has every word typed, the last perhaps unfinished."""
    tokens, vocabulary = tokenize([typed]), index.vocabulary
    words = [tokens.words[word] for word in tokens.rows["word"][:_MOST_WORDS]]
    if not words:
        return []
    terms, starts = index.name_words["term"], index.names["first"]
    names = np.flatnonzero(index.names["kind"] < Kind.LEARNED)
    for position, term in enumerate(vocabulary.find(list(map(term_of, words)))):
        wanted = np.arange(len(vocabulary.term)) == term
        if position == len(words) - 1:
            last = encode([words[-1].removesuffix(STEM_MARK)])
            (start,), (end,) = prefix_ranges(
                vocabulary.letters, last, np.zeros(1, np.int64), last.offsets[1:]
            )
            wanted[vocabulary.term[start:end]] = True
        holders = starts.searchsorted(np.flatnonzero(wanted[terms]), "right") - 1
        names = names[positions_in(holders, names) >= 0]
    found = index.names[names]
    homes = index.records[found["record"]]
    popularity = homes["popularity"] + np.log1p(homes["examples"])
    order = np.lexsort((found["record"], found["length"] + homes["status"] - popularity))
    return list(dict.fromkeys(found["record"][order].tolist()))[:limit]
