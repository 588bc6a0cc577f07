import gzip
import json
import zipfile

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from wildtext import WildtextError
from wildtext.registry import canonical_id, read_registry
from wildtext.registry.ids import split_ids
from wildtext.registry.labelled import labelled_batches, read_labelled
from wildtext.registry.shapes import new_record

YALE, MIT = "https://ror.org/03v76x132", "https://ror.org/042nb2s44"
OSLO = {"name": "Oslo", "country_code": "NO", "lat": 59.9, "lng": 10.7}
V2 = new_record(
    YALE,
    "Alder College",
    labels=[("Ølder Høgskole", "no")],
    acronyms=["AC"],
    place=OSLO,
    relationships=[("parent", MIT, "")],
    types=["education"],
)
V1 = {
    "id": YALE,
    "name": "Alder College",
    "labels": [{"label": "Ølder Høgskole", "iso639": "no"}],
    "acronyms": ["AC"],
    "addresses": [{"city": "Oslo", "lat": 59.9, "lng": 10.7, "geonames_city": None}],
    "country": {"country_code": "NO", "country_name": "Norway"},
    "relationships": [{"type": "Parent", "id": MIT, "label": ""}],
    "types": ["Education"],
}
OPENALEX = {
    "id": "https://openalex.org/I12345",
    "display_name": "Alder College",
    "display_name_acronyms": ["AC"],
    "international": {"display_name": {"en": "Alder College", "no": "Ølder Høgskole"}},
    "geo": {"city": "Oslo", "country_code": "NO", "latitude": 59.9, "longitude": 10.7},
    "associated_institutions": [{"id": MIT, "relationship": "parent"}],
    "type": "education",
}


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, records in members.items():
            archive.writestr(name, json.dumps(records))


WRITERS = {
    "v2": lambda path: path.write_text(json.dumps([V2], indent=2)),
    "v2 in UTF-16": lambda path: path.write_text(json.dumps([V2], ensure_ascii=False), "utf-16"),
    "v1": lambda path: path.write_text(json.dumps([V1])),
    "API page": lambda path: path.write_text(json.dumps({"number_of_results": 1, "items": [V2]})),
    "both schemas": lambda path: zipped(
        path, {"dump.json": [V1 | {"name": "Old"}], "dump_schema_v2.json": [V2]}
    ),
    "OpenAlex": lambda path: path.write_bytes(gzip.compress(json.dumps(OPENALEX).encode() + b"\n")),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_every_publisher_gives_the_same_row(tmp_path, write):
    write(tmp_path / "registry")
    (row,) = read_registry(tmp_path / "registry").to_pylist()
    fields = ("name", "labels", "acronyms", "city", "country", "latitude", "parents", "types")
    expected = [
        "Alder College",
        ["Ølder Høgskole"],
        ["AC"],
        "Oslo",
        "NO",
        59.9,
        [MIT],
        ["education"],
    ]
    assert [row[field] for field in fields] == expected


def test_a_users_table(tmp_path):
    (tmp_path / "own.csv").write_text(
        "ID;Name;Aliases;Country;Parent\n007;Alder College;Alder|AC;Norway;\n"
        "8;Birch Clinic;;uk;007\n007;Ølder Høgskole;;;\n",
        encoding="cp1252",
    )
    rows = read_registry(tmp_path / "own.csv").select(
        ["id", "labels", "aliases", "country", "parents"]
    )
    assert [list(row.values()) for row in rows.to_pylist()] == [
        ["007", ["Ølder Høgskole"], ["Alder", "AC"], "NO", []],
        ["8", [], [], "GB", ["007"]],
    ]


@pytest.mark.parametrize("status", ["active", "inactive", "withdrawn"])
def test_every_publisher_keeps_its_status(tmp_path, status):
    for record in V1, V2, OPENALEX:
        (tmp_path / "registry").write_text(json.dumps(record | {"status": status}))
        assert read_registry(tmp_path / "registry")["status"].to_pylist() == [status]


def test_a_parent_is_found_as_pandas_writes_it_and_a_missing_one_is_counted(tmp_path, caplog):
    (tmp_path / "own.csv").write_text("id,name,parent_id\n102,A,\n007,B,102.0\n3,C,7.0\n4,D,9.0\n")
    parents = read_registry(tmp_path / "own.csv")["parents"].to_pylist()
    assert parents == [[], ["102"], ["007"], ["9.0"]]
    assert "1 parent id(s) are not among its ids" in caplog.text


def test_a_workbook_gives_the_institutions_of_all_its_like_sheets(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "own.xlsx") as book:
        for rows in [["id", "name"], [1, "Alder"]], [["Name", "ID", "City"], ["Birch", 2, "Oslo"]]:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    rows = read_registry(tmp_path / "own.xlsx").select(["id", "name", "city"]).to_pylist()
    assert [list(row.values()) for row in rows] == [["1", "Alder", ""], ["2", "Birch", "Oslo"]]


def test_a_dump_too_long_to_parse_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr("wildtext.common.tables.limits.MAX_ROW_CHARACTERS", 100_000)
    records = [new_record(f"r{number}", "é" * 400 + str(number)) for number in range(900)]
    (tmp_path / "big.json").write_text(json.dumps(records))
    assert read_registry(tmp_path / "big.json")["id"].to_pylist() == [r["id"] for r in records]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps([V2, V2])[:-40].encode(), "cut short|not valid JSON"),
        (json.dumps([V2, {"hello": 1}]).encode(), "record 2 is not ROR"),
        (json.dumps([V2 | {"names": [{}]}]).encode(), "malformed record"),
        (gzip.compress(json.dumps([V2]).encode())[:-20], "cut short"),
        (b"PK\x03\x04 half a download", "damaged or cut short"),
        (b"id,name\n1,Alder College\n2,\n", "row 2 needs both"),
        (b"id,name\n", "no institutions"),
    ],
)
def test_bad_registries_are_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "registry").write_bytes(content)
    with pytest.raises(WildtextError, match=cause):
        read_registry(tmp_path / "registry")


@pytest.mark.parametrize(
    ("name", "prefix"),
    [
        ("ror_v1_records.json", "https://ror.org/0"),
        ("ror_v2_records.json", "https://ror.org/0"),
        ("openalex_institutions_snapshot_2023.jsonl", "https://openalex.org/I"),
    ],
)
def test_genuine_files(real_data, name, prefix):
    rows = read_registry(real_data / "formats" / name).to_pylist()
    assert all(row["id"].startswith(prefix) and row["name"] and row["city"] for row in rows)


@pytest.mark.parametrize("written", ["03v76x132", " 03V76X132", "ror.org/03v76x132/", YALE])
def test_a_ror_id_however_written(written):
    assert canonical_id(written) == YALE


def test_a_users_own_id_that_looks_like_a_ror_id_stays():
    assert canonical_id("000000001") == "000000001"


@given(st.sampled_from(["|", ";", ",", ", ", " ", "', '"]), st.sampled_from(["{}", "['{}']"]))
def test_lists_of_ror_ids(separator, frame):
    assert split_ids(frame.format(separator.join(["03v76x132", MIT]))) == ["03v76x132", MIT]


def test_a_labelled_table_keeps_rows_without_ids(tmp_path):
    (tmp_path / "t.csv").write_text(
        'text,ids,count\nYale,03v76x132,3\nNowhere,,\nX,"Smith, Jones",1\n'
    )
    assert [list(row.values()) for row in read_labelled(tmp_path / "t.csv").to_pylist()] == [
        ["Yale", ["03v76x132"], 1],
        ["Nowhere", [], 1],
        ["X", ["Smith, Jones"], 1],
    ]


@pytest.mark.parametrize("written", ["1200", "1,200", "1\xa0200", "1200.0", "1200,00", "1.2E+03"])
def test_counts_as_spreadsheets_write_them(tmp_path, written):
    (tmp_path / "t.csv").write_text(f'text,ids,count\nYale,03v76x132,"{written}"\n')
    assert next(labelled_batches(tmp_path / "t.csv"))["count"].to_pylist() == [1200]


@pytest.mark.parametrize("written", ["-1", "2.5", "many", "1e99"])
def test_other_counts_are_refused(tmp_path, written):
    (tmp_path / "t.csv").write_text(f"text,ids,count\nYale,03v76x132,{written}\n")
    with pytest.raises(WildtextError, match="not a whole number"):
        next(labelled_batches(tmp_path / "t.csv"))
    assert len(read_labelled(tmp_path / "t.csv")) == 1
