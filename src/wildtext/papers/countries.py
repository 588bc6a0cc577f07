"""The country that an address prints."""

import re
from functools import cache, lru_cache

import pycountry
from anyascii import anyascii

from wildtext.matcher.text.addresses import country_names
from wildtext.matcher.text.lexicon import COUNTRY_NAMES

# Web of Science's spellings, and countries' names in their own languages.
_OTHER_NAMES = {
    "AG": "Antigua & Barbu",
    "AT": "Österreich",
    "BA": "Bosnia & Herceg",
    "BE": "Belgique|België",
    "BR": "Brasil",
    "CD": "Dem Rep Congo|DR Congo",
    "CF": "Cent Afr Republ",
    "CG": "Rep Congo",
    "CH": "Schweiz|Suisse|Svizzera",
    "CI": "Cote Ivoire",
    "CN": "中国",
    "CV": "Cape Verde",
    "CZ": "Česká republika",
    "DE": "Deutschland",
    "DK": "Danmark",
    "DO": "Dominican Rep",
    "ES": "España",
    "FI": "Suomi",
    "GQ": "Equat Guinea",
    "HR": "Hrvatska",
    "HU": "Magyarország",
    "IT": "Italia",
    "JP": "日本",
    "KN": "St Kitts & Nevi",
    "LC": "St Lucia",
    "MA": "Maroc",
    "MH": "Marshall Island",
    "MK": "Macedonia",
    "MN": "Mongol Peo Rep",
    "MO": "Macau",
    "NL": "Nederland",
    "NO": "Norge",
    "PG": "Papua N Guinea",
    "PL": "Polska",
    "PS": "Palestine",
    "RU": "Россия|Российская Федерация",
    "SE": "Sverige",
    "ST": "Sao Tome & Prin",
    "SZ": "Swaziland",
    "TW": "Chinese Taipei",
    "UA": "Україна",
    "VC": "St Vincent",
}
# Where addresses often end with the state or province.
_FEDERATIONS = ("AU", "CA", "US")
# Georgia is a country and a state of the USA, so the city must tell.
_GEORGIAN_CITIES = {"tbilisi", "batumi", "kutaisi", "rustavi", "gori", "telavi", "abastumani", "ge"}
_EMAIL = re.compile(r"\S{1,100}@\S+")
_WORD = re.compile(r"[a-z0-9]+")
_DIGIT = re.compile(r"\d")
_INITIAL = re.compile(r"\b([a-z])\. ?(?=[a-z]\b)")
_STATE_AND_ZIP = re.compile(r"\b([A-Z]{2}) \d{5}(?:-\d{4})?$")
_LONGEST_NAME = 6  # words
_END = 200  # characters


def address_countries(text: str) -> str:
    """ISO codes, joined by "|" where semicolons separate several addresses."""
    if ";" not in text:
        return _country(text)
    return "|".join(dict.fromkeys(filter(None, map(_country, text.split(";")))))


def country_name(code: str) -> str:
    country = pycountry.countries.get(alpha_2=code)
    if country is None:
        return country_names().get(code, code)
    return str(getattr(country, "common_name", country.name))


def _country(address: str) -> str:
    end = address[-_END:]
    parts = (_EMAIL.sub("", end) if "@" in end else end).rstrip(". ,").rsplit(",", 3)
    code = _country_ending(parts[-1])
    # A postcode or a telephone number may follow the country.
    if not code and len(parts) > 1 and _DIGIT.search(parts.pop()):
        code = _names().get(_words(parts[-1]), "")
    before = parts[-2] if len(parts) > 1 else ""
    if code == "GE" and _GEORGIAN_CITIES.isdisjoint(_words(before)):
        return "US"
    return "TW" if code == "CN" and "taiwan" in before.lower() else code


@lru_cache(maxsize=65_536)
def _country_ending(part: str) -> str:
    """The country whose name, or whose state's, ends this part of an address."""
    words, names = _words(part), _names()
    for start in range(max(len(words) - _LONGEST_NAME, 0), len(words)):
        if code := names.get(words[start:]):
            # "University of Victoria" may be anywhere, and New England is not in England.
            return "" if start and words[start - 1] in ("of", "for", "new") else code
    state = _STATE_AND_ZIP.search(part)
    return "US" if state and pycountry.subdivisions.get(code=f"US-{state[1]}") else ""


def _words(text: str) -> tuple[str, ...]:
    """Lower-case ASCII words, without those of postcodes, and with "U.S.A." as one."""
    plain = (text if text.isascii() else anyascii(text)).lower().replace("'", "")
    words = _WORD.findall(_INITIAL.sub(r"\1", plain) if "." in plain else plain)
    return tuple([word for word in words if word.isalpha() and word not in ("the", "and")])


@cache
def _names() -> dict[tuple[str, ...], str]:
    countries = {name: code for code, name in country_names().items() if len(code) == 2}
    for country in pycountry.countries:
        code = country.alpha_2
        names = [getattr(country, field, "") for field in ("name", "common_name", "official_name")]
        names += [*COUNTRY_NAMES.get(code, ()), *_OTHER_NAMES.get(code, "").split("|")]
        countries |= dict.fromkeys(names, code)
    states = {
        region.name: code
        for code in _FEDERATIONS
        for region in pycountry.subdivisions.get(country_code=code)
    }
    return {words: code for name, code in (states | countries).items() if (words := _words(name))}
