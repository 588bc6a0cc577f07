import csv
import gzip
import io
import json
import subprocess
import sys
from itertools import accumulate

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from wildtext import WildtextError
from wildtext.common.tables import Column, cell_spans, open_table, read_columns

HEADER = ["id", "affiliation", "note"]
ROWS = [
    ["007", "Dept. of Physics, Alder University; Norway", "NA"],
    ["03e123456", 'École "Bellevue" – Lyon', "null"],
    ["1.10", "Birch Institute,\nsecond floor", ""],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, (corner, rows) in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(corner + number, corner, row)
    return file.getvalue()


def parquet(table):
    file = io.BytesIO()
    pq.write_table(table, file)
    return file.getvalue()


VARIANTS = {
    "clean": delimited(),
    "semicolons": delimited(delimiter=";"),
    "tabs": delimited(delimiter="\t"),
    "pipes": delimited(delimiter="|"),
    "all quoted": delimited(quoting=csv.QUOTE_ALL),
    "crlf": delimited(lineterminator="\r\n"),
    "doubled cr": delimited(lineterminator="\r\r\n"),
    "cr": delimited(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "no last newline": delimited().rstrip("\n"),
    "bom": delimited().encode("utf-8-sig"),
    "utf-16": delimited(delimiter="\t").encode("utf-16"),
    "utf-16 le, no mark": delimited().encode("utf-16-le"),
    "utf-16 be, no mark": delimited().encode("utf-16-be"),
    "windows-1252": delimited(delimiter=";").encode("cp1252"),
    "sep line": "sep=;\n" + delimited(delimiter=";"),
    "unusual sep line": ("sep=~\r\n" + delimited(delimiter="~")).encode("utf-8-sig"),
    "title rows": "Authors, all years\n\nExported on Monday\n" + delimited(),
    "padded title rows": "Report,,\n,,\n" + delimited(),
    "title like the header": "Affiliations\n" + delimited(),
    "blank rows": delimited([[], HEADER, [], ROWS[0], ["", " ", ""], *ROWS[1:], [], []]),
    "unused columns": delimited([[*row, "", ""] for row in (HEADER, *ROWS)]),
    "short row": delimited([HEADER, *ROWS[:2], ROWS[2][:2]]),
    "space after commas": "".join(
        ", ".join(delimited([[cell]]).strip() for cell in row) + "\n" for row in (HEADER, *ROWS)
    ),
    "gzip": gzip.compress(delimited().encode()),
    "json": json.dumps(RECORDS, indent=1),
    "json in an object": json.dumps({"total": 3, "items": RECORDS}),
    "json by column": json.dumps({key: [r[key] for r in RECORDS] for key in HEADER}),
    "json objects, one after another": "\n".join(json.dumps(r, indent=1) for r in RECORDS),
    "tab before the header": "\n\t" + delimited(),
    "json lists": json.dumps([HEADER, *ROWS]),
    "json lines": "".join(json.dumps(record) + "\r\n\r\n" for record in RECORDS),
    "json lines of lists": "\n".join(map(json.dumps, [HEADER, *ROWS])),
    "json lines, utf-16, gzip": gzip.compress("\n".join(map(json.dumps, RECORDS)).encode("utf-16")),
    "parquet": parquet(pa.Table.from_pylist(RECORDS)),
    "xlsx": workbook(data=(0, [HEADER, *ROWS])),
    "xlsx off the corner": workbook(data=(3, [["Report"], [], HEADER, *ROWS])),
    "xlsx second sheet": workbook(about=(0, [["a line"]] * 9), data=(0, [HEADER, *ROWS])),
}


@pytest.mark.parametrize("name", ["table.csv", "no extension"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_reads_as_the_clean_file(read, variant, name):
    table = read(VARIANTS[variant], name)
    assert (table.columns, table.rows, table.position) == (HEADER, ROWS, {"text": 1})


@pytest.mark.parametrize("variant", ["clean", "gzip", "json", "parquet", "xlsx"])
def test_standard_input_reads_as_a_file_does(monkeypatch, variant):
    content = VARIANTS[variant]
    content = content.encode() if isinstance(content, str) else content
    monkeypatch.setattr("wildtext.common.tables.inputs.BLOCK_BYTES", 100)
    pipe = io.BytesIO(content)
    pipe.seekable = lambda: False
    monkeypatch.setattr(sys, "stdin", type("Pipe", (), {"buffer": pipe}))
    assert read_columns("-", Column("n", "note"))["n"].to_pylist() == ["NA", "null", ""]


@pytest.mark.parametrize(
    "lines",
    [
        ["Alder U., Phys Dept."],
        ["Alder U., Physics", "Birch U., Chemistry", "Cedar U., Law", "Elm U., Art"],
        ["Alder U.,Physics", "Birch U.,Chemistry"],
        ["Alder; Birch", "Cedar; Elm", "Fir"],
        ['"Bellevue" School, Lyon', '"An open quote', 'Birch 5"', "Cedar"],
        ["Alder University", "Institution", "Birch, Company, Oslo", "", "NA"],
        ["[1] Alder University", "{x} Birch"],
    ],
)
def test_a_list_of_strings_is_not_cut_at_its_punctuation(read, lines):
    assert read("\n".join(lines) + "\n\n", "list.txt").texts == lines


@pytest.mark.parametrize("name", ["table.csv", "no extension"])
def test_one_column_may_have_a_header_quotes_and_bare_commas(read, name):
    table = read(' Affiliation \n"Alder,\nOslo"\nBirch,Lyon\nCedar,Cork\n\n""\n', name)
    assert table.columns == ["Affiliation"]
    assert table.texts == ["Alder,\nOslo", "Birch,Lyon", "Cedar,Cork", "", ""]


def test_a_table_without_a_header_keeps_its_first_row(read):
    table = read("1,Alder University,company\n2,Birch Institute,school\n3,Cedar Lab,school\n")
    assert table.columns == ["column_1", "column_2", "column_3"]
    assert table.texts == ["Alder University", "Birch Institute", "Cedar Lab"]


def test_a_value_like_a_header_does_not_turn_the_rows_above_into_titles(read):
    assert len(read("1,Alder U,school\n2,Birch Inc,company\n3,Cedar Lab,school\n").rows) == 3


def test_the_user_may_overrule_the_header(read):
    assert read("text\nAlder\n", header=False).texts == ["text", "Alder"]
    assert read("Arbeitgeber\nAlder\n", header=True).texts == ["Alder"]


@pytest.mark.parametrize(
    ("header", "asked"),
    [
        ("Person,  AFFILIATION ", None),
        ("name,Raw Affiliation String", None),
        ("name,Author's affiliation (raw)", None),
        ("Person,Lieu de travail", "lieu de  TRAVAIL"),
        ("name,where", "2"),
    ],
)
def test_the_column_is_found_by_name_or_number(read, header, asked):
    wanted = [Column("text", asked, usual=("affiliation", "raw_affiliation_string"), guess=True)]
    assert read(f"{header}\nAnn Lee,Alder University\n", wanted=wanted).texts == [
        "Alder University"
    ]


def test_without_an_obvious_column_the_columns_are_listed(read):
    with pytest.raises(WildtextError, match=r"--column; the columns are 'id', 'who', 'where'$"):
        read("id,who,where\n1,Ann Lee,Alder University\n")
    with pytest.raises(WildtextError, match=r"no column 'org'; the columns are 'id', 'text'$"):
        read("id,text\n1,Alder\n", wanted=[Column("text", "org")])


def test_repeated_and_missing_names_are_told_apart(read):
    assert read("a,text,a,,a_2\n1,2,3,4,5\n").columns == ["a", "text", "a_3", "column_4", "a_2"]


def test_nothing_is_dropped_without_a_word(read, caplog):
    table = read('Title\nid,text\n1,Alder, Oslo\n\n2,"Birch\n3,Cedar\n')
    assert table.rows == [["1", "Alder, Oslo"], ["2", '"Birch'], ["3", "Cedar"]]
    for remark in ("1 title row", "1 blank row", "first on line 3", "quote on line 5"):
        assert remark in caplog.text


def test_a_stray_quote_does_not_swallow_rows_up_to_the_next_quoted_cell(read):
    assert read('id,text\n1,"Alder\n2,Birch\n3,"C, D"\n').texts == ['"Alder', "Birch", "C, D"]


def test_a_code_page_is_named_in_the_notes_and_can_be_overruled(read):
    content = "text\nUniwersytet Łódzki\n".encode("cp1250")
    table = read(content)
    assert table.texts == ["Uniwersytet Łódzki"]
    assert "read as cp1250" in table.notes[0]
    assert read(content, encoding="cp1252").texts == ["Uniwersytet £ódzki"]


@pytest.mark.parametrize(
    "first", ["Yale University,n/a", "Yale,unknown", "Yale University,company", "Yale,"]
)
def test_a_first_row_with_an_odd_value_is_data(read, first):
    last = ["school", "lab"] if "company" in first else ["2020", "2021"]
    table = read(f"{first}\nMIT,{last[0]}\nCERN,{last[1]}\n", wanted=[Column("text", "1")])
    assert table.texts == [first.split(",")[0], "MIT", "CERN"]
    assert "read as data" in table.notes[0]


@pytest.mark.parametrize("form", [delimited, lambda rows: workbook(a=(0, rows))])
def test_the_header_may_stand_below_thirty_titles(read, form):
    titles = [[f"Title {number}"] for number in range(30)]
    assert read(form([*titles, HEADER, *ROWS])).rows == ROWS


@pytest.mark.parametrize(
    ("lines", "row"),
    [
        ("text,year|Physics, Yale,2020|MIT,2021", ["Physics, Yale", "2020"]),
        ("text,year|Physics,Yale,2020|MIT,2021", ["Physics,Yale", "2020"]),
        ("text,year|Physics, Yale,|MIT,2021", ["Physics, Yale", ""]),
        ("text,who|Physics, Yale,Ann|MIT,Bo", ["Physics, Yale", "Ann"]),
        ("id,text|1,Physics,Yale|2,MIT", ["1", "Physics,Yale"]),
        ("text,year|Yale,2020,extra|MIT,2021", ["Yale", "2020,extra"]),
        ("text,year|Yale,2020,,|MIT,2021", ["Yale", "2020"]),
    ],
)
def test_an_unquoted_comma_shifts_no_column(read, lines, row):
    assert read(lines.replace("|", "\n")).rows[0] == row


@pytest.mark.parametrize("lines", ["text,who|MIT,Bo|Law,Yale,Ann", "text,price|Pot,3|Pan,12,50"])
def test_a_long_row_that_could_mean_two_things_is_refused_by_its_line(read, lines):
    with pytest.raises(WildtextError, match="line 3 has 3 cells"):
        read(lines.replace("|", "\n"))


def test_each_row_can_be_found_again_in_the_file():
    text = 'Report\r\nid;text\r\n1;"a\r\nb"\r\n\r\n2;"c\r\n3;d'
    starts = [0, *accumulate(map(len, text.splitlines(keepends=True)))]
    with open_table(io.BytesIO(text.encode()), Column("text", "text")) as table:
        spans = [cell_spans(text, starts[n - 1], table.separator) for n, _ in table.numbered()]
    assert [text[slice(*row[1])] for row in spans] == ['"a\r\nb"', '"c', "d"]


@pytest.mark.parametrize("name", ["one.jsonl", "no extension"])
def test_one_record_is_not_taken_for_its_nested_list(read, name):
    record = {"affiliation": "Yale", "authors": [{"name": "A"}, {"name": "B"}]}
    assert read(json.dumps(record) + "\n", name).texts == ["Yale"]


def test_a_json_list_too_long_to_parse_at_once_streams(read, monkeypatch):
    monkeypatch.setattr("wildtext.common.tables.limits.MAX_ROW_CHARACTERS", 40_000)
    assert read(json.dumps(RECORDS * 500)).rows == ROWS * 500
    with pytest.raises(WildtextError, match="cut short"):
        read(json.dumps(RECORDS * 500)[:-1])


def test_every_sheet_with_the_wanted_column_is_read(read):
    table = read(
        workbook(
            About=(0, [["Made in", "March"], ["by hand", "at home"]]),
            Old=(0, [["text", "year"], ["a", 2020]]),
            New=(1, [["Title"], ["City", "Year", "Affiliation"], ["Oslo", 2021, "b"]]),
        )
    )
    assert table.columns == ["text", "year", "City", "sheet"]
    assert table.rows == [["a", "2020", "", "Old"], ["b", "2021", "Oslo", "New"]]
    assert table.notes[0].endswith("'Old', 'New', and not 'About'")


def test_a_parquet_cell_stored_once_counts_each_time_that_it_is_used(read, monkeypatch):
    content = parquet(pa.table({"text": ["a" * 10_000] * 500}))
    monkeypatch.setattr("wildtext.common.tables.limits.MAX_PARQUET_GROUP_BYTES", 1_000_000)
    with pytest.raises(WildtextError, match="more than 1,000,000 bytes"):
        read(content)
    assert len(read(parquet(pa.table({"text": ["a" * 10_000] + ["b"] * 499}))).rows) == 500


def test_typed_cells_become_the_text_that_they_show(read):
    record = '{"text": 1.10, "b": 7, "c": null, "d": ["x", "y"], "e": {"f": [1.5]}, "g": true}'
    assert read(record).rows == [["1.10", "7", "", "x|y", '{"f": [1.5]}', "true"]]
    assert read(workbook(a=(0, [["text", "n"], [2020, 0.5]]))).rows == [["2020", "0.5"]]


def test_a_key_that_first_appears_late_is_still_a_column(read):
    table = read('{"text": "a"}\n' * 30_000 + '{"Text": "b", "late": "c"}\n')
    assert (table.columns, table.rows[-1]) == (["text", "late"], ["b", "c"])


def test_a_sheet_is_chosen_by_name(read):
    book = workbook(One=(0, [["text"], ["a"]]), Two=(0, [["text"], ["b"]]))
    assert read(book, sheet="two").texts == ["b"]
    with pytest.raises(WildtextError, match="the sheets are 'One', 'Two'"):
        read(book, sheet="Three")


@pytest.mark.parametrize("content", ["", "\n\n", "id,text\n", "[]"])
def test_a_table_may_have_no_rows(read, content):
    assert read(content).rows == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (VARIANTS["gzip"][:-12], "cut short"),
        (VARIANTS["parquet"][:-12], "cut short"),
        (VARIANTS["xlsx"][:-40], "damaged"),
        ('[{"text": "a"},', "cut short"),
        ('{"text": "a"}\n{"text": b}\n', "line 2 is not valid JSON"),
        ('{"text": "a"}\n"b"\n', "all objects"),
        ('{"text":' + "[" * 100_000, "nested too deeply"),
        (b"%PDF-1.7", "not a table"),
        (bytes(range(256)) * 4, "not a table"),
        (b"\xfd7zXZ\x00", "unpack it first"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "content",
)
def test_a_broken_file_is_refused_in_one_line_that_names_it(read, content, cause):
    with pytest.raises(WildtextError, match=rf"^\S*table.csv: [^\n]*{cause}"):
        read(content)


@pytest.mark.parametrize(
    ("limit", "content", "cause"),
    [
        ("MAX_ROW_CHARACTERS", "text\n" + "a" * 99_000, "line 2 is over"),
        ("MAX_ROW_CHARACTERS", 'text\n"' + "a line\n" * 200 + '"\nb', "open on line 2"),
        ("MAX_ROW_CHARACTERS", json.dumps([{"text": "a" * 300_000}]), "record is over"),
        ("MAX_COLUMNS", "text" + ",a" * 2000, "columns"),
        ("MAX_WORKBOOK_BYTES", VARIANTS["xlsx"], "unpacks to more"),
        ("GZIP_ALLOWANCE", gzip.compress(b"a\n" * 2_000_000, mtime=0), "times its size"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "content",
)
def test_each_limit_refuses(read, monkeypatch, limit, content, cause):
    monkeypatch.setattr(f"wildtext.common.tables.limits.{limit}", 1000)
    with pytest.raises(WildtextError, match=cause):
        read(content)


def test_a_stray_cell_in_the_far_corner_is_refused_before_memory_runs_out(read):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "x")
    with pytest.raises(WildtextError, match="stray cells"):
        read(file.getvalue())


def test_reading_imports_no_heavy_library(tmp_path):
    (tmp_path / "a.csv").write_text(delimited(), encoding="utf-8")
    code = (
        "import sys; from wildtext.common.tables import *;"
        "print(read_columns('a.csv', Column('id', 'id')).num_rows,"
        "{'pandas', 'torch'} & {*sys.modules})"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert done.stdout.strip() == b"3 set()"
