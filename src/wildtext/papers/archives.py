"""The files in a zip archive, read in place. Nothing is unpacked to disk."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePosixPath

from wildtext.common.errors import WildtextError
from wildtext.common.tables import InputFile
from wildtext.papers import limits

_SIGNATURE = b"PK\x03\x04"
# Office documents, workbooks among them, are zip archives that hold one of these.
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED_FLAG = 1
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    UnicodeDecodeError,
    OSError,
)


def is_hidden(name: str) -> bool:
    """Hidden files, macOS's metadata, and the locks that Excel leaves beside a workbook."""
    return name.startswith((".", "~$", "__MACOSX"))


def open_archive(file: InputFile) -> zipfile.ZipFile | None:
    """None if the file is no zip archive, or is a workbook."""
    if not file.start.startswith(_SIGNATURE):
        return None
    stream = file.seekable()
    packed = stream.seek(0, io.SEEK_END)
    try:
        archive = zipfile.ZipFile(stream)
    except _DAMAGE as error:
        raise file.error("the zip archive or workbook is cut short or damaged") from error
    if not _OFFICE_PARTS.isdisjoint(archive.namelist()):
        return None
    if len(archive.infolist()) > limits.MAX_ZIP_FILES:
        raise file.error(f"it holds over {limits.MAX_ZIP_FILES:,} files; unpack it first")
    # zipfile reads no further than the sizes that the archive declares.
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > max(limits.ZIP_ALLOWANCE, limits.MAX_ZIP_RATIO * packed):
        raise file.error(f"it unpacks to over {limits.MAX_ZIP_RATIO} times its size")
    return archive


def members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    files = (member for member in archive.infolist() if not member.filename.endswith("/"))
    shown = (m for m in files if not any(map(is_hidden, PurePosixPath(m.filename).parts)))
    return sorted(shown, key=lambda member: member.filename)


@contextmanager
def open_member(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str, encoding: str | None
) -> Iterator[InputFile]:
    if member.flag_bits & _ENCRYPTED_FLAG or member.compress_type not in _METHODS:
        raise WildtextError(f"{name}: it has a password or an unusual packing; unpack it first")
    try:
        with ExitStack() as cleanup:
            stream = cleanup.enter_context(archive.open(member))
            # Packed twice, a file could swell past the limits.
            if stream.read(2) == b"\x1f\x8b":
                raise WildtextError(f"{name}: gzip inside a zip is not read; unpack it first")
            stream.seek(0)
            yield InputFile(name, stream, encoding, cleanup)
    except _DAMAGE as error:
        raise WildtextError(f"{name}: it is damaged in the zip archive") from error
