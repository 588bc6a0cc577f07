"""The shorter forms in which people write a registry's names."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import permutations

import numpy as np

from wildtext.matcher.compiled.arrays import Indices, Ragged, Rows, groups_of, offsets_of
from wildtext.matcher.index.gazetteer import COUNTRY
from wildtext.matcher.index.schema import Kind
from wildtext.matcher.text.lexicon import GIVEN_NAMES, SECTORS, Role, fold, role_of, term_of
from wildtext.matcher.text.tokens import COMMA, WEAK_BREAK, Tokens

ShortName = tuple[int, Kind, str]  # the full name's position, and the short name's kind and text

_DEDICATION = re.compile(r"\s(?:named after|imeni|имени|імені|im\.|им\.|ім\.).*|^(?:\w\. ?){2}\S+ ")
# In Chinese, Korean and Vietnamese names, a syllable may look like a stop word: "Tang Du".
_SYLLABLES = re.compile(
    r"\b([A-Z][a-z]{1,5}) ((?:D[aeiou]|An|L[ae]|Na|En|Zu)\b)|\b(D[aeiu]|An) ([A-Z][a-z]{1,5})\b"
)
_SYLLABIC = ("CN", "TW", "HK", "KR", "VN")
_APOSTROPHE = re.compile(r"(?<=\w\w)['’](?=\w\w\b)")  # "Xi'an" is also written "Xi an"
_TEACHING_HOSPITAL = re.compile(
    r"(.+ Hospital(?:,| of| Affiliated to) )(.+)|(.+ University)( .*Hospital)"
)
_LEGAL_STATUS = re.compile(r" NHS (?:Foundation )?Trust$|^National Research (?=\w+ .*University)")
_UNIT_AND_OWNER = re.compile(r"([^,]+ [^,]+), ([^,]*(?:University|Academy)[^,]*)")
_GIVEN_NAMES = frozenset(map(str.title, GIVEN_NAMES))
_HOSPITAL_WORDS = ("Hospital", "Medical Center")
_GENERAL = (Role.HEAD, Role.SUBJECT)
_ONE_A_TOWN = {"university", "hospital"}
_NAMING = {Role.PROPER, Role.PLACE}
_OWNERS = (SECTORS["foundation"], SECTORS["organization"])
_JOINTS = " ,-–:/"


def plain_forms(name: str, country: str, parents: Iterable[str]) -> Iterator[tuple[Kind, str]]:
    """A name without the person it honours, and without any of the names of its parents."""
    if (plain := _DEDICATION.sub("", name)) != name and plain.count(" ") >= 2:
        yield Kind.WITHOUT_PERSON, plain
    if country in _SYLLABIC and _SYLLABLES.search(name):
        yield Kind.ALIAS, _SYLLABLES.sub(lambda found: found[0].replace(" ", "").title(), name)
    if country in _SYLLABIC and _APOSTROPHE.search(name):
        yield Kind.ALIAS, _APOSTROPHE.sub(" ", name)
    if not _GIVEN_NAMES.isdisjoint(words := name.split()):
        yield Kind.WITHOUT_PERSON, " ".join(_without_given_names(words))
    if (plain := _LEGAL_STATUS.sub("", name)) != name:
        yield Kind.PART, plain
    if found := _UNIT_AND_OWNER.fullmatch(name):
        yield Kind.REWORDED, f"{found[2]}, {found[1]}"
        if place := found[1].partition(" at ")[2]:
            yield Kind.REWORDED, f"{found[2]} at {place}"
    for parent in parents:
        rest = name.removeprefix("The ").removeprefix(parent.removeprefix("The "))
        if len(rest) < len(name) - 4 and rest[:1] in _JOINTS and " " in rest.strip(_JOINTS):
            yield Kind.WITHOUT_PARENT, rest.strip(_JOINTS)
        elif name.endswith(" " + parent) and " " in (rest := name[: -len(parent)].strip(_JOINTS)):
            yield Kind.WITHOUT_PARENT, rest


def _without_given_names(words: list[str]) -> Iterator[str]:
    """ "Bosch" for "Robert Bosch". Without a surname, as in "Queen Mary College", a name stays."""
    for word, following in zip(words, [*words[1:], ""], strict=True):
        is_surname = following.istitle() and role_of(fold(following)) == Role.PROPER
        if word not in _GIVEN_NAMES or not is_surname:
            yield word


def reworded(name: str) -> Iterator[str]:
    """A hospital's name with the other usual word for it."""
    for one, other in permutations(_HOSPITAL_WORDS):
        if one in (plain := name.replace("Centre", "Center")):
            yield plain.replace(one, other)


def with_university_renamed(name: str, universities: Mapping[str, list[str]]) -> Iterator[str]:
    """A hospital's name with each other name of the university in it."""
    found = _TEACHING_HOSPITAL.fullmatch(name)
    if found and (university := found[2] or found[3]) in universities:
        others = (each for each in universities[university] if "University" in each)
        yield from (name.replace(university, other) for other in others)


def person_initials(tokens: Tokens, chosen: Rows) -> Iterator[ShortName]:
    """ "KG Medical University" and "JW Goethe University", for names that begin with a person's."""
    rows, offsets = tokens.rows, tokens.offsets
    start, end = offsets[groups_of(offsets)], offsets[groups_of(offsets) + 1]
    is_proper = np.isin(rows["role"], (Role.PROPER, Role.PLACE)) & ~rows["unspaced"]
    proper, heads = offsets_of(is_proper), offsets_of(rows["role"] == Role.HEAD)
    lead = np.arange(len(rows)) - start
    ends_person = (proper[:-1] - proper[start] == lead) & (lead >= 2) & (lead <= 4)
    ends_person &= ~(is_proper & np.roll(is_proper, -1)) & (heads[end] > heads[:-1])
    is_first_head = (rows["role"] == Role.HEAD) & (heads[:-1] == heads[start])
    ends_person |= is_first_head & is_proper[start] & (lead >= 2) & (lead <= 4)
    for token in np.flatnonzero(ends_person & chosen[rows["string"]]).tolist():
        name = rows["string"][token]
        letters = "".join(tokens.words[word][0] for word in rows["word"][offsets[name] : token])
        rest = tokens.texts[name][rows["start"][token] :]
        yield name, Kind.PERSON_INITIALS, f"{letters.upper()} {rest}"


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
        is_telling = len(general) > 1 or not _ONE_A_TOWN.isdisjoint(map(term_of, general))
        if Role.HEAD in roles and is_telling and len(general) <= 4 and _NAMING.intersection(roles):
            yield name, Kind.BY_CITY, " ".join([*general, city])


def short_names(tokens: Tokens, places: Ragged, is_school: Rows) -> Iterator[ShortName]:
    """What is left of each full name without its place, its person or its second part."""
    wordy = offsets_of(~np.isin(tokens.rows["role"], (Role.PLACE, Role.COMPANY)))
    for kind, first, end in _cuts(tokens, places):
        keep = (end - first >= 2) & (wordy[end] > wordy[first])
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
    # "Benaroya Research Institute | at Virginia Mason"
    ends_title = rows["linked"] & (heads[token] > heads[start]) & (token - start >= 3)
    ends_title[ends_title] = _follow_at(tokens, token[ends_title])
    yield Kind.PART, start[ends_title], token[ends_title]
    # "Fondazione IRCCS | Istituto Nazionale dei Tumori", "... Organization | Kyushu Cancer Center"
    is_owner = np.isin(rows["sector"], _OWNERS) & (rows["role"] == Role.HEAD)
    after = np.roll(is_owner, 1) & ~rows["upper"] | np.roll(is_owner, 2) & np.roll(rows["upper"], 1)
    after &= (
        ~rows["linked"] & (token > start + 1) & (end - token >= 3) & (heads[end] > heads[token])
    )
    yield Kind.WITHOUT_PARENT, token[after], end[after]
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


def _follow_at(tokens: Tokens, chosen: Indices) -> list[bool]:
    spots = zip(
        *(tokens.rows[field][chosen].tolist() for field in ("string", "start")), strict=True
    )
    return [tokens.texts[name].endswith((" at ", " at the "), 0, start) for name, start in spots]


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
