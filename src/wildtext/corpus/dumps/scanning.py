"""What every reader of mentions yields, and the DuckDB scan that the dumps' readers share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wildtext.common.files import NOT_UTF8, Piece, line_blocks

# `ids` are joined by SEPARATOR. A malformed row has its start in `text`, and a `reason`.
SCANNED = pa.schema(
    {
        "kind": pa.string(),
        "text": pa.string(),
        "ids": pa.string(),
        "reason": pa.string(),
        "count": pa.int64(),
    }
)
SEPARATOR = "\x1f"
SHOWN_CHARACTERS = 500

LABELLED = "labelled"
NO_STRING = "no_string"
NO_ID = "no_id"
MALFORMED = "malformed"
INSTITUTION = "institution"  # no mention, but a record that the dump carries: JSON in `text`


def malformed(rows: Iterable[tuple[bytes, str]]) -> pa.Table:
    """Scanned rows for some lines, each with the reason why it cannot be read."""
    return pa.Table.from_pylist(
        [
            {
                "kind": MALFORMED,
                "text": line[:SHOWN_CHARACTERS].decode(errors="backslashreplace"),
                "reason": reason,
                "count": 1,
            }
            for line, reason in rows
        ],
        SCANNED,
    )


def scan_lines(piece: Piece, sql: str) -> Iterator[pa.Table]:
    """Run `sql` on each block of a piece, which it knows as the table `lines`, column `line`."""
    with block_scanner(sql) as scan:
        for block in line_blocks(piece):
            lines, undecodable = _split_lines(block)
            if undecodable:
                yield malformed((line, NOT_UTF8) for line in undecodable)
            # Arrow trims twenty times faster than DuckDB does.
            yield scan(pa.table({"line": pc.ascii_rtrim(lines, "\r\n")}))


@contextmanager
def block_scanner(sql: str) -> Iterator[Callable[[pa.Table], pa.Table]]:
    """A function that runs `sql` on one block, on one thread: the engine runs many at once."""
    with duckdb.connect(config={"threads": 1}) as connection:

        def scan(lines: pa.Table) -> pa.Table:
            connection.register("lines", lines)
            return connection.sql(sql).to_arrow_table().select(SCANNED.names).cast(SCANNED)

        yield scan


def _split_lines(block: bytes) -> tuple[pa.Array, list[bytes]]:
    """The lines that are UTF-8, with their endings and without a copy, and those that are not."""
    ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
    offsets = np.concatenate([[0], ends]).astype(np.int32)
    lines = pa.Array.from_buffers(
        pa.binary(), len(ends), [None, *map(pa.py_buffer, (offsets, block))]
    )
    try:
        return lines.cast(pa.string()), []
    except pa.ArrowInvalid:
        decoded, undecodable = [], []
        for line in lines.to_pylist():
            try:
                decoded.append(line.decode())
            except UnicodeDecodeError:
                undecodable.append(line.rstrip(b"\r\n"))
        return pa.array(decoded, pa.string()), undecodable
