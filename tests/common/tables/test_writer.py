import csv
import zipfile

import pyarrow.parquet as pq
import pytest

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


def test_xlsx_says_when_it_cuts_a_cell(tmp_path, caplog):
    assert len(load(save(tmp_path / "a.xlsx", ["text"], [["a" * 40_000]]))[1][0]) == 32_767
    assert "1 cell(s) were cut" in caplog.text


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
