"""The segment of a string that most likely names its institution."""

import numpy as np

from wildtext.matcher.compiled.arrays import Indices, Rows, ranks
from wildtext.matcher.text.lexicon import Role, term_of
from wildtext.matcher.text.tokens import COMMA, Tokens

# Larger kinds of institution win: a university contains institutes, and those laboratories.
_PRECEDENCE = {
    "university": 5.0,
    **dict.fromkeys(("hospital", "hochschule", "polytechnic", "company"), 4.0),
    **dict.fromkeys(("college", "institute", "academy"), 3.2),
    **dict.fromkeys(("center", "laboratory", "school", "clinic"), 2.0),
}
_OTHER_HEAD, _ACRONYM = 3.0, 2.0


def core_spans(tokens: Tokens) -> tuple[Indices, Indices]:
    """The first and last token of each string's core, or -1 for a string without tokens."""
    rows, segment = tokens.rows, tokens.segments
    start = np.flatnonzero(rows["gap"] >= COMMA)
    end = np.append(start[1:], len(rows))[: len(start)]

    def holds(*roles: Role) -> Rows:
        return np.bincount(segment, np.isin(rows["role"], roles), len(start)) > 0

    by_word = np.array([_PRECEDENCE.get(term_of(word), 0.0) for word in tokens.words])
    is_acronym = rows["upper"] & (rows["role"] == Role.PROPER) & ~tokens.caseless[rows["string"]]
    precedence = np.where(rows["role"] == Role.HEAD, _OTHER_HEAD, is_acronym * _ACRONYM)
    precedence = np.where(by_word[rows["word"]] > 0, by_word[rows["word"]], precedence)
    score = np.zeros(len(start))
    np.maximum.at(score, segment, precedence)
    score += 0.8 * holds(Role.PROPER) + 0.4 * holds(Role.PLACE) + 0.3 * holds(Role.SUBJECT)
    score -= 1.5 * (rows["role"][start] == Role.UNIT) + 3 * holds(Role.ADDRESS)

    string = rows["string"][start]
    best = ranks(string, score) == 0
    first, last = np.full(len(tokens.texts), -1), np.full(len(tokens.texts), -1)
    first[string[best]], last[string[best]] = start[best], end[best] - 1
    return first, last
