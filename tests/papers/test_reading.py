import gzip
import re

import pytest

from wildtext import WildtextError
from wildtext.common.tables import open_input
from wildtext.papers import limits
from wildtext.papers.addresses import address_table
from wildtext.papers.reading import read_exports
from wildtext.papers.recognition import is_export


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_other_line_ends(layout, sample, same_as, line_end):
    same_as(layout, sample(layout).replace("\n", line_end))


@pytest.mark.parametrize(
    "save", [lambda t: gzip.compress(t.encode()), lambda t: t.encode("utf-16")]
)
def test_gzip_and_utf16(layout, sample, same_as, save):
    same_as(layout, save(sample(layout)))


@pytest.mark.parametrize("name", [".txt", ".ciw", ".nxml", ".tei.xml"])
def test_the_name_says_nothing(layout, sample, same_as, name):
    same_as(layout, sample(layout), name=name)


def test_files_joined_into_one(layout, sample, read, exports):
    path = exports / layout
    first = (min(path.iterdir()) if path.is_dir() else path).read_bytes()
    second = re.sub(rb"2024\.00", b"2025.00", first)
    found = read(first + second)
    assert found.damage == []
    assert found.ties == read(first).ties * 2


def test_one_search_saved_as_several_files(sample, same_as):
    header, *rows = sample("ieee.csv").splitlines(True)
    same_as("ieee.csv", header + "".join(rows[:2]), header + "".join(rows[2:]))


def test_records_without_a_doi(layout, sample, read):
    found = read(re.sub(r"(https://doi.org/)?10\.5555\\?/invented\.2024\.\d+", "", sample(layout)))
    assert found.ties == read(sample(layout)).ties
    assert {paper.doi for paper in found.papers} == {""}


@pytest.mark.parametrize(
    ("layout", "authors"),
    [
        ("wos_plain.txt", r"(?m)^A[UF] .*\n(   .*\n)*"),
        ("wos.ris", r"(?m)^AU .*\n"),
        ("scopus.bib", r"\tauthor = .*\n"),
        ("pubmed.nbib", r"(?m)^F?AU .*\n"),
    ],
)
def test_records_without_authors_keep_their_addresses(layout, authors, sample, read):
    found, clean = read(re.sub(authors, "", sample(layout))), read(sample(layout))
    assert found.names == [[]] * 5
    assert [p.addresses for p in found.papers] == [p.addresses for p in clean.papers]


@pytest.mark.parametrize(
    ("layout", "columns"),
    [
        ("scopus.csv", ["Affiliations", "Authors with affiliations"]),
        ("dimensions.csv", ["Authors (Raw Affiliation)"]),
        ("ieee.csv", ["Author Affiliations"]),
    ],
)
def test_addresses_left_out_at_export(layout, columns, edited, read, caplog):
    found = read(edited(layout, without=columns))
    assert found.ties == [{}] * 5
    assert [len(names) for names in found.names] == [2, 3, 2, 2, 2]
    assert "no address in" in caplog.text


@pytest.mark.parametrize(
    ("layout", "papers"),
    [
        ("wos_plain.txt", 5),
        ("wos.ris", 5),
        ("scopus.bib", 5),
        ("pubmed.xml", 4),
    ],
)
def test_a_file_cut_short_is_named(layout, papers, sample, read, caplog):
    text = sample(layout)
    found = read(text[: text.rindex("Upward") + 30])
    assert len(found.papers) == papers
    (damage,) = found.damage
    assert re.search(r"export, line \d+: it is cut short", damage)
    assert damage in caplog.text


def test_damage_costs_only_its_own_record(sample, read):
    found = read(sample("pubmed.xml").replace("Hiccups in", "Hiccups </i> in"))
    assert [paper.doi[-1] for paper in found.papers] == ["1", "2", "4", "5"]
    assert "not valid XML" in found.damage[0]


def test_damage_is_placed_on_its_line(read):
    found = read("FN x\r\nVR 1.0\r\nPT J\r\nTI One\r\nER\r\n\r\nPT J\r\nTI Two")
    assert found.damage[0].endswith("export, line 7: it is cut short, so it may lack addresses")


def test_a_broken_file_among_good_ones_is_named(sample, read):
    found = read(sample("wos.ris"), sample("crossref.json")[:-500])
    assert len(found.papers) == 5
    assert "1export, from record 1 on: the JSON is cut short" in found.damage[0]


@pytest.mark.parametrize(
    "content",
    [
        "name,affiliation\nAnn,Yale\n",
        '[{"text": "Yale"}]',
        "<html><article>Hi",
        "",
        b"\0\1\2\xff" * 99,
    ],
)
def test_what_is_no_export_is_refused(content, read):
    with pytest.raises(WildtextError):
        read(content)


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(WildtextError, match="found no export"):
        read_exports(tmp_path)


@pytest.mark.parametrize(
    ("layout", "limit"),
    [("wos_plain.txt", "MAX_RECORD_CHARACTERS"), ("crossref.json", "MAX_JSON_CHARACTERS")],
)
def test_a_record_past_the_limit_is_refused(layout, limit, sample, read, monkeypatch):
    monkeypatch.setattr(limits, limit, 5000)
    monkeypatch.setattr("wildtext.papers.syntax.text._BLOCK_CHARACTERS", 100)
    with pytest.raises(WildtextError, match="5,000 characters"):
        read(sample(layout).replace("Moonlight", "o" * 20_000))


@pytest.mark.parametrize("size", [1, 7, 300])
def test_records_across_blocks(layout, sample, read, monkeypatch, size):
    text = sample(layout).replace("\n", "\r\n")
    whole = read(text)
    monkeypatch.setattr("wildtext.papers.syntax.text._BLOCK_CHARACTERS", size)
    assert read(text) == whole


def test_only_what_is_no_table_is_an_export_to_match(layout, sample):
    assert is_export(sample(layout).encode()) != layout.endswith(".csv")


@pytest.mark.parametrize(
    "start",
    [
        "PT Telkom Indonesia\nPT Pertamina\n",
        "@Yale\nMIT\n",
        '{"DOI": "10.5555/1", "affiliation": "Yale"}\n',
        '[{"id": "https://openalex.org/W1", "author": "Ann", "text": "Yale"}]',
        "ID\tAU\tC1 text\n",
    ],
)
def test_a_users_table_is_no_export(start):
    assert not is_export(start.encode())


def test_a_row_for_each_address(exports):
    with open_input(exports / "wos_plain.txt") as file:
        rows = list(address_table(file, []))
    assert [row[0][-1] for row in rows] == list("112233455")
    assert rows[0][3:] == [
        "Testwell, Ada Q.; Mockridge, Ben",
        "Univ Otago, Dept Zool, Dunedin 9016, New Zealand",
    ]


@pytest.mark.parametrize("layout", ["wos_plain.txt", "wos_tab.txt", "scopus.ris", "pubmed.nbib"])
def test_a_byte_order_mark_parts_joined_files_and_nothing_else(layout, sample, read):
    text = sample(layout).rstrip("\n").replace("Otago", "\ufeffOtago")
    found = read(text + "\ufeff" + text.replace("2024.00", "2025.00"))
    assert (found.ties, found.damage) == (read(sample(layout)).ties * 2, [])
