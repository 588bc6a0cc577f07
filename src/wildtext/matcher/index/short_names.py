"""The shorter forms in which people write a registry's names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

import numpy as np

from wildtext.matcher.compiled.arrays import Indices, Ragged, Rows, groups_of, offsets_of
from wildtext.matcher.index.gazetteer import COUNTRY
from wildtext.matcher.index.schema import Kind
from wildtext.matcher.text.lexicon import Role
from wildtext.matcher.text.tokens import COMMA, WEAK_BREAK, Tokens

ShortName = tuple[int, Kind, str]  # the full name's position, and the short name's kind and text

_DEDICATION = re.compile(r"\s(?:named after|imeni|имени|імені|im\.|им\.|ім\.).*|^(?:\w\. ?){2}\S+ ")
# In Chinese, Korean and Vietnamese names, a syllable may look like a stop word: "Tang Du".
_SYLLABLES = re.compile(
    r"\b([A-Z][a-z]{1,5}) ((?:D[aeiou]|An|L[ae]|Na|En|Zu)\b)|\b(D[aeiu]|An) ([A-Z][a-z]{1,5})\b"
)
_SYLLABIC = ("CN", "TW", "HK", "KR", "VN")
_HOSPITAL_WORDS = ("Hospital", "Medical Center")
_GENERAL = (Role.HEAD, Role.SUBJECT)
_JOINTS = " ,-–:/"


def plain_forms(name: str, country: str, parents: Iterable[str]) -> Iterator[tuple[Kind, str]]:
    """A name without the person it honours, and without any of the names of its parents."""
    if (plain := _DEDICATION.sub("", name)) != name and plain.count(" ") >= 2:
        yield Kind.WITHOUT_PERSON, plain
    if country in _SYLLABIC and _SYLLABLES.search(name):
        yield Kind.ALIAS, _SYLLABLES.sub(lambda found: found[0].replace(" ", "").title(), name)
    for parent in parents:
        rest = name.removeprefix("The ").removeprefix(parent.removeprefix("The "))
        if len(rest) < len(name) - 4 and rest[:1] in _JOINTS and " " in rest.strip(_JOINTS):
            yield Kind.WITHOUT_PARENT, rest.strip(_JOINTS)
        elif name.endswith(" " + parent) and " " in (rest := name[: -len(parent)].strip(_JOINTS)):
            yield Kind.WITHOUT_PARENT, rest


def reworded(name: str) -> Iterator[str]:
    """A hospital's name with the other usual word for it."""
    for one, other in permutations(_HOSPITAL_WORDS):
        if one in (plain := name.replace("Centre", "Center")):
            yield plain.replace(one, other)


def by_city(tokens: Tokens, cities: Sequence[str]) -> Iterator[ShortName]:
    """ "University Hospital Dresden", for one that is named after a person. `cities` has an entry
    for each name, which is empty if it is not to be shortened."""
    rows = tokens.rows
    for name, city in enumerate(cities):
        own = rows[tokens.offsets[name] : tokens.offsets[name + 1]]
        if not city or len(own) < 3 or own["unspaced"].any():
            continue
        roles, words = own["role"].tolist(), own["word"].tolist()
        general = [
            tokens.words[word] for word, role in zip(words, roles, strict=True) if role in _GENERAL
        ]
        if Role.HEAD in roles and Role.PROPER in roles and len(general) <= 4:
            yield name, Kind.BY_CITY, " ".join([*general, city])


def short_names(tokens: Tokens, places: Ragged, is_school: Rows) -> Iterator[ShortName]:
    """What is left of each full name without its place, its person or its second part."""
    for kind, first, end in _cuts(tokens, places):
        keep = end - first >= 2
        first, end = first[keep], end[keep]
        for name, text in zip(
            tokens.rows["string"][first].tolist(), tokens.quotes(first, end - 1), strict=True
        ):
            yield name, kind, text
    yield from _initials(tokens, places, is_school)


def _cuts(tokens: Tokens, places: Ragged) -> Iterator[tuple[Kind, Indices, Indices]]:
    rows, offsets = tokens.rows, tokens.offsets
    named = places.rows[~places.rows["place"]["is_code"]]
    first, last = named["first"].astype(np.int64), named["last"].astype(np.int64)
    start, end = offsets[rows["string"][first]], offsets[rows["string"][first] + 1]
    is_country = named["place"]["kind"] >= COUNTRY
    for kind, chosen in ((Kind.WITHOUT_COUNTRY, is_country), (Kind.WITHOUT_PLACE, ~is_country)):
        for at_edge, span in ((last + 1 == end, (start, first)), (first == start, (last + 1, end))):
            starts, ends = np.unique(np.array(span)[:, chosen & at_edge], axis=1)
            yield kind, starts, ends

    start, end = offsets[groups_of(offsets)], offsets[groups_of(offsets) + 1]
    token, is_spaced = np.arange(len(rows)), ~rows["unspaced"]
    proper, heads = (offsets_of(rows["role"] == role) for role in (Role.PROPER, Role.HEAD))
    is_comma = rows["gap"] == COMMA
    yield Kind.PART, start[is_comma], token[is_comma]
    yield Kind.PART, token[is_comma], end[is_comma]
    # "Université de Pau | et des Pays de l'Adour"
    is_joint = (rows["gap"] == WEAK_BREAK) & (np.roll(rows["role"], 1) == Role.PLACE)
    is_joint &= is_spaced & (heads[token] > heads[start])
    yield Kind.PART, start[is_joint], token[is_joint]
    # "Max Born Institute | for Nonlinear Optics"
    ends_title = rows["linked"] & (np.roll(rows["role"], 1) == Role.HEAD) & (token > start)
    ends_title &= (proper[token] > proper[start]) & (heads[token] == heads[start] + 1)
    yield Kind.PART, start[ends_title], token[ends_title]
    # "Lomonosov | Moscow State University" and "Institute of Biochemical Physics | Emanuel"
    is_place = rows["role"] == Role.PLACE
    is_proper, proper = (rows["role"] == Role.PROPER) | is_place, proper + offsets_of(is_place)
    after = (
        is_spaced & ~is_proper & (token > start) & (proper[token] - proper[start] == token - start)
    )
    after &= (end - token >= 3) & (heads[end] > heads[token])
    yield Kind.WITHOUT_PERSON, token[after], end[after]
    before = is_spaced & ~np.roll(is_proper, 1) & (proper[end] - proper[token] == end - token)
    before &= (token - start >= 3) & (heads[token] > heads[start]) & (proper[end] > proper[token])
    yield Kind.WITHOUT_PERSON, start[before], token[before]


def _initials(tokens: Tokens, places: Ragged, is_school: Rows) -> Iterator[ShortName]:
    """ "IIT Bombay", "MPI for Biochemistry", and a school's initials alone."""
    rows, offsets = tokens.rows, tokens.offsets
    letters = np.array([word[0].upper() for word in tokens.words])[rows["word"]].tolist()
    start, end = offsets[groups_of(offsets)], offsets[groups_of(offsets) + 1]
    lead, heads = np.arange(len(rows)) - start, offsets_of(rows["role"] == Role.HEAD)
    fits = (heads[:-1] > heads[start]) & ~rows["unspaced"][start]
    begins_rest = rows["linked"] & (np.roll(rows["role"], 1) == Role.HEAD) & (lead == 3)
    ends_name = places.rows["last"] + 1 == end[places.rows["first"]]
    begins_rest[places.rows["first"][ends_name]] = True
    for token in np.flatnonzero(fits & begins_rest & (lead >= 2) & (lead <= 5)).tolist():
        name = rows["string"][token]
        rest = tokens.texts[name][rows["start"][token] :]
        yield name, Kind.INITIALS, f"{''.join(letters[offsets[name] : token])} {rest}"
    lengths = np.diff(offsets)
    for name in np.flatnonzero(is_school & (lengths >= 4) & (lengths <= 7)).tolist():
        initials = "".join(letters[offsets[name] : offsets[name + 1]])
        if initials.isascii() and initials.isalpha():
            yield name, Kind.ALL_INITIALS, initials
