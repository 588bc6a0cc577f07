"""Made-up strings that hold a record's name, or part of it, and do not name that record."""

import re
from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from wildtext.matcher.retrain.writer import (
    LEGAL_FORMS,
    Labelled,
    Record,
    Writer,
    joined,
    without_country,
    words,
)
from wildtext.matcher.text.lexicon import GIVEN_NAMES, Role
from wildtext.matcher.text.tokens import tokenize

_ACADEMIC = re.compile("(?i)univ|inst|school|college|cent|lab|hosp|med|found|acad")
_UNIT_WORDS = ("Department", "Dept.", "Division", "Faculty", "Section")
_PERSONS = (
    "{surname}, {given}",
    "{surname}, {given} M.:",
    "{surname}, {given}:",
    "{given} {surname}",
)
_SURNAME = re.compile(r"([A-Z][a-z]{3,9})(?: University| College| \(.*\))?")
_NAMED_AFTER = ("Hospital {}", "Hospital Nacional {}", "Hospital Regional {}", "{} Hospital")
_STREETS = ("Av. {} 120", "{} Street 7", "14 rue {}", "Via {} 3", "220 {} Road")


class Lookalikes:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._random = writer, writer.random
        records = writer.records
        self._fields = [
            without_country(each["name"]) for each in _named_with(records, Role.SUBJECT)
        ]
        self._generic = [
            each
            for each in _named_with(records, Role.SUBJECT, Role.HEAD)
            if re.match("Institut|Cent|Zentrum|Laborato", each["name"])
        ]
        self._shared = [
            each["name"]
            for each in records
            if writer.namesakes[each["name"]] > 3 and {"healthcare", "education"} & {*each["types"]}
        ]
        self._named_after_towns = [
            each for each in records if each["city"] and each["city"] in each["name"]
        ]
        schools = [each for each in records if "education" in each["types"]]
        self._universities = [each for each in schools if each["children"]]
        self._eponymous = [
            each for each in schools if each["city"] not in each["name"] and each["in_wikipedia"]
        ]
        known = [each for each in records if each["in_wikipedia"]]
        called = (name for each in known for name in (each["name"], *each["aliases"]))
        surnames = [found[1] for found in map(_SURNAME.fullmatch, called) if found]
        self._surnames = surnames or ["Rice"]
        self._unacademic = [
            each
            for each in records
            if {"company", "nonprofit", "other"} & set(each["types"])
            and each["name"].count(" ") > 2
            and not _ACADEMIC.search(each["name"])
        ]

    def kinds(self) -> dict[Callable[[], Labelled], float]:
        """Each kind of string, and how often to write it."""
        return {
            self._nothing: 1.5,
            self._borrowed: 0.7,
            self._moved: 0.7,
            self._person: 0.5,
            self._generic_unit: 0.5,
            self._same_eponym: 0.3,
            self._street: 0.2,
        }

    def _nothing(self) -> Labelled:
        unit, address = self._writer.unit(), self._writer.address(self._writer.record())
        field = self._random.choice(self._fields or ["Physics"])
        field = f"{self._random.choice(_UNIT_WORDS)} of {field}"
        shared = self._random.choice(self._shared or [unit])  # a name that several records have
        return self._random.choice([unit, field, address or unit, shared]), []

    def _borrowed(self) -> Labelled:
        """A business or a society that has only its proper name in common with a university."""
        university = self._writer.one_of(self._universities)
        other = self._writer.one_of(self._unacademic)
        core = words(university["name"], Role.PROPER, Role.PLACE)
        tail = words(other["name"], Role.SUBJECT, Role.HEAD, Role.COMPANY)
        if not core or not tail:
            return self._nothing()
        legal_form = self._random.choice(LEGAL_FORMS) * ("company" in other["types"])
        address = self._writer.address(university) * self._random.randrange(2)
        return joined(" ".join([*core, *tail, legal_form]).strip(), address), []

    def _moved(self) -> Labelled:
        """A name with the next town of the alphabet in place of its own, which names no record."""
        record = self._writer.one_of(self._named_after_towns)
        towns = self._writer.towns[record["country"]]
        place = bisect_left(towns, record["city"]) + self._random.choice((-2, -1, 1, 2))
        town = towns[place % len(towns)]
        name = record["name"].replace(record["city"], town)
        if name in self._writer.namesakes or town.split()[:1] == record["city"].split()[:1]:
            return self._nothing()
        return joined(
            name, self._writer.address(record | {"city": town}) * self._random.randrange(2)
        ), []

    def _person(self) -> Labelled:
        """Someone whose surname is also what an institution is called."""
        surname, given = self._random.choice(self._surnames), self._random.choice(GIVEN_NAMES)
        form = self._random.choice(_PERSONS)
        if form.endswith(":") and self._random.random() < 0.5:
            given = given[::-1]  # stands for a name that the lexicon lacks
        return form.format(surname=surname, given=given.title()), []

    def _generic_unit(self) -> Labelled:
        """A university's own institute, whose name is also that of a record elsewhere."""
        namesake, university = map(self._writer.one_of, (self._generic, self._universities))
        if university["id"] in namesake["parents"] or namesake["city"] == university["city"]:
            return self._nothing()
        unit, address = without_country(namesake["name"]), self._writer.address(university)
        return joined(unit, self._writer.name(university), address), [university["id"]]

    def _same_eponym(self) -> Labelled:
        """A hospital or a school in another town, named after the same person as a university."""
        university = self._writer.one_of(self._eponymous)
        person = words(university["name"], Role.PROPER)
        town = self._random.choice(self._writer.towns[university["country"]])
        name = self._random.choice(_NAMED_AFTER).format(" ".join(person))
        if not person or name in self._writer.namesakes or town == university["city"]:
            return self._nothing()
        return joined(name, self._writer.address(university | {"city": town, "region": ""})), []

    def _street(self) -> Labelled:
        """An institution in a street that is named after the same person as a university."""
        university, record = self._writer.one_of(self._eponymous), self._writer.record()
        street = self._random.choice(_STREETS).format(
            " ".join(words(university["name"], Role.PROPER))
        )
        return joined(self._writer.name(record), street, record["city"]), [record["id"]]


def _named_with(records: list[Record], *roles: Role) -> list[Record]:
    """The records whose names have words of these roles and no others."""
    tokens = tokenize([without_country(each["name"]) for each in records])
    others = np.bincount(tokens.rows["string"], ~np.isin(tokens.rows["role"], roles), len(records))
    return [records[number] for number in np.flatnonzero(others == 0)]
