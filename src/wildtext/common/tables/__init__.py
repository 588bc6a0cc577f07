"""The one reader and writer of users' tables."""

from wildtext.common.tables.columns import Column
from wildtext.common.tables.inputs import InputFile, open_input
from wildtext.common.tables.reader import Table, open_table, read_columns
from wildtext.common.tables.writer import check_output, table_writer, writes_json

__all__ = [
    "Column",
    "InputFile",
    "Table",
    "check_output",
    "open_input",
    "open_table",
    "read_columns",
    "table_writer",
    "writes_json",
]
