"""The one reader and writer of users' tables."""

from wildtext.common.tables.columns import Column
from wildtext.common.tables.reader import Table, open_table, read_columns
from wildtext.common.tables.writer import check_output, table_writer, writes_json

__all__ = [
    "Column",
    "Table",
    "check_output",
    "open_table",
    "read_columns",
    "table_writer",
    "writes_json",
]
