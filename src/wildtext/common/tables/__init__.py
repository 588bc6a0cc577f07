"""The one reader and writer of users' tables."""

from wildtext.common.tables.columns import Column
from wildtext.common.tables.delimited import cell_spans
from wildtext.common.tables.inputs import InputFile, open_input
from wildtext.common.tables.reader import open_table, read_columns, unshaped_rows
from wildtext.common.tables.table import Table, join_tables
from wildtext.common.tables.writer import check_output, table_writer, writes_json

__all__ = [
    "Column",
    "InputFile",
    "Table",
    "cell_spans",
    "check_output",
    "join_tables",
    "open_input",
    "open_table",
    "read_columns",
    "table_writer",
    "unshaped_rows",
    "writes_json",
]
