"""Made-up strings that name records, in ways that the labelled strings seldom do."""

import re
from collections.abc import Callable

from wildtext.matcher.retrain.writer import (
    LEGAL_FORMS,
    Labelled,
    Record,
    Writer,
    joined,
    unpunctuated,
    without_country,
    words,
)
from wildtext.matcher.text import cyrillic
from wildtext.matcher.text.lexicon import UNSPACED, Role
from wildtext.matcher.text.repair import repair
from wildtext.matcher.text.tokens import tokenize

_IS_UNSPACED = re.compile(f"[{UNSPACED}]{{3}}")
_COMPANY_WORDS = ("Research", "Technologies", "Technol", "Group", "Labs", "Systems", "R&D", "Int")
_GOVERNING_BODIES = ("The Regents of the", "Trustees of", "The Board of Trustees of the")
_MEDICAL_SCHOOLS = ("", "", " School of Medicine", " College of Medicine", " Medical School")
_UNSPACED_UNITS = (
    "医学部",
    "工学研究科",
    "化学系",
    "物理学院",
    "経済学部",
    "计算机学院",
    "공과대학",
    "내과",
)
_SCHOOLS = ("Medical School", "School of Public Health", "Law School", "School of Engineering")
_CYRILLIC_UNITS = ("", "", "кафедра физики", "Факультет социологии", "ФГБОУ ВО")
_AFTER_PERSON = re.compile(
    r"((?:[A-Z][\w.']+ ){2,3})((?:\w+ )?(?:University|Institute|College)\b.*)"
)
_AFTER_EPONYM = re.compile(r"((?:\S+ ){1,3})(Institute (?:of|for) .+)")
_COMPASS_POINT = re.compile(r"\b([NSEW])(?:orth|outh|ast|est)(?:ern)?\b")


class Variants:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._random = writer, writer.random
        records = writer.records
        self._companies = [record for record in records if "company" in record["types"]]
        self._known_companies = [each for each in self._companies if each["in_wikipedia"]]
        self._head_offices = [
            each for each in self._known_companies if each["children"] and not each["parents"]
        ]
        universities = {each["id"]: each for each in records if "education" in each["types"]}
        self._teaching = [
            (record, universities[id])
            for record in records
            if "healthcare" in record["types"]
            for id in record["related"] + record["parents"]
            if id in universities
        ]
        named = [(each, name) for each in records for name in each["labels"] + each["aliases"]]
        self._unspaced = [pair for pair in named if _IS_UNSPACED.match(pair[1])]
        self._cyrillic = [pair for pair in named if cyrillic.IS_CYRILLIC.match(pair[1])]
        placed = [each for each in records if each["city"] and each["in_wikipedia"]]
        self._schools = [each for each in placed if each["id"] in universities]
        self._after_persons = [e for e in self._schools if _AFTER_PERSON.fullmatch(e["name"])]
        self._one_word_universities = [
            each
            for each in self._schools
            if each["children"] and re.fullmatch(r"\w+ (?:University|College)", each["name"])
            if each["city"] not in each["name"]
        ]
        self._by_compass = [each for each in self._schools if _COMPASS_POINT.search(each["name"])]
        self._eponymous = [each for each in placed if _AFTER_EPONYM.fullmatch(each["name"])]
        self._ending_in_place = [
            each for each in placed if each["name"].endswith((each["city"], each["region"] or "\0"))
        ]

    def kinds(self) -> dict[Callable[[], Labelled], float]:
        """Each kind of string, and how often to write it."""
        return {
            self._typed: 3,
            self._addressed: 3,
            self._company: 2,
            self._pair: 0.8,
            self._familiar: 1.0,
            self._governed: 0.2,
            self._family: 0.6,
            self._list: 0.15,
            self._subsidiary: 0.6,
            self._abroad: 0.3,
            self._other_campus: 0.4,
            self._person_initialled: 0.3,
            self._without_eponym: 0.3,
            self._town_last: 0.3,
            self._compass_letter: 0.15,
            self._school_of: 0.3,
            self._without_spaces: 0.7 * bool(self._unspaced),
            self._in_cyrillic: 0.5 * bool(self._cyrillic),
        }

    def _typed(self) -> Labelled:
        record = self._writer.record()
        text = self._writer.name(record)
        if self._writer.namesakes[text] > 2 and "company" not in record["types"]:
            return text, []
        if record["acronyms"] and self._random.random() < 0.15:
            text = f"{text} ({self._random.choice(record['acronyms'])})"
        return self._writer.damaged(text) if self._random.random() < 0.5 else text, [record["id"]]

    def _familiar(self) -> Labelled:
        """A well-known institution by its acronym alone, or without the word for what it is."""
        record = self._writer.famous_record()
        tokens = tokenize([without_country(record["name"])])
        roles = tokens.rows["role"]
        forms = list(record["acronyms"][:1])
        if len(roles) > 1 and roles[-1] == Role.HEAD and Role.PROPER in roles:
            forms.append(tokens.texts[0][: tokens.rows["end"][-2]])
        text = self._random.choice(forms or [record["name"]])
        return self._random.choice([text, text.lower()]), [record["id"]]

    def _governed(self) -> Labelled:
        """As patents name their owners."""
        record = self._writer.famous_record()
        name = f"{self._random.choice(_GOVERNING_BODIES)} {without_country(record['name'])}"
        return joined(name, record["city"], record["country"]), [record["id"]]

    def _family(self) -> Labelled:
        """A hospital beside its university, whose name it often repeats."""
        hospital, university = self._random.choice(self._teaching or [(self._writer.record(),) * 2])
        school = self._writer.name(university) + self._random.choice(_MEDICAL_SCHOOLS)
        names = self._random.sample([self._writer.name(hospital), school], 2)
        text = joined(self._writer.unit(), *names, self._writer.address(hospital))
        return text, list(dict.fromkeys([hospital["id"], university["id"]]))

    def _addressed(self) -> Labelled:
        record = self._writer.record()
        unit = self._random.choice([self._writer.unit(), ""])
        text = joined(unit, self._writer.name(record), self._writer.address(record))
        return unpunctuated(text) if self._random.random() < 0.2 else text, [record["id"]]

    def _pair(self) -> Labelled:
        (one, ids), (other, more_ids) = (
            self._addressed(),
            self._random.choice([self._addressed, self._named])(),
        )
        return self._random.choice([" and ", " and ", "; ", " & ", ", "]).join(
            [other, one]
        ), ids + more_ids

    def _subsidiary(self) -> Labelled:
        """A company with a general word more than it is registered with."""
        record = self._writer.one_of(self._known_companies)
        name = f"{without_country(record['name'])} {self._random.choice(_COMPANY_WORDS)}"
        name += f" {self._random.choice(LEGAL_FORMS)}" * self._random.randrange(2)
        return joined(name, self._writer.address(record) * self._random.randrange(2)), [
            record["id"]
        ]

    def _abroad(self) -> Labelled:
        """A company's office in a country where it has no record, which is the head office's."""
        record, host = self._writer.one_of(self._head_offices), self._writer.record()
        branches = filter(None, map(self._writer.by_id.get, record["children"]))
        record = next((each for each in branches if each["country"] == host["country"]), record)
        name = without_country(record["name"])
        name += f" {self._random.choice(LEGAL_FORMS)}" * self._random.randrange(2)
        return joined(name, self._writer.address(host)), [record["id"]]

    def _list(self) -> Labelled:
        records = [self._writer.famous_record() for _ in range(self._random.randint(3, 20))]
        text = self._random.choice([", ", "; "]).join(map(self._writer.name, records))
        return text, [record["id"] for record in records]

    def _named(self) -> Labelled:
        record = self._writer.record()
        return self._writer.name(record), [record["id"]]

    def _company(self) -> Labelled:
        record = self._writer.one_of(self._companies)
        name = self._writer.name(record)
        if self._random.random() < 0.6:
            name += self._random.choice([" ", ", "]) + self._random.choice(LEGAL_FORMS)
        name = name.upper() if self._random.random() < 0.2 else name
        return joined(name, record["city"], record["country"]), [record["id"]]

    def _without_spaces(self) -> Labelled:
        record, name = self._random.choice(self._unspaced)
        return name + "".join(self._random.sample(_UNSPACED_UNITS, self._random.randrange(3))), [
            record["id"]
        ]

    def _in_cyrillic(self) -> Labelled:
        record, name = self._random.choice(self._cyrillic)
        name = cyrillic.forms(repair(name))[-1] or name
        short = list(cyrillic.abbreviations(name))[1:]  # initials alone have many owners
        name = self._random.choice([name, *short[:1], *short[1:2], *short[3:4]])
        unit = self._random.choice(_CYRILLIC_UNITS)
        return joined(unit, name, record["city"]), [record["id"]]

    def _other_campus(self) -> Labelled:
        """A university whose name is its own alone, in another town of its country."""
        record = self._writer.one_of(self._schools)
        name = record["name"]
        is_unique = words(name, Role.PROPER)[1:] and self._writer.namesakes[name] == 1
        if is_unique and record["city"] not in name:
            town = self._random.choice(self._writer.towns[record["country"]])
            record = record | {"city": town, "region": ""}
        return self._at_address(name, record)

    def _person_initialled(self) -> Labelled:
        record = self._writer.one_of(self._after_persons)
        name = record["name"]
        if (
            (found := _AFTER_PERSON.fullmatch(name))
            and not words(found[1], Role.SUBJECT)
            and record["city"] not in found[1]
        ):
            stop = self._random.choice(["", "."])
            name = "".join(word[0] + stop for word in found[1].split()) + " " + found[2]
        return joined(self._writer.unit(), name, record["city"]), [record["id"]]

    def _without_eponym(self) -> Labelled:
        record = self._writer.one_of(self._eponymous)
        found = _AFTER_EPONYM.fullmatch(record["name"])
        name = record["name"]
        if found and not words(found[1], Role.SUBJECT) and record["city"] not in found[1]:
            name = found[2]
        return joined(name, self._writer.address(record, has_city=True)), [record["id"]]

    def _town_last(self) -> Labelled:
        """The place that ends a name is left to the address, as Web of Science leaves it."""
        record = self._writer.one_of(self._ending_in_place)
        name = record["name"].removesuffix(record["city"]).removesuffix(record["region"])
        name = re.sub(r"(?:,| of| at| d[ei]| in)? *$", "", name)
        if " " not in name:
            name = record["name"]
        address = self._writer.address(record, has_city=True)
        return joined(name, self._writer.unit(), address), [record["id"]]

    def _school_of(self) -> Labelled:
        """A school that keeps only the proper part of its university's name."""
        record = self._writer.one_of(self._one_word_universities)
        name = f"{record['name'].split()[0]} {self._random.choice(_SCHOOLS)}"
        return joined(name, self._writer.address(record)), [record["id"]]

    def _compass_letter(self) -> Labelled:
        record = self._writer.one_of(self._by_compass)
        return self._at_address(_COMPASS_POINT.sub(r"\1", record["name"]), record)

    def _at_address(self, name: str, record: Record) -> Labelled:
        return joined(self._writer.unit(), name, self._writer.address(record)), [record["id"]]
