"""Bytes from a file, a pipe or gzip, with a look at their start."""

import gzip
import io
import shutil
import sys
import tempfile
import zlib
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, cast

from wildtext.common.tables import limits
from wildtext.common.tables.grid import Unreadable

Source = Path | str | BinaryIO
START_BYTES = 256 * 1024


@dataclass
class Content:
    """Unpacked bytes. `stream` is at the beginning, and `start` is a copy of its first part."""

    stream: BinaryIO
    start: bytes
    cleanup: ExitStack

    def seekable(self) -> BinaryIO:
        """The bytes in a form that can be read twice: a pipe is copied to a temporary file."""
        if not self.stream.seekable():
            copy = self.cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(self.stream, copy)
            self.stream = copy
        self.stream.seek(0)
        return self.stream


def source_name(source: Source) -> str:
    if isinstance(source, Path | str):
        return "standard input" if str(source) == "-" else str(source)
    return str(getattr(source, "name", "the table"))


def open_content(source: Source, cleanup: ExitStack) -> Content:
    content = _look_into(_open(source, cleanup), cleanup)
    if content.start.startswith(b"\x1f\x8b"):
        _rehearse_unpacking(content.start)
        return _look_into(cast(BinaryIO, io.BufferedReader(_Unpacked(content.stream))), cleanup)
    return content


def _rehearse_unpacking(start: bytes) -> None:
    """Refuse a file that swells from its start now, not after its rows have been worked on."""
    unpacked = _Unpacked(io.BytesIO(start))
    with suppress(_CutShort):
        while unpacked.read(1 << 20):
            pass


def _open(source: Source, cleanup: ExitStack) -> BinaryIO:
    if not isinstance(source, Path | str):
        return source
    if str(source) == "-":
        return sys.stdin.buffer
    try:
        return cleanup.enter_context(Path(source).open("rb"))
    except FileNotFoundError as error:
        raise Unreadable("no such file") from error
    except IsADirectoryError as error:
        raise Unreadable("this is a folder; name a file in it") from error
    except OSError as error:
        raise Unreadable(f"cannot be opened ({error.strerror})") from error


def _look_into(stream: BinaryIO, cleanup: ExitStack) -> Content:
    start = stream.read(START_BYTES)
    if len(start) < START_BYTES:
        return Content(io.BytesIO(start), start, cleanup)
    if stream.seekable() and stream.tell() == len(start):
        stream.seek(0)
        return Content(stream, start, cleanup)
    return Content(cast(BinaryIO, io.BufferedReader(_Replayed(stream, start))), start, cleanup)


class _Replayed(io.RawIOBase):
    """A stream with the bytes already taken from it put back in front."""

    def __init__(self, rest: BinaryIO, start: bytes = b"") -> None:
        self._start = io.BytesIO(start)
        self._rest = rest
        self.bytes_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._start.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        self.bytes_read += len(data)
        return len(data)


class _CutShort(Unreadable):
    pass


class _Unpacked(io.RawIOBase):
    """A gzip stream, refused once it swells beyond reason."""

    def __init__(self, packed: BinaryIO) -> None:
        self._packed = _Replayed(packed)
        self._gzip = gzip.GzipFile(fileobj=self._packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._gzip.readinto(buffer)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise _CutShort("the gzip file is cut short or damaged") from error
        allowed = max(limits.GZIP_ALLOWANCE_BYTES, limits.MAX_GZIP_RATIO * self._packed.bytes_read)
        if self._gzip.tell() > allowed:
            raise Unreadable(
                f"it unpacks to more than {limits.MAX_GZIP_RATIO} times its size; "
                "if that is right, unpack it first"
            )
        return size
