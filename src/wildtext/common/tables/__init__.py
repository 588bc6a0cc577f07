"""The one reader and writer of users' tables."""

from wildtext.sources.tables.columns import AFFILIATION_NAMES, Column
from wildtext.sources.tables.reader import Table, open_table, read_columns
from wildtext.sources.tables.writer import check_output, table_writer, writes_json

__all__ = [
    "AFFILIATION_NAMES",
    "Column",
    "Table",
    "check_output",
    "open_table",
    "read_columns",
    "table_writer",
    "writes_json",
]
