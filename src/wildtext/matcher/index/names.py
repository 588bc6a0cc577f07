"""The table of names: the registry's, and pieces of the examples that work as names."""

import numpy as np
import pandas as pd

from wildtext.matcher.compiled.arrays import (
    Floats,
    Indices,
    Rows,
    groups_of,
    offsets_of,
    ranges,
    ranks,
    records,
)
from wildtext.matcher.index.schema import NAME, NAME_WORD, Kind
from wildtext.matcher.index.sources import Sources
from wildtext.matcher.text.lexicon import Role
from wildtext.matcher.text.phrases import find_phrases, phrase_keys
from wildtext.matcher.text.tokens import COMMA, NEW_STRING

LONGEST_NAME = 40  # tokens; the rest of a longer name is ignored
_LONGEST_LEARNED = 10
_MOST_LEARNED = 40  # names a record
_MOST_LEARNED_IN_ALL = 400_000
# The share of a name's weight that a string must have. It is high for acronyms, since a
# misspelt one is usually another institution's.
_ENOUGH = {
    **dict.fromkeys(Kind, 0.8),
    **dict.fromkeys((Kind.DISPLAY, Kind.LABEL, Kind.ALIAS), 0.42),
    **dict.fromkeys((Kind.ACRONYM, Kind.ALL_INITIALS), 0.94),
    Kind.LEARNED: 0.7,
}
# A shortened name is dropped if it occurs in more records' names than this. The limit is higher
# for a name without its country, since the address usually gives the country.
_MOST_HOLDERS, _MOST_HOLDERS_WITHOUT_COUNTRY = 60, 300
_CHUNK = 500_000  # tokens


def build_names(sources: Sources, token_term: Indices, weights: Floats) -> tuple[Rows, Rows]:
    """Rows of NAME and of NAME_WORD."""
    given, pieces = _given_names(sources, token_term), _pieces(sources, token_term)
    spans = pd.concat([given, pieces[~_pairs(pieces).isin(_pairs(given))]], ignore_index=True)
    spans = spans.join(_usage(spans, sources, token_term), on=["key", "record"]).fillna(0)
    registered = given[given["kind"] < Kind.LEARNED].drop_duplicates(["key", "record"])
    spans["sharers"] = spans["key"].map(registered.groupby("key").size()).fillna(0)
    spans["holders"] = _holders(spans, sources, token_term)
    is_telling = (spans["holders"] <= _MOST_HOLDERS) | (spans["kind"] == Kind.WITHOUT_COUNTRY) & (
        spans["holders"] <= _MOST_HOLDERS_WITHOUT_COUNTRY
    )
    is_derived = spans["kind"] > Kind.LEARNED
    spans = spans[
        (spans["kind"] < Kind.LEARNED) | is_derived & is_telling | _worth_learning(spans, sources)
    ]
    # Sort by rarest term, so that one posting list reads neighbouring memory.
    spans = spans.assign(rarest=_rarest_terms(spans, token_term, weights))
    spans = spans.sort_values(["rarest", "record", "kind"], kind="stable")

    lengths = (spans["end"] - spans["start"]).to_numpy()
    tokens = ranges(spans["start"].to_numpy(), lengths)
    rows, term = sources.tokens.rows[tokens], token_term[tokens]
    words = records(
        NAME_WORD,
        len(tokens),
        term=term,
        spelling=rows["spelling"],
        weight=weights[term],
        role=rows["role"],
        letter=np.array([word.encode()[0] for word in sources.words], np.uint8)[rows["word"]],
        linked=rows["linked"],
    )
    offsets = offsets_of(lengths)

    def weight_of(*roles: Role) -> Rows:
        return np.bincount(groups_of(offsets), words["weight"] * np.isin(words["role"], roles))

    names = records(
        NAME,
        len(spans),
        first=offsets[:-1],
        length=lengths,
        weight=weight_of(*Role),
        proper_weight=weight_of(Role.PROPER),
        place_weight=weight_of(Role.PLACE),
        sector=np.maximum.reduceat(np.append(rows["sector"], 0), offsets)[:-1],
        has_head=weight_of(Role.HEAD) > 0,
        has_unit=weight_of(Role.UNIT) > 0,
        **{
            field: spans[field]
            for field in ("record", "kind", "sharers", "holders", "seen", "labelled", "needed")
        },
    )
    names["enough"] = names["weight"] * np.array([_ENOUGH[kind] for kind in Kind])[names["kind"]]
    return names, words


def name_priors(names: Rows, homes: Rows) -> Rows:
    """The part of a mention's prescore that its name and its record decide."""
    purity = (names["labelled"] + 0.5) / (names["seen"] + 1.5)
    return np.asarray(
        0.5 * np.maximum(homes["popularity"], 1)
        + 0.2 * np.log1p(homes["examples"])
        - 0.7 * np.log1p(names["holders"])
        - (names["kind"] == Kind.LEARNED) * (7 - 6 * purity)
        - (names["kind"] > Kind.LEARNED) * 3.5
        - 16.3
    )


def _rarest_terms(spans: pd.DataFrame, token_term: Indices, weights: Floats) -> Indices:
    lengths = (spans["end"] - spans["start"]).to_numpy()
    term, offsets = token_term[ranges(spans["start"].to_numpy(), lengths)], offsets_of(lengths)
    return term[np.lexsort((-weights[term], groups_of(offsets)))[offsets[:-1]]]


def _given_names(sources: Sources, token_term: Indices) -> pd.DataFrame:
    offsets = sources.tokens.offsets
    string = np.flatnonzero((sources.kind != Kind.LEARNED) & (np.diff(offsets) > 0))
    start = offsets[string]
    end = np.minimum(offsets[string + 1], start + LONGEST_NAME)
    spans = _spans(sources, token_term, string, start, end)
    spans["spelling"] = phrase_keys(sources.tokens.rows["spelling"].astype(np.int64), start, end)
    spans = spans.sort_values("kind", kind="stable").drop_duplicates(["record", "spelling"])
    return spans.drop(columns="spelling")


def _pieces(sources: Sources, token_term: Indices) -> pd.DataFrame:
    """Each segment of an example, alone and, if it names an institution, with the next one."""
    rows = sources.tokens.rows
    start = np.flatnonzero(rows["gap"] >= COMMA)
    end = np.append(start[1:], len(rows))
    string = np.searchsorted(sources.tokens.offsets, start, "right") - 1

    def holding(marked: Rows, start: Indices, end: Indices) -> Rows:
        counts = offsets_of(marked)
        return counts[end] > counts[start]

    wordy = ~np.isin(rows["role"], (Role.NUMBER, Role.PLACE, Role.ADDRESS))
    alone = holding(wordy, start, end) & ~holding(rows["role"] == Role.ADDRESS, start, end)
    heads = holding(rows["role"] == Role.HEAD, start, end)
    next_is_place = np.append(
        ~holding(wordy | (rows["role"] == Role.NUMBER), start, end)[1:], False
    )
    joined = np.flatnonzero(heads & next_is_place & (np.append(string[1:], -1) == string))
    string = np.concatenate([string[alone], string[joined]])
    end = np.concatenate([end[alone], end[joined + 1]])
    start = np.concatenate([start[alone], start[joined]])

    usable = (sources.kind[string] == Kind.LEARNED) & (end - start <= _LONGEST_LEARNED)
    usable &= ~holding(token_term < 0, start, end)
    spans = _spans(sources, token_term, string[usable], start[usable], end[usable])
    return spans.drop_duplicates(["key", "record"])


def _spans(
    sources: Sources, token_term: Indices, string: Indices, start: Indices, end: Indices
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "record": sources.record[string],
            "kind": sources.kind[string],
            "start": start,
            "end": end,
            "key": phrase_keys(token_term, start, end),
        }
    )


def _holders(spans: pd.DataFrame, sources: Sources, token_term: Indices) -> Indices:
    """For each span, the number of records with a registered name that contains it."""
    keys, which = np.unique(spans["key"].to_numpy(), return_inverse=True)
    in_name = sources.kind[groups_of(sources.tokens.offsets)] < Kind.LEARNED
    is_first = sources.tokens.rows["gap"][in_name] == NEW_STRING
    start, _, key = find_phrases(token_term[in_name], is_first, keys, _LONGEST_LEARNED).T
    held = np.unique(key << 32 | sources.token_record[in_name][start]) >> 32
    return np.bincount(held, minlength=len(keys))[which]


def _pairs(spans: pd.DataFrame) -> pd.Series:
    """One number for each (key, record)."""
    return spans["key"] + spans["record"].astype(np.uint64)


def _usage(spans: pd.DataFrame, sources: Sources, token_term: Indices) -> pd.DataFrame:
    """NAME's `seen`, `labelled` and `needed`, by key and record."""
    keys = np.unique(spans["key"].to_numpy())
    given = _pairs(spans[spans["kind"] != Kind.LEARNED])
    usage = spans[["key", "record"]].drop_duplicates()
    pairs = pd.Index(_pairs(usage))
    is_given = pairs.isin(given)
    seen, labelled, needed = np.zeros(len(keys)), np.zeros(len(pairs)), np.zeros(len(pairs))

    offsets, is_first = sources.tokens.offsets, sources.tokens.rows["gap"] == NEW_STRING
    examples = np.flatnonzero(sources.kind == Kind.LEARNED)
    for part in np.array_split(examples, len(token_term) // _CHUNK + 1) if len(examples) else ():
        if not len(part):
            continue
        window = slice(offsets[part[0]], offsets[part[-1] + 1])
        start, _, key = find_phrases(token_term[window], is_first[window], keys, _LONGEST_LEARNED).T
        string = np.searchsorted(offsets, start + window.start, "right") - 1
        np.add.at(seen, key, 1)
        pair = pairs.get_indexer(keys[key] + sources.record[string].astype(np.uint64))
        string, pair = string[pair >= 0], pair[pair >= 0]
        np.add.at(labelled, pair, 1)
        np.add.at(needed, pair[~np.isin(string, string[is_given[pair]])], 1)
    usage = usage.assign(
        seen=seen[keys.searchsorted(usage["key"])], labelled=labelled, needed=needed
    )
    return usage.set_index(["key", "record"])


def _worth_learning(spans: pd.DataFrame, sources: Sources) -> Rows:
    """Pieces of examples that mostly occur with one record, or in most of its examples."""
    record, labelled = spans["record"].to_numpy(), spans["labelled"].to_numpy()
    examples = np.bincount(sources.record, sources.kind == Kind.LEARNED)[record]
    purity = labelled / np.maximum(spans["seen"].to_numpy(), 1)
    useful = (purity >= 0.3) | ((labelled >= examples / 2) & (purity >= 0.02))
    # A piece that only occurs beside the record's own name is kept only if it is frequent.
    useful &= (spans["kind"] == Kind.LEARNED).to_numpy() & ((spans["needed"] > 0) | (labelled > 2))
    rank = ranks(record, np.where(useful, purity * (labelled + spans["needed"].to_numpy()), -1))
    counts = np.cumsum(np.bincount(rank[useful], minlength=_MOST_LEARNED))
    room = np.clip(np.searchsorted(counts, _MOST_LEARNED_IN_ALL), 4, _MOST_LEARNED)
    return np.asarray(useful & (rank < room))
