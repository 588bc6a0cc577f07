"""Words folded to one spelling, and the terms that they stand for."""

import re
import tomllib
from enum import IntEnum
from functools import lru_cache
from importlib.resources import files

from anyascii import anyascii

from wildtext.matcher.text import arabic, cyrillic

# Scripts written without spaces, which are read a character at a time: Thai, kana, Han, Hangul.
UNSPACED = "\u0e00-\u0e7f\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"


class Role(IntEnum):
    """What a word does in an affiliation."""

    PROPER = 0
    HEAD = 1  # the kind of institution: university, hospital
    COMPANY = 2  # a legal form
    UNIT = 3  # a part of an institution: department, faculty
    SUBJECT = 4  # a field or a common qualifier
    ADDRESS = 5
    NUMBER = 6
    PLACE = 7


_SOURCE = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8"))
_VARIANTS = str.maketrans(dict(_SOURCE["variant"]["characters"].split()))
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_NOT_ALPHANUMERIC = re.compile("[^a-z0-9]")
_RUN_TOGETHER = re.compile(
    r"(?<=[a-z]{3})(?=[A-Z][a-z]{2}|[A-Z]{2})|(?<=^[a-z])(?=[A-Z][a-z]{4})"
    r"|(?<=[A-Z]{3})(?=[A-Z][a-z]{4})"
)
_ONE_LETTER_NUMERALS = {"I": "1", "V": "5", "X": "10"}


def fold(word: str) -> str:
    """ASCII, but for unspaced scripts, where many characters sound alike."""
    if not word.isascii():
        if _IS_UNSPACED.match(word):
            return word.translate(_VARIANTS)
        if arabic.IS_ARABIC.match(word):
            return arabic.fold(word)
        if cyrillic.IS_CYRILLIC.match(word):
            return cyrillic.fold(word)
        word = anyascii(word)
    return _NOT_ALPHANUMERIC.sub("", word.lower())


_ROLES = {
    term: role
    for role in Role
    for term in _SOURCE.get(role.name.lower(), ())  # PLACE has no section
}
_WRITTEN = {
    word: term
    for term, role in _ROLES.items()
    for word in [term] * (role != Role.PROPER) + _SOURCE[role.name.lower()][term].split()
}
TERMS = {fold(word): term for word, term in _WRITTEN.items()}
LINKING = frozenset(map(fold, _SOURCE["stop"]["linking"].split()))
JOINING = frozenset(map(fold, _SOURCE["stop"]["joining"].split()))
SECTORS = {
    term: number
    for number, terms in enumerate(_SOURCE["sector"].values(), 1)
    for term in terms.split()
}
ABBREVIATIONS, INITIALISMS, SYNONYMS, KIN = (
    {fold(word): meanings.split() for word, meanings in _SOURCE[section].items()}
    for section in ("abbreviation", "initialism", "synonym", "kin")
)
COUNTRY_NAMES: dict[str, list[str]] = _SOURCE["country"]
DEMONYMS: dict[str, str] = _SOURCE["demonym"]
SCRIPT_COUNTRIES: dict[str, str] = _SOURCE["script"]
HANJA_READINGS: str = _SOURCE["hanja"]["readings"]
GIVEN_NAMES: list[str] = _SOURCE["person"]["given_names"].split()
MAIL_PROVIDERS = frozenset(_SOURCE["mail"]["providers"].split())
_COMPOUNDS = {fold(word): tuple(parts.split()) for word, parts in _SOURCE["compound"].items()}
UNSPACED_WORDS = sorted(
    filter(_IS_UNSPACED.match, [*_WRITTEN, *_SOURCE["compound"]]), key=len, reverse=True
)
# Germanic and Finnic compounds end in the kind of institution: "Forschungs|zentrum".
_COMPOUND = re.compile(
    r"(.{4,}?)s?(universitat|universiteit|universitet|institut|institutet|instituut|klinikum|klinik|krankenhaus"
    r"|spital|hospitalet|kliniken|zentrum|centrum|hochschule|ziekenhuis|sjukhuset|sjukhus|sykehus|sairaala|akademie"
    r"|gesellschaft|gemeinschaft|stiftung|ministerium|stiftelsen|fonden|fonds|verband|anstalt)s?"
)
# Spaces lost around a long general word: "universityofotago".
_GLUED = re.compile(
    r"(|.{3,}?)(university|universidade?|institute|department|hospital|college|laboratory|school)"
    r"(?:(?:of|for|de)(.{3,})|(.{5,})|)"
)


# A field of study in any European language: "oftalmología", "ophtalmologique".
_OLOGY = re.compile(
    r"(.{2,})olog(?:y|i[aeiy]?|ij[ae]|i[ae]s|ic(?:al|[ao]s?)?|iques?|isch(?:e[nrsm]?)?|ichesk|ichn)?"
)
_GREEK_SOUNDS = (("ph+", "f"), ("th+", "t"), ("[ckq]h*", "c"), ("y", "i"), ("a+e", "e"))


def _ology(word: str) -> str | None:
    if "olog" not in word or not (found := _OLOGY.fullmatch(word)):
        return None
    root = found[1]
    for spelt, sound in _GREEK_SOUNDS:
        root = re.sub(spelt, sound, root)
    return root + "ology"


_OLOGIES = {_ology(word): term for word, term in TERMS.items() if word.endswith("ology")}


def words_in(written: str) -> tuple[str, ...]:
    """The folded words that one run of letters holds: usually one."""
    if written in _ONE_LETTER_NUMERALS:
        return (_ONE_LETTER_NUMERALS[written],)
    if written in _SOURCE["cyrillic_abbreviation"]:
        return tuple(_SOURCE["cyrillic_abbreviation"][written].split())
    words: list[str] = []
    for word in map(fold, _RUN_TOGETHER.split(written)):
        if word in _COMPOUNDS:
            words += _COMPOUNDS[word]
        elif len(word) > 9 and word not in TERMS and (compound := _COMPOUND.fullmatch(word)):
            words += compound.groups()
        elif len(word) > 10 and term_of(word) not in _ROLES and (glued := _GLUED.fullmatch(word)):
            words += filter(None, glued.groups())
        elif word:
            words.append(word)
    return tuple(words)


def term_of(word: str) -> str:
    """The term that a folded word is indexed under: its translation, or its singular."""
    if word in TERMS:
        return TERMS[word]
    if field := _ology(word):
        return _OLOGIES.get(field, field)
    if len(word) > 4 and word[-1] == "s" and word[-2] != "s":
        return term_of(word[:-1])
    return word


@lru_cache(maxsize=1 << 17)
def role_of(word: str) -> Role:
    if word.isdigit():
        return Role.NUMBER
    term = term_of(word)
    return _ROLES.get(term, Role.SUBJECT if term.endswith("ology") else Role.PROPER)
