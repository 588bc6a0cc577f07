"""The university whose name a hospital, a school or an address bears."""

from collections import defaultdict
from functools import cache

from wildtext.matcher.text.lexicon import Role, role_of
from wildtext.papers.countries import country_name
from wildtext.papers.institutions import Institution, Institutions, Words, name_words

_TEACHING = {"university", "college", "polytechnic", "hochschule"}
_MEDICAL = {"hospital", "clinic", "medical", "health"}
_PARTS = {*_MEDICAL, "center", "faculty", "school", "institute", "laboratory"}
_LONGEST_NAME = 10  # words


class Namesakes:
    def __init__(self, institutions: Institutions) -> None:
        self._institutions = institutions
        self._universities = cache(self._universities_by_name)

    def of(self, unit: Institution) -> set[str]:
        """The universities that a unit is named after, and so is taken to be a component of."""
        is_school = unit.teaches and not (unit.is_unit or _MEDICAL.intersection(unit.names[0]))
        if is_school or "company" in unit.types or self.is_independent(unit):
            return set()
        related = self._institutions.linked(unit, unit.related)
        universities = [each for each in related if each.teaches and not each.is_umbrella]
        if found := {each.id for each in universities if _is_named_after(unit, each)}:
            return found
        # The registry lacks many links. Without one, only the whole name is evidence.
        found = {id for name in unit.names for id in self._named_in(name, unit.country, False)}
        return found if len(found) == 1 else set()

    def in_address(self, address: str, unit: Institution) -> set[str]:
        """The universities whose whole names an address of this unit has."""
        if self.is_independent(unit):
            return set()
        parts = [name_words(part) for part in address.split(",") if "univ" in part.lower()]
        return {id for words in parts for id in self._named_in(words, unit.country, True)}

    def is_independent(self, unit: Institution) -> bool:
        """Whatever they are called, no university owns a trust of Britain's health service, or a
        fellow member of its own state system."""
        parents = self._institutions.linked(unit, unit.parents)
        is_nhs = any("nhs" in each.plain_name for each in (unit, *parents))
        return is_nhs or any(parent.teaches and parent.is_umbrella for parent in parents)

    def _named_in(self, words: Words, country: str, may_be_all: bool) -> set[str]:
        """The university of the longest name among the words, if the rest name a part of it."""
        heads = [at for at, word in enumerate(words) if word in _TEACHING]
        for size in range(min(len(words), _LONGEST_NAME), 1, -1):
            starts = {start for at in heads for start in range(max(at - size + 1, 0), at + 1)}
            for start in sorted(start for start in starts if start + size <= len(words)):
                if ids := self._universities(country).get(words[start : start + size]):
                    before, after = words[:start], words[start + size :]
                    # In "Hospital Universitario de Burgos" the second word is an adjective.
                    is_adjective = words[start] == "university" and "hospital" in before[-2:]
                    is_part = bool(_PARTS.intersection(before + after)) and not is_adjective
                    is_all = may_be_all and not (before or after)
                    return ids if len(ids) == 1 and (is_part or is_all) else set()
        return set()

    def _universities_by_name(self, country: str) -> dict[Words, set[str]]:
        ids = defaultdict(set)
        for id, name in self._institutions.teaching_names(country):
            if not _TEACHING.isdisjoint(words := name_words(name)):
                ids[words].add(id)
        return ids


def _is_named_after(unit: Institution, university: Institution) -> bool:
    """For a university that the registry relates the unit to, a part of the name is enough."""
    if {*university.acronyms} & {*unit.name.replace("-", " ").split()}:
        return True
    where = unit.city, unit.region, university.city, university.region, country_name(unit.country)
    places = {*name_words(" ".join(where))}
    for theirs in university.names:
        proper = {word for word in theirs if role_of(word) == Role.PROPER}
        distinctive = proper - places
        for own in map(set, unit.names):
            is_medical = not _MEDICAL.isdisjoint(own)
            if not _TEACHING.isdisjoint(theirs) and {*theirs} < own and _PARTS & (own - {*theirs}):
                return True
            # "Johns Hopkins Hospital"
            if is_medical and distinctive and distinctive <= own:
                return True
            # "University Hospital Leuven", but not "Boston Medical Center"
            if is_medical and proper and proper <= own and "university" in own:
                return True
    return False
