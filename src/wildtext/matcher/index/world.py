"""Build the gazetteer from ISO 3166, GeoNames (CC BY 4.0) and the lexicon."""

import gettext
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np
import pyarrow.parquet as pq
import pycountry

from wildtext.matcher.compiled.arrays import Ragged, Rows, offsets_of
from wildtext.matcher.index.gazetteer import (
    CITY,
    COUNTRY,
    DEMONYM,
    MANY_NAMES_ABOVE,
    REGION,
    Gazetteer,
    Place,
    locate,
)
from wildtext.matcher.text import arabic, cyrillic, lexicon
from wildtext.matcher.text.addresses import country_names
from wildtext.matcher.text.phrases import Keys

_LANGUAGES = "ar cs da de el es fa fi fr hu id it ja ko nl pl pt ro ru sv tr uk zh_CN zh_TW"
_REGION_LANGUAGES = "ja ko ru uk zh_CN zh_TW"
_UNSPACED_NAME = re.compile("[\u3400-\u9fff\uac00-\ud7af\u30a1-\u30fc]{2,}")
_KIND_OF_PLACE = re.compile("(?<=..)[市省州県시도]$")
_KIND_IN_LATIN = re.compile(" (?:Sheng|Shi)$")  # as ISO 3166 ends the names of China's provinces
_REGION_CODES_IN = ("AU", "BR", "CA", "US")  # where addresses abbreviate the region


def build_gazetteer(own_places: Sequence[Place]) -> Gazetteer:
    """GeoNames' cities and ISO 3166's countries and regions, with a registry's own places."""
    keys, places = map(np.concatenate, zip(_world(), _keyed(own_places), strict=True))
    order = np.argsort(keys, kind="stable")
    distinct, counts = np.unique(keys, return_counts=True)
    return Gazetteer(distinct, Ragged(offsets_of(counts), places[order]))


@cache
def world_places() -> list[Place]:
    return [*_countries(), *_regions(), *_cities()]


@cache
def names_of_one_place() -> list[tuple[int, set[str]]]:
    """For each country, region and large city, its country and its one-word names, folded."""
    places = []
    for (country, *_), names in _names_by_place().items():
        names = [name for name in names if " " not in name]
        if country in lexicon.SCRIPT_COUNTRIES["cyrillic"].split():
            native = filter(cyrillic.IS_CYRILLIC.match, names)
            names += [adjective for name in native for adjective in cyrillic.adjectives(name)]
        words = set(filter(str.isascii, map(lexicon.fold, names))).difference(lexicon.TERMS)
        places.append((crc32(country.encode()), words))
    return places


@cache
def unspaced_place_names() -> dict[str, list[str]]:
    """From a place's folded name, its names in Chinese, Japanese and Korean."""
    found = defaultdict(set)
    for names in _names_by_place().values():
        if native := {_KIND_OF_PLACE.sub("", n) for n in filter(_UNSPACED_NAME.fullmatch, names)}:
            found[" ".join(map(lexicon.fold, names[0].split()))].update(native)
    return {name: sorted(native) for name, native in found.items()}


@cache
def _names_by_place() -> dict[tuple[str, str, float, float], list[str]]:
    """The usual name comes first."""
    names = defaultdict(list)
    for place in world_places():
        if not place.is_code and (place.kind != CITY or place.size >= MANY_NAMES_ABOVE):
            position = (place.lat, place.lng) if place.kind == CITY else (0.0, 0.0)
            names[place.country, place.region, *position].append(place.name)
    return names


@cache
def region_codes() -> dict[str, list[str]]:
    """The regions of one word that each code stands for: "mn" for "minnesota"."""
    regions = defaultdict(list)
    for region in pycountry.subdivisions:
        if region.country_code in _REGION_CODES_IN and " " not in region.name:
            regions[region.code[3:].lower()].append(lexicon.fold(region.name))
    return regions


@cache
def _world() -> tuple[Keys, Rows]:
    return _keyed(world_places())


def _keyed(places: Sequence[Place]) -> tuple[Keys, Rows]:
    keys, rows, tokens = locate(places)
    # Some towns are called "University" or "Center".
    proper = tokens.rows["string"][tokens.rows["role"] == lexicon.Role.PROPER]
    usable = (np.bincount(proper, minlength=len(places)) > 0) | rows["is_code"] & (keys != 0)
    usable |= rows["kind"] == DEMONYM
    keys, rows = keys[usable], rows[usable]
    where = np.nan_to_num(rows["lat"] * 10).astype(np.int64).astype(np.uint64)
    _, firsts = np.unique(
        keys + rows["country"] + rows["region"] + rows["kind"] + where, return_index=True
    )
    return keys[firsts], rows[firsts]


def _countries() -> Iterator[Place]:
    translations = _translations("iso3166-1", _LANGUAGES)
    for country in pycountry.countries:
        code = country.alpha_2
        names = [getattr(country, field, "") for field in ("name", "common_name", "official_name")]
        names += [language.gettext(name) for language in translations for name in names if name]
        names += [country_names().get(code, ""), *lexicon.COUNTRY_NAMES.get(code, ())]
        yield from (Place(name, COUNTRY, code) for name in names if name)
        yield from (Place(name, COUNTRY, code, is_code=True) for name in (code, country.alpha_3))
        yield from (Place(name, DEMONYM, code) for name in lexicon.DEMONYMS.get(code, "").split())


def _regions() -> Iterator[Place]:
    translations = _translations("iso3166-2", _REGION_LANGUAGES)
    for region in sorted(pycountry.subdivisions, key=lambda region: region.code):
        country, code = region.code.split("-")
        if region.parent_code is None:
            names = [region.name, *(language.gettext(region.name) for language in translations)]
            names = [_KIND_IN_LATIN.sub("", name.partition(" [")[0]) for name in names]
            yield from (Place(name, REGION, country, region.code) for name in dict.fromkeys(names))
        if country in _REGION_CODES_IN:
            yield Place(code, REGION, country, region.code, is_code=True)


def _translations(domain: str, languages: str) -> list[gettext.NullTranslations]:
    return [
        gettext.translation(domain, pycountry.LOCALES_DIR, [language], fallback=True)
        for language in languages.split()
    ]


def _cities() -> Iterator[Place]:
    for city in pq.ParquetFile(Path(__file__).with_name("cities.parquet")).read().to_pylist():
        names, size = [city["name"]], np.log10(city["population"] + 1)
        if size >= MANY_NAMES_ABOVE:
            names += filter(_is_a_real_name, city["other_names"])
        position = city["latitude"], city["longitude"], size
        yield from (Place(name, CITY, city["country"], "", *position) for name in names)


def _is_a_real_name(name: str) -> bool:
    """Not an airport's code, nor a mechanical transliteration, which is in lower case."""
    if name and ("\u3400" <= name[0] <= "\u9fff" or "\uac00" <= name[0] <= "\ud7af"):
        return len(name) >= 2
    is_capitalised = name[:1].isupper() and not name.isupper()
    return len(name) >= 4 and (is_capitalised or arabic.IS_ARABIC.match(name) is not None)
