import csv
import json
import zipfile
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

from wildtext import WildtextError
from wildtext.common.tables import check_output, open_table, table_writer

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "\r=1", " =1", "-1+1"]
FORMATS = ["csv", "tsv", "xlsx", "json", "jsonl", "parquet", "csv.gz"]


def save(path, columns, rows, **options):
    with table_writer(path, columns, **options) as write:
        write(rows)
    return path


def load(path):
    with open_table(path, header=True) as table:
        return [table.columns, *table]


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_holds_the_table_and_the_same_bytes_each_time(tmp_path, format):
    rows = [["007", "é,\n\u2028", 0.5], ["NA", "<r>a</r>", None]]
    first, second = (save(tmp_path / f"{n}.{format}", ["id", "text", "p"], rows) for n in "ab")
    assert load(first) == [
        ["id", "text", "p"],
        ["007", "é,\n\u2028", "0.5"],
        ["NA", "<r>a</r>", ""],
    ]
    assert first.read_bytes() == second.read_bytes()


def test_csv_defuses_formulas_in_cells_and_header_but_not_numbers(tmp_path):
    path = save(tmp_path / "a.csv", ["=name"], [[cell] for cell in [*FORMULAS, "-1.5", -2, "a=b"]])
    with path.open(newline="") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == ["'=name", *(f"'{cell}" for cell in FORMULAS), "-1.5", "-2", "a=b"]


def test_xlsx_stores_formulas_as_text(tmp_path):
    path = save(tmp_path / "a.xlsx", ["text"], [[cell] for cell in FORMULAS])
    assert load(path)[1:] == [[cell] for cell in FORMULAS]
    assert b"<f>" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("number", ["-.5", "+.5", "-5.", "-1,234.50", "-1e-3", "-5%"])
def test_a_number_gets_no_apostrophe(tmp_path, number):
    assert load(save(tmp_path / "a.tsv", ["n", "m"], [[number, 1]]))[1][0] == number


@pytest.mark.parametrize(
    ("rows", "limit"), [([["a" * 32_768]], "32,767 characters"), ([[]] * 2**20, "1,048,576 rows")]
)
def test_xlsx_refuses_what_it_cannot_hold_as_it_comes(tmp_path, rows, limit):
    with pytest.raises(WildtextError, match=limit), table_writer(tmp_path / "a.xlsx", "a") as write:
        write(rows)
        pytest.fail("the rows were taken")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", FORMATS)
def test_a_full_disk_is_an_os_error_and_leaves_nothing(tmp_path, monkeypatch, format):
    resource = pytest.importorskip("resource")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    rows = [[str(hash(number**0.5))] for number in range(600)]
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    for size in (2000, 20_000) if format == "xlsx" else (2000,):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
        try:
            with pytest.raises(OSError, match="too large"):
                save(tmp_path / f"a.{format}", ["text"], rows)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert not list(tmp_path.iterdir())


def copy(source, out):
    with open_table(source) as table, table_writer(out, table.columns, added=["n"]) as write:
        write([[*row, 0.5] for row in table])
    return out


@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-8", ""), ("utf-8-sig", "\ufeff"), ("utf-16", "\ufeff"), ("cp1252", "\ufeff")],
)
def test_a_csv_file_from_excel_opens_right_in_excel(tmp_path, encoding, mark):
    (tmp_path / "a.csv").write_text("text\nUniversité de Genève\n", encoding)
    written = copy(tmp_path / "a.csv", tmp_path / "b.csv").read_text("utf-8")
    assert written == f"{mark}text,n\nUniversité de Genève,0.5\n"


TYPED = pa.table(
    {
        "text": pa.array(["007", None, ""], pa.large_string()),
        "n": pa.array([7, None, -1], pa.int16()),
        "big": [2**62, 1, 2],
        "share": pa.array([0.25, 1.0, None], pa.float32()),
        "price": [Decimal("1.10"), None, Decimal("2.00")],
        "yes": [True, False, None],
        "day": [date(2024, 1, 2), None, date(1850, 1, 1)],
        "when": pa.array([datetime(2024, 1, 2, 3, 4), datetime(2024, 1, 2), None]),
        "utc": pa.array([1, 2, None], pa.timestamp("ns", "UTC")),
        "tags": [["a", "b"], [], None],
        "kind": pa.array(["x", "", None]).dictionary_encode(),
        "nothing": pa.array([None] * 3, pa.int8()),
    }
)


@pytest.mark.parametrize("rows", [0, 3])
def test_parquet_columns_keep_their_types(tmp_path, rows):
    pq.write_table(TYPED[:rows], tmp_path / "a.parquet")
    written = pq.read_table(copy(tmp_path / "a.parquet", tmp_path / "b.parquet"))
    written = written.drop_columns("n").rename_columns(TYPED.column_names)
    assert written.schema == pq.read_schema(tmp_path / "a.parquet")
    assert written.to_pylist() == TYPED[:rows].to_pylist()


def test_types_cross_between_formats_where_they_can_be_held(tmp_path, monkeypatch):
    monkeypatch.setattr("wildtext.common.tables.sinks._PARQUET_GROUP_ROWS", 1)
    pq.write_table(TYPED, tmp_path / "a.parquet")
    sheet = copy(copy(tmp_path / "a.parquet", tmp_path / "b.xlsx"), tmp_path / "c.xlsx")
    first = CalamineWorkbook.from_path(sheet).get_sheet_by_index(0).to_python()[1]
    when = datetime(2024, 1, 2, 3, 4)
    assert first[:8] == ["007", 7, str(2**62), 0.25, 1.1, True, date(2024, 1, 2), when]
    back = pq.read_table(copy(sheet, tmp_path / "d.parquet")).to_pydict()
    assert back["input_n"] == [7, None, -1]
    assert back["when"] == [when, datetime(2024, 1, 2), None]
    assert back["day"] == ["2024-01-02", "", "1850-01-01"]
    record = json.loads(copy(tmp_path / "a.parquet", tmp_path / "e.json").read_text())[0]
    assert [record[key] for key in ("input_n", "day", "tags")] == [7, "2024-01-02", ["a", "b"]]


def test_parquet_keeps_numbers_as_numbers_across_groups(tmp_path, monkeypatch):
    monkeypatch.setattr("wildtext.common.tables.sinks._PARQUET_GROUP_ROWS", 1)
    with table_writer(tmp_path / "a.parquet", ["p"]) as write:
        for value in (0.5, None, 1):
            write([[value]])
    assert pq.read_table(tmp_path / "a.parquet")["p"].to_pylist() == [0.5, None, 1.0]


def test_an_input_column_gives_way_to_an_added_one(tmp_path):
    path = save(tmp_path / "a.csv", ["row", "input_row"], [[1, 2, 3]], added=["row"])
    assert load(path) == [["input_row_2", "input_row", "row"], ["1", "2", "3"]]


@pytest.mark.parametrize("format", FORMATS)
def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, format):
    path = tmp_path / f"a.{format}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), table_writer(path, ["text"]) as write:
        write([["new"]])
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "a.csv").touch(mode=0o600)
    assert save(tmp_path / "a.csv", ["text"], []).stat().st_mode & 0o777 == 0o600


def test_the_input_is_never_the_output_under_any_name(tmp_path):
    source = save(tmp_path / "in.csv", ["text"], [])
    (tmp_path / "link.csv").symlink_to(source)
    for out in (source, tmp_path / "link.csv"):
        with pytest.raises(WildtextError, match="also an input"):
            check_output(out, inputs=[source])


@pytest.mark.parametrize(
    ("name", "format", "cause"),
    [
        ("a.doc", None, "needs one of the extensions"),
        ("a.csv", "jsonl", "disagrees"),
        ("a.csv", "yaml", "not a format"),
        ("", None, "is a folder"),
        ("file/a.csv", None, "not a writable folder"),
    ],
)
def test_an_impossible_output_is_refused_before_the_work(tmp_path, name, format, cause):
    (tmp_path / "file").touch()
    with pytest.raises(WildtextError, match=cause):
        check_output(tmp_path / name, format)
