"""Invented institutions, and the many ways in which authors and scanners write them."""

from dataclasses import dataclass
from random import Random

_ONSETS = (*"bcdfghjklmnprstvwz", "br", "ch", "dr", "gr", "kl", "pr", "sh", "st", "tr")
_VOWELS = (*"aaeeiioouéö", "ei", "ou")
_ENDINGS = (
    *("ton", "berg", "ford", "ia", "ville", "mouth"),
    *("stad", "ova", "grad", "o", "wick", "holm"),
    *("ara", "shire", "heim", "pur"),
)
_COUNTRIES = {
    "AU": "Australia",
    "BR": "Brazil",
    "CA": "Canada",
    "DE": "Germany",
    "ES": "Spain",
    "FR": "France",
    "IN": "India",
    "JP": "Japan",
    "NG": "Nigeria",
    "SE": "Sweden",
    "US": "USA",
}
_FIELDS = (
    *("Physics", "Chemistry", "Biology", "Mathematics", "Medicine", "Surgery"),
    *("Economics", "History", "Geology", "Astronomy", "Engineering", "Pharmacology"),
    *("Ecology", "Linguistics", "Neuroscience", "Oncology", "Statistics", "Agriculture"),
)
_PATTERNS = (
    "University of {city}",
    "{city} State University",
    "{founder} University",
    "{founder} College",
    "{city} Institute of Technology",
    "{founder} Institute for {field}",
    "National Laboratory of {field} {city}",
    "{founder} Memorial Hospital",
    "{city} Medical Center",
    "{founder} Research Corporation",
)
_UNITS = ("Department of", "Dept. of", "School of", "Division of", "Faculty of", "Centre for")
_SHORT_FORMS = {
    "University": ("Univ.", "Univ", "U.", "Université", "Universität"),
    "Institute": ("Inst.", "Institut"),
    "Technology": ("Tech.", "Technol."),
    "National": ("Natl.", "Nat'l"),
    "Laboratory": ("Lab.", "Lab"),
    "Hospital": ("Hosp.",),
    "Medical": ("Med.",),
    "Center": ("Centre", "Ctr."),
    "College": ("Coll.",),
    "Corporation": ("Corp.", "Inc."),
}
_MISREADINGS = (("m", "rn"), ("l", "1"), ("o", "0"), ("e", "c"), ("i", "l"), ("h", "b"), (" ", ""))
_MARKUP = (
    "<i>{}</i>",
    "<sup>1</sup>{}",
    "†{}",
    "{}&nbsp;",
    "<span class='aff'>{}</span>",
    "{}#R##N#",
)


@dataclass(frozen=True)
class Institution:
    name: str
    city: str
    country_code: str

    @property
    def acronym(self) -> str:
        return "".join(word[0] for word in self.name.split() if word[0].isupper())


def invent_institutions(count: int, random: Random) -> list[Institution]:
    """Distinct names. A city has several institutions, so a city alone does not tell which."""
    cities = [(_word(random), random.choice(list(_COUNTRIES))) for _ in range(count // 3 + 1)]
    institutions: dict[str, Institution] = {}
    while len(institutions) < count:
        city, country_code = random.choice(cities)
        words = {"city": city, "founder": _word(random), "field": random.choice(_FIELDS)}
        name = random.choice(_PATTERNS).format(**words)
        institutions[name] = Institution(name, city, country_code)
    return list(institutions.values())


def spell(institution: Institution, random: Random) -> str:
    """One affiliation string: a form of the name, with some of a unit, an address and damage."""
    parts = [_name_form(institution, random)]
    if random.random() < 0.95:
        unit = f"{random.choice(_UNITS)} {random.choice(_FIELDS)}"
        parts.insert(random.random() < 0.25, unit)
    if random.random() < 0.4:
        parts.append(f"{random.randrange(1, 400)} {_word(random)} Road")
    if random.random() < 0.85:
        postcode = f" {random.randrange(1000, 99999)}" if random.random() < 0.5 else ""
        parts.append(institution.city + postcode)
    if random.random() < 0.6:
        parts.append(_COUNTRIES[institution.country_code])
    text = ", ".join(parts)
    if random.random() < 0.15:
        text = _misread(text, random)
    return text.upper() if random.random() < 0.03 else text


def near_copy(text: str, random: Random) -> str:
    """The same string with a footnote number, a tail, markup or a line break."""
    return random.choice(
        (
            f"{text}{random.randrange(1, 9)}",
            f"{text}.",
            f"{text} (Corresponding author)",
            random.choice(_MARKUP).format(text),
            text.replace(" ", random.choice(("#N#", "#TAB#", "  ")), 1),
        )
    )


def _name_form(institution: Institution, random: Random) -> str:
    if random.random() < 0.04:
        return institution.acronym
    return " ".join(
        random.choice(_SHORT_FORMS[word])
        if word in _SHORT_FORMS and random.random() < 0.3
        else word
        for word in institution.name.split()
    )


def _misread(text: str, random: Random) -> str:
    start = random.randrange(len(text))
    return text[:start] + text[start:].replace(*random.choice(_MISREADINGS), 1)


def _word(random: Random) -> str:
    syllables = (random.choice(_ONSETS) + random.choice(_VOWELS) for _ in range(2))
    return ("".join(syllables) + random.choice(_ENDINGS)).capitalize()
