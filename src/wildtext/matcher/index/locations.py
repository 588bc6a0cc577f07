"""Where each record is: as the registry says, or else as its names and examples suggest."""

from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa

from wildtext.matcher.compiled.arrays import Indices, Ragged, Rows, groups_of
from wildtext.matcher.index.gazetteer import (
    CITY,
    COUNTRY,
    DEMONYM,
    LOCATION,
    REGION,
    Gazetteer,
    Place,
    find_places,
    locate,
)
from wildtext.matcher.index.schema import Kind
from wildtext.matcher.text.tokens import tokenize

_FIELDS = [name for name, _ in LOCATION]


def stated_cities(registry: pa.Table) -> list[Place]:
    """Each record's city as the registry has it; the name is empty where it has none."""
    columns = ("city", "country", "region", "region_code", "latitude", "longitude")
    return [
        Place(
            city,
            CITY,
            country if len(country) == 2 else "",
            f"{country}-{code}" if code else _region_code(country, region),
            np.nan if lat is None else lat,
            np.nan if lng is None else lng,
        )
        for city, country, region, code, lat, lng in zip(
            *(registry[column].to_pylist() for column in columns), strict=True
        )
    ]


def own_places(registry: pa.Table, cities: list[Place]) -> list[Place]:
    regions = (
        Place(name, REGION, city.country, city.region)
        for name, city in zip(registry["region"].to_pylist(), cities, strict=True)
    )
    return [place for place in dict.fromkeys([*cities, *regions]) if place.name]


def place_votes(places: Ragged, record: Indices, kind: Indices) -> pd.DataFrame:
    """Weighted votes on each record's location, from the places in its names and examples."""
    string, place = groups_of(places.offsets), places.rows["place"]
    weight = np.where(place["kind"] == CITY, 0.2 + 0.05 * place["size"], 0.5 * place["kind"])
    weight = weight * np.where(place["is_code"], 0.5, 1) * np.where(places.rows["alone"], 1, 0.3)
    votes = pd.DataFrame({field: place[field] for field in (*_FIELDS, "kind")})
    votes = votes.assign(record=record[string], weight=weight, example=kind[string] == Kind.LEARNED)
    votes = votes[(kind[string] <= Kind.ALIAS) | (kind[string] == Kind.LEARNED)]
    votes = votes[votes["kind"] != DEMONYM]
    keys = ["record", "example", "kind", *_FIELDS]
    return votes.groupby(keys, dropna=False, as_index=False, sort=False)["weight"].sum()


def locate_records(
    registry: pa.Table, cities: list[Place], gazetteer: Gazetteer, votes: pd.DataFrame
) -> Rows:
    locations = locate(cities)[1]
    votes = pd.concat([votes, _address_votes(registry, locations, gazetteer)])

    # A name alone does not give a country: the Boston Consulting Group is everywhere.
    country = _winners(votes[votes["example"]], ["country"])
    _fill(locations, country, ["country"], locations["country"] == 0)
    votes = votes[votes["country"] == locations["country"][votes["record"]]]
    region = _winners(votes[(votes["region"] != 0) & (votes["kind"] != COUNTRY)], ["region"])
    _fill(locations, region, ["region"], locations["region"] == 0)
    city = _winners(votes[(votes["kind"] == CITY) & votes["lat"].notna()], ["city", "lat", "lng"])
    _fill(locations, city, ["lat", "lng"], np.isnan(locations["lat"]))
    _fill(locations, city, ["city"], locations["city"] == 0)
    return locations


def _address_votes(registry: pa.Table, locations: Rows, gazetteer: Gazetteer) -> pd.DataFrame:
    """An address without coordinates is read like an example, and outweighs the others."""
    unplaced = np.flatnonzero(np.isnan(locations["lat"]))
    parts = (
        registry[column].take(unplaced).to_pylist() for column in ("city", "region", "country")
    )
    places = find_places(gazetteer, tokenize(list(map(", ".join, zip(*parts, strict=True)))))
    votes = place_votes(places, unplaced, np.full(len(unplaced), Kind.LEARNED))
    return votes.assign(weight=votes["weight"] * 1e4)


def _winners(votes: pd.DataFrame, fields: list[str]) -> pd.DataFrame:
    totals = votes.groupby(["record", *fields], as_index=False)["weight"].sum()
    return totals.sort_values("weight", kind="stable").drop_duplicates("record", keep="last")


def _fill(locations: Rows, winners: pd.DataFrame, fields: list[str], unknown: Rows) -> None:
    winners = winners[unknown[winners["record"]]]
    for field in fields:
        locations[field][winners["record"]] = winners[field]


@cache
def _region_code(country: str, region: str) -> str:
    import pycountry

    if not region:
        return ""
    known = pycountry.subdivisions.get(country_code=country) or ()
    return min((each.code for each in known if each.name == region), default=f"{country}-{region}")
