"""A registry's records as the roll-up sees them: their kinds, their links and their names."""

import re
from collections.abc import Collection
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

import pyarrow.compute as pc
from anyascii import anyascii

from wildtext.matcher.matcher import Matcher
from wildtext.matcher.text.lexicon import JOINING, LINKING, term_of, words_in

# A name's words, translated and unabbreviated by the matcher's lexicon, without "of" and "and".
Words = tuple[str, ...]

_LETTERS = re.compile(r"[^\W_]+")
_POSSESSIVE = re.compile(r"['’]s\b")
_UNIVERSITY = re.compile(r"universi|univerz|uniwers|yliopisto|egyetem")
_UNIT = re.compile(
    r"\b(?:facult|fakult|faculd|depart|dipart|cent(?:er|re|ro)\b|zentrum|laborat|hospital|press\b"
    r"|librar|museum|observat|unidade?\b|unit\b)"
)
_SCHOOL = re.compile(r"\b(?:school|college of|in?stitut|campus|graduate|escola|escuela)")
_SYSTEM = re.compile(
    r"\b(?:systems?|colleges|universities|college district|institutions|regents)\b"
    r"|university network|education trust"
)
_STATE = re.compile(
    r"\b(?:minist|government\b|gouvernement|gobierno|governo\b|regierung|secretaria|department\b"
    r"|(?:state|province|commonwealth|republic) of\b|executive office|council of ministers"
    r"|state council|european (?:union|commission)|united nations$|office of\b|board\b"
    r"|command\b)"
)
_ASSOCIATION = re.compile(r"\b(?:association|consorti|alliance)")
_RESEARCH_OR_CARE = {"hospital", "clinic", "institute", "center", "laboratory"}


@dataclass
class Institution:
    """The fields are columns of the registry."""

    id: str
    name: str
    labels: list[str]
    aliases: list[str]
    acronyms: list[str]
    country: str
    region: str
    city: str
    types: list[str]
    status: str
    parents: list[str]
    children: list[str]
    related: list[str]
    successors: list[str]

    @cached_property
    def plain_name(self) -> str:
        return str(anyascii(self.name)).lower().removeprefix("the ")

    @cached_property
    def names(self) -> list[Words]:
        """The words of each name, the display name's first."""
        return list(dict.fromkeys(map(name_words, [self.name, *self.labels, *self.aliases])))

    @property
    def has_types(self) -> bool:
        """A user's own registry may have none."""
        return any(kind != "funder" for kind in self.types)

    @cached_property
    def teaches(self) -> bool:
        is_named_so = not self.has_types and _UNIVERSITY.search(self.plain_name)
        return "education" in self.types or bool(is_named_so)

    @property
    def is_healthcare(self) -> bool:
        return "healthcare" in self.types

    @property
    def is_unit(self) -> bool:
        """Named as a faculty, a centre or another part of something."""
        return bool(_UNIT.search(self.plain_name))

    @cached_property
    def is_university(self) -> bool:
        is_part = self.is_unit or _SCHOOL.search(self.plain_name)
        return self.teaches and bool(_UNIVERSITY.search(self.plain_name)) and not is_part

    @property
    def is_hospital_or_institute(self) -> bool:
        if self.teaches:
            return self.is_unit and not self.is_healthcare
        if self.is_healthcare or "facility" in self.types:
            return True
        is_independent = "company" in self.types or "government" in self.types
        return not is_independent and not _RESEARCH_OR_CARE.isdisjoint(self.names[0])

    @cached_property
    def is_umbrella(self) -> bool:
        """A state system, a ministry or an association, whose members stand alone."""
        name = self.plain_name
        if self.teaches:
            return bool(_SYSTEM.search(name))
        is_public = "government" in self.types or not self.has_types
        is_state = is_public and (_STATE.search(name) or _SYSTEM.search(name))
        return bool(is_state or _ASSOCIATION.search(name))

    def shares_a_country(self, other: "Institution") -> bool:
        return self.country == other.country or not (self.country and other.country)


_COLUMNS = [field.name for field in fields(Institution)]


class Institutions:
    """Reads a record when it is first needed, since a ranking meets few of a registry's."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._read: dict[str, Institution | None] = {}

    def get(self, id: str) -> Institution | None:
        if id not in self._read:
            self.load([id])
        return self._read[id]

    def load(self, ids: Collection[str]) -> None:
        """Reading many records at once is far quicker than reading each."""
        if not (new := [id for id in ids if id not in self._read]):
            return
        try:
            rows = self._matcher.records(new).select(_COLUMNS).to_pylist()
        except KeyError:
            self._read |= dict.fromkeys(new if len(new) == 1 else ())
        else:
            self._read |= {id: Institution(**row) for id, row in zip(new, rows, strict=True)}

    def linked(self, one: Institution, ids: Collection[str]) -> list[Institution]:
        """Links across a border are not followed, so a paper's countries stay as they are."""
        self.load(ids)
        return [other for other in map(self.get, ids) if other and one.shares_a_country(other)]

    def teaching_names(self, country: str) -> list[tuple[str, str]]:
        """The id and each name of the country's active universities, colleges and schools."""
        registry = self._matcher.registry
        table = registry.select(["id", "name", "labels", "aliases", "types"]).filter(
            pc.and_(pc.equal(registry["country"], country), pc.equal(registry["status"], "active"))
        )
        types = table["types"].combine_chunks()
        rows = pc.list_parent_indices(types).filter(pc.equal(pc.list_flatten(types), "education"))
        return [
            (row["id"], name)
            for row in table.take(rows).to_pylist()
            for name in (row["name"], *row["labels"], *row["aliases"])
        ]


def name_words(name: str) -> Words:
    runs = _LETTERS.findall(_POSSESSIVE.sub("s", name))
    return tuple([term for run in runs for term in _terms(run)])


@lru_cache(maxsize=65_536)
def _terms(run: str) -> Words:
    # One letter may be an initial, as in "Texas A&M".
    words = [w for w in words_in(run) if len(w) == 1 or not (w in LINKING or w in JOINING)]
    return tuple(map(term_of, words))
