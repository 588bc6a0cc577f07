"""The files that `match` and `cluster` are given, as one table."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wildtext.cli.options import say
from wildtext.common.errors import WildtextError

if TYPE_CHECKING:
    from wildtext.common.tables import InputFile, Table


@contextmanager
def open_affiliations(
    sources: Sequence[str],
    texts: Sequence[str],
    city: str | None = None,
    country: str | None = None,
    encoding: str | None = None,
    **layout: Any,
) -> Iterator["Table"]:
    from wildtext.common.tables import join_tables, open_input, open_table
    from wildtext.matcher.tables.columns import wanted_columns

    wanted = wanted_columns(texts, city, country)
    with ExitStack() as stack:
        tables = []
        for source in dict.fromkeys(sources):
            _check_is_file(source)
            file = stack.enter_context(open_input(source, encoding))
            if layout.get("delimiter") is None and _is_read_as_export(file, bool(texts)):
                from wildtext.papers.addresses import address_table

                say(f"Reading each address in {file.name}; for a ranking, use `wildtext papers`")
                tables.append(address_table(file, wanted))
                continue
            table = stack.enter_context(open_table(file, *wanted, **layout))
            if not texts and len(table.columns) > 1:
                say(f"Reading the column {table.columns[table.position['text']]!r} of {table.name}")
            tables.append(table)
        yield join_tables(tables, "source_file")


def _is_read_as_export(file: "InputFile", names_a_column: bool) -> bool:
    from wildtext.papers.recognition import export_format, is_export

    is_also_a_table = export_format(file.start) in ("json", "web_of_science_tabs")
    return is_export(file.start) and not (is_also_a_table and names_a_column)


def _check_is_file(source: str) -> None:
    if source == "-" and sys.stdin.isatty():
        say("Type one affiliation a line, then Ctrl-D.")
    elif " " in source and "/" not in source and not _could_be_file(source):
        raise WildtextError(
            f"{source[:80]}: no such file; to match a string, run: echo '...' | wildtext match -"
        )


def _could_be_file(source: str) -> bool:
    return len(source) < 200 and (Path(source).exists() or Path(source).suffix[1:].isalnum())
