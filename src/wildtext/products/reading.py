"""A user's table of products, read whole, because an audit gives back every row in a new order."""

from pathlib import Path
from typing import Any

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Table, open_table
from wildtext.products.catalogue import Catalogue, check_row_count, cut_path
from wildtext.products.columns import category_column, title_column


def read_catalogue(
    source: Path | str,
    text: str | None,
    label: str | None,
    depth: int | None = None,
    **layout: Any,
) -> tuple[Table, list[list[str]], Catalogue]:
    """The table's description, its rows, and the catalogue in two of its columns."""
    wanted = title_column(text, "--text"), category_column(label, "--label")
    rows: list[list[str]] = []
    with open_table(source, *wanted, **layout) as table:
        title_at, label_at = table.position["title"], table.position["category"]
        if title_at == label_at:
            raise WildtextError("--text and --label name the same column")
        for batch in table.batches(65_536):
            rows += batch
            check_row_count(len(rows))
    labels = [row[label_at] for row in rows]
    if depth:
        labels = [cut_path(path, depth) for path in labels]
    try:
        return table, rows, Catalogue.check([row[title_at] for row in rows], labels)
    except WildtextError as error:
        raise WildtextError(f"{table.name}: {error}") from error
