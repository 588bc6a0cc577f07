"""The institution that a league table counts another under, as the Leiden Ranking decides it.

A component counts under its university: the registry gives the university as its parent, or it
bears the university's name. Any other hospital or institute that the registry relates to a
university is associated with it, and counts under it only on the papers that name the university.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, open_table
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.tables.ids import registered_id
from wildtext.papers.institutions import Institution, Institutions
from wildtext.papers.namesakes import Namesakes, is_mentioned

_DEEPEST = 20
AUTOMATIC = "auto"  # in a table of tops, leaves the line's institution to the rule


class Placement(NamedTuple):
    """`top` holds unless the paper names exactly one of the `related` universities."""

    top: str
    related: tuple[str, ...] = ()

    def top_among(self, named: Collection[str]) -> str:
        found = [id for id in self.related if id in named]
        return found[0] if len(found) == 1 else self.top


class Hierarchy:
    """`overrides` maps an id to the one that it, and all that is under it, must count under."""

    def __init__(self, matcher: Matcher, overrides: Mapping[str, str] | None = None) -> None:
        self.institutions = Institutions(matcher)
        self.overrides = {
            _registered(id, matcher): _registered(top or id, matcher)
            for id, top in (overrides or {}).items()
        }
        self._namesakes = Namesakes(self.institutions)
        self._tops: dict[str, frozenset[str]] = {}
        self._placement = cache(self._place_alone)

    def place(self, ids: Sequence[str], address: str = "") -> list[Placement]:
        """Where each of the institutions that one address names is counted."""
        named = {self._placement(id).top for id in ids}
        return [self._place_in_address(id, ids, named, address) for id in ids]

    def _place_alone(self, id: str) -> Placement:
        tops = self._tops_of(id, ())
        if len(tops) > 1:
            return Placement(id, tuple(sorted(tops)))
        (top,) = tops
        unit, owner = self.institutions.get(id), self.institutions.get(top)
        if unit is None or owner is None or self._is_overridden(id, top):
            return Placement(top)
        # An academy's institute stays the academy's, whichever universities it works with.
        if not owner.is_hospital_or_institute or (top != id and not owner.is_healthcare):
            return Placement(top)
        return Placement(top, tuple(sorted(self._related_universities(unit))))

    def _place_in_address(
        self, id: str, ids: Sequence[str], named: set[str], address: str
    ) -> Placement:
        """A hospital counts under the university that its own address names, related or not."""
        placement = self._placement(id)
        if (top := placement.top_among(named)) != placement.top:
            return Placement(top)
        hospital = self.institutions.get(id)
        # After a semicolon comes another address.
        if hospital is None or not hospital.is_healthcare or ";" in address:
            return placement
        owner = self.institutions.get(placement.top)
        if owner is None or self._is_overridden(id, placement.top):
            return placement
        # Hospitals change universities and serve several, so the address outranks a registered
        # name. It does not outrank a registered parent.
        if owner.teaches and (hospital.parents or is_mentioned(owner, address)):
            return placement
        universities = self._universities(ids if owner.teaches else named, hospital)
        if not universities:
            printed = self._namesakes.in_address(address, hospital)
            universities = self._universities(printed, hospital)
        return Placement(universities.pop()) if len(universities) == 1 else placement

    def _tops_of(self, id: str, below: tuple[str, ...]) -> frozenset[str]:
        """One top, or the several owners of a joint lab."""
        if id in self.overrides:
            return frozenset([self.overrides[id]])
        if id not in self._tops:
            self._tops[id] = self._climb(id, (*below, id)) or frozenset([id])
        return self._tops[id]

    def _climb(self, id: str, path: tuple[str, ...]) -> frozenset[str]:
        child = self.institutions.get(id)
        if child is None or len(path) > _DEEPEST:
            return frozenset()
        successors = self.institutions.linked(child, child.successors)
        if child.status != "active" and len(successors) == 1 and successors[0].id not in path:
            return self._tops_of(successors[0].id, path)
        if child.is_university:
            return frozenset()
        # Two records may each name the other as its parent.
        parents = [id for id in child.parents if id not in child.children and id not in path]
        tops = {
            top
            for parent in self.institutions.linked(child, parents)
            for top in self._tops_of(parent.id, path)
            if self._is_overridden(parent.id, top) or self._owns(top, child)
        }
        universities = {top for top in tops if (one := self.institutions.get(top)) and one.teaches}
        if not universities and not any(top in self.overrides.values() for top in tops):
            namesakes = self._namesakes.of(child) - {*path}
            universities = {top for id in namesakes for top in self._tops_of(id, path)}
        return frozenset(universities or tops)

    def _is_overridden(self, id: str, top: str) -> bool:
        return id in self.overrides or (top != id and top in self.overrides.values())

    def _owns(self, id: str, child: Institution) -> bool:
        owner = self.institutions.get(id)
        if owner is None or owner.is_umbrella:
            return False
        # Some links are entered upside down, as a national council under one of its observatories.
        if len(child.children) > 5 * (len(owner.children) + 1):
            return False
        if child.is_healthcare:
            # A hospital stands apart from its trust or chain, unless it is a branch of one name.
            is_branch = child.plain_name.startswith(f"{owner.plain_name} ")
            return owner.teaches or (owner.is_healthcare and is_branch)
        if not child.teaches or child.is_unit:
            return True
        if owner.teaches:
            return not self._is_federation(owner)
        # An academy's institutes may teach. A college that a company or an army owns stands alone.
        name = child.plain_name
        return "institut" in name and not any(w in name for w in ("technolog", "superi", "polyte"))

    def _is_federation(self, owner: Institution) -> bool:
        """Whether its members include universities that are not named after it, as London's do."""
        members = [m for m in self.institutions.linked(owner, owner.children) if m.is_university]
        return sum(not member.plain_name.startswith(owner.plain_name) for member in members) >= 2

    def _related_universities(self, unit: Institution) -> set[str]:
        """Those that the registry relates to the unit, or to the hospital that it is part of."""
        parents = self.institutions.linked(unit, unit.parents)
        # A member of a state system is the equal of the universities beside it.
        if any(parent.teaches and parent.is_umbrella for parent in parents):
            return set()
        hospitals = [parent for parent in parents if parent.is_healthcare]
        return self._universities({id for each in (unit, *hospitals) for id in each.related}, unit)

    def _universities(self, ids: Collection[str], unit: Institution) -> set[str]:
        """The tops of those among `ids` that teach in the unit's country."""
        teaching = [one for one in self.institutions.linked(unit, ids) if one.teaches]
        tops = {top for one in teaching for top in self._tops_of(one.id, ())} - {unit.id}
        return {top.id for top in self.institutions.linked(unit, tops) if top.can_have_hospitals}


def _registered(written: str, matcher: Matcher) -> str:
    if (id := registered_id(written, matcher)) is None:
        raise WildtextError(f"the tops name {written!r}, which the registry lacks")
    return id


def read_tops(path: Path, matcher: Matcher) -> dict[str, str]:
    """A user's table of `id` and `top_id`. An empty `top_id` makes an institution stand alone."""
    tops: dict[str, str] = {}
    wanted = (
        Column("id", usual=("id", "match_id", "ror_id")),
        Column("top", usual=("top_id", "top")),
    )
    with open_table(path, *wanted) as table:
        for row in table:
            written = (row[table.position[role]].strip() for role in ("id", "top"))
            id, top = (cell and (registered_id(cell, matcher) or cell) for cell in written)
            if id and top.lower() != AUTOMATIC and tops.setdefault(id, top or id) != (top or id):
                raise WildtextError(f"{path} gives {id} two different tops")
    return tops
