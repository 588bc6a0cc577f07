"""Rows from Parquet."""

from collections.abc import Iterator
from itertools import accumulate, islice
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from wildtext.common.tables import limits
from wildtext.common.tables.grid import Grid, Row, Unreadable, typed

_BATCH_BYTES = 64_000_000
_DAMAGED = "the Parquet file is cut short or damaged"
_DAMAGE = (pa.ArrowException, OSError, ValueError, OverflowError)


def parquet_grid(stream: IO[bytes]) -> Grid:
    try:
        file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
        schema = file.schema_arrow
    except _DAMAGE as error:
        raise Unreadable(_DAMAGED) from error
    return Grid("parquet", enumerate(_rows(stream, file), 1), schema.names, schema.types)


def _rows(stream: IO[bytes], file: pq.ParquetFile) -> Iterator[Row]:
    limit = limits.MAX_PARQUET_GROUP_BYTES
    try:
        texts = [c.path for c in file.schema if c.physical_type == "BYTE_ARRAY"]
        coded = pq.ParquetFile(stream, metadata=file.metadata, read_dictionary=texts)
        for index in range(file.num_row_groups):
            group = file.metadata.row_group(index)
            too_large = group.total_byte_size > limit
            # A repeated cell is stored once, so the stated size can be far below the true one.
            widest = 1 if too_large else _widest_row(coded, index)
            reading = (max(1, min(4096, _BATCH_BYTES // widest)), [index], None, False)
            if widest * group.num_rows > limit:
                sizes = accumulate(batch.nbytes for batch in file.iter_batches(*reading))
                too_large = any(size > limit for size in sizes)
            if too_large:
                raise Unreadable(f"a row group unpacks to more than {limit:,} bytes")
            for batch in file.iter_batches(*reading):
                columns = (
                    [cell if type(cell) is str else typed(cell) for cell in column.to_pylist()]
                    for column in batch.columns
                )
                yield from map(list, zip(*columns, strict=True))
    except _DAMAGE as error:
        raise Unreadable(_DAMAGED) from error


def _widest_row(coded: pq.ParquetFile, group: int) -> int:
    first = islice(coded.iter_batches(1, [group], use_threads=False), 1)
    columns = [c for batch in first for c in batch.columns if pa.types.is_dictionary(c.type)]
    return 1 + sum(max((len(str(v)) for v in c.dictionary.to_pylist()), default=0) for c in columns)
