"""How well the places in a string agree with where each candidate is.

An unknown city scores exactly as a distant one. Otherwise "has a city" would leak into the
reranker: in a registry with gaps, the records that have one are the more popular.
"""

import numpy as np

from wildtext.common.kernels import kernel, step
from wildtext.matcher.compiled.arrays import Ragged, Row, Rows
from wildtext.matcher.index.gazetteer import CITY, COUNTRY, REGION

# "Outside" means outside the mention. A place is "alone" if it fills its segment.
GEOGRAPHY = np.dtype(
    [
        ("country_agrees", "f4"),  # 1 by name, 0.5 by code
        ("country_differs", "f4"),  # the same, where none agrees
        ("country_inside", "f4"),  # a country or a nationality in the name: 1 if its own, else -1
        ("nationality", "f4"),  # the same outside
        ("next_country", "f4"),  # the same for the first country after the name
        ("country_of_city", "f4"),  # size of the largest city outside that is in its country
        ("region_agrees", "f4"),
        ("region_named", "f4"),  # some region of its country is named
        ("region_abroad", "f4"),  # a region of another country stands alone
        ("closeness", "f4"),  # of the nearest city outside: 1 for its own, 0 from 300 km
        ("closeness_inside", "f4"),
        ("closeness_next", "f4"),  # of the first city after the name
        ("city_tokens_away", "f4"),  # from the name to a city close to it
        ("city_named", "f4"),  # size of the largest city that stands alone outside
        ("stray_place", "f4"),  # a place that is not its own stands directly after the name
        ("stray_place_before", "f4"),
        ("cuts_place", "f4"),  # the name takes only part of a place's: "York" of "New York"
        ("is_place", "f4"),  # the whole mention is a place name
        ("places_outside", "f4"),
    ]
)


@kernel
def geography(places: Ragged, mentions: Rows, homes: Rows) -> Rows:
    found = np.zeros(len(homes), GEOGRAPHY)
    for number in range(len(homes)):
        each = mentions[number]
        compare_places(found[number], places, each.string, each.first, each.last, homes[number])
    return found


@step
def compare_places(row: Row, places: Ragged, string: int, first: int, last: int, home: Row) -> None:
    """Fill in a zeroed row. `first` and `last` are -1 for a candidate without a mention."""
    row["city_tokens_away"] = 99
    next_country = next_city = np.inf
    previous, stray_after, stray_before = -1, 0, 0
    for named in places.rows[places.offsets[string] : places.offsets[string + 1]]:
        place = named.place
        agrees = place.country == home["country"]
        close = _closeness(place, home) if place.kind == CITY else 0.0
        if named.first >= first and named.last <= last:
            row["closeness_inside"] = max(row["closeness_inside"], close)
            if place.kind >= COUNTRY and not place.is_code:
                row["country_inside"] = _any_agrees(row["country_inside"], agrees)
            if named.first == first and named.last == last:
                row["is_place"] = max(row["is_place"], 1 + (place.kind != CITY) + named.alone)
            continue
        row["cuts_place"] = max(row["cuts_place"], named.first <= last and named.last >= first)
        row["places_outside"] += named.first != previous
        previous, after, is_own = named.first, named.first > last, agrees
        if place.kind == CITY:
            is_own = close > 0.5
            _note_city(row, named, agrees, close)
            if is_own and first >= 0:
                away = max(named.first - last, first - named.last)
                row["city_tokens_away"] = min(row["city_tokens_away"], away)
            if after and named.alone and named.first <= next_city:
                next_city = named.first
                row["closeness_next"] = max(row["closeness_next"], close)
        elif place.kind == REGION:
            is_own = place.region == home["region"]
            _note_region(row, named, agrees, is_own)
        elif place.kind == COUNTRY:
            _note_country(row, named, agrees)
            if after and not place.is_code and named.first <= next_country:
                next_country = named.first
                row["next_country"] = _any_agrees(row["next_country"], agrees)
        else:
            row["nationality"] = _any_agrees(row["nationality"], agrees)
        if first >= 0 and named.first == last + 1:
            stray_after = _any_agrees(stray_after, is_own)
        if named.last == first - 1:
            stray_before = _any_agrees(stray_before, is_own)
    row["stray_place"], row["stray_place_before"] = -stray_after, -stray_before
    if home["country"] == 0:
        row["next_country"] = row["country_inside"] = row["nationality"] = 0
        row["region_abroad"] = row["country_differs"] = 0
    if row["country_agrees"]:
        row["country_differs"] = 0


@step
def _any_agrees(so_far: int, agrees: bool) -> int:
    """1 once any place has agreed, else -1. A field stays 0 where there is no place."""
    return 1 if agrees or so_far > 0 else -1


@step
def _note_city(row: Row, named: Row, agrees: bool, close: float) -> None:
    size = named["place"]["size"] + 1
    row["closeness"] = max(row["closeness"], close)
    row["country_of_city"] = max(row["country_of_city"], agrees * size)
    row["city_named"] = max(row["city_named"], named["alone"] * size)


@step
def _note_region(row: Row, named: Row, agrees: bool, is_own: bool) -> None:
    strength = 0.5 if named["place"]["is_code"] else 1.0
    if agrees:
        row["region_named"] = max(row["region_named"], strength)
        row["region_agrees"] = max(row["region_agrees"], strength * is_own)
    elif named["alone"]:
        row["region_abroad"] = max(row["region_abroad"], strength)


@step
def _note_country(row: Row, named: Row, agrees: bool) -> None:
    strength = 0.5 if named["place"]["is_code"] else 1.0
    if agrees:
        row["country_agrees"] = max(row["country_agrees"], strength)
    elif named["alone"] or strength == 1:
        row["country_differs"] = max(row["country_differs"], strength)


@step
def _closeness(place: Row, home: Row) -> float:
    if place["city"] == home["city"] and place["country"] == home["country"]:
        return 1.0
    north = place["lat"] - home["lat"]
    if not abs(north) < 3:  # also where either is unknown
        return 0.0
    east = (place["lng"] - home["lng"]) * np.cos(np.radians(home["lat"]))
    kilometres = 111 * np.sqrt(north**2 + east**2)
    return float(max(0.0, 1 - np.sqrt(kilometres / 300)))
