"""The institution that a league table counts another under.

A department, institute, lab or hospital counts under the university that the registry gives as its
parent. Failing one, an institute counts under its research organisation or company.
"""

import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from anyascii import anyascii

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, open_table
from wildtext.registry.ids import canonical_id
from wildtext.registry.schema import Record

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
_DEEPEST = 20


class _Institution(NamedTuple):
    name: str  # in lower-case ASCII
    country: str
    types: frozenset[str]
    is_active: bool
    links: dict[str, list[str]]

    @property
    def teaches(self) -> bool:
        """A user's own registry may have no types."""
        return "education" in self.types or (not self.types and bool(_UNIVERSITY.search(self.name)))

    @property
    def is_university(self) -> bool:
        is_part = _UNIT.search(self.name) or _SCHOOL.search(self.name)
        return self.teaches and bool(_UNIVERSITY.search(self.name)) and not is_part

    @property
    def is_umbrella(self) -> bool:
        """A state system, a ministry or an association, whose members stand alone."""
        is_public = "government" in self.types or not self.types
        if self.teaches:
            return bool(_SYSTEM.search(self.name))
        is_state = is_public and (_STATE.search(self.name) or _SYSTEM.search(self.name))
        return bool(is_state or _ASSOCIATION.search(self.name))

    @property
    def size(self) -> int:
        return len(self.links.get("child", ()))


class Hierarchy:
    """`record` gives the registry's record for an id, or raises KeyError.

    `overrides` maps an id to the one that it, and all that is under it, must count under.
    """

    def __init__(
        self, record: Callable[[str], Record], overrides: Mapping[str, str] | None = None
    ) -> None:
        self._record = record
        self._institutions: dict[str, _Institution | None] = {}
        self._tops: dict[str, frozenset[str]] = {}
        try:
            pairs = (overrides or {}).items()
            self._overrides = {record(id)["id"]: record(top or id)["id"] for id, top in pairs}
        except KeyError as error:
            raise WildtextError(f"the tops name {error}, which the registry lacks") from error

    def top(self, id: str, beside: Collection[str] = ()) -> str:
        """A joint lab counts under the one owner that is named `beside` it, else as itself."""
        tops = self._tops_of(id, ())
        if len(tops) > 1:
            tops &= {
                top for other in beside if len(own := self._tops_of(other, ())) == 1 for top in own
            }
        return next(iter(tops)) if len(tops) == 1 else id

    def _tops_of(self, id: str, below: tuple[str, ...]) -> frozenset[str]:
        if id in self._overrides:
            return frozenset([self._overrides[id]])
        if id not in self._tops:
            self._tops[id] = self._climb(id, (*below, id)) or frozenset([id])
        return self._tops[id]

    def _climb(self, id: str, path: tuple[str, ...]) -> frozenset[str]:
        child = self._get(id)
        if child is None or len(path) > _DEEPEST:
            return frozenset()
        successors = [] if child.is_active else self._linked(child, "successor", path)
        if len(successors) == 1:
            return self._tops_of(successors[0], path)
        if child.is_university:
            return frozenset()
        # Two records may each name the other as its parent.
        below = child.links.get("child", ())
        parents = [other for other in self._linked(child, "parent", path) if other not in below]
        tops = {
            top
            for parent in parents
            for top in self._tops_of(parent, path)
            if self._is_overridden(parent, top) or self._owns(top, child)
        }
        universities = {top for top in tops if (found := self._get(top)) and found.teaches}
        return frozenset(universities or tops)

    def _is_overridden(self, parent: str, top: str) -> bool:
        return parent in self._overrides or (top != parent and top in self._overrides.values())

    def _owns(self, id: str, child: _Institution) -> bool:
        owner = self._get(id)
        if owner is None or owner.is_umbrella:
            return False
        # Some links are entered upside down, as a national council under one of its observatories.
        if child.size > 5 * (owner.size + 1):
            return False
        if "healthcare" in child.types:
            return owner.teaches
        if not child.teaches or _UNIT.search(child.name):
            return True
        if owner.teaches:
            return not self._is_federation(owner)
        # An academy's institutes may teach. A college that a company or an army owns stands alone.
        return "institut" in child.name and not re.search("technolog|superi|polyte", child.name)

    def _is_federation(self, owner: _Institution) -> bool:
        """Whether its members include universities that are not named after it, as London's do."""
        members = filter(None, map(self._get, owner.links.get("child", ())))
        return sum(m.is_university and not m.name.startswith(owner.name) for m in members) >= 2

    def _linked(self, institution: _Institution, kind: str, path: tuple[str, ...]) -> list[str]:
        """Links across a border are not followed, so a paper's countries stay as they are."""
        return [
            id
            for id in institution.links.get(kind, ())
            if id not in path
            and (other := self._get(id))
            and (
                other.country == institution.country or not (other.country and institution.country)
            )
        ]

    def _get(self, id: str) -> _Institution | None:
        if id not in self._institutions:
            try:
                self._institutions[id] = _summary(self._record(id))
            except KeyError:
                self._institutions[id] = None
        return self._institutions[id]


def display_name(record: Record) -> str:
    shown = (name for name in record["names"] if "ror_display" in name["types"])
    return str(next(shown, record["names"][0])["value"])


def country_code(record: Record) -> str:
    place = (record.get("locations") or [{}])[0].get("geonames_details") or {}
    return place.get("country_code") or ""


def read_tops(path: Path) -> dict[str, str]:
    """A user's table of `id` and `top_id`. An empty `top_id` makes an institution stand alone."""
    tops: dict[str, str] = {}
    wanted = (
        Column("id", usual=("id", "match_id", "ror_id")),
        Column("top", usual=("top_id", "top")),
    )
    with open_table(path, *wanted) as table:
        for row in table:
            id, top = (canonical_id(row[table.position[role]]) for role in ("id", "top"))
            if id and tops.setdefault(id, top or id) != (top or id):
                raise WildtextError(f"{path} gives {id} two different tops")
    return tops


def _summary(record: Record) -> _Institution:
    links: dict[str, list[str]] = {}
    for link in record.get("relationships") or ():
        links.setdefault(link["type"], []).append(link["id"])
    return _Institution(
        anyascii(display_name(record)).lower().removeprefix("the "),
        country_code(record),
        frozenset(record.get("types") or ()) - {"funder"},
        record.get("status", "active") == "active",
        links,
    )
