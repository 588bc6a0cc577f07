"""How well the places in a string agree with where each candidate is.

An unknown city scores exactly as a distant one. In a registry with gaps, the records that have a
city are the better known, and the chooser must not learn that.
"""

import numpy as np

from wildtext.matcher.compiled.arrays import Indices, Ragged, Rows, kernel, step
from wildtext.matcher.index.gazetteer import CITY, COUNTRY, REGION

# "Outside" means outside the words that name the candidate.
GEOGRAPHY = np.dtype(
    [
        ("country_agrees", "f4"),  # 1 by name, 0.5 by code
        ("country_differs", "f4"),  # the same, where none agrees
        ("next_country", "f4"),  # the first one after the name: 1 if it agrees, else -1
        ("country_of_city", "f4"),  # size of the largest city outside that is in its country
        ("region_agrees", "f4"),
        ("region_named", "f4"),  # some region of its country is named
        ("closeness", "f4"),  # of the nearest city outside: 1 for its own, 0 from 300 km
        ("closeness_inside", "f4"),
        ("closeness_next", "f4"),  # of the first city after the name
        ("city_tokens_away", "f4"),  # from the name to a city close to it
        ("city_named", "f4"),  # size of the largest city that stands alone outside
        ("stray_place", "f4"),  # a place that is not its own stands directly after the name
    ]
)


@kernel
def geography(places: Ragged, string: Indices, first: Indices, last: Indices, homes: Rows) -> Rows:
    found = np.zeros(len(homes), GEOGRAPHY)
    for candidate in range(len(homes)):
        home, row = homes[candidate], found[candidate]
        row.city_tokens_away = 99
        next_country = next_city = np.inf
        other_country, own_follows, any_follows = 0.0, False, False
        own = string[candidate]
        for named in places.rows[places.offsets[own] : places.offsets[own + 1]]:
            place = named.place
            inside = named.first >= first[candidate] and named.last <= last[candidate]
            after = named.first > last[candidate]
            agrees = place.country == home.country
            sureness = 0.5 if place.is_code else 1.0
            is_own = agrees
            if place.kind == COUNTRY and not inside:
                if agrees:
                    row.country_agrees = max(row.country_agrees, sureness)
                elif named.alone or not place.is_code:
                    other_country = max(other_country, sureness)
                if after and not place.is_code and named.first <= next_country:
                    next_country = named.first
                    row.next_country = 1 if agrees or row.next_country > 0 else -1
            elif place.kind == REGION:
                is_own = place.region == home.region
                if agrees and not inside:
                    row.region_named = max(row.region_named, sureness)
                    row.region_agrees = max(row.region_agrees, sureness * is_own)
            elif place.kind == CITY:
                close = _closeness(place, home)
                is_own = close > 0.5
                if inside:
                    row.closeness_inside = max(row.closeness_inside, close)
                    continue
                row.closeness = max(row.closeness, close)
                row.country_of_city = max(row.country_of_city, agrees * (place["size"] + 1))
                row.city_named = max(row.city_named, named.alone * (place["size"] + 1))
                if is_own:
                    away = max(named.first - last[candidate], first[candidate] - named.last)
                    row.city_tokens_away = min(row.city_tokens_away, away)
                if after and named.alone and named.first <= next_city:
                    next_city = named.first
                    row.closeness_next = max(row.closeness_next, close)
            if named.first == last[candidate] + 1:
                any_follows, own_follows = True, own_follows or is_own
        row.stray_place = any_follows and not own_follows
        if home.country == 0:
            row.next_country = 0
        elif row.country_agrees == 0:
            row.country_differs = other_country
    return found


@step
def _closeness(place: Rows, home: Rows) -> float:
    if place["city"] == home["city"] and place["country"] == home["country"]:
        return 1.0
    north = place["lat"] - home["lat"]
    if not abs(north) < 3:  # also where either is unknown
        return 0.0
    east = (place["lng"] - home["lng"]) * np.cos(np.radians(home["lat"]))
    kilometres = 111 * np.sqrt(north**2 + east**2)
    return float(max(0.0, 1 - np.sqrt(kilometres / 300)))
