"""Tell which kind of source holds the labelled strings, and plan how to scan it."""

import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc

from wildtext.common.errors import WildtextError
from wildtext.common.files import (
    Piece,
    SourceFile,
    first_bytes,
    line_pieces,
    list_files,
    list_siblings,
    local_copy,
)
from wildtext.corpus.dumps import lotinsts_release, mag, openalex, scanning
from wildtext.registry.formats.mag import is_affiliations_line
from wildtext.registry.labelled import labelled_batches

Format = Literal["mag", "openalex", "table", "lotinsts"]
Scanner = Callable[[Piece], Iterator[pa.Table]]

_MAG_MENTIONS = re.compile(r"paperauthoraffiliations", re.IGNORECASE)
_MAG_AFFILIATIONS = re.compile(r"(?<![a-z])affiliations\.(txt|tsv)", re.IGNORECASE)


@dataclass(frozen=True)
class MentionSource:
    format: Format
    files: list[SourceFile]

    def affiliations(self) -> str:
        """The Affiliations.txt that lies beside MAG's mentions."""
        for url in list_siblings(self.files[0].url):
            if _MAG_AFFILIATIONS.search(url.rpartition("/")[2]):
                return url
        raise WildtextError(
            f"{self.files[0].url} has no Affiliations.txt beside it; name it in sources.registry"
        )

    def pieces(self) -> list[Piece]:
        """Parts that can be scanned apart: dumps of lines are cut, and other files stay whole."""
        if self.format in ("table", "lotinsts"):
            return [file.whole() for file in self.files]
        return [piece for file in self.files for piece in line_pieces(file)]

    def scanner(self, by_ror: bool, table_options: Mapping[str, Any]) -> Scanner:
        scanners: dict[Format, Scanner] = {
            "mag": mag.scan_mentions,
            "openalex": partial(openalex.scan_works, by_ror=by_ror),
            "table": partial(scan_table, options=table_options),
            "lotinsts": lotinsts_release.scan_release,
        }
        return scanners[self.format]


def find_mentions(source: Path | str, format: Format | None = None) -> MentionSource:
    """Without a `format`, go by the names of MAG's and the release's files, then by content."""
    files = list_files(source)
    if format in (None, "lotinsts") and (release := lotinsts_release.release_files(files)):
        return MentionSource("lotinsts", release)
    if format == "lotinsts":
        raise WildtextError(f"{source} is not the LoT-insts release: it has no train_part.txt")

    if format in (None, "mag") and (named := [f for f in files if _MAG_MENTIONS.search(f.name)]):
        return MentionSource("mag", named)
    filled = [file for file in openalex.snapshot_parts(files) or files if file.size]
    if not filled:
        raise WildtextError(f"the corpus is empty: {source} has no rows")
    return MentionSource(format or _format_of(filled[0].url), filled)


def scan_table(piece: Piece, options: Mapping[str, Any]) -> Iterator[pa.Table]:
    """A user's labelled table. Here, unlike in a dump, no id means that the string names none."""
    with tempfile.TemporaryDirectory() as folder:
        for batch in labelled_batches(local_copy(piece.url, Path(folder)), **options):
            blank = pc.equal(pc.utf8_trim_whitespace(batch["text"]), "")
            columns = [
                pc.if_else(blank, scanning.NO_STRING, scanning.LABELLED),
                batch["text"],
                pc.binary_join(batch["ids"], scanning.SEPARATOR),
                pa.nulls(len(batch), pa.string()),
                batch["count"],
            ]
            yield pa.table(columns, schema=scanning.SCANNED)


def _format_of(url: str) -> Format:
    if openalex.holds_works(url):
        return "openalex"
    start = first_bytes(url)
    if is_affiliations_line(start.partition(b"\n")[0]):
        raise WildtextError(
            f"{url} is MAG's list of institutions; name PaperAuthorAffiliations.txt"
        )
    # MAG's files have no header, so a user's table of as many columns is not taken for one.
    return "mag" if start[:1].isdigit() and mag.mention_width(start) else "table"
