"""Each kind of fault that affiliation strings have, on invented institutions."""

import pytest

from wildtext import Matcher
from wildtext.matcher.tables.scoring import score
from wildtext.registry import registry_table
from wildtext.registry.labelled import read_labelled
from wildtext.registry.shapes import new_record

ENDINGS = ("wick", "enham", "owfield", "emere", "istoke")
PELLUCID = "https://ror.org/05dxps055"
KINDS = {
    "plain": ("Department of Physics, University of Quillonbury, Leeds, UK", "quillon"),
    "abbreviated": ("Quillonbury U., Phys Dept., Leeds", "quillon"),
    "capitals and cut words": ("BRANTHOLM INST TECHNOL, DEPT CHEM, BOSTON, MA USA", "bit"),
    "no punctuation": ("school of law university of quillonbury leeds uk", "quillon"),
    "acronym": ("12 Harbour Street, BRIT, Boston, MA", "bit"),
    "initials and city": ("Service de neurologie, CHU Lyon, France", "chu"),
    "HTML entities": ("Technische Universit&#228;t H&ouml;henwald", "hoehe"),
    "TeX accents": ('Technische Universit\\"{a}t H\\"ohenwald', "hoehe"),
    "wrongly decoded": ("Technische UniversitÃ¤t HÃ¶henwald", "hoehe"),
    "translated": ("Technical University of Hoehenwald, Munich, Germany", "hoehe"),
    "scanned": ("Universily of Quillonbnry, Leeds, England", "quillon"),
    "debris": ("3Kirano#N#\tUniversity2", "kirano"),
    "identifiers": ("Kirano University. ORCID 0000-0002-1111-2222, a@plexomatic.example", "kirano"),
    "namesake by country": ("Farside University, Harbin 150001, China", "farside-cn"),
    "namesake by state": ("Farside University, Boston, MA 02115", "farside-us"),
    "numeral": ("Université Verlune II, Lyon", "verlune-2"),
    "one word more": ("Tarnwick Institute of Soil Science, Leeds", "soil"),
    "one word fewer": ("Tarnwick Institute of Science, Leeds", "tarnwick"),
    "no spaces": ("綺羅野大学大学院工学研究科", "kirano"),
    "Cyrillic": ("Кафедра химии, Зарянский государственный университет", "zarya"),
    "company with a country code": ("PLEXOMATIC GMBH, Munich, DE", "plexo-de"),
    "two institutions": (
        "Kirano University, Osaka, Japan and University of Quillonbury, Leeds, UK",
        "kirano quillon",
    ),
    "a name inside another and on its own": (
        "Kirano University Hospital, Kirano University School of Medicine, Osaka, Japan",
        "kirano-hospital kirano",
    ),
    "governing body": ("The Trustees of the University of Quillonbury, Leeds, GB", "quillon"),
    "learned from examples": ("Laser Group, Oxbarrow Laboratory, Leeds, UK", "quillon"),
    "ROR id": ("Optics Group (ror.org/05dxps055)", PELLUCID),
    "GRID id and ISNI run together": ("grid.99999.10000000123456789Optics Group", PELLUCID),
    "ISNI": ("ISNI 0000 0001 2345 6789", PELLUCID),
    "Wikidata id": ("wikidata.org/wiki/Q987654", PELLUCID),
    "funder id": ("Funded by 10.13039/501100009999, grant 7", PELLUCID),
    "e-mail domain alone": ("Optics Group, ann@mail.pellucid.de", PELLUCID),
    "e-mail domain beside a name": ("Kirano University, Osaka, ann@pellucid.de", "kirano"),
    "glued words": ("universityofquillonbury, leeds", "quillon"),
    "authors in brackets": ("[Kirano, Aki; Farside, Bo] Univ Quillonbury, Leeds", "quillon"),
    "withdrawn record": ("Ostrander Institute of Glaciology", "bit"),
    "a name inside an unregistered one": ("Kirano Federal Credit Union, Osaka", ""),
    "a field that is also a name": ("Division of Pediatric Surgery", ""),
    "place only": ("Boston, MA 02115, USA", ""),
    "not in the registry": ("University of Nethercombe, Leeds, UK", ""),
}


@pytest.mark.parametrize(("text", "expected"), KINDS.values(), ids=KINDS)
def test_kind(ids_of, text, expected):
    assert ids_of(text) == set(expected.split())


def test_a_long_list_loses_none_of_its_institutions():
    towns = [start + end for start in ("Ald", "Brex", "Corr", "Dun") for end in ENDINGS]
    names = [f"University of {town}" for town in towns]
    matcher = Matcher.build(registry_table(new_record(name, name) for name in names))
    (result,) = matcher.match(["; ".join(names)])
    assert {match.id for match in result.matches} == set(names)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dept. of Biology, University of York, UK", ["york"]),
        ("New York University", []),
        ("Washington State University, Pullman", []),
        ("York Technical College", []),
    ],
)
def test_a_small_registry_does_not_take_strangers_for_its_own(two_universities, text, expected):
    assert [match.id for match in two_universities.match([text])[0].matches] == expected


@pytest.fixture(scope="module")
def two_universities():
    names = {"york": "University of York", "washington": "University of Washington"}
    return Matcher.build(registry_table(new_record(*pair) for pair in names.items()))


def test_the_hard_cases_with_the_real_registry(real_data):
    folder = real_data / "institutions"
    matcher = Matcher.build(folder / "ror-data.zip")
    assert score(matcher, read_labelled(folder / "hard_cases.csv")).exact >= 110 / 118
