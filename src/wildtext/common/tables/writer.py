"""Writing a table: whole or not at all, and never over the input."""

import codecs
import gzip
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from wildtext.common.errors import WildtextError
from wildtext.common.storage import check_file_target, is_stream, replacing_file
from wildtext.common.tables.columns import unique_names
from wildtext.common.tables.grid import ColumnName
from wildtext.common.tables.reader import extension
from wildtext.common.tables.sinks import SINKS, Rows, Write

_OTHER_EXTENSIONS = {"ndjson": "jsonl", "txt": "tsv", "tab": "tsv"}


def output_format(out: Path | None, format: str | None = None) -> str:
    """The format that the extension names, else `format`; CSV for standard output."""
    if format is not None and format not in SINKS:
        raise WildtextError(f"{format!r} is not a format; choose from {', '.join(SINKS)}")
    if out is None or is_stream(out):
        return format or "csv"
    named = extension(out.name)
    if named in SINKS and format not in (None, named):
        raise WildtextError(f"--format {format} disagrees with the extension of {out}")
    chosen = format or _OTHER_EXTENSIONS.get(named, named)
    if chosen not in SINKS:
        raise WildtextError(f"{out} needs one of the extensions .{', .'.join(SINKS)}")
    return chosen


def writes_json(out: Path | None, format: str | None = None) -> bool:
    """Whether cells may be lists and objects."""
    return output_format(out, format) in ("json", "jsonl")


def check_output(
    out: Path | None, format: str | None = None, inputs: Sequence[Path | str] = ()
) -> None:
    """Refuse an output that cannot or must not be written, before the work is done."""
    check_file_target(out, inputs)
    output_format(out, format)


@contextmanager
def table_writer(
    out: Path | None,
    columns: Sequence[str],
    *,
    added: Sequence[str] = (),
    format: str | None = None,
    inputs: Sequence[Path | str] = (),
) -> Iterator[Write]:
    """Yield a function that writes rows of `columns` then `added`; None is standard output."""
    check_output(out, format, inputs)
    format = output_format(out, format)
    with ExitStack() as stack:
        stream: Any = sys.stdout.buffer
        if out is not None and str(out) != "-":
            path = out if is_stream(out) else stack.enter_context(replacing_file(out))
            stream = stack.enter_context(path.open("wb"))
        # Without the mark Excel takes UTF-8 for its old code page. Programs on a pipe want none.
        needs_mark = any(getattr(name, "needs_mark", False) for name in columns)
        mark = codecs.BOM_UTF8 * (needs_mark and format in ("csv", "tsv") and _is_new_file(stream))
        if out is not None and out.suffix.lower() == ".gz":
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        stream.write(mark)
        with SINKS[format](stream, output_columns(columns, added)) as write_rows:

            def write(rows: Rows) -> None:
                write_rows(rows)
                if out is None:
                    stream.flush()

            yield write
        stream.flush()


def output_columns(columns: Sequence[str], added: Sequence[str]) -> list[str]:
    """Scripts rely on the added names, so on a clash it is the input's column that is renamed."""
    kept = [name for name in columns if name not in added]
    renamed = unique_names([*kept, *(f"input_{name}" for name in columns if name in added)])
    new_names = iter(renamed[len(kept) :])
    return [*(ColumnName(next(new_names), like=n) if n in added else n for n in columns), *added]


def _is_new_file(stream: Any) -> bool:
    with suppress(OSError, ValueError):
        status = os.fstat(stream.fileno())
        return stat.S_ISREG(status.st_mode) and not status.st_size
    return False
