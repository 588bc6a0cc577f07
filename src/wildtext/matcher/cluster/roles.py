"""What the lexicon and the gazetteer know of each string: its core, and its words by role."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wildtext.matcher.cluster.cores import core_spans
from wildtext.matcher.compiled.arrays import Indices, Ragged, Rows, factorize, groups_of, ranks
from wildtext.matcher.index.gazetteer import CITY, COUNTRY, PLACE, find_places
from wildtext.matcher.index.world import build_gazetteer
from wildtext.matcher.text.lexicon import Role, term_of
from wildtext.matcher.text.tokens import tokenize

_PRIOR_DOCUMENTS = 200  # in a short list, a word that recurs may still be rare


class Roles(NamedTuple):
    cores: list[str]
    document: Indices  # strings with the same core count as one, so that a name stays rare
    words: dict[str, sparse.csr_array]  # strings by terms, weighted by rarity
    cities: Rows  # of PLACE: the likeliest city of each string


def read_roles(strings: Sequence[str]) -> Roles:
    tokens = tokenize(strings)
    places = find_places(build_gazetteer([]), tokens)
    string, role = tokens.rows["string"], tokens.rows["role"]
    first, last = core_spans(tokens)
    cores, has_core = list(strings), np.flatnonzero(first >= 0)
    for at, core in zip(has_core, tokens.quotes(first[has_core], last[has_core]), strict=True):
        cores[at] = core
    document = factorize([core.casefold() for core in cores])[1]
    position = np.arange(len(role))
    in_core = (first[string] <= position) & (position <= last[string])
    term = factorize(list(map(term_of, tokens.words)))[1][tokens.rows["word"]]

    def marked(rows: Rows, columns: Rows, width: int) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), (len(strings), width))

    width = len(tokens.words) + 1
    rarity = rarities(document, string, term, width)[0]
    chosen = {
        "proper": role == Role.PROPER,
        "places": role == Role.PLACE,
        "general": np.isin(role, (Role.HEAD, Role.UNIT, Role.SUBJECT)),
        "core_terms": in_core & (role != Role.COMPANY),
        "core_proper": in_core & (role == Role.PROPER),
        "core_places": in_core & (role == Role.PLACE),
        "core_heads": in_core & (role == Role.HEAD),
        "core_subjects": in_core & (role == Role.SUBJECT),
    }
    words = {
        name: sparse.csr_array(marked(string[own], term[own], width) * rarity.astype(np.float32))
        for name, own in chosen.items()
    }
    named = places.rows["place"]
    is_country = (named["kind"] == COUNTRY) & ~named["is_code"]
    countries, country = np.unique(named["country"][is_country], return_inverse=True)
    in_country = marked(groups_of(places.offsets)[is_country], country, len(countries) + 1)
    words["countries"] = in_country.astype(np.float32)
    return Roles(cores, document, words, _cities(places))


def rarities(document: Indices, string: Rows, term: Rows, width: int) -> tuple[Rows, Indices]:
    """Each term's inverse document frequency, up to about 1, and how many documents hold it."""
    held = sparse.csr_array(
        (np.ones(len(term), bool), (document[string], term)), (len(document), width)
    )
    holders, documents = (
        np.bincount(held.indices, minlength=width),
        document.max(initial=0) + _PRIOR_DOCUMENTS,
    )
    return np.log(documents / (holders + 0.5)) / np.log(documents), holders


def _cities(named: Ragged) -> Rows:
    string, places = groups_of(named.offsets), named.rows["place"]
    in_country = string * (1 << 32) + places["country"]
    has_country = np.isin(in_country, in_country[places["kind"] != CITY])
    is_city = np.flatnonzero(places["kind"] == CITY)
    merit = (places["size"] + 8 * has_country + 4 * named.rows["alone"])[is_city]
    best = is_city[ranks(string[is_city], merit) == 0]
    cities = np.zeros(len(named.offsets) - 1, PLACE)
    cities[string[best]] = places[best]
    return cities
