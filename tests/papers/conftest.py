import csv
from pathlib import Path
from types import SimpleNamespace

import pytest

from wildtext import Matcher
from wildtext.papers.reading import read_exports
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record

# Five invented papers in 16 layouts. Byte-order marks and line ends are part of them.
EXPORTS = Path(__file__).parent / "exports"
LAYOUTS = sorted(
    p.name for p in EXPORTS.iterdir() if p.name not in ("expected.csv", ".gitattributes")
)
INSTITUTIONS = [
    ("01jmxt844", "University of Otago", "Dunedin", "NZ"),
    ("02kpeqv85", "Kyoto University", "Kyoto", "JP"),
    ("03dbr7087", "University of Toronto", "Toronto", "CA"),
    ("03p74gp79", "University of Cape Town", "Rondebosch", "ZA"),
    ("01b6kha49", "Walter and Eliza Hall Institute of Medical Research", "Parkville", "AU"),
    ("01ej9dk98", "University of Melbourne", "Parkville", "AU"),
    ("040r8fr65", "Aarhus University Hospital", "Aarhus", "DK"),
    ("01aj84f44", "Aarhus University", "Aarhus", "DK"),
    ("03a1kwz48", "Eberhard Karls Universität Tübingen", "Tübingen", "DE"),
    ("036rp1748", "Universidade de São Paulo", "São Paulo", "BR"),
    ("008zs3103", "Rice University", "Houston", "US"),
    ("03z77qz90", "University of Tartu", "Tartu", "EE"),
]


@pytest.fixture(scope="session")
def matcher():
    records = [
        new_record(f"https://ror.org/{id}", name, place={"name": city, "country_code": country})
        for id, name, city, country in INSTITUTIONS
    ]
    records[-1]["external_ids"] = [{"type": "grid", "all": ["grid.10939.32"], "preferred": None}]
    return Matcher.build(registry_table(records), None)


@pytest.fixture(scope="session")
def exports():
    return EXPORTS


@pytest.fixture(params=LAYOUTS)
def layout(request):
    return request.param


@pytest.fixture
def sample():
    """A layout's text, with plain line ends; for a folder, that of one of its papers."""

    def text(name, paper=1):
        path = EXPORTS / name
        return (sorted(path.iterdir())[paper - 1] if path.is_dir() else path).read_text("utf-8-sig")

    return text


@pytest.fixture
def read(tmp_path):
    """Read each text or bytes as a file. `ties` has each paper's addresses by author position."""

    def run(*contents, name="export"):
        paths = [tmp_path / f"{number}{name}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        found = read_exports(paths)
        return SimpleNamespace(
            papers=found.papers,
            damage=found.damage,
            ties=[_ties(paper) for paper in found.papers],
            names=[[author.name for author in paper.authors] for paper in found.papers],
        )

    return run


@pytest.fixture
def same_as(read, sample):
    """Assert that these contents give the papers and addresses of a sample, undamaged."""

    def check(layout, *contents, paper=1, name="export"):
        clean, found = read(sample(layout, paper)), read(*contents, name=name)
        assert found.damage == []
        assert found.ties == clean.ties
        assert [(p.doi, p.title, p.year) for p in found.papers] == [
            (p.doi, p.title, p.year) for p in clean.papers
        ]
        return found

    return check


@pytest.fixture
def edited(sample):
    """A CSV sample without some columns, and with others changed by a function each."""

    def text(name, without=(), **changes):
        rows = [row for row in csv.reader(sample(name).splitlines(True)) if row[1]]
        for column, change in changes.items():
            for row in rows[1:]:
                index = rows[0].index(column)
                row[index] = change(row[index])
        kept = [i for i, column in enumerate(rows[0]) if column not in without]
        lines = []
        csv.writer(SimpleNamespace(write=lines.append)).writerows(
            [r[i] for i in kept] for r in rows
        )
        return "".join(lines)

    return text


def _ties(paper):
    listed = {None: paper.untied} | {n: a.addresses for n, a in enumerate(paper.authors, 1)}
    return {key: [address.text for address in found] for key, found in listed.items() if found}


@pytest.fixture(autouse=True)
def no_default_model(tmp_path, monkeypatch):
    monkeypatch.setenv("WILDTEXT_MODEL", str(tmp_path / "none"))
