"""Records for a name that someone has begun to type."""

import numpy as np

from wildtext.matcher.compiled.arrays import positions_in
from wildtext.matcher.index.schema import Index, Kind
from wildtext.matcher.text.tokens import tokenize

_MOST_WORDS = 12


def suggest_records(index: Index, typed: str, limit: int) -> list[int]:
    """Records with a name that has every word typed, the last perhaps unfinished."""
    tokens, vocabulary = tokenize([typed]), index.vocabulary
    words = [tokens.words[word] for word in tokens.rows["word"][:_MOST_WORDS]]
    if not words:
        return []
    terms, starts = index.name_words["term"], index.names["first"]
    names = np.flatnonzero(index.names["kind"] != Kind.LEARNED)
    for position, (word, term) in enumerate(zip(words, vocabulary.terms(words), strict=True)):
        wanted = np.arange(len(vocabulary.words)) == term
        if position == len(words) - 1:
            wanted[vocabulary.tables.term[vocabulary.starting_with(word)]] = True
        holders = starts.searchsorted(np.flatnonzero(wanted[terms]), "right") - 1
        names = names[positions_in(holders, names) >= 0]
    found = index.names[names]
    homes = index.records[found["record"]]
    renown = np.log1p(homes["examples"] + homes["children"] + homes["related"])
    order = np.argsort(found["length"] + homes["status"] * 2.0 - renown, kind="stable")
    return list(dict.fromkeys(found["record"][order].tolist()))[:limit]
