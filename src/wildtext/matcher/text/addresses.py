"""Cities and countries from columns of their own, written as the end of an address."""

from functools import cache
from pathlib import Path

_NO_PLACE = frozenset(("", "n/a", "none", "null", "unknown", "other", "-"))


def address(city: str, country: str) -> str:
    """A country's code is spelt out, since "CA" and "DE" in an address are often states."""
    city, country = city.strip(), country.strip()
    if len(country) in (2, 3):
        country = country_names().get(country.upper(), country)
    return ", ".join(part[:100] for part in (city, country) if part.lower() not in _NO_PLACE)


@cache
def country_names() -> dict[str, str]:
    """GeoNames' short name for each ISO 3166 code, of two letters or three."""
    _, *lines = Path(__file__).with_name("countries.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    return {code: name for *codes, name in rows for code in codes}
