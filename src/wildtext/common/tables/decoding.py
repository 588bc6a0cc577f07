"""Which character encoding a text file has."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

from wildtext.common.tables.grid import Unreadable

# UTF-32 comes first because its mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x19]")
# In Windows-1252 these are runs of accents, or symbols inside a word: the mark of another
# alphabet's code page, or of the old Mac and DOS ones.
_NOT_WESTERN = re.compile(
    rb"[\x80-\x9f\xa1-\xff]{4,}|(?:[\x81-\x9f][\x40-\xff]){3,}"
    rb"|(?<=[a-z])[\x81-\x84\x88-\x8b\x8d-\x90\x9d\x9f]"
    rb"|(?<=[A-Za-z])[\x81\x82\x86\x87\x9f\xb3\xb9](?=[a-z])"
)
_WINDOWS_1252 = "wildtext-windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


codecs.register_error(_WINDOWS_1252, _as_windows_1252)


def choose_encoding(start: bytes, asked: str | None) -> str:
    """The encoding that the user gave, or that the file's first bytes show."""
    if asked is not None:
        try:
            "".encode(asked)
        except LookupError as error:
            raise Unreadable(f"{asked!r} is not an encoding; try one like cp1251") from error
        return "utf-8-sig" if codecs.lookup(asked).name == "utf-8" else asked
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 20 + 4 * min(even, odd) + 1:
        return "utf-16-be" if even > odd else "utf-16-le"
    if len(_CONTROL_BYTES.findall(start[:4096])) > len(start[:4096]) / 20 + 2:
        raise Unreadable("this is not a table; use CSV, TSV, text, xlsx, JSON or Parquet")
    return _utf8_or_windows_1252(start)


@contextmanager
def decoded(stream: BinaryIO, encoding: str) -> Iterator[TextIO]:
    """The stream as text with its line endings untouched. It is left open."""
    # A file can be plain ASCII for a million rows, or be pasted together from two sources,
    # so any byte that is not UTF-8 is read as Windows-1252.
    errors = _WINDOWS_1252 if encoding in ("utf-8-sig", "cp1252") else "strict"
    text = io.TextIOWrapper(stream, encoding, errors, newline="")
    try:
        yield text
    except UnicodeError as error:
        raise Unreadable(
            f"it is not valid {encoding}; name its encoding with --encoding"
        ) from error
    finally:
        if not stream.closed:
            text.detach()


def _utf8_or_windows_1252(start: bytes) -> str:
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(start)
    invalid = len(re.findall("[\udc80-\udcff]", text))
    if not invalid:
        return "utf-8-sig"
    valid = len(text) - len(text.encode("ascii", "ignore")) - invalid
    if valid >= invalid or not _is_foreign(start):
        return "utf-8-sig" if valid >= invalid / 20 else "cp1252"
    from charset_normalizer import from_bytes

    likely = from_bytes(start).best()
    example = likely.encoding if likely else "cp1251"
    raise Unreadable(
        "it is not UTF-8, UTF-16 or Windows-1252; save it as UTF-8, "
        f"or name its encoding (perhaps --encoding {example})"
    )


def _is_foreign(start: bytes) -> bool:
    # Lines that are sound UTF-8 say nothing about the code page of the others.
    legacy = b"\n".join(
        line for line in start.splitlines() if line.decode("utf-8", "ignore").encode() != line
    )
    odd = sum(map(len, _NOT_WESTERN.findall(legacy)))
    return odd > sum(byte > 127 for byte in legacy) / 4
