"""From files and folders to papers, with an account of whatever could not be read."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.common.tables import Column, InputFile, open_input, unshaped_rows
from wildtext.papers.archives import is_hidden, members, open_archive, open_member
from wildtext.papers.formats import (
    dimensions,
    embase,
    ieee,
    lens,
    medline,
    openalex,
    scopus,
    web_of_science,
)
from wildtext.papers.merging import Merge, merge
from wildtext.papers.paper import Paper, Records, UnusableExport
from wildtext.papers.recognition import export_format
from wildtext.papers.syntax.rows import read_rows

logger = logging.getLogger(__name__)

_LAYOUTS = (
    dimensions.LAYOUT,
    ieee.LAYOUT,
    web_of_science.EXCEL,
    web_of_science.TAGS,
    medline.CSV,
    embase.CSV,
    openalex.CSV,
    openalex.CSV_OF_GUESSES,
    lens.CSV,
    scopus.LAYOUT,
)
_IN_ANY_HEADER = (
    Column("title", usual=("title", "article title", "document title", "ti", "display_name")),
    Column("authors", usual=("authors", "au", "author names")),
)
_NO_EXPORT = "this is no export"
_MOST_NAMED = 100
_SOURCES = (
    "Web of Science, Scopus, PubMed, Embase, Ovid, Dimensions, IEEE Xplore, Crossref, DataCite, "
    "OpenAlex, the Lens, JATS or GROBID"
)

Sources = Iterable[Path | str] | Path | str


@dataclass
class Exports:
    """The papers of some exports, each once. `damage` names what was not read, or not whole."""

    papers: list[Paper] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    records: int = 0
    damage: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # each as "name: why it is no export"
    merges: list[Merge] = field(default_factory=list)

    @property
    def without_address(self) -> int:
        return sum(not paper.has_address for paper in self.papers)


def read_exports(sources: Sources, encoding: str | None = None) -> Exports:
    """Read files, folders and zip archives. In the last two, what is no export is skipped."""
    exports = Exports()
    with progress(None, "Reading", unit=" records") as bar:
        for source, is_named in _files(sources):
            before = len(exports.papers) + len(exports.damage)
            try:
                with open_input(source, encoding) as file:
                    for paper in papers_in(file, exports.damage, exports.skipped, encoding):
                        exports.papers.append(paper)
                        bar.update()
            except WildtextError as error:
                if is_named:
                    raise
                exports.skipped.append(str(error))
            if len(exports.papers) + len(exports.damage) > before:
                exports.files.append(source)
    if not exports.papers:
        raise WildtextError(_why_nothing(exports.damage, exports.skipped))
    note_problems(exports.damage, exports.skipped)
    _note_files_without_addresses(exports.papers)
    exports.records = len(exports.papers)
    exports.papers, exports.merges = merge(exports.papers)
    return exports


def _files(sources: Sources) -> list[tuple[str, bool]]:
    """Each file once, and whether the user named it."""
    files: dict[str, tuple[str, bool]] = {}
    for source in [sources] if isinstance(sources, Path | str) else sources:
        is_folder = Path(source).is_dir()
        for name in _files_in(Path(source)) if is_folder else [str(source)]:
            files.setdefault(os.path.realpath(name), (name, not is_folder))
    return list(files.values())


def _files_in(folder: Path) -> Iterator[str]:
    for path in sorted(folder.iterdir()):
        if is_hidden(path.name):
            continue
        if path.is_file():
            yield str(path)
        elif path.is_dir() and not path.is_symlink():
            yield from _files_in(path)


def papers_in(
    file: InputFile,
    damage: list[str],
    skipped: list[str] | None = None,
    encoding: str | None = None,
) -> Iterator[Paper]:
    """The records of an export or a zip of them. Raises only if the file is neither.

    Whatever goes wrong in an export is added to `damage`, and a zip's other files to `skipped`.
    """
    archive = open_archive(file)
    if archive is None:
        yield from _papers_in_export(file, damage)
        return
    others, is_export = [], False
    for member in members(archive):
        try:
            with open_member(archive, member, f"{file.name}/{member.filename}", encoding) as inner:
                for paper in _papers_in_export(inner, damage):
                    is_export = True
                    yield paper
        except WildtextError as error:
            others.append(str(error))
    if not is_export:
        raise file.error(_why_nothing([], others))
    (damage if skipped is None else skipped).extend(others)


def _papers_in_export(file: InputFile, damage: list[str]) -> Iterator[Paper]:
    if not file.start.strip():
        raise file.error("it is empty")
    format = export_format(file.start)
    is_export, count = format not in (None, "other_json"), 0
    caveats: dict[str, list[str]] = defaultdict(list)
    try:
        for record in _records(file, format):
            if isinstance(record, Paper):
                is_export, count = True, count + 1
                record.source_file = file.name
                if record.caveat:
                    caveats[record.caveat].append(record.doi or f"record {count}")
                yield record
            elif format == "other_json" and not is_export:
                break
            else:
                is_export = True
                damage.append(f"{file.name}, {record.where}: {record.cause}")
    except WildtextError as error:
        cause = str(error).removeprefix(f"{file.name}: ")
        if not is_export or (isinstance(error, UnusableExport) and not count):
            raise file.error(cause) from error
        damage.append(f"{file.name}, from record {count + 1} on: {cause}")
    if not is_export:
        raise file.error(f"{_NO_EXPORT} from {_SOURCES}; for a table, use `wildtext match`")
    if not count and not (damage and damage[-1].startswith(file.name)):
        damage.append(f"{file.name}: it holds no records")
    for caveat, papers in caveats.items():
        damage.append(f"{file.name}, {len(papers):,} record(s) ({_some(papers)}): {caveat}")
    for note in file.notes:
        logger.warning("%s: %s", file.name, note)


def _records(file: InputFile, format: str | None) -> Records:
    if format is None:
        yield from read_rows(unshaped_rows(file, *_IN_ANY_HEADER), _LAYOUTS)
    elif format == "web_of_science":
        if "FN OpenAlex" in file.opening:
            raise UnusableExport(openalex.ONLY_GUESSES)
        yield from web_of_science.read_plain(file.text())
    elif format == "web_of_science_tabs":
        yield from web_of_science.read_tabs(file.text())
    elif format.endswith("json"):
        from wildtext.papers.formats import works

        yield from works.read(file.text(), file.start)
    else:
        # Each has a parser of its own to import.
        yield from import_module(f"wildtext.papers.formats.{format}").read(file.text())


def _why_nothing(damage: list[str], skipped: list[str]) -> str:
    others, unread = _split_skipped(skipped)
    if damage or unread:
        return f"no paper could be read: {(damage or unread)[0]}"
    return f"found no export from {_SOURCES}" + (f" among {_some(others)}" if others else "")


def _split_skipped(skipped: list[str]) -> tuple[list[str], list[str]]:
    """The names of the files that are no exports, and the messages of the rest."""
    parts = [line.partition(f": {_NO_EXPORT}") for line in skipped]
    return [name for name, mark, _ in parts if mark], [line for line, mark, _ in parts if not mark]


def note_problems(damage: list[str], skipped: list[str]) -> None:
    others, unread = _split_skipped(skipped)
    if others:
        logger.warning("skipped %d file(s) that hold no export: %s", len(others), _some(others))
    lines = [*(f"skipped {line}" for line in unread), *damage]
    for line in lines[:_MOST_NAMED]:
        logger.warning("%s", line)
    if len(lines) > _MOST_NAMED:
        logger.warning("and %d more skipped file(s) or damaged record(s)", len(lines) - _MOST_NAMED)


def _note_files_without_addresses(papers: list[Paper]) -> None:
    found: dict[str, list[bool]] = {}
    for paper in papers:
        found.setdefault(paper.source_file, []).append(paper.has_address)
    # A file of one paper may well have none.
    if bare := [name for name, each in found.items() if len(each) > 1 and not any(each)]:
        logger.warning("no address in %s; export the full record, with affiliations", _some(bare))


def _some(names: list[str]) -> str:
    return ", ".join(names[:10]) + (", ..." if len(names) > 10 else "")
