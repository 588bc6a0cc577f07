"""Four invented papers from Embase, Ovid and OpenAlex's website, and RIS of unknown origin."""

import csv
import random
import re
from pathlib import Path

import pytest

from wildtext import Matcher, WildtextError
from wildtext.papers import match_papers
from wildtext.papers.reading import read_exports
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record

DIALECTS = Path(__file__).parent / "dialects"
TIED = ("embase.csv", "embase.ris", "openalex.ris", "psycinfo-ovid.ris")
NAMES = {
    "01jmxt844": "University of Otago",
    "03z77qz90": "University of Tartu",
    "02kpeqv85": "Kyoto University",
    "03p74gp79": "University of Cape Town",
    "01e6qks80": "Dalhousie University",
    "012a77v79": "Lund University",
    "03vek6s52": "Harvard University",
}


@pytest.fixture(scope="module")
def matcher():
    records = (new_record(f"https://ror.org/{id}", name) for id, name in NAMES.items())
    return Matcher.build(registry_table(records), None)


def text_of(name):
    return (DIALECTS / name).read_text("utf-8")


def ris(*lines):
    return "\n".join(["TY  - JOUR", *lines, "ER  - ", ""])


def corresponding(paper):
    return [
        (position, address.text)
        for position, author in enumerate(paper.authors, 1)
        for address in author.addresses
        if paper.corresponding(author, address)
    ]


@pytest.mark.parametrize("name", [*TIED, "openalex-2024.csv", "two-exports.zip"])
def test_each_dialect_gives_the_expected_institutions(name, matcher):
    rows = csv.DictReader(text_of("expected.csv").splitlines())
    table = match_papers(DIALECTS / name, matcher)
    assert table.groupby("doi")["match_id"].agg(set).to_dict() == {
        row["doi"]: {f"https://ror.org/{id}" for id in row["ror_ids"].split("|")} for row in rows
    }
    assert table.attrs["damage"] == []


@pytest.mark.parametrize("name", TIED)
def test_addresses_are_tied_to_their_authors(name, read):
    found = read(text_of(name))
    assert [[len(each) for each in ties.values()] for ties in found.ties] == [
        [1, 1],
        [2],
        [1, 1],
        [1, 1, 1],
    ]
    assert found.ties == read(text_of("embase.ris")).ties


@pytest.mark.parametrize("name", ["embase.csv", "embase.ris", "psycinfo-ovid.ris"])
def test_the_correspondence_address_marks_one_of_the_authors(name, read):
    papers = read(text_of(name)).papers
    assert corresponding(papers[1]) == [
        (1, "Graduate School of Science, Kyoto University, Kyoto, Japan")
    ]
    assert papers[2].corresponding(papers[2].authors[0], papers[2].addresses[0]) is None
    assert [position for position, _ in corresponding(papers[3])] == [1]


def test_all_dialects_together_give_four_papers(caplog):
    found = read_exports(DIALECTS)
    assert (len(found.papers), len(found.merges), found.without_address) == (4, 20, 0)
    assert [Path(line.partition(": ")[0]).name for line in found.skipped] == [
        "expected.csv",
        "openalex-2026.csv",
    ]
    assert "export the search as RIS" in caplog.text


def test_embase_csv_with_emails_two_correspondents_and_a_second_file(read):
    text = """"SEARCH QUERY","x"
-------------------------------------

"Title","Author Names","Author Addresses","Correspondence Address","Publication Year","PUI"
"A","Roe R., Doe J.E., Poe P.","(Roe R., r@a.no; Doe J.E.) Lab (B), Univ A, Oslo. , \
(Doe J.E., j@c.fr; Poe P.) Inst C , Lyon.","R. Roe, Univ A, 1 High St, Oslo. Email: r@a.no""\
J.E. Doe, Inst C, Lyon. Email: j@c.fr","2024",L1
"""
    found = read(text + text.replace("L1", "L2"))
    first, second = "Lab (B), Univ A, Oslo", "Inst C , Lyon"
    assert found.damage == []
    assert found.ties == [{1: [first], 2: [first, second], 3: [second]}] * 2
    assert [author.is_corresponding for author in found.papers[0].authors] == [True, True, False]


def test_ovid_medline_ris(read):
    text = ris(
        "T1  - A",
        "A1  - Roe, Rae A",
        "A1  - De Doe, Jo",
        "M2  - Roe, Rae A. Dept. of B, Univ A, Oslo. Electronic address: r@a.no.",
        "M2  - De Doe, Jo. Inst C, Lyon.",
        "M1  - abc, 1234567",
        "L2  - http://ovidsp.ovid.com/ovidweb.cgi?T=JS&PAGE=reference&D=medp&NEWS=N&AN=99",
    )
    found = read(f"1. \n{text}\nLink to the Ovid Full Text or citation: x\n\n2. \n")
    assert found.ties == [{1: ["Dept. of B, Univ A, Oslo"], 2: ["Inst C, Lyon"]}]
    assert found.papers[0].ids == {"pmid": "99"}


def test_ovid_tagged_text(read):
    record = """<{0}. >
VN  - Ovid Technologies
DB  - Embase
UI  - {0}
TI  - A
SO  - Invented Examples. 12 (3), 2018.
AU  - Roe R.
AU  - Doe J.E.
IN  - (Roe, Doe) Univ A, Oslo
      (Doe) Inst C, Lyon
AD  - J.E. Doe, Inst C, 1 Rue Haute, Lyon. E-mail: j@c.fr
PT  - Conference Abstract
YR  - 2018

"""
    found = read(record.format(1) + record.format(2))
    paper = found.papers[0]
    assert found.ties == [{1: ["Univ A, Oslo"], 2: ["Univ A, Oslo", "Inst C, Lyon"]}] * 2
    assert corresponding(paper) == [(2, "Inst C, Lyon")]
    assert (paper.year, paper.journal) == ("2018", "Invented Examples")
    assert paper.document_type == "meeting-abstract"


@pytest.mark.parametrize("name", ["embase.ris", "psycinfo-ovid.ris"])
@pytest.mark.parametrize("database", [r"\0", "DB  - Unheard Of"])
@pytest.mark.parametrize("names_in_ad", [True, False])
def test_correspondence_addresses_alone_are_refused(name, database, names_in_ad, read):
    text = re.sub(r"(?m)^M[12] ", "U9 ", text_of(name))
    text = re.sub(r"DB  - .*", database.replace(r"\0", r"\g<0>"), text)
    if not names_in_ad:
        text = re.sub(r"AD  - (\w\. \w+,|\w+, \w+:) ", "AD  - ", text)
    with pytest.raises(WildtextError, match="only a correspondence address"):
        read(text)


def test_correspondence_addresses_among_known_records_are_named_and_not_counted(read):
    unknown = ris("TI  - B", "AU  - Roe, R", "AU  - Doe, J", "AD  - Univ A, Oslo")
    found = read(text_of("embase.ris") + unknown)
    assert found.ties[4] == {}
    assert "1 record(s) (record 5): AD may hold only a correspondence address" in found.damage[0]


def test_sole_authors_addresses_in_an_unknown_dialect_are_read(read):
    found = read(ris("TI  - A", "AU  - Roe, R", "AD  - Univ A, Oslo"))
    assert found.ties == [{None: ["Univ A, Oslo"]}]


def test_lists_of_addresses_in_an_unknown_dialect_are_read_with_a_note(read):
    text = ris("AD  - Univ A, Oslo\nInst C, Lyon", "AU  - Roe, R", "AU  - Doe, J", "C1  - A note")
    found = read(text)
    assert found.ties == [{None: ["Univ A, Oslo", "Inst C, Lyon"]}]
    assert "from no known database" in found.damage[0]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (text_of("openalex-2026.csv"), "as RIS"),
        (
            "FN OpenAlex\nVR 1.0\nPT J\nAU Rae Roe\nC1 [Rae Roe] Univ A, NO\nER",
            "as RIS",
        ),
        ("Lens ID,Title,Publication Year,Author/s\n000-1,A,2024,Rae Roe\n", "export JSON"),
        (ris("TI  - A", "AU  - Roe, Rae", "UR  - https://lens.org/000-1"), "export JSON"),
    ],
)
def test_an_export_without_the_authors_addresses_is_refused_with_advice(text, advice, read):
    with pytest.raises(WildtextError, match=advice):
        read(text)


WRITERS = {
    "wos": lambda names, groups: "\n".join(
        [
            "PT J\nAF " + "\n   ".join(f"{family}, {given}" for family, given in names),
            "C1 "
            + "\n   ".join(
                f"[{'; '.join(', '.join(names[i]) for i in at)}] {text}." for text, at in groups
            ),
            "ER\n",
        ]
    ),
    "embase": lambda names, groups: ris(
        *(f"A1  - {family}, {given[0]}." for family, given in names),
        *(
            f"M1  - ({'; '.join(f'{names[i][0]} {names[i][1][0]}., x@y.org' for i in at)}) {text}"
            for text, at in groups
        ),
    ),
    "ovid": lambda names, groups: ris(
        *(f"A1  - {family}, {given}" for family, given in names),
        *(f"M2  - {', '.join(names[i])}. {text}." for text, at in groups for i in at),
    ),
    "openalex": lambda names, groups: ris(
        "TI  - A",
        *(
            "\n".join(
                [f"AU  - {name[1]} {name[0]}", *(f"C1  - {t}" for t, at in groups if i in at)]
            )
            for i, name in enumerate(names)
        ),
    ),
}


@pytest.mark.parametrize("dialect", WRITERS)
def test_any_ties_are_read_back(dialect, read):
    pick = random.Random(0)
    families = ["Wang", "van der Berg", "O'Roe", "Müller-Poe", "Duke", "St. John"]
    people = [(family, given) for family in families for given in ("Yi", "Ann B", "Éric")]
    parts = ["Univ A", "Dept. of B (CNRS)", "St. Mary's", "R&D", "Duke Univ", "Tübingen", "1 A: B"]
    texts, expected = [], []
    for _ in range(100):
        names = pick.sample(people, pick.randint(1, 6))
        places = sorted({", ".join(pick.sample(parts, 3)) for _ in range(pick.randint(1, 4))})
        positions = range(len(names))
        groups = [(t, pick.sample(positions, pick.randint(1, len(names)))) for t in places]
        texts.append(WRITERS[dialect](names, groups))
        ties = {i + 1: [text for text, at in groups if i in at] for i in positions}
        expected.append({position: listed for position, listed in ties.items() if listed})
    assert read("".join(texts)).ties == expected
