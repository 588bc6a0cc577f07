"""A registry's records as the roll-up sees them: their kinds, their links and their names."""

import re
from collections.abc import Collection
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii

from wildtext.matcher.matcher import Matcher
from wildtext.matcher.text.lexicon import JOINING, LINKING, term_of, words_in

# A name's words, translated and unabbreviated by the matcher's lexicon, without "of" and "and".
Words = tuple[str, ...]

_LETTERS = re.compile(r"[^\W_]+")
_APOSTROPHE = re.compile(r"(?<=\w\w)['’]")  # in "King's" and "Xi'an", but not in "d'Angers"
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
        name = self.name if self.name.isascii() else str(anyascii(self.name))
        return name.lower().removeprefix("the ")

    @property
    def names(self) -> list[str]:
        return [self.name, *self.labels, *self.aliases]

    @property
    def words(self) -> Words:
        return name_words(self.name)

    @property
    def has_types(self) -> bool:
        """A user's own registry may have none."""
        return any(kind != "funder" for kind in self.types)

    @cached_property
    def teaches(self) -> bool:
        is_named_so = not self.has_types and _UNIVERSITY.search(self.plain_name)
        is_typed_so = "education" in self.types and "health system" not in self.plain_name
        return is_typed_so or bool(is_named_so)

    @property
    def is_healthcare(self) -> bool:
        return "healthcare" in self.types or "health system" in self.plain_name

    @property
    def is_hospital(self) -> bool:
        return self.is_healthcare and not self.teaches

    @property
    def can_have_hospitals(self) -> bool:
        """A university or a medical school, but neither a system nor a mere centre."""
        is_whole = not self.is_unit or bool(_UNIVERSITY.search(self.plain_name))
        return self.teaches and is_whole and not self.is_umbrella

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
        return not is_independent and not _RESEARCH_OR_CARE.isdisjoint(self.words)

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
        countries = {self.country, other.country} - {""}
        # The registry puts some institutions of Hong Kong and Macao in China.
        return len(countries) < 2 or countries in ({"CN", "HK"}, {"CN", "MO"})


_COLUMNS = [field.name for field in fields(Institution)]


class Institutions:
    """Reads a record when it is first needed, since a ranking meets few of a registry's."""

    def __init__(self, matcher: Matcher) -> None:
        self._registry = matcher.registry.select(_COLUMNS)
        self._read: dict[str, Institution] = {}

    @cached_property
    def _table(self) -> pa.Table:
        """In one chunk, from which rows are quick to take."""
        return self._registry.combine_chunks()

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {id: number for number, id in enumerate(_as_list(self._table["id"]))}

    def get(self, id: str) -> Institution | None:
        """`id` must be spelt as the registry spells it."""
        if id not in self._read:
            self.load([id])
        return self._read.get(id)

    def load(self, ids: Collection[str]) -> None:
        """Reading many records at once is far quicker than reading each."""
        new = [self._numbers[id] for id in ids if id not in self._read and id in self._numbers]
        if new:
            columns = map(_as_list, self._table.take(new).columns)
            self._read |= {row[0]: Institution(*row) for row in zip(*columns, strict=True)}

    def load_with_links(self, ids: Collection[str]) -> None:
        self.load(ids)
        read = (one for one in map(self.get, ids) if one and not one.is_university)
        self.load({id for one in read for id in (*one.parents, *one.related)})

    def linked(self, one: Institution, ids: Collection[str]) -> list[Institution]:
        """Links across a border are not followed, so a paper's countries stay as they are."""
        if not ids:
            return []
        self.load(ids)
        return [other for other in map(self.get, ids) if other and one.shares_a_country(other)]

    def teaching_names(self, country: str) -> list[tuple[str, str]]:
        """The id and each name of the country's active universities, colleges and schools."""
        table = self._teaching.filter(pc.equal(self._teaching["country"], country))
        columns = (_as_list(table[name]) for name in ("id", "name", "labels", "aliases"))
        return [
            (id, each)
            for id, name, labels, aliases in zip(*columns, strict=True)
            for each in (name, *labels, *aliases)
        ]

    @cached_property
    def _teaching(self) -> pa.Table:
        types = self._table["types"].combine_chunks()
        rows = pc.list_parent_indices(types).filter(pc.equal(pc.list_flatten(types), "education"))
        table = self._table.select(["id", "name", "labels", "aliases", "country", "status"]).take(
            rows
        )
        return table.filter(pc.equal(table["status"], "active"))


def _as_list(column: pa.ChunkedArray) -> list[Any]:
    """Arrow converts strings through NumPy many times faster than it converts lists."""
    if not pa.types.is_list(column.type):
        return list(column.to_numpy())
    joined = pc.binary_join(column, "\0").to_numpy()
    return [cell.split("\0") if cell else [] for cell in joined]


def name_words(name: str) -> Words:
    runs = _LETTERS.findall(_APOSTROPHE.sub("", name))
    return tuple([term for run in runs for term in _terms(run)])


@lru_cache(maxsize=65_536)
def _terms(run: str) -> Words:
    # One letter may be an initial, as in "Texas A&M".
    words = [w for w in words_in(run) if len(w) == 1 or not (w in LINKING or w in JOINING)]
    return tuple(map(term_of, words))
