"""The LoT-insts release: six files whose fields are parted by two tabs."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc

from wildtext.common.errors import WildtextError
from wildtext.common.files import NOT_UTF8, Piece, SourceFile, read_lines
from wildtext.corpus.dumps import scanning
from wildtext.registry import canonical_id

# `flag` marks an open-set string in the OSC mix, and a pair of the same institution in OSV.
GIVEN = pa.schema(
    {
        "role": pa.string(),
        "text": pa.string(),
        "other": pa.string(),
        "label": pa.string(),
        "flag": pa.bool_(),
    }
)
_FILES = {
    "train_part.txt": ("train", ("text", "label")),
    "dev.txt": ("valid", ("text", "label")),
    "csc_test.txt": ("test", ("text", "label")),
    "test_osc.txt": ("osc", ("text", "label", "flag")),
    "dev_osv.txt": ("osv_valid", ("text", "other", "flag")),
    "test_osv.txt": ("osv_test", ("text", "other", "flag")),
}
_LINES_A_BLOCK = 100_000


def release_files(files: Sequence[SourceFile]) -> list[SourceFile]:
    """The release's six files among `files`, or none if its training file is not there."""
    found = [file for file in files if _name(file.url) in _FILES]
    names = [_name(file.url) for file in found]
    if "train_part.txt" not in names:
        return []
    for name in _FILES:
        if names.count(name) != 1:
            raise WildtextError(
                f"the LoT-insts release needs one {name}, and its folder has {names.count(name)}"
            )
    return found


def read_given(piece: Piece) -> Iterator[pa.Table]:
    """A file's well-formed rows, as given."""
    return (given for given, _ in _blocks(piece.url))


def scan_release(piece: Piece) -> Iterator[pa.Table]:
    """A file's labelled strings. The OSC mix adds its open set: the rest is the closed test."""
    role = pc.field("role")
    in_corpus = role.isin(["train", "valid", "test"]) | ((role == "osc") & pc.field("flag"))
    for given, faulty in _blocks(piece.url):
        rows = given.filter(in_corpus)
        size = len(rows)
        kinds, ones = pa.repeat(scanning.LABELLED, size), pa.repeat(1, size)
        columns = [kinds, rows["text"], rows["label"], pa.nulls(size, pa.string()), ones]
        yield pa.table(columns, schema=scanning.SCANNED)
        yield scanning.malformed(faulty)


def _blocks(url: str) -> Iterator[tuple[pa.Table, list[tuple[bytes, str]]]]:
    role, columns = _FILES[_name(url)]
    lines = read_lines(url)
    while block := list(islice(lines, _LINES_A_BLOCK)):
        rows, faulty = [], []
        for line in block:
            try:
                rows.append({"role": role, **_parse(line, columns)})
            except UnicodeDecodeError:
                faulty.append((line, NOT_UTF8))
            except ValueError as fault:
                faulty.append((line, str(fault)))
        yield pa.Table.from_pylist(rows, GIVEN), faulty


def _parse(line: bytes, columns: Sequence[str]) -> dict[str, str | bool]:
    fields = [field.strip() for field in line.decode().split("\t\t")]
    if len(fields) != len(columns):
        raise ValueError(f"{len(fields)} fields, where the file has {len(columns)}")
    if not all(fields):
        raise ValueError("an empty field")
    row: dict[str, str | bool] = dict(zip(columns, fields, strict=True))
    if "label" in row:
        row["label"] = canonical_id(fields[1])
    if "flag" in row:
        if row["flag"] not in ("0", "1"):
            raise ValueError("the last field is neither 0 nor 1")
        row["flag"] = row["flag"] == "1"
    return row


def _name(url: str) -> str:
    return PurePosixPath(url).name.removesuffix(".gz")
