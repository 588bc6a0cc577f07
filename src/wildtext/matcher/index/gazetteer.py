"""Countries, regions and cities by name, and where a batch of strings names them."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np

from wildtext.matcher.compiled.arrays import Ragged, Rows, ranges, records
from wildtext.matcher.text.lexicon import Role
from wildtext.matcher.text.phrases import Keys, find_phrases, phrase_keys
from wildtext.matcher.text.tokens import COMMA, Tokens, tokenize

CITY, REGION, COUNTRY, DEMONYM = range(4)

# Unknown is 0 in the hashes `country`, `region` and `city`, and NaN in the coordinates.
LOCATION = [("country", "u4"), ("region", "u4"), ("city", "u4"), ("lat", "f4"), ("lng", "f4")]
PLACE = np.dtype([*LOCATION, ("size", "f4"), ("kind", "u1"), ("is_code", "?"), ("spare", "u2")])
NAMED_PLACE = np.dtype([("first", "i4"), ("last", "i4"), ("alone", "?"), ("place", PLACE)], True)

_LONGEST_NAME = 5
MANY_NAMES_ABOVE = 5  # log10 of the population; smaller towns' other names are mostly noise


class Place(NamedTuple):
    """One name of a place. `size` is the log10 of a city's population."""

    name: str
    kind: int
    country: str
    region: str = ""
    lat: float = np.nan
    lng: float = np.nan
    size: float = 0.0
    is_code: bool = False


class Gazetteer(NamedTuple):
    """`places` holds, for each of the sorted `keys`, the places of that name."""

    keys: Keys
    places: Ragged


def find_places(gazetteer: Gazetteer, tokens: Tokens) -> Ragged:
    """The places that each string may name. Sets the role PLACE on their tokens."""
    rows = tokens.rows
    opens = np.append(rows["gap"] >= COMMA, True)
    start, end, name = find_phrases(_spellings(tokens), opens, gazetteer.keys, _LONGEST_NAME).T
    # "York" does not count inside "New York".
    reach = np.zeros(len(rows) + 1, np.int64)
    np.maximum.at(reach, start + 1, end)
    longest = (end == reach[start + 1]) & (end > np.maximum.accumulate(reach)[start])
    start, end, name = start[longest], end[longest], name[longest]

    counts = gazetteer.places.offsets[name + 1] - gazetteer.places.offsets[name]
    places = gazetteer.places.rows[ranges(gazetteer.places.offsets[name], counts)]
    start, end = np.repeat(start, counts), np.repeat(end, counts)
    edge = opens | np.append(rows["role"] == Role.NUMBER, True)
    could_be_code = rows["upper"][start] | tokens.caseless[rows["string"][start]] & edge[end]
    valid = ~places["is_code"] | could_be_code
    start, end, places = start[valid], end[valid], places[valid]

    alone = (opens[start] | (rows["role"][start - 1] == Role.NUMBER)) & edge[end]
    sure = ~places["is_code"] | edge[end]
    covered = ranges(start[sure], (end - start)[sure])
    rows["role"][covered[rows["role"][covered] == Role.PROPER]] = Role.PLACE
    # A place that fills its segment has no general words: "St Louis", "College Station".
    rows["role"][ranges(start[alone], (end - start)[alone])] = Role.PLACE
    named = records(NAMED_PLACE, len(start), first=start, last=end - 1, alone=alone, place=places)
    return Ragged(np.searchsorted(start, tokens.offsets), named)


def locate(places: Sequence[Place]) -> tuple[Keys, Rows, Tokens]:
    """The keys of the places' names, the places as PLACE rows, and the names' tokens."""
    tokens = tokenize([place.name for place in places])
    keys = phrase_keys(_spellings(tokens), tokens.offsets[:-1], tokens.offsets[1:])
    rows = records(
        PLACE,
        len(places),
        country=[crc32(place.country.encode()) for place in places],
        region=[crc32(place.region.encode()) for place in places],
        **{
            field: [getattr(place, field) for place in places]
            for field in ("lat", "lng", "size", "kind", "is_code")
        },
    )
    rows["city"] = np.where(rows["kind"] == CITY, keys >> np.uint64(32), 0)
    return keys, rows, tokens


def _spellings(tokens: Tokens) -> Rows:
    return tokens.rows["spelling"].astype(np.int64)
