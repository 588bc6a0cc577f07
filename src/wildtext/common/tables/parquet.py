"""Rows from Parquet."""

from collections.abc import Iterator
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from wildtext.common.tables import limits
from wildtext.common.tables.grid import Grid, Row, Unreadable, as_text

_DAMAGED = "the Parquet file is cut short or damaged"


def parquet_grid(stream: BinaryIO) -> Grid:
    try:
        file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
    except (pa.ArrowException, OSError) as error:
        raise Unreadable(_DAMAGED) from error
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    if any(group.total_byte_size > limits.MAX_PARQUET_GROUP_BYTES for group in groups):
        raise Unreadable(
            f"a row group unpacks to more than {limits.MAX_PARQUET_GROUP_BYTES:,} bytes"
        )
    return Grid(_rows(file), names=file.schema_arrow.names)


def _rows(file: pq.ParquetFile) -> Iterator[Row]:
    try:
        for batch in file.iter_batches(batch_size=4096, use_threads=False):
            columns = [map(as_text, column.to_pylist()) for column in batch.columns]
            yield from map(list, zip(*columns, strict=True))
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise Unreadable(_DAMAGED) from error
