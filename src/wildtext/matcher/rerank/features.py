"""The features of each candidate's mentions. None identifies a word or a record."""

from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from wildtext.matcher.boosting.trees import Features
from wildtext.matcher.compiled.arrays import Rows, offsets_of, records
from wildtext.matcher.index.schema import NAME, TYPES, Index, Kind
from wildtext.matcher.rerank.rivals import SHORTLISTED, Shortlists, leads, rivals
from wildtext.matcher.search.alignment import MEASURES
from wildtext.matcher.search.candidates import Candidates
from wildtext.matcher.search.context import ROLE_WEIGHTS, contexts
from wildtext.matcher.search.geography import geography
from wildtext.matcher.search.queries import Queries
from wildtext.matcher.search.resemblance import resemblance
from wildtext.matcher.text.lexicon import GIVEN_NAMES, Role
from wildtext.matcher.text.scripts import script_agrees, scripts_of
from wildtext.matcher.text.tokens import COMMA, SEMICOLON

Columns = dict[str, NDArray[Any]]

_RECORD_COUNTS = (
    *("examples", "names", "children", "parents", "related", "status", "in_wikipedia"),
    *("funder_ids", "external_ids", "popularity"),
)
_NAME_COUNTS = (
    *("length", "weight", "proper_weight", "place_weight", "sharers", "holders"),
    *("seen", "labelled", "needed", "kind", "sector", "has_head", "has_unit"),
)
# The registry's size is a feature, clipped to this range: a small one lacks most of what is named.
_FEW_RECORDS, _MANY_RECORDS = 1_000, 100_000
_GIVEN_NAMES = np.array([crc32(name.encode()) for name in GIVEN_NAMES], np.uint32)


def describe(index: Index, queries: Queries, candidates: Candidates) -> tuple[Features, Shortlists]:
    homes, main = np.take(index.records, candidates.record), candidates.main
    name = _names_of(index, main)
    around, by_role = contexts(
        queries.strings, queries.tokens.rows, queries.letters, main, name, homes
    )
    by_examples = resemblance(
        queries.strings,
        queries.expansions,
        candidates.by_string,
        index.profiles,
        index.examples,
        index.vocabulary.weight,
    )
    columns = (
        _record(index, homes)
        | _string(queries, candidates)
        | _main_mention(main, name, homes)
        | _other_mentions(index, candidates)
        | _columns(around)
        | dict(zip(ROLE_WEIGHTS, by_role.T, strict=True))
        | _columns(geography(queries.places, main, homes))
        | _columns(by_examples)
    )
    script = scripts_of(queries.tokens.texts)[candidates.string]
    columns["script_agrees"] = script_agrees(script, homes["country"])
    columns |= _person(queries, main)
    shortlists = _shortlists(index, queries, candidates, homes, columns)
    is_in_town = np.maximum(columns["closeness"], columns["closeness_inside"]) == 1
    columns["alone_in_town"] = is_in_town / homes["neighbours"]
    columns["prescore"] = candidates.prescore
    columns |= _standing(shortlists, columns)
    return Features.of(columns), shortlists


def _columns(rows: Rows, prefix: str = "") -> Columns:
    return {prefix + name: rows[name] for name in rows.dtype.names or ()}


def _names_of(index: Index, mentions: Rows) -> Rows:
    names, present = np.zeros(len(mentions), NAME), np.flatnonzero(mentions["name"] >= 0)
    names[present] = np.take(index.names, mentions["name"][present])
    return names


def _record(index: Index, homes: Rows) -> Columns:
    return {
        **{f"record_{name}": homes[name] for name in _RECORD_COUNTS},
        **{f"is_{name}": homes["types"] >> bit & 1 for bit, name in enumerate(TYPES)},
        "has_country": homes["country"] != 0,
        "all_records": index.totals[:1].clip(_FEW_RECORDS, _MANY_RECORDS),
        "examples_a_record": np.floor(10 * index.totals[1:2] / index.totals[0]) / 10,
    }


def _string(queries: Queries, candidates: Candidates) -> Columns:
    rows = queries.tokens.rows

    def count(marked: Rows) -> Rows:
        return np.diff(offsets_of(marked)[queries.tokens.offsets])[candidates.string]

    return {
        "tokens": np.diff(queries.tokens.offsets)[candidates.string],
        "segments": count(rows["gap"] >= COMMA),
        "heads": count(rows["role"] == Role.HEAD),
        "units": count(rows["role"] == Role.UNIT),
        "legal_forms": count(rows["role"] == Role.COMPANY),
        "proper_words": count(rows["role"] == Role.PROPER),
        "caseless": queries.tokens.caseless[candidates.string],
    }


def _person(queries: Queries, main: Rows) -> Columns:
    """A person's given name next to a mention makes it a surname: "Rice, Anna"."""
    rows = queries.tokens.rows
    is_given = np.append(np.isin(rows["spelling"], _GIVEN_NAMES), False)
    continues = np.append(rows["gap"] < SEMICOLON, False)
    first, after = main["first"], main["last"] + 1
    # Some indexes write "Surname, Given: address", even where they have no address.
    is_label = np.array([text.rstrip(" ;").endswith(":") for text in queries.tokens.texts], bool)
    return {
        "ends_in_colon": is_label[main["string"]],
        "given_name_before": is_given[first - 1] & continues[first],
        "given_name_after": is_given[after] & continues[after] & (first >= 0),
    }


def _main_mention(main: Rows, name: Rows, homes: Rows) -> Columns:
    weight = name["weight"] + 1e-6
    flaws = main["missing_words"] + main["inversions"]
    flaws += sum(main[field] > 0 for field in ("far", "inserted", "kindred"))
    return {
        **{field: main[field] for field in MEASURES},
        **{f"name_{field}": name[field] for field in _NAME_COUNTS},
        "flaws": flaws,
        "far_word": np.maximum(main["far"] - main["far_place"], 0),
        "departures": flaws + main["relinked"] + main["respelt"] + main["commas"],
        "name_is_acronym": (name["kind"] == Kind.ACRONYM) | (name["kind"] == Kind.ALL_INITIALS),
        "name_purity": (name["labelled"] + 0.5) / (name["seen"] + 1),
        "name_share": name["labelled"] / (homes["examples"] + 1),
        "name_specific": (name["proper_weight"] + name["place_weight"]) / weight,
        "near_share": main["near"] / weight,
        "found_share": (main["near"] + main["far"] + main["blurred"]) / weight,
        "proper_found": name["proper_weight"] - main["missing_proper"],
    }


def _other_mentions(index: Index, candidates: Candidates) -> Columns:
    columns, main = {}, candidates.main
    for slot in ("named", "acronym", "learned", "shortened"):
        mention: Rows = getattr(candidates, slot)
        is_apart = (mention["last"] < main["first"]) | (mention["first"] > main["last"])
        columns[f"{slot}_score"], columns[f"{slot}_weight"] = mention["score"], mention["near"]
        columns[f"{slot}_apart"] = mention["score"] * is_apart
    for field in ("missing_proper", "missing_place", "missing_general", "far", "far_place"):
        columns[f"named_{field}"] = candidates.named[field]
    for slot in ("named", "acronym", "learned"):
        name = _names_of(index, getattr(candidates, slot))
        columns[f"{slot}_purity"] = (name["labelled"] + 0.5) / (name["seen"] + 1)
        columns[f"{slot}_labelled"] = name["labelled"]
    return columns


def _shortlists(
    index: Index, queries: Queries, candidates: Candidates, homes: Rows, columns: Columns
) -> Shortlists:
    main = candidates.main
    is_named = main["name"] == candidates.named["name"]
    rows = records(
        SHORTLISTED,
        len(candidates),
        record=candidates.record,
        first=main["first"],
        last=main["last"],
        segment=queries.tokens.segments[main["first"]],
        city=homes["city"],
        country=homes["country"],
        exact=(columns["flaws"] + main["relinked"] == 0) & is_named,
        joint=homes["parents"] > 1,
        explained=main["near"] + main["far"],
        popularity=homes["popularity"],
    )
    return Shortlists(candidates.offsets, rows, index.links)


def _standing(shortlists: Shortlists, columns: Columns) -> Columns:
    """How each candidate compares with the others whose mentions overlap its own."""
    score = np.ascontiguousarray(columns["score"])
    prescore = 1 / (1 + np.exp(-columns["prescore"] / 5))
    in_place = (
        np.maximum(columns["closeness"], columns["region_agrees"] / 2)
        + np.maximum(columns["country_agrees"], columns["country_of_city"] / 12)
        + 0.4 * (columns["nationality"] + columns["script_agrees"])
        - columns["country_differs"]
    )
    merits = {
        "place": in_place,
        "placed_score": score + 0.15 * in_place + 0.02 * columns["record_popularity"],
        "prescore": columns["prescore"],
        "plainness": -columns["departures"] - 0.3 * columns["name_kind"].clip(0, 5),
        "examples": np.log1p(columns["record_examples"]),
        **{name: columns[name] for name in ("profile_cosine", "example_cosine", "closeness")},
        **{name: columns[name] for name in ("record_popularity", "name_at_home", "words_at_home")},
    }
    ahead = leads(shortlists, prescore, np.column_stack(list(merits.values())).astype(np.float32))
    return {
        "in_place": in_place,
        **_columns(rivals(shortlists, prescore), "rival_"),
        **{f"{name}_lead": lead for name, lead in zip(merits, ahead.T, strict=True)},
    }
