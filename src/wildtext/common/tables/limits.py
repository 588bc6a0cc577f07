"""How much a table may hold. Each is far above real use; docs/files.md states them."""

MAX_ROW_CHARACTERS = 16_000_000  # a cell, a line or a JSON record
MAX_COLUMNS = 16_384
MAX_TITLE_ROWS = 30
MAX_PARQUET_GROUP_BYTES = 4_000_000_000
# A workbook is held in memory, where the other formats stream.
MAX_WORKBOOK_BYTES = 1_000_000_000
MAX_SHEET_CELLS = 50_000_000
# A gzip file may be any size, but past the allowance it may not swell more than real text does.
GZIP_ALLOWANCE = 64_000_000
GZIP_RATIO = 400
