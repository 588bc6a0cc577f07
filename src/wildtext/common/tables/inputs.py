"""A user's file as bytes or text, whether it is on disk, in a pipe or packed with gzip."""

import codecs
import gzip
import io
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, filterfalse, islice, tee
from pathlib import Path
from typing import IO, Any, TextIO

from wildtext.common.errors import WildtextError
from wildtext.common.tables import limits

Source = Path | str | IO[bytes]

BLOCK_BYTES = 256 * 1024
# Each further code page makes chardet a little likelier to mistake the common ones.
ENCODINGS = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 "
    "cp1256 cp874 mac-roman koi8-r gb18030 big5hkscs cp932 euc_jis_2004 cp949"
)
_SAMPLE_BYTES = 200_000
_LOOK_AHEAD_BLOCKS = 256
_MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


class InputFile:
    """`mark + text.encode(encoding)` gives the unpacked bytes back, once the text has been read."""

    def __init__(self, name: str, stream: IO[bytes], encoding: str | None, cleanup: ExitStack):
        self.name, self._stream, self._cleanup = name, stream, cleanup
        self._can_rewind = stream.seekable() and stream.tell() == 0
        self._is_packed = False
        blocks = self._unpack()
        self.start = next(blocks, b"")
        self._blocks: Iterator[bytes] = chain([self.start], blocks)
        self.encoding, self.mark = encoding or "utf-8", b""
        self._is_known = encoding is not None or self.start.startswith(codecs.BOM_UTF8)

    def text(self) -> TextIO:
        """The text, without its byte-order mark and with its line endings untouched."""
        if self._can_rewind and not self._is_known:
            self._detect(self._from_the_start())
        utf8 = io.BufferedReader(_Stream(self._as_utf8(self._from_the_start())), BLOCK_BYTES)
        return io.TextIOWrapper(utf8, "utf-8", newline="")

    def seekable(self) -> IO[bytes]:
        """The bytes as a plain file. After this, `text` can be called again for a pipe too."""
        if self._is_packed or not self._can_rewind:
            copy = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            copy.writelines(self._from_the_start())
            self._stream, self._can_rewind, self._is_packed = copy, True, False
        self._stream.seek(0)
        return self._stream

    @property
    def opening(self) -> str:
        """The ASCII among the first bytes, which tells a format whatever the encoding."""
        return self.start[:4096].decode("ascii", "ignore").replace("\0", "")

    @property
    def notes(self) -> list[str]:
        is_unicode = self.encoding.lower().startswith("utf")
        return [] if is_unicode else [f"read as {self.encoding}; --encoding names another"]

    def error(self, problem: str) -> WildtextError:
        return WildtextError(f"{self.name}: {problem}")

    def _from_the_start(self) -> Iterator[bytes]:
        if self._can_rewind:
            self._stream.seek(0)
            self._blocks = self._unpack()
        return self._blocks

    def _unpack(self) -> Iterator[bytes]:
        blocks = _line_blocks(self._stream)
        first = next(blocks, b"")
        self._is_packed = first.startswith(b"\x1f\x8b")
        if not self._is_packed:
            yield from chain([first], blocks)
            return
        packed = _Stream(chain([first], blocks))
        unpacked = gzip.GzipFile(fileobj=packed)
        try:
            for block in _line_blocks(unpacked):
                if unpacked.tell() > max(limits.GZIP_ALLOWANCE, limits.GZIP_RATIO * packed.size):
                    raise self.error(f"it unpacks to over {limits.GZIP_RATIO} times its size")
                yield block
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise self.error("the gzip file is cut short or damaged") from error

    def _detect(self, blocks: Iterable[bytes]) -> None:
        # Plain lines would drown a few foreign names, and they read the same in any code page.
        sample = bytearray()
        for block in blocks:
            if not _is_plain(block):
                is_plain: Callable[[Any], bool] = _is_plain if 0 in block else bytes.isascii
                sample += b"".join(filterfalse(is_plain, block.splitlines(True)))
            if len(sample) > _SAMPLE_BYTES:
                break
        if sample:
            import chardet

            found = chardet.detect(sample, include_encodings=ENCODINGS.split(), compat_names=False)
            if found["encoding"] is None:
                raise self.error("this is not text, and not a table in xlsx or Parquet")
            self.encoding = found["encoding"]
        self._is_known = True

    def _as_utf8(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        # A pipe flows on for as long as it is plain, and is looked into where that ends.
        while not self._is_known and (block := next(blocks, b"")):
            if _is_plain(block):
                yield block
            else:
                blocks, ahead = tee(chain([block], blocks))
                self._detect(islice(ahead, _LOOK_AHEAD_BLOCKS))
                del ahead
        try:
            self.encoding = codecs.lookup(self.encoding).name.removesuffix("-sig")
            "".encode(self.encoding)
            for name in _MARKED:
                if name.startswith(self.encoding) and self.start.startswith("\ufeff".encode(name)):
                    self.encoding, self.mark = name, "\ufeff".encode(name)
            first = next(blocks, b"").removeprefix(self.mark)
            yield from map(str.encode, codecs.iterdecode(chain([first], blocks), self.encoding))
        except LookupError as error:
            raise self.error(f"{self.encoding!r} is not an encoding, as cp1251 is") from error
        except UnicodeError as error:
            raise self.error(f"not all of it is {self.encoding}; see --encoding") from error


@contextmanager
def open_input(source: Source, encoding: str | None = None) -> Iterator[InputFile]:
    """Open a path, a binary file or "-" for standard input."""
    with ExitStack() as cleanup:
        if not isinstance(source, Path | str):
            name, stream = str(getattr(source, "name", "the table")), source
        elif str(source) == "-":
            name, stream = "standard input", sys.stdin.buffer
        else:
            try:
                name, stream = str(source), cleanup.enter_context(Path(source).open("rb"))
            except FileNotFoundError as error:
                raise WildtextError(f"{source}: no such file") from error
            except IsADirectoryError as error:
                raise WildtextError(f"{source}: this is a folder; name a file in it") from error
            except OSError as error:
                raise WildtextError(f"{source}: cannot be opened ({error.strerror})") from error
        yield InputFile(name, stream, encoding, cleanup)


def _is_plain(data: bytes) -> bool:
    return data.isascii() and 0 not in data


def _line_blocks(stream: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    return iter(lambda: stream.read(BLOCK_BYTES) + stream.readline(BLOCK_BYTES), b"")


class _Stream(io.RawIOBase):
    """Blocks of bytes as a file."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._block, self.size = filter(None, blocks), io.BytesIO(), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (size := self._block.readinto(buffer)):
            self._block = io.BytesIO(next(self._blocks, b""))
            size = self._block.readinto(buffer)
        self.size += size
        return size
