"""Draw a registry's records, and write their names and addresses as people do."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import numpy as np
import pyarrow as pa
import pycountry

from wildtext.matcher.text.lexicon import Role
from wildtext.matcher.text.tokens import tokenize

Record = dict[str, Any]
Labelled = tuple[str, list[str]]  # a string, and the ids that it names

LEGAL_FORMS = ("Inc.", "Inc", "Ltd", "Ltd.", "GmbH", "LLC", "Corp.", "Corporation", "Co., Ltd.")
_STREETS = (
    "{number} {word} Street",
    "{number} {word} Road",
    "Via {word} {number}",
    "PO Box {number}",
)
_MISREADINGS = {"l": "i", "i": "l", "t": "lf", "e": "c", "u": "n", "n": "u", "o": "ac", "h": "b"}


class Writer:
    def __init__(self, registry: pa.Table, examples: Sequence[str], seed: int) -> None:
        self.random = Random(seed)
        self.records = [
            record
            for record in registry.drop_columns("record").to_pylist()
            if record["status"] != "withdrawn"
        ]
        self.by_id = {record["id"]: record for record in self.records}
        self.namesakes = Counter(
            name for each in self.records for name in {each["name"], *each["aliases"]}
        )
        self.towns = defaultdict(list)
        for country, city in sorted({(each["country"], each["city"]) for each in self.records}):
            self.towns[country].append(city)
        self._units = _general_units(self.random.sample(examples, min(len(examples), 30_000)))
        # Records are sampled by popularity, or mostly obscure ones would be drawn.
        self._popularity = np.cumsum([_weight(record) for record in self.records]).tolist()
        self._fame = np.cumsum([_weight(record) ** 3 for record in self.records]).tolist()

    def record(self) -> Record:
        return dict(self.random.choices(self.records, cum_weights=self._popularity)[0])

    def famous_record(self) -> Record:
        return dict(self.random.choices(self.records, cum_weights=self._fame)[0])

    def one_of(self, records: Sequence[Record]) -> Record:
        """A small registry may have none of a kind, and then any record serves."""
        return self.random.choice(records or self.records)

    def unit(self) -> str:
        return self.random.choice(self._units)

    def name(self, record: Record) -> str:
        names = [record["name"]] * 3 + record["labels"] * 2 + record["aliases"]
        return without_country(self.random.choice(names))

    def address(self, record: Record, has_city: bool = False) -> str:
        country = pycountry.countries.get(alpha_2=record["country"])
        street = self.random.choice(_STREETS).format(
            number=self.random.randrange(1, 900), word=self.record()["name"].split()[0]
        )
        parts = [
            (street, 0.2),
            (record["city"], 1 if has_city else 0.9),
            (record["region"], 0.2),
            (getattr(country, "common_name", getattr(country, "name", "")), 0.8),
        ]
        return joined(*(part for part, chance in parts if self.random.random() < chance))

    def examples_of(self, name: str, id: str) -> Iterator[str]:
        """A few strings that call a record by this name."""
        for _ in range(self.random.choice((1, 1, 2, 4, 12)) * (id in self.by_id)):
            unit = self.random.choice([self.unit(), ""])
            yield joined(unit, name, self.address(self.by_id[id]))

    def relatives(self, ids: list[str]) -> list[str]:
        """The records that a string made for these may name as well, or instead."""
        records = [self.by_id[id] for id in ids]
        return [id for record in records for id in record["parents"] + record["successors"]]

    def damaged(self, text: str) -> str:
        """The same string after careless typing, scanning or export."""
        harms = [str.lower, str.upper, unpunctuated, self._misread, self._cut, self._footnoted]
        return self.random.choice(harms)(text)

    def _misread(self, text: str) -> str:
        letters = list(text)
        risky = [at for at, letter in enumerate(letters) if letter in _MISREADINGS]
        for at in self.random.sample(risky, min(len(risky), 1 + len(text) // 25)):
            letters[at] = self.random.choice(_MISREADINGS[letters[at]])
        return "".join(letters)

    def _footnoted(self, text: str) -> str:
        before, after = (self.random.choice(("", "1", "2", "3", "12")) for _ in range(2))
        return before + re.sub(r"(?<=[a-z]{4})(?=,|$)", after, text, count=1)

    def _cut(self, text: str) -> str:
        """General words cut short, as abstracting services write them."""
        tokens = tokenize([text])
        text = tokens.texts[0]
        for row in tokens.rows[::-1]:
            is_general = row["role"] in (Role.HEAD, Role.UNIT, Role.SUBJECT)
            if is_general and row["end"] - row["start"] > 7 and not row["unspaced"]:
                text = text[: row["start"] + self.random.randint(4, 6)] + text[row["end"] :]
        return text


def _weight(record: Record) -> float:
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


def words(name: str, *roles: Role) -> list[str]:
    tokens = tokenize([without_country(name)])
    chosen = np.flatnonzero(np.isin(tokens.rows["role"], roles))
    return list(dict.fromkeys(tokens.quotes(chosen, chosen)))


def without_country(name: str) -> str:
    return re.sub(r" \([^()]*\)$", "", name)


def unpunctuated(text: str) -> str:
    return re.sub(r"\s*[,;]\s*", " ", text)


def joined(*parts: str) -> str:
    return ", ".join(part for part in parts if part)
