"""The numbers that the chooser sees for each candidate. None identifies a word or a record."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wildtext.matcher.choose.rivals import SHORTLISTED, Shortlists, rivals
from wildtext.matcher.compiled.arrays import Floats, Rows, offsets_of, records
from wildtext.matcher.index.schema import NAME, TYPES, Index
from wildtext.matcher.search.candidates import Candidates, flaws
from wildtext.matcher.search.geography import geography
from wildtext.matcher.search.mentions import MENTION
from wildtext.matcher.search.queries import Queries
from wildtext.matcher.search.resemblance import resemblance
from wildtext.matcher.text.lexicon import Role
from wildtext.matcher.text.tokens import COMMA, NEW_STRING, WEAK_BREAK

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Features:
    names: list[str]
    values: Floats  # a row for each candidate
    shortlists: Shortlists


def describe(index: Index, queries: Queries, candidates: Candidates) -> Features:
    homes, main = np.take(index.records, candidates.record), candidates.main
    first, last = main["first"].astype(np.int64), main["last"].astype(np.int64)
    shortlisted = records(
        SHORTLISTED,
        len(candidates),
        record=candidates.record,
        first=first,
        last=last,
        segment=queries.tokens.segments[first],
        city=homes["city"],
        exact=(flaws(main) + main["relinked"] == 0) & (main["name"] == candidates.named["name"]),
        joint=homes["parents"] > 1,
        explained=main["near"] + main["far"],
        renown=np.log1p(homes["examples"] + homes["children"] + homes["related"] + homes["names"]),
    )
    shortlists = Shortlists(candidates.offsets, shortlisted, index.links)
    weights = index.vocabulary.tables.weight
    by_examples = resemblance(
        queries.strings,
        queries.readings,
        candidates.by_string,
        index.profiles,
        index.examples,
        weights,
    )
    columns = (
        _record(index, homes)
        | _string(queries, candidates)
        | _mentions(index, candidates, homes)
        | _surroundings(queries, main)
        | _columns(geography(queries.places, candidates.string, first, last, homes))
        | _columns(by_examples)
        | _columns(rivals(shortlists, np.ascontiguousarray(main["score"])), "rival_")
    )
    for name in ("profile_cosine", "example_cosine", "closeness"):
        columns[f"{name}_lead"] = rivals(shortlists, np.ascontiguousarray(columns[name]))["lead"]
    values = np.empty((len(columns), len(candidates)), np.float32)
    for row, column in zip(values, columns.values(), strict=True):
        row[:] = column
    return Features(list(columns), np.ascontiguousarray(values.T), shortlists)


def _columns(rows: Rows, prefix: str = "") -> Columns:
    return {prefix + name: rows[name] for name in rows.dtype.names or ()}


def _record(index: Index, homes: Rows) -> Columns:
    counts = ("examples", "names", "children", "parents", "related", "status", "in_wikipedia")
    return {
        **{f"record_{name}": homes[name] for name in counts},
        **{f"is_{name}": homes["types"] >> bit & 1 for bit, name in enumerate(TYPES)},
        "has_country": homes["country"] != 0,
        "all_examples": np.broadcast_to(index.totals[1], len(homes)),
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
        "proper_words": count(rows["role"] == Role.PROPER),
        "caseless": queries.tokens.caseless[candidates.string],
    }


def _mentions(index: Index, candidates: Candidates, homes: Rows) -> Columns:
    def name_of(mention: Rows) -> Rows:
        names, present = np.zeros(len(mention), NAME), np.flatnonzero(mention["name"] >= 0)
        names[present] = np.take(index.names, mention["name"][present])
        return names

    main, name = candidates.main, name_of(candidates.main)
    weight = name["weight"] + 1e-6
    columns = {field: main[field] for field in MENTION.names[4:]}  # type: ignore[index]
    columns |= {f"name_{field}": name[field] for field in name.dtype.names[2:] if field != "enough"}  # type: ignore[index]
    columns |= {
        "flaws": flaws(main),
        "departures": flaws(main) + main["relinked"] + main["respelt"] + main["commas"],
        "name_purity": (name["labelled"] + 0.5) / (name["seen"] + 1),
        "name_share": name["labelled"] / (homes["examples"] + 1),
        "name_specific": (name["proper_weight"] + name["place_weight"]) / weight,
        "near_share": main["near"] / weight,
        "found_share": (main["near"] + main["far"] + main["blurred"]) / weight,
        "proper_found": name["proper_weight"] - main["missing_proper"],
    }
    for slot in ("named", "acronym", "learned"):
        mention: Rows = getattr(candidates, slot)
        name = name_of(mention)
        columns |= {
            f"{slot}_score": mention["score"],
            f"{slot}_weight": mention["near"],
            f"{slot}_purity": (name["labelled"] + 0.5) / (name["seen"] + 1),
            f"{slot}_labelled": name["labelled"],
            f"{slot}_apart": (mention["name"] >= 0) & (mention["first"] != main["first"]),
        }
    return columns


def _surroundings(queries: Queries, mention: Rows) -> Columns:
    """The words on either side of a mention, which tell a whole name from part of a longer one."""
    rows, weight = queries.tokens.rows, queries.strings.rows["weight"]
    present = mention["name"] >= 0
    first, end = mention["first"] * present, (mention["last"] + 1) * present
    gap = np.append(rows["gap"], NEW_STRING)
    role, linked = np.append(rows["role"], 0), np.append(rows["linked"], False)

    def bounds(level: int) -> tuple[Rows, Rows]:
        breaks = np.flatnonzero(gap >= level)
        return breaks[breaks.searchsorted(first, "right") - 1], breaks[breaks.searchsorted(end)]

    phrase, segment, string = bounds(WEAK_BREAK), bounds(COMMA), bounds(NEW_STRING)
    columns = {
        "gap_before": gap[first],
        "gap_after": gap[end],
        "linked_before": linked[first],
        "linked_after": linked[end] & (gap[end] < NEW_STRING),
        "role_before": np.where(gap[first] < NEW_STRING, role[first - 1], -1),
        "role_after": np.where(gap[end] < NEW_STRING, role[end], -1),
        "tokens_before": first - string[0],
        "tokens_after": string[1] - end,
        "mention_tokens": end - first,
        "capitals": rows["upper"][first],
        "lower_case": rows["lower"][first],
        "unspaced": rows["unspaced"][first],
        "letters": rows["end"][end - 1] - rows["start"][first],
    }
    for each in (Role.PROPER, Role.HEAD, Role.UNIT, Role.SUBJECT, Role.PLACE, Role.ADDRESS):
        sums, name = offsets_of(np.rint(weight * (rows["role"] == each))), each.name.lower()
        columns[f"{name}_before"] = sums[first] - sums[phrase[0]]
        columns[f"{name}_after"] = sums[phrase[1]] - sums[end]
        columns[f"{name}_inside"] = sums[end] - sums[first]
        columns[f"{name}_around"] = sums[segment[1]] - sums[end] + sums[first] - sums[segment[0]]
    sums = offsets_of(np.rint(weight * ~np.isin(rows["role"], (Role.NUMBER, Role.PLACE))))
    columns["rest_before"] = sums[first] - sums[phrase[0]]
    columns["rest_after"] = sums[phrase[1]] - sums[end]
    companies = offsets_of(rows["role"] == Role.COMPANY)
    columns["legal_form"] = companies[np.minimum(end + 1, string[1])] - companies[first]
    heads = offsets_of(rows["role"] == Role.HEAD)
    columns["heads_later"] = heads[string[1]] - heads[end]
    return {name: np.where(present, column, -1) for name, column in columns.items()}
