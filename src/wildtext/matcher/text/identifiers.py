"""Identifiers of institutions and domains of e-mail addresses, as strings and registries hold them.

Each is reduced to a key, which is the same however it is written.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wildtext.matcher.text.inputs import correction_key
from wildtext.matcher.text.lexicon import MAIL_PROVIDERS

_PATTERNS = {
    "ror": r"(?<![0-9a-z])(0[0-9a-hjkmnp-tv-z]{6}\d\d)(?![0-9a-z])",
    # Springer runs a GRID id and an ISNI together, in either order.
    "grid": r"grid\.(\d{4,6})\.[0-9a-f](?:[0-9a-f](?![a-z])(?!\d{15}(?!\d)))?",
    "isni": r"(0000 ?000\d ?\d{4} ?\d{3}[\dx])(?!\d)",
    # "Q4006" amid an address is a postcode.
    "wikidata": r"(?:wikidata(?:\.org/(?:wiki|entity))?(?: id)?[:/ ]*"
    r"|^\s*(?=q\d+\s*$)|[(\[](?=q\d+[)\]]))q(\d+)",
    "fundref": r"(?:10\.13039(?:/|%2f)|(?:funder|fundref)(?: registry)?(?: id)?[: ]+"
    r"|\b(?=501100\d{6}\b))(\d{9,12})\b",
}
_IDENTIFIERS = {kind: re.compile(pattern, re.I) for kind, pattern in _PATTERNS.items()}
_MAY_HOLD_ONE = re.compile(  # it begins with a digit, which is quick to scan for
    r"\d(?:\d{8}|(?<=0)(?:[0-9a-zA-Z]{6}\d\d|000 )|(?<=[Qq].)|(?<=(?i:grid)\..))"
)
_EMAIL = re.compile(r"@((?:[\w-]{1,63}\.){1,8}[a-z]{2,24})\b", re.I)
_COMMERCIAL = ("co", "com", "ne", "net")


class Identifier(NamedTuple):
    key: str
    written: str


def find_identifiers(text: str) -> Iterator[Identifier]:
    if _MAY_HOLD_ONE.search(text):
        for kind, pattern in _IDENTIFIERS.items():
            for found in pattern.finditer(text):
                yield Identifier(identifier_key(kind, found[1]), found[0].strip(" (["))


def identifier_key(kind: str, value: str) -> str:
    """The key of an id of a known kind, as ROR's `external_ids` list it."""
    value = value.lower().replace(" ", "")
    if kind == "grid":
        value = value.removeprefix("grid.").partition(".")[0]
    return f"{kind}:{value.rpartition('/')[2].removeprefix('q')}"


def find_domains(text: str) -> Iterator[list[Identifier]]:
    """For each e-mail address, its domain and then each domain above that."""
    for found in _EMAIL.finditer(text) if "@" in text else ():
        parts = found[1].lower().split(".")
        # The name stands before "com", "co.uk" and the like.
        is_under_suffix = len(parts) > 2 and len(parts[-1]) == 2 and len(parts[-2]) <= 3
        names = parts[-3:-1] if is_under_suffix and parts[-2] in _COMMERCIAL else parts[-2:-1]
        if MAIL_PROVIDERS.isdisjoint(names):
            domains = (".".join(parts[start:]) for start in range(len(parts) - 1))
            yield [Identifier(domain_key(domain), "@" + domain) for domain in domains]


def id_key(id: str) -> str:
    """The key of a record's own id, exactly as its registry has it."""
    return "=" + id


def loose_id_key(id: str) -> str:
    """The same whatever its case and spacing, since users' labels serve as ids."""
    return "~" + correction_key(id)


def domain_key(domain: str) -> str:
    return "@" + domain.lower().removeprefix("www.")
