"""Names in other scripts, and as people shorten them, on invented institutions."""

import pytest

from wildtext import Matcher
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record

PLACES = {
    "Samara": ("RU", 53.2, 50.15),
    "Lviv": ("UA", 49.84, 24.02),
    "Xi'an": ("CN", 34.26, 108.93),
    "Seoul": ("KR", 37.57, 126.98),
    "Tabriz": ("IR", 38.08, 46.29),
    "Lucknow": ("IN", 26.84, 80.92),
    "Amarillo": ("US", 35.22, -101.83),
    "Houston": ("US", 29.76, -95.36),
    "Munich": ("DE", 48.14, 11.58),
    "Leeds": ("GB", 53.8, -1.55),
}


def record(id, name, city, native=None, kind="education"):
    place = dict(zip(("country_code", "lat", "lng"), PLACES[city], strict=True), name=city)
    return new_record(id, name, labels=[(native, "")] if native else [], place=place, types=[kind])


RECORDS = [
    record(
        "technical",
        "Zaryansk State Technical University",
        "Samara",
        "Зарянский государственный технический университет",
    ),
    record(
        "medical",
        "Zaryansk State Medical University",
        "Samara",
        "Федеральное государственное бюджетное образовательное учреждение высшего образования "
        "«Зарянский государственный медицинский университет имени П. Л. Верхова» Минздрава России",
    ),
    record("agrarian", "Velmorsk State Agrarian University", "Samara"),
    record("forestry", "Dubrivka Forestry Academy", "Lviv", "Дубрівська лісотехнічна академія"),
    record("normal", "Qilan Normal University", "Xi'an", "琪岚师范大学"),
    record("optics", "Xi'an Institute of Glacier Optics", "Xi'an"),
    record("hanmin", "Daemin University", "Seoul", "대민대학교"),
    record("persian", "Mirzadan University of Medical Sciences", "Tabriz"),
    record("person", "Ravi Tolan Medical University", "Lucknow"),
    record("west", "West Corrand University", "Amarillo"),
    record("corrand", "Corrand University", "Houston"),
    record("given", "Robert Hallwig Institute of Virology", "Munich", kind="facility"),
    record("trust", "Marrowgate Hospitals NHS Foundation Trust", "Leeds", kind="healthcare"),
    record("eponym", "Edith Varnham Cancer Center", "Houston", kind="healthcare"),
]
FORMS = {
    "inflected": (
        "кафедра физики Зарянского государственного технического университета",
        "technical",
    ),
    "Cyrillic initials": ("ФГБОУ ВО ЗарГТУ, Самара, Россия", "technical"),
    "contracted": ("Зарянский гос. технический ун-т", "technical"),
    "the core of a legal name": ("Зарянский государственный медицинский университет", "medical"),
    "no native name": ("Велморский государственный аграрный университет", "agrarian"),
    "Ukrainian, inflected": ("аспірант Дубрівської лісотехнічної академії", "forestry"),
    "Chinese, contracted": ("琪岚师大物理系", "normal"),
    "hanja": ("大民大學校 物理學科", "hanmin"),
    "Persian, transliterated": ("دانشگاه علوم پزشکی میرزادان", "persian"),
    "no apostrophe": ("Xian Inst Glacier Opt, Xian, Peoples R China", "optics"),
    "a space for the apostrophe": ("Xi An Inst Glacier Opt, Peoples R China", "optics"),
    "a person's initials": ("Dept of Surgery, RT Medical University, Lucknow, India", "person"),
    "a compass letter": ("W Corrand Univ, Amarillo, TX USA", "west"),
    "no compass letter": ("Corrand Univ, Houston, TX USA", "corrand"),
    "no given name": ("Hallwig Institute of Virology, Munich", "given"),
    "no legal status": ("Marrowgate Hospitals, Leeds, UK", "trust"),
    "authors inside a name": ("West Corrand (J.K., M.N.O.) University, Amarillo", "west"),
    "a person alone": ("Edith Varnham", ""),
    "another hospital of one eponym": ("Edith Varnham Hospital, Lucknow, India", ""),
    "another subject": ("Зарянский государственный педагогический университет", ""),
}


@pytest.fixture(scope="module")
def matcher():
    return Matcher.build(registry_table(RECORDS))


@pytest.mark.parametrize(("text", "expected"), FORMS.values(), ids=FORMS)
def test_form(matcher, text, expected):
    assert [match.id for match in matcher.match([text])[0].matches] == expected.split()
