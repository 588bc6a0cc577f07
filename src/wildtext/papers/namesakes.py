"""The university whose name a hospital, a school or an address bears."""

import re
from collections import defaultdict
from functools import cache

from wildtext.matcher.text.lexicon import Role, role_of
from wildtext.papers.countries import country_name
from wildtext.papers.institutions import Institution, Institutions, Words, name_words

_TEACHING = {"university", "college", "polytechnic", "hochschule"}
# A quick test for those words, before a text is taken apart.
_MAY_TEACH = re.compile("univ|üniv|coll|polyte|hochschul|大学|대학", re.IGNORECASE)
_MEDICAL = {"hospital", "clinic", "medical", "health"}
_PARTS = {*_MEDICAL, "center", "faculty", "school", "institute", "laboratory"}
_LONGEST_NAME = 10  # words


class Namesakes:
    def __init__(self, institutions: Institutions) -> None:
        self._institutions = institutions
        self._universities = cache(self._universities_by_name)

    def of(self, unit: Institution) -> set[str]:
        """The universities that a unit is named after, and so is taken to be a component of."""
        whole_names = [name_words(name) for name in unit.names if _MAY_TEACH.search(name)]
        if not (whole_names or unit.related):
            return set()
        is_school = unit.teaches and not (unit.is_unit or _MEDICAL.intersection(unit.words))
        if is_school or "company" in unit.types or self.is_independent(unit):
            return set()
        related = self._institutions.linked(unit, unit.related)
        universities = [each for each in related if each.can_have_hospitals]
        if found := [each for each in universities if _is_named_after(unit, each)]:
            in_full = [each for each in found if {*each.words} < {*unit.words}]
            in_its_city = [each for each in found if each.city == unit.city]
            return {each.id for each in in_full or in_its_city or found}
        # The registry lacks many links. Without one, only the whole name is evidence.
        unlinked = next(filter(None, (self._named_in(n, unit, False) for n in whole_names)), set())
        if not universities:
            return unlinked
        # A unit that is linked to one university may share its name with a distant one by chance,
        # as Robert Wood Johnson University Hospital does with Johnson University.
        candidates = self._institutions.linked(unit, unlinked)
        is_university_hospital = unit.is_hospital and "university" in unit.words
        if not candidates and len(universities) == 1 and is_university_hospital:
            candidates = universities
        return {each.id for each in candidates if each.city == unit.city}

    def in_address(self, address: str, unit: Institution) -> set[str]:
        """The universities whose whole names an address of this unit has."""
        if self.is_independent(unit):
            return set()
        parts = [name_words(part) for part in address.split(",") if _MAY_TEACH.search(part)]
        return {id for words in parts for id in self._named_in(words, unit, True)}

    def is_independent(self, unit: Institution) -> bool:
        """Whatever they are called, no university owns a trust of Britain's health service, or a
        fellow member of its own state system."""
        parents = self._institutions.linked(unit, unit.parents)
        is_nhs = any("nhs" in each.plain_name for each in (unit, *parents))
        return is_nhs or any(parent.teaches and parent.is_umbrella for parent in parents)

    def _named_in(self, words: Words, unit: Institution, may_be_all: bool) -> set[str]:
        """The university of the longest name among the words, if the rest name a part of it."""
        heads = [at for at, word in enumerate(words) if word in _TEACHING]
        if not heads or not (may_be_all or _PARTS.intersection(words)):
            return set()
        for size in range(min(len(words), _LONGEST_NAME), 1, -1):
            starts = {start for at in heads for start in range(max(at - size + 1, 0), at + 1)}
            for start in sorted(start for start in starts if start + size <= len(words)):
                before, name, after = words[:start], words[start:][:size], words[start + size :]
                ids = self._universities(unit.country).get(name, set())
                # Some hospitals are registered as teaching, and so would find their own name.
                if ids := ids - {unit.id} if unit.is_unit else ids:
                    # In "Hospital Universitario de Burgos" the second word is an adjective.
                    is_adjective = name[0] == "university" and "hospital" in before[-2:]
                    is_part = bool(_PARTS.intersection(before + after)) and not is_adjective
                    is_all = may_be_all and not (before or after)
                    ids = {id for id in ids if self._is_meant(id, name, unit)}
                    return ids if len(ids) == 1 and (is_part or is_all) else set()
        return set()

    def _is_meant(self, id: str, name: Words, unit: Institution) -> bool:
        """A system's name, such as "University of Maryland", means a campus only in its city."""
        campus = self._institutions.get(id)
        if campus is None or campus.is_umbrella:
            return False
        is_short = campus.words != name and campus.words[: len(name)] == name
        return not is_short or campus.city == unit.city

    def _universities_by_name(self, country: str) -> dict[Words, set[str]]:
        ids = defaultdict(set)
        for id, name in self._institutions.teaching_names(country):
            if _MAY_TEACH.search(name):
                ids[name_words(name)].add(id)
        return ids


def is_mentioned(university: Institution, address: str) -> bool:
    """Whether the address has one of the university's names or acronyms, or a proper word."""
    if any(name in address for name in university.names):
        return True
    proper = {word for word in university.words if role_of(word) == Role.PROPER}
    own = proper | {*name_words(" ".join(university.acronyms))}
    return not own.isdisjoint(name_words(address))


def _is_named_after(unit: Institution, university: Institution) -> bool:
    """For a university that the registry relates the unit to, a part of the name is enough."""
    if {*university.acronyms} & {*unit.name.replace("-", " ").split()}:
        return True
    where = unit.city, unit.region, university.city, university.region, country_name(unit.country)
    places = {*name_words(" ".join(where))}
    own_names = [{*name_words(name)} for name in unit.names]
    for theirs in map(name_words, university.names):
        proper = {word for word in theirs if role_of(word) == Role.PROPER}
        distinctive = proper - places
        for own in own_names:
            is_part = unit.is_healthcare or not _PARTS.isdisjoint(own - {*theirs})
            if is_part and not _TEACHING.isdisjoint(theirs) and {*theirs} < own:
                return True
            # "Johns Hopkins Hospital"
            if unit.is_hospital and distinctive and distinctive <= own:
                return True
            # "University Hospital Leuven", but not "Boston Medical Center"
            if unit.is_hospital and "university" in own and proper & own:
                return True
    return False
