import pyarrow as pa
import pytest

from wildtext import Matcher
from wildtext.registry import registry_table
from wildtext.registry.labelled import LABELLED
from wildtext.registry.shapes import new_record


def place(city, country, lat, lng):
    return {"name": city, "country_code": country, "lat": lat, "lng": lng}


LEEDS, LYON = place("Leeds", "GB", 53.8, -1.55), place("Lyon", "FR", 45.75, 4.85)
BOSTON, HARBIN = place("Boston", "US", 42.36, -71.06), place("Harbin", "CN", 45.75, 126.65)
MUNICH, OSAKA = place("Munich", "DE", 48.14, 11.58), place("Osaka", "JP", 34.69, 135.5)
SCHOOL, FIRM = {"types": ["education"]}, {"types": ["company"]}

RECORDS = [
    new_record("quillon", "University of Quillonbury", place=LEEDS, **SCHOOL),
    new_record(
        "quillon-hospital",
        "Quillonbury Heart Hospital",
        place=LEEDS,
        relationships=[("parent", "quillon", "")],
        types=["healthcare"],
    ),
    new_record(
        "quillon-lab",
        "Marrowgate Laboratory",
        place=LEEDS,
        relationships=[("parent", "quillon-hospital", "")],
    ),
    new_record("farside-us", "Farside University", place=BOSTON, **SCHOOL),
    new_record("farside-cn", "Farside University", place=HARBIN, **SCHOOL),
    new_record("verlune-1", "Université Verlune 1", place=LYON, **SCHOOL),
    new_record("verlune-2", "Université Verlune 2", place=LYON, **SCHOOL),
    new_record("soil", "Tarnwick Institute of Soil Science", place=LEEDS, **SCHOOL),
    new_record("tarnwick", "Tarnwick Institute of Science", place=LEEDS, **SCHOOL),
    new_record(
        "bit", "Brantholm Institute of Technology", acronyms=["BRIT"], place=BOSTON, **SCHOOL
    ),
    new_record("hoehe", "Technische Universität Höhenwald", place=MUNICH, **SCHOOL),
    new_record("kirano", "Kirano University", labels=[("綺羅野大学", "ja")], place=OSAKA, **SCHOOL),
    new_record("kirano-hospital", "Kirano University Hospital", place=OSAKA, types=["healthcare"]),
    new_record(
        "zarya",
        "Zaryansk State University",
        labels=[("Зарянский государственный университет", "ru")],
        **SCHOOL,
    ),
    new_record("chu", "Centre Hospitalier Universitaire de Lyon", place=LYON, types=["healthcare"]),
    new_record("plexo-us", "Plexomatic (United States)", place=BOSTON, **FIRM),
    new_record("plexo-de", "Plexomatic (Germany)", place=MUNICH, **FIRM),
    new_record("surgery", "Pediatric Surgery (United States)", place=BOSTON, **FIRM),
    new_record(
        "mistake",
        "Ostrander Institute of Glaciology",
        status="withdrawn",
        relationships=[("successor", "bit", "")],
    ),
    new_record("https://ror.org/05dxps055", "Pellucid Observatory", place=MUNICH)
    | {
        "domains": ["pellucid.de"],
        "external_ids": [
            {"type": "fundref", "all": ["501100009999"]},
            {"type": "grid", "all": ["grid.99999.1"]},
            {"type": "isni", "all": ["0000 0001 2345 6789"]},
            {"type": "wikidata", "all": ["Q987654"]},
        ],
    },
    new_record(
        "old",
        "Wrenmoor Polytechnic",
        place=LEEDS,
        status="inactive",
        relationships=[("successor", "quillon", "")],
        **SCHOOL,
    ),
]
EXAMPLES = [
    (f"{unit}, Oxbarrow Laboratory, {street} Leeds, UK", "quillon")
    for unit in ("Theory Group", "Department of Physics", "Optics Section", "Plasma Unit")
    for street in ("", "Fenn Road,", "LS2 9JT")
]


@pytest.fixture(scope="session")
def registry():
    return registry_table(RECORDS)


@pytest.fixture(scope="session")
def labelled():
    def table(rows):
        listed = [{"text": text, "ids": ids.split(), "count": 1} for text, ids in rows]
        return pa.Table.from_pylist(listed, LABELLED)

    return table


@pytest.fixture(scope="session")
def matcher(registry, labelled):
    return Matcher.build(registry, labelled(EXAMPLES))


@pytest.fixture(scope="session")
def ids_of(matcher):
    def ids(text, **options):
        return {match.id for match in matcher.match([text], **options)[0].matches}

    return ids
