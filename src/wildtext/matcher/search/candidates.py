"""The shortlist of records for each string, each with its best mentions."""

from dataclasses import dataclass

import numpy as np

from wildtext.matcher.compiled.arrays import Indices, Ragged, Rows, positions_in, ranges, ranks
from wildtext.matcher.index.schema import Index, Kind
from wildtext.matcher.search.geography import geography
from wildtext.matcher.search.mentions import MENTION, find_mentions
from wildtext.matcher.search.queries import Queries
from wildtext.matcher.search.resemblance import nearest_profiles

_MOST_IN_A_SEGMENT = 5
_MOST_BY_PROFILE = 3
_MOST_BY_PROFILE_WITHOUT_NAMES = 12
_LOWEST_PROMISE = 0.3
_INSIDE_ANOTHER = 0.25  # what such a mention loses against its record's other mentions


@dataclass(frozen=True)
class Candidates:
    """One row a (string, record) pair, by string. A mention that is absent has `name` -1."""

    offsets: Indices
    string: Indices
    record: Indices
    main: Rows  # the best mention of any kind
    named: Rows  # of a full name from the registry
    acronym: Rows
    learned: Rows

    def __len__(self) -> int:
        return len(self.record)

    @property
    def by_string(self) -> Ragged:
        return Ragged(self.offsets, self.record)


def find_candidates(index: Index, queries: Queries) -> Candidates:
    mentions = find_mentions(
        queries.strings, queries.readings, index.name_postings, index.names, index.name_words
    )
    size = len(index.records)
    names = np.take(index.names, mentions["name"])
    pair = mentions["string"].astype(np.int64) * size + names["record"]
    promise = _promise(index, queries, mentions, names)

    # Rivals for one part of a string must not crowd out the institution in another.
    leading = np.flatnonzero((ranks(pair, promise) == 0) & (promise >= _LOWEST_PROMISE))
    segment = queries.tokens.segments[mentions["first"][leading]]
    best_few = ranks(segment, promise[leading]) < _MOST_IN_A_SEGMENT
    # Nor may near misses of a long phrase crowd out a short name that stands whole inside it.
    whole = flaws(np.take(mentions, leading)) == 0
    best_whole = whole & (ranks(mentions["first"][leading], promise[leading] + whole) < 2)
    leading = leading[best_few | best_whole]
    pairs = np.union1d(pair[leading], _by_profile(index, queries))

    row = positions_in(pairs, pair)
    promise = promise - _INSIDE_ANOTHER * _inside_longer_names(
        mentions, names, len(queries.tokens.rows)
    )

    def best(eligible: Rows | bool) -> Rows:
        among = np.flatnonzero(eligible & (row >= 0))
        among = among[ranks(row[among], promise[among]) == 0]
        chosen = np.zeros(len(pairs), MENTION)
        chosen["name"] = chosen["first"] = chosen["last"] = -1
        chosen[row[among]] = np.take(mentions, among)
        return chosen

    string, record = np.divmod(pairs, size)
    return Candidates(
        np.searchsorted(string, np.arange(len(queries) + 1)),
        string,
        record,
        main=best(True),
        named=best(names["kind"] <= Kind.DERIVED),
        acronym=best(names["kind"] == Kind.ACRONYM),
        learned=best(names["kind"] == Kind.LEARNED),
    )


def flaws(mentions: Rows) -> Rows:
    """The number of ways in which each mention departs from its name, spelling aside."""
    scattered = (mentions["far"] > 0) * 1.0 + (mentions["inserted"] > 0)
    return np.asarray(mentions["missing_words"] + mentions["inversions"] + scattered)


def _inside_longer_names(mentions: Rows, names: Rows, tokens: int) -> Rows:
    """Whether each mention is only a part of some registry name that stands whole."""
    first, last = mentions["first"].astype(np.int64), mentions["last"].astype(np.int64)
    length = last - first + 1
    whole = np.flatnonzero(
        (flaws(mentions) + mentions["commas"] == 0) & (names["kind"] <= Kind.ALIAS)
    )
    longest = np.zeros(tokens, np.int64)
    np.maximum.at(longest, ranges(first[whole], length[whole]), length[whole].repeat(length[whole]))
    return np.asarray(np.minimum(longest[first], longest[last]) > length)


def _promise(index: Index, queries: Queries, mentions: Rows, names: Rows) -> Rows:
    """A rough guess at each mention's worth, only to decide which reach the chooser."""
    homes = np.take(index.records, names["record"])
    string, first, last = (
        mentions[field].astype(np.int64) for field in ("string", "first", "last")
    )
    where = geography(queries.places, string, first, last, homes)
    is_acronym = names["kind"] == Kind.ACRONYM
    in_capitals = queries.tokens.rows["upper"][first] | queries.tokens.caseless[string]
    purity = (names["labelled"] + 0.5) / (names["seen"] + 1.5)
    return np.asarray(
        mentions["score"]
        - is_acronym * np.where(in_capitals, 0.1, 0.35)
        - (names["kind"] == Kind.LEARNED) * (0.45 - 0.3 * purity)
        + 0.12 * np.maximum(where["closeness"], where["region_agrees"] / 2)
        + 0.08 * (where["country_agrees"] > 0)
        - 0.2 * where["country_differs"]
        + 0.012 * np.log1p(homes["examples"] + homes["children"] + homes["related"])
    )


def _by_profile(index: Index, queries: Queries) -> Indices:
    has_names = index.totals[2] > 0
    nearest = nearest_profiles(
        queries.strings,
        queries.readings,
        index.profile_postings,
        index.vocabulary.tables.weight,
        len(index.records),
        _MOST_BY_PROFILE if has_names else _MOST_BY_PROFILE_WITHOUT_NAMES,
    )
    string, _ = np.nonzero(nearest >= 0)
    return string * len(index.records) + nearest[nearest >= 0]
