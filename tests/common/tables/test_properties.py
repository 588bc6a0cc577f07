import csv
import io
import json
from contextlib import suppress
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from wildtext import WildtextError
from wildtext.common.tables import Column, open_table, table_writer

HEADER = ["id", "text", "note"]
AWKWARD = st.sampled_from(
    [*",;|\t\"' \n=-\\", "\r\n", '""', ', "', "é", "大", "NA", "007", "a", "B"]
)
CELLS = st.lists(AWKWARD, max_size=8).map("".join)
TABLES = st.lists(st.tuples(CELLS, CELLS), max_size=12).map(
    lambda rows: [[str(number), *cells] for number, cells in enumerate(rows)]
)


def rows_of(source):
    with open_table(source, Column("text", "text")) as table:
        return list(table)


@settings(max_examples=150)
@given(
    TABLES,
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.integers(1, 200),
)
def test_what_csv_writes_is_read_back_wherever_blocks_end(rows, sep, encoding, quoting, block):
    text = io.StringIO()
    csv.writer(text, delimiter=sep, quoting=quoting).writerows([HEADER, *rows])
    with patch("wildtext.common.tables.reader.BLOCK_BYTES", block):
        assert rows_of(io.BytesIO(text.getvalue().encode(encoding))) == rows


@given(TABLES.filter(bool), st.booleans(), st.integers(40, 80))
def test_json_is_read_back_wherever_blocks_end(rows, as_lines, block):
    records = [dict(zip(HEADER, [int(row[0]), *row[1:]], strict=True)) for row in rows]
    text = "\n".join(map(json.dumps, records)) if as_lines else json.dumps(records, indent=1)
    with patch("wildtext.common.tables.inputs.BLOCK_BYTES", block):
        assert rows_of(io.BytesIO(text.encode())) == rows


@given(TABLES.filter(bool), st.sampled_from(["xlsx", "parquet", "json", "jsonl.gz"]))
def test_typed_formats_keep_every_cell_through_writer_and_reader(tmp_path_factory, rows, format):
    path = tmp_path_factory.mktemp("trip") / f"table.{format}"
    with table_writer(path, HEADER) as write:
        write(rows)
    assert rows_of(path) == rows


@settings(max_examples=150)
@given(st.lists(AWKWARD, max_size=40).map("".join))
def test_malformed_csv_loses_no_letter(body):
    try:
        read = "".join(map("".join, rows_of(io.BytesIO(f"id,text\n{body}".encode()))))
    except WildtextError as error:
        assert "cells, where the table has 2 columns" in str(error)
        return
    assert [c for c in read if c.isalnum()] == [c for c in body if c.isalnum()]


STARTS = st.sampled_from(
    [b"", b"\xff\xfe", b"\x1f\x8b", b"PK\x03\x04", b"PAR1\x15", b'[{"', b"sep="]
)


@settings(max_examples=150)
@given(STARTS, st.binary(max_size=60) | CELLS.map(str.encode))
def test_any_bytes_give_even_rows_or_a_clear_error(start, rest):
    with suppress(WildtextError), open_table(io.BytesIO(start + rest)) as table:
        assert all(len(row) == len(table.columns) for row in table)
