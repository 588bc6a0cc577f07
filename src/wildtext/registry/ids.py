"""Ids keep the spelling of their registry. These functions find them however they are written."""

import re
from collections.abc import Callable, Sequence

ROR_PREFIX = "https://ror.org/"
OPENALEX_PREFIX = "https://openalex.org/"

_ROR = re.compile(r"(?:(?:https?://)?(?:www\.)?ror\.org/)?(0[0-9a-hjkmnp-tv-z]{6}\d\d)/?", re.I)
_OPENALEX = re.compile(r"(?:https?://)?openalex\.org/i(\d+)|(?-i:I)(\d{5,})", re.I)
_CROCKFORD = "0123456789abcdefghjkmnpqrstvwxyz"
# Commas and spaces part only ids that are plainly a registry's: a user's own may hold both.
_HARD_SEPARATOR = re.compile(r"[|;\n]")
_SOFT_SEPARATOR = re.compile(r"[\s,\[\]'\"]+")


def canonical_id(written: str) -> str:
    """A key for look-ups: ROR and OpenAlex ids as full URLs, and any other id as it is.

    A user's own id may look like one of those, so the key must never replace it in an output.
    """
    written = written.strip()
    if (ror := _ROR.fullmatch(written)) and (len(written) > 9 or _checks_out(written.lower())):
        return ROR_PREFIX + ror[1].lower()
    if openalex := _OPENALEX.fullmatch(written):
        return f"{OPENALEX_PREFIX}I{openalex[1] or openalex[2]}"
    return written


def split_ids(cell: str) -> list[str]:
    """The distinct ids in one cell of a table, as they are written there."""
    ids: list[str] = []
    for part in _HARD_SEPARATOR.split(cell):
        pieces = [piece for piece in _SOFT_SEPARATOR.split(part) if piece]
        if all(canonical_id(piece).startswith((ROR_PREFIX, OPENALEX_PREFIX)) for piece in pieces):
            ids += pieces
        else:
            ids.append(part.strip())
    return list({canonical_id(id): id for id in ids}.values())


def id_finder(ids: Sequence[str]) -> Callable[[str], int | None]:
    """Gives the position of a written id: by its exact spelling, or else by `canonical_id`."""
    exact = {id: number for number, id in enumerate(ids)}
    canonical = {canonical_id(id): number for id, number in exact.items()}
    return lambda id: exact[id] if id in exact else canonical.get(canonical_id(id))


def _checks_out(bare: str) -> bool:
    """ROR's ISO 7064 checksum, which tells a bare ROR id from a user's own nine-character one."""
    number = 0
    for digit in bare[:7]:
        number = number * 32 + _CROCKFORD.index(digit)
    return int(bare[7:]) == 98 - number * 100 % 97
