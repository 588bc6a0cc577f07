"""Dumps on disk or on S3: find their files, cut them into pieces, and read a piece's lines."""

import codecs
import glob
import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq

from wildtext.common.errors import WildtextError, import_extra

PIECE_BYTES = 128 * 2**20
BLOCK_BYTES = 24 * 2**20
MAX_LINE_BYTES = 64 * 2**20

NOT_UTF8 = "not UTF-8"

_NOT_DATA = (".", "_", "manifest", "readme", "license", "release_notes", "deleted_ids")
# OpenAlex's guide reads its bucket unsigned, which works whatever state a user's keys are in.
_PUBLIC_BUCKETS = ("openalex",)


@dataclass(frozen=True)
class SourceFile:
    """`version` changes when the file does."""

    url: str
    size: int
    version: str = ""

    @property
    def name(self) -> str:
        return PurePosixPath(self.url).name

    def whole(self) -> "Piece":
        return Piece(self.url, version=self.version)


@dataclass(frozen=True)
class Piece:
    """The lines of a file that begin at or after byte `start` and before byte `end`."""

    url: str
    start: int = 0
    end: int | None = None
    version: str = ""


def list_files(source: Path | str) -> list[SourceFile]:
    """The data files that a path, folder, glob or s3:// URL names, in order."""
    source = str(source)
    with _naming_failures(source):
        filesystem, path = _filesystem(source)
        if filesystem.isfile(path):
            found = {path: filesystem.info(path)}
        else:
            roots = [path] if filesystem.isdir(path) else _matches(filesystem, path)
            found = dict(file for root in roots for file in _files_under(filesystem, root))
        if not found:
            raise WildtextError(f"{source} does not exist or holds no data files")
        return [_described(source, name, found[name]) for name in sorted(found)]


def list_siblings(url: str) -> list[str]:
    """The URLs of all that is in the same folder as the file at `url`."""
    folder = url.rpartition("/")[0]
    with _naming_failures(url):
        filesystem, path = _filesystem(folder or "/")
        names = (PurePosixPath(entry).name for entry in filesystem.ls(path, detail=False))
        return [f"{folder}/{name}" for name in sorted(names)]


def local_copy(url: str, folder: Path) -> Path:
    """The file itself if it is on disk, or else a copy of it in `folder`."""
    if "://" not in url:
        return Path(url)
    target = folder / PurePosixPath(url.partition("://")[2])
    target.parent.mkdir(parents=True, exist_ok=True)
    with _naming_failures(url):
        filesystem, path = _filesystem(url)
        filesystem.get_file(path, str(target))
    return target


@contextmanager
def open_unpacked(url: str) -> Iterator[IO[bytes]]:
    """Open a file for reading, through gzip if its content says so."""
    with _naming_failures(url):
        filesystem, path = _filesystem(url)
        with filesystem.open(path, "rb") as stream:
            magic = stream.read(2)
            stream.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream) if magic == b"\x1f\x8b" else stream)


@contextmanager
def open_parquet(url: str) -> Iterator[pq.ParquetFile]:
    with open_unpacked(url) as stream:
        try:
            parquet = pq.ParquetFile(stream)
        except pa.ArrowInvalid as error:
            raise WildtextError(f"{url} is not Parquet, or is cut short") from error
        yield parquet


def is_parquet(url: str) -> bool:
    return first_bytes(url, 4) == b"PAR1"


def first_bytes(url: str, size: int = 2**18) -> bytes:
    with open_unpacked(url) as stream:
        return stream.read(size).removeprefix(codecs.BOM_UTF8)


def line_pieces(file: SourceFile, piece_bytes: int = PIECE_BYTES) -> list[Piece]:
    """Cut a text file so that workers can share it. Gzip and Parquet files cannot be cut."""
    if file.size <= piece_bytes:
        return [file.whole()]
    with open_unpacked(file.url) as stream:
        if isinstance(stream, gzip.GzipFile) or stream.read(4) == b"PAR1":
            return [file.whole()]
    starts = range(0, file.size, piece_bytes)
    return [Piece(file.url, start, start + piece_bytes, file.version) for start in starts]


def line_blocks(piece: Piece, block_bytes: int = BLOCK_BYTES) -> Iterator[bytes]:
    """A piece's bytes, in blocks of whole lines that each end in a line feed."""
    with open_unpacked(piece.url) as stream:
        if piece.start:
            stream.seek(piece.start - 1)
            _rest_of_line(stream, piece.url)
        while piece.end is None or stream.tell() < piece.end:
            at_start = stream.tell() == 0
            left = block_bytes if piece.end is None else piece.end - stream.tell()
            block = stream.read(min(block_bytes, left))
            if not block:
                return
            if not block.endswith(b"\n"):
                block += _rest_of_line(stream, piece.url)
            yield _checked_start(block, piece.url) if at_start else block


def read_lines(url: str) -> Iterator[bytes]:
    """A file's lines that are not blank, without their endings."""
    for block in line_blocks(Piece(url)):
        yield from (line.rstrip(b"\r") for line in block.split(b"\n") if line.strip())


def _checked_start(block: bytes, url: str) -> bytes:
    if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise WildtextError(f"{url} is UTF-16; a dump must be UTF-8, as published")
    if block.count(b"\r", 0, block.index(b"\n")) > 10:
        raise WildtextError(f"{url} ends its lines in CR alone; a dump must use LF or CR LF")
    return block.removeprefix(codecs.BOM_UTF8)


def _rest_of_line(stream: IO[bytes], url: str) -> bytes:
    # Not readline(limit): fsspec's remote files do not take a limit.
    rest = bytearray()
    while len(rest) < MAX_LINE_BYTES:
        more = stream.readline(4096) if isinstance(stream, gzip.GzipFile) else stream.read(4096)
        line, ending, beyond = more.partition(b"\n")
        rest += line
        if beyond:
            stream.seek(-len(beyond), 1)
        if ending or not more:
            return bytes(rest) + b"\n"
    raise WildtextError(f"{url} has a line of more than {MAX_LINE_BYTES // 2**20} MB")


def _matches(filesystem: Any, pattern: str) -> Iterator[str]:
    """Brackets in the name of a folder that exists are no part of a glob."""
    folder = next(
        (str(p) for p in PurePosixPath(pattern).parents[:-1] if filesystem.isdir(str(p))), ""
    )
    return filter(_is_data, filesystem.glob(glob.escape(folder) + pattern.removeprefix(folder)))


def _files_under(filesystem: Any, root: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, details in filesystem.find(root, detail=True).items():
        inside = PurePosixPath(name).relative_to(root).parts
        if name.endswith("/") or not all(map(_is_data, inside)):
            continue
        if details.get("islink") and filesystem.isdir(name) and name != root:
            yield from _files_under(filesystem, name)
        else:
            yield name, details


def _is_data(path: str) -> bool:
    return not PurePosixPath(path).name.lower().startswith(_NOT_DATA)


def _filesystem(url: str) -> tuple[Any, str]:
    if url.startswith("s3://"):
        import_extra("s3fs", "s3")
        unsigned = url.split("/")[2] in _PUBLIC_BUCKETS or not _has_aws_credentials()
        return fsspec.url_to_fs(url, anon=unsigned, use_listings_cache=False)
    if "://" in url:
        raise WildtextError(f"{url}: a source is a path, a folder, a glob or an s3:// URL")
    return fsspec.filesystem("file"), Path(url).absolute().as_posix()


@cache
def _has_aws_credentials() -> bool:
    return import_extra("botocore.session", "s3").get_session().get_credentials() is not None


def _described(source: str, name: str, details: dict[str, Any]) -> SourceFile:
    if source.startswith("s3://"):
        return SourceFile(f"s3://{name}", details["size"], details.get("ETag", ""))
    status = Path(name).stat()  # of a link's target
    return SourceFile(name, status.st_size, f"{status.st_size} {status.st_mtime_ns}")


@contextmanager
def _naming_failures(url: str) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise WildtextError(f"{url} is damaged or cut short: {error}") from error
    except Exception as error:
        # botocore is optional, so its errors are known by their module.
        if not isinstance(error, OSError) and "botocore" not in type(error).__module__:
            raise
        raise WildtextError(f"{url} cannot be read: {error}") from error
