"""The shortlist of records for each string, each with its best mentions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wildtext.common.kernels import kernel, step
from wildtext.matcher.compiled.arrays import Floats, Indices, Ragged, Rows, groups_of, take
from wildtext.matcher.index.schema import Index, Kind
from wildtext.matcher.search.alignment import flaws
from wildtext.matcher.search.mentions import find_mentions
from wildtext.matcher.search.prescore import LOWEST_PRESCORE, prescores
from wildtext.matcher.search.queries import Queries
from wildtext.matcher.search.resemblance import nearest_profiles

_MOST_IN_A_SEGMENT = 9
_MOST_WHOLE = 3  # flawless mentions that start at one token
_MOST_BY_PROFILE = 3
_MOST_BY_PROFILE_WITHOUT_NAMES = 12
_INSIDE_ANOTHER = 5.0  # penalty for a mention inside a longer name, in choosing a record's best
# A mention is dropped if its prescore is this far below another's on all of its words, or below
# the string's best while it is poor itself.
BEAM, _NEVER_PRUNED = 7.0, -4.0
_MAIN, _NAMED, _ACRONYM, _LEARNED, _SHORTENED = range(5)


@dataclass(frozen=True)
class Candidates:
    """One row a (string, record) pair, by string. A mention that is absent has `name` -1."""

    offsets: Indices
    string: Indices
    record: Indices
    prescore: Floats  # of the main mention
    main: Rows  # the best mention of any kind
    named: Rows  # of a full name from the registry
    acronym: Rows
    learned: Rows
    shortened: Rows

    def __len__(self) -> int:
        return len(self.record)

    @property
    def by_string(self) -> Ragged:
        return Ragged(self.offsets, self.record)


def find_candidates(index: Index, queries: Queries, beam: float = BEAM) -> Candidates:
    tokens = queries.tokens
    mentions = find_mentions(
        queries.strings,
        queries.expansions,
        index.name_postings,
        index.names,
        index.name_words,
        beam < np.inf,
    )
    names = take(index.names, mentions.rows["name"])
    homes = take(index.records, names["record"])
    in_capitals = tokens.rows["upper"] | tokens.caseless[tokens.rows["string"]]
    prescore = prescores(mentions.rows, names, homes, queries.places, in_capitals)
    nearest = nearest_profiles(
        queries.strings,
        queries.expansions,
        index.profile_postings,
        index.vocabulary.weight,
        len(index.records),
        _MOST_BY_PROFILE if index.totals[2] else _MOST_BY_PROFILE_WITHOUT_NAMES,
    )
    merit = prescore - _INSIDE_ANOTHER * _inside_longer_names(
        mentions.rows, names, len(tokens.rows)
    )
    merit[0] = -np.inf
    # Sorted here, since numba takes seconds to compile a sort.
    kept = np.flatnonzero(_within_beam(mentions, prescore, beam, len(tokens.rows)))
    of_string = mentions.rows["string"][kept]
    in_order = kept[np.lexsort((-prescore[kept], of_string))]
    best_first = Ragged(of_string.searchsorted(np.arange(len(queries) + 1)), in_order)
    offsets, record, slots = _shortlist(
        mentions,
        best_first,
        merit,
        nearest,
        queries.strings.rows,
        names,
        len(index.records),
    )
    string = groups_of(offsets)
    chosen = np.take(mentions.rows, slots.T)
    chosen["string"] = string
    return Candidates(offsets, string, record, prescore[slots[:, _MAIN]], *chosen)


@kernel
def _within_beam(mentions: Ragged, prescore: Floats, beam: float, tokens: int) -> NDArray[np.bool_]:
    kept, best_at = np.zeros(len(prescore), np.bool_), np.zeros(tokens, np.float32)
    for string in range(len(mentions.offsets) - 1):
        own, best = range(mentions.offsets[string], mentions.offsets[string + 1]), 0.0
        for number in own:
            best = max(best, prescore[number])
            for token in range(mentions.rows[number].first, mentions.rows[number].last + 1):
                best_at[token] = max(best_at[token], prescore[number])
        lowest = max(LOWEST_PRESCORE, min(best - beam, _NEVER_PRUNED))
        for number in own:
            for token in range(mentions.rows[number].first, mentions.rows[number].last + 1):
                kept[number] |= prescore[number] >= max(lowest, best_at[token] - beam)
    return kept


@kernel
def _shortlist(
    mentions: Ragged,
    best_first: Ragged,
    merit: Floats,
    nearest: Indices,
    tokens: Rows,
    names: Rows,
    records: int,
) -> tuple[Indices, Indices, Indices]:
    """Each string's candidates as offsets and sorted records, and for each candidate its mention
    of highest merit in each slot, or 0."""
    rows = mentions.rows
    offsets = np.zeros(len(mentions.offsets), np.int64)
    chosen = np.empty(len(best_first.rows) + nearest.size, np.int64)
    slots = np.zeros((len(chosen), _SHORTENED + 1), np.int64)
    seen, position = np.full(records, -1, np.int32), np.full(records, -1, np.int32)
    in_segment, whole_at = np.zeros(len(tokens), np.int32), np.zeros(len(tokens), np.int32)
    for string in range(len(offsets) - 1):
        start, end = mentions.offsets[string], mentions.offsets[string + 1]
        first = count = offsets[string]
        for number in best_first.rows[best_first.offsets[string] : best_first.offsets[string + 1]]:
            mention = rows[number]
            record, segment = names[number].record, tokens[mention.first].segment
            if seen[record] == string:
                continue
            # The cap is per segment, so that one name's candidates cannot crowd out another's.
            # Flawless mentions have their own cap, or near misses of a longer phrase would.
            is_whole = flaws(mention) == 0
            if in_segment[segment] < _MOST_IN_A_SEGMENT or (
                is_whole and whole_at[mention.first] < _MOST_WHOLE
            ):
                seen[record], chosen[count] = string, record
                count += 1
                in_segment[segment] += 1
                whole_at[mention.first] += is_whole
        for record in nearest[string]:
            if record >= 0 and seen[record] != string:
                chosen[count] = record
                count += 1
        offsets[string + 1] = count
        _sort(chosen[first:count])
        for candidate in range(first, count):
            position[chosen[candidate]] = candidate
        for number in range(start, end):
            name = names[number]
            if position[name.record] >= first:
                own = slots[position[name.record]]
                for slot in (_MAIN, _slot(name.kind)):
                    if merit[number] > merit[own[slot]]:
                        own[slot] = number
    return offsets, chosen[: offsets[-1]], slots[: offsets[-1]]


@step
def _slot(kind: int) -> int:
    if kind <= Kind.ALIAS:
        return _NAMED
    if kind == Kind.LEARNED:
        return _LEARNED
    return _ACRONYM if kind == Kind.ACRONYM else _SHORTENED


@step
def _sort(few: Indices) -> None:
    for end in range(1, len(few)):
        while end and few[end - 1] > few[end]:
            few[end - 1], few[end] = few[end], few[end - 1]
            end -= 1


@kernel
def _inside_longer_names(mentions: Rows, names: Rows, tokens: int) -> NDArray[np.bool_]:
    """Whether each mention lies inside a longer, flawless mention of a registered name."""
    longest, inside = np.zeros(tokens, np.int32), np.zeros(len(mentions), np.bool_)
    for number in range(1, len(mentions)):
        mention = mentions[number]
        if flaws(mention) + mention.commas == 0 and names[number].kind <= Kind.ALIAS:
            for token in range(mention.first, mention.last + 1):
                longest[token] = max(longest[token], mention.last - mention.first + 1)
    for number in range(1, len(mentions)):
        first, last = mentions[number].first, mentions[number].last
        inside[number] = min(longest[first], longest[last]) > last - first + 1
    return inside
