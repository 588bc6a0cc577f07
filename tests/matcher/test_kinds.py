"""Each kind of fault that affiliation strings have, on invented institutions."""

import pytest

from wildtext import Matcher
from wildtext.registry.labelled import read_labelled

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
    "a field that is also a name": ("Division of Pediatric Surgery", ""),
    "place only": ("Boston, MA 02115, USA", ""),
    "not in the registry": ("University of Nethercombe, Leeds, UK", ""),
}


@pytest.mark.parametrize(("text", "expected"), KINDS.values(), ids=KINDS)
def test_kind(ids_of, text, expected):
    assert ids_of(text) == set(expected.split())


def test_every_hard_case_with_the_real_registry(real_data):
    folder = real_data / "institutions"
    matcher = Matcher.build(folder / "ror-data.zip", folder / "train.parquet")
    cases = read_labelled(folder / "hard_cases.csv").to_pydict()
    found = [{match.id for match in result.matches} for result in matcher.match(cases["text"])]
    assert dict(zip(cases["text"], found, strict=True)) == {
        text: set(ids) for text, ids in zip(cases["text"], cases["ids"], strict=True)
    }
