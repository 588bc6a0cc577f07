"""Strings of the kinds that the labelled ones lack, made from the registry and from those."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import numpy as np
import pyarrow as pa
import pycountry

from wildtext.matcher.text.lexicon import UNSPACED, Role
from wildtext.matcher.text.tokens import tokenize

_IS_UNSPACED = re.compile(f"[{UNSPACED}]{{3}}")
_LEGAL_FORMS = ("Inc.", "Inc", "Ltd", "Ltd.", "GmbH", "LLC", "Corp.", "Corporation", "Co., Ltd.")
_COMPANY_WORDS = ("Research", "Technologies", "Technol", "Group", "Labs", "Systems", "R&D", "Int")
_ACADEMIC = re.compile("(?i)univ|inst|school|college|cent|lab|hosp|med|found|acad")
_STREETS = (
    "{number} {word} Street",
    "{number} {word} Road",
    "Via {word} {number}",
    "PO Box {number}",
)
_GOVERNING_BODIES = ("The Regents of the", "Trustees of", "The Board of Trustees of the")
_MEDICAL_SCHOOLS = ("", "", " School of Medicine", " College of Medicine", " Medical School")
_UNIT_WORDS = ("Department", "Dept.", "Division", "Faculty", "Section")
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
_MISREADINGS = {"l": "i", "i": "l", "t": "lf", "e": "c", "u": "n", "n": "u", "o": "ac", "h": "b"}


class StringGenerator:
    """Writes a registry's institutions as people and publishers might."""

    def __init__(self, registry: pa.Table, examples: Sequence[str], seed: int) -> None:
        self._random = Random(seed)
        self._records = [
            record
            for record in registry.drop_columns("record").to_pylist()
            if record["status"] != "withdrawn"
        ]
        self._by_id = {record["id"]: record for record in self._records}
        self._units = _general_units(self._random.sample(examples, min(len(examples), 30_000)))
        self._fields = _general_names(registry["name"].to_pylist())
        # Records are sampled by popularity, or mostly obscure ones would be drawn.
        self._popularity = np.cumsum([self._weight(record) for record in self._records]).tolist()
        self._fame = np.cumsum([self._weight(record) ** 3 for record in self._records]).tolist()
        self._companies = [record for record in self._records if "company" in record["types"]]
        self._known_companies = [each for each in self._companies if each["in_wikipedia"]]
        self._head_offices = [
            each for each in self._known_companies if each["children"] and not each["parents"]
        ]
        self._namesakes = Counter(
            name for each in self._records for name in {each["name"], *each["aliases"]}
        )
        self._shared = [
            each["name"]
            for each in self._records
            if self._namesakes[each["name"]] > 3 and {"healthcare", "education"} & {*each["types"]}
        ]
        self._named_after_towns = [
            each for each in self._records if each["city"] and each["city"] in each["name"]
        ]
        self._towns = defaultdict(list)
        for country, city in sorted({(each["country"], each["city"]) for each in self._records}):
            self._towns[country].append(city)
        universities = {each["id"]: each for each in self._records if "education" in each["types"]}
        self._universities = [each for each in universities.values() if each["children"]]
        self._unacademic = [
            each
            for each in self._records
            if {"company", "nonprofit", "other"} & set(each["types"])
            and each["name"].count(" ") > 2
            and not _ACADEMIC.search(each["name"])
        ]
        self._teaching = [
            (record, universities[id])
            for record in self._records
            if "healthcare" in record["types"]
            for id in record["related"] + record["parents"]
            if id in universities
        ]
        self._unspaced = [
            (record, name)
            for record in self._records
            for name in record["labels"] + record["aliases"]
            if _IS_UNSPACED.match(name)
        ]

    def strings(self, count: int) -> Iterator[tuple[str, list[str]]]:
        """Strings with the ids that they name."""
        kinds = {self._typed: 3, self._addressed: 3, self._company: 2, self._nothing: 1.5}
        kinds |= {self._pair: 0.8, self._familiar: 1.0, self._governed: 0.2, self._family: 0.6}
        kinds |= {self._list: 0.15, self._borrowed: 0.7, self._moved: 0.7, self._subsidiary: 0.6}
        kinds[self._abroad] = 0.3
        if self._unspaced:
            kinds[self._without_spaces] = 0.7
        for kind in self._random.choices(list(kinds), list(kinds.values()), k=count):
            yield kind()

    def examples_of(self, name: str, id: str) -> Iterator[str]:
        """A few strings that call a record by this name."""
        for _ in range(self._random.choice((1, 1, 2, 4, 12)) * (id in self._by_id)):
            unit = self._random.choice([self._random.choice(self._units), ""])
            yield _joined(unit, name, self._address(self._by_id[id]))

    def relatives(self, ids: list[str]) -> list[str]:
        """The records that a string made for these may name as well, or instead."""
        records = [self._by_id[id] for id in ids]
        return [id for record in records for id in record["parents"] + record["successors"]]

    def damaged(self, text: str) -> str:
        """The same string after careless typing, scanning or export."""
        harms = [str.lower, str.upper, _unpunctuated, self._misread, self._cut, self._footnoted]
        return self._random.choice(harms)(text)

    def _typed(self) -> tuple[str, list[str]]:
        record = self._record()
        text = self._name(record)
        if self._namesakes[text] > 2 and "company" not in record["types"]:
            return text, []
        if record["acronyms"] and self._random.random() < 0.15:
            text = f"{text} ({self._random.choice(record['acronyms'])})"
        return self.damaged(text) if self._random.random() < 0.5 else text, [record["id"]]

    def _familiar(self) -> tuple[str, list[str]]:
        """A well-known institution by its acronym alone, or without the word for what it is."""
        record = self._random.choices(self._records, cum_weights=self._fame)[0]
        tokens = tokenize([_without_country(record["name"])])
        roles = tokens.rows["role"]
        forms = list(record["acronyms"][:1])
        if len(roles) > 1 and roles[-1] == Role.HEAD and Role.PROPER in roles:
            forms.append(tokens.texts[0][: tokens.rows["end"][-2]])
        text = self._random.choice(forms or [record["name"]])
        return self._random.choice([text, text.lower()]), [record["id"]]

    def _governed(self) -> tuple[str, list[str]]:
        """As patents name their owners."""
        record = self._random.choices(self._records, cum_weights=self._fame)[0]
        name = f"{self._random.choice(_GOVERNING_BODIES)} {_without_country(record['name'])}"
        return _joined(name, record["city"], record["country"]), [record["id"]]

    def _family(self) -> tuple[str, list[str]]:
        """A hospital beside its university, whose name it often repeats."""
        hospital, university = self._random.choice(self._teaching or [(self._record(),) * 2])
        school = self._name(university) + self._random.choice(_MEDICAL_SCHOOLS)
        names = self._random.sample([self._name(hospital), school], 2)
        text = _joined(self._random.choice(self._units), *names, self._address(hospital))
        return text, list(dict.fromkeys([hospital["id"], university["id"]]))

    def _addressed(self) -> tuple[str, list[str]]:
        record = self._record()
        unit = self._random.choice([self._random.choice(self._units), ""])
        text = _joined(unit, self._name(record), self._address(record))
        return _unpunctuated(text) if self._random.random() < 0.2 else text, [record["id"]]

    def _pair(self) -> tuple[str, list[str]]:
        (one, ids), (other, more_ids) = (
            self._addressed(),
            self._random.choice([self._addressed, self._named])(),
        )
        return self._random.choice([" and ", " and ", "; ", " & ", ", "]).join(
            [other, one]
        ), ids + more_ids

    def _borrowed(self) -> tuple[str, list[str]]:
        """A business or a society that has only its proper name in common with a university."""
        university = self._random.choice(self._universities or self._records)
        other = self._random.choice(self._unacademic or self._records)
        core = _words(university["name"], Role.PROPER, Role.PLACE)
        tail = _words(other["name"], Role.SUBJECT, Role.HEAD, Role.COMPANY)
        if not core or not tail:
            return self._nothing()
        legal_form = self._random.choice(_LEGAL_FORMS) * ("company" in other["types"])
        address = self._address(university) * self._random.randrange(2)
        return _joined(" ".join([*core, *tail, legal_form]).strip(), address), []

    def _moved(self) -> tuple[str, list[str]]:
        """A name with the next town of the alphabet in place of its own, which names no record."""
        record = self._random.choice(self._named_after_towns or self._records)
        towns = self._towns[record["country"]]
        place = bisect_left(towns, record["city"]) + self._random.choice((-2, -1, 1, 2))
        town = towns[place % len(towns)]
        name = record["name"].replace(record["city"], town)
        if name in self._namesakes or town.split()[:1] == record["city"].split()[:1]:
            return self._nothing()
        return _joined(name, self._address(record | {"city": town}) * self._random.randrange(2)), []

    def _subsidiary(self) -> tuple[str, list[str]]:
        """A company with a general word more than it is registered with."""
        record = self._random.choice(self._known_companies or self._records)
        name = f"{_without_country(record['name'])} {self._random.choice(_COMPANY_WORDS)}"
        name += f" {self._random.choice(_LEGAL_FORMS)}" * self._random.randrange(2)
        return _joined(name, self._address(record) * self._random.randrange(2)), [record["id"]]

    def _abroad(self) -> tuple[str, list[str]]:
        """A company's office in a country where it has no record, which is the head office's."""
        record, host = self._random.choice(self._head_offices or self._records), self._record()
        branches = filter(None, map(self._by_id.get, record["children"]))
        record = next((each for each in branches if each["country"] == host["country"]), record)
        name = _without_country(record["name"])
        name += f" {self._random.choice(_LEGAL_FORMS)}" * self._random.randrange(2)
        return _joined(name, self._address(host)), [record["id"]]

    def _list(self) -> tuple[str, list[str]]:
        records = self._random.choices(
            self._records, cum_weights=self._fame, k=self._random.randint(3, 20)
        )
        text = self._random.choice([", ", "; "]).join(map(self._name, records))
        return text, [record["id"] for record in records]

    def _named(self) -> tuple[str, list[str]]:
        record = self._record()
        return self._name(record), [record["id"]]

    def _company(self) -> tuple[str, list[str]]:
        record = self._random.choice(self._companies or self._records)
        name = self._name(record)
        if self._random.random() < 0.6:
            name += self._random.choice([" ", ", "]) + self._random.choice(_LEGAL_FORMS)
        name = name.upper() if self._random.random() < 0.2 else name
        return _joined(name, record["city"], record["country"]), [record["id"]]

    def _without_spaces(self) -> tuple[str, list[str]]:
        record, name = self._random.choice(self._unspaced)
        return name + "".join(self._random.sample(_UNSPACED_UNITS, self._random.randrange(3))), [
            record["id"]
        ]

    def _nothing(self) -> tuple[str, list[str]]:
        unit, address = self._random.choice(self._units), self._address(self._record())
        field = f"{self._random.choice(_UNIT_WORDS)} of {self._random.choice(self._fields)}"
        shared = self._random.choice(self._shared or [unit])  # a name that several records have
        return self._random.choice([unit, field, address or unit, shared]), []

    def _record(self) -> dict[str, Any]:
        return dict(self._random.choices(self._records, cum_weights=self._popularity)[0])

    def _name(self, record: dict[str, Any]) -> str:
        names = [record["name"]] * 3 + record["labels"] * 2 + record["aliases"]
        return _without_country(self._random.choice(names))

    def _address(self, record: dict[str, Any]) -> str:
        country = pycountry.countries.get(alpha_2=record["country"])
        street = self._random.choice(_STREETS).format(
            number=self._random.randrange(1, 900), word=self._record()["name"].split()[0]
        )
        parts = [
            (street, 0.2),
            (record["city"], 0.9),
            (record["region"], 0.2),
            (getattr(country, "common_name", getattr(country, "name", "")), 0.8),
        ]
        return _joined(*(part for part, chance in parts if self._random.random() < chance))

    def _misread(self, text: str) -> str:
        letters = list(text)
        risky = [at for at, letter in enumerate(letters) if letter in _MISREADINGS]
        for at in self._random.sample(risky, min(len(risky), 1 + len(text) // 25)):
            letters[at] = self._random.choice(_MISREADINGS[letters[at]])
        return "".join(letters)

    def _footnoted(self, text: str) -> str:
        before, after = (self._random.choice(("", "1", "2", "3", "12")) for _ in range(2))
        return before + re.sub(r"(?<=[a-z]{4})(?=,|$)", after, text, count=1)

    def _cut(self, text: str) -> str:
        """General words cut short, as abstracting services write them."""
        tokens = tokenize([text])
        text = tokens.texts[0]
        for row in tokens.rows[::-1]:
            is_general = row["role"] in (Role.HEAD, Role.UNIT, Role.SUBJECT)
            if is_general and row["end"] - row["start"] > 7 and not row["unspaced"]:
                text = text[: row["start"] + self._random.randint(4, 6)] + text[row["end"] :]
        return text

    @staticmethod
    def _weight(record: dict[str, Any]) -> float:
        links = len(record["children"]) + len(record["related"])
        busy = 1 + 2 * ("education" in record["types"]) + ("healthcare" in record["types"])
        return float(busy * np.sqrt(1 + links) * (1 if record["status"] == "active" else 0.3))


def _general_units(examples: list[str]) -> list[str]:
    """Segments such as "Department of Surgery", which could be part of any institution."""
    tokens = tokenize(examples)
    roles, segment = tokens.rows["role"], tokens.segments
    first = np.flatnonzero(np.diff(segment, prepend=-1))
    last = np.append(first[1:], len(roles)) - 1
    specific = np.bincount(segment, np.isin(roles, (Role.HEAD, Role.PLACE, Role.NUMBER)))
    general = (roles[first] == Role.UNIT) & (specific == 0) & (last > first) & (last - first < 4)
    general &= np.bincount(segment, tokens.rows["upper"]) == 0
    return sorted(set(tokens.quotes(first[general], last[general]))) or ["Department of Physics"]


def _general_names(names: list[str]) -> list[str]:
    """Names that are only a field of work, which a department of that field does not refer to."""
    tokens = tokenize([_without_country(name) for name in names])
    specific = np.bincount(tokens.rows["string"], tokens.rows["role"] != Role.SUBJECT, len(names))
    return [tokens.texts[name] for name in np.flatnonzero(specific == 0)] or ["Physics"]


def _words(name: str, *roles: Role) -> list[str]:
    tokens = tokenize([_without_country(name)])
    chosen = np.flatnonzero(np.isin(tokens.rows["role"], roles))
    return list(dict.fromkeys(tokens.quotes(chosen, chosen)))


def _without_country(name: str) -> str:
    return re.sub(r" \([^()]*\)$", "", name)


def _unpunctuated(text: str) -> str:
    return re.sub(r"\s*[,;]\s*", " ", text)


def _joined(*parts: str) -> str:
    return ", ".join(part for part in parts if part)
