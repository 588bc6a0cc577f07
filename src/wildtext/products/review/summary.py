"""An audit's findings as one HTML page."""

from itertools import count, groupby
from pathlib import Path

import numpy as np
import pandas as pd

from wildtext.common.pages import render
from wildtext.products.auditing.audit import Audit
from wildtext.products.catalogue.catalogue import Catalogue
from wildtext.products.catalogue.titles import group_copies

SHOWN = 20
_SUSPECTS = 50
_TITLE_LENGTH = 200


def summary_beside(out: Path) -> Path:
    """`shop.html` for `shop.csv`, or `shop-2.html` if that is anything but an earlier summary."""
    stem = Path(out.name.removesuffix(".gz")).stem
    names = (f"{stem}.html" if number == 1 else f"{stem}-{number}.html" for number in count(1))
    return next(path for path in map(out.with_name, names) if _is_free_or_a_summary(path))


def _is_free_or_a_summary(path: Path) -> bool:
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        return b'href="data:,">\n<title>Audit of ' in file.read(1000).replace(b"\r", b"")


def write_summary(catalogue: Catalogue, audit: Audit, source: str, encoder: str | None) -> str:
    """`audit` has an entry for each product."""
    products = product_table(catalogue, audit)
    flagged = products[products["flagged"]]
    unplaced = products[~products["flagged"] & (products["suggested"] != products["category"])]
    conflicts = conflicting_copies(products)
    return render(
        "wildtext.products.review",
        "audit.html",
        source=source,
        encoder=encoder,
        audit=audit,
        rows=len(catalogue.of_row),
        total=len(catalogue.products),
        untitled=len(catalogue.products) - len(products),
        archived=sum(product.archived for product in catalogue.products),
        classes=int(catalogue.taxonomy.is_kind.sum()),
        flagged=len(flagged),
        suspects=flagged.drop_duplicates(["copies", "category"]).head(_SUSPECTS).to_dict("records"),
        unplaced=len(unplaced),
        suggestions=unplaced.head(SHOWN).to_dict("records"),
        faults=[(kind, list(own)) for kind, own in groupby(audit.faults, lambda one: one.kind)],
        shown=SHOWN,
        pairs=confused_pairs(flagged),
        conflict_count=conflicts["copies"].nunique(),
        conflicts=_largest_conflicts(conflicts),
    )


def product_table(catalogue: Catalogue, audit: Audit) -> pd.DataFrame:
    """The products that have a title, most suspect first. `row` is each one's first."""
    titles = [product.title for product in catalogue.products]
    table = pd.DataFrame(
        {
            "row": np.unique(catalogue.of_row, return_index=True)[1] + 1,
            "title": [title[:_TITLE_LENGTH] for title in titles],
            "category": [label or "" for label in audit.judged_labels],
            "suggested": [label or "" for label in audit.suggested_labels],
            "suspicion": audit.suspicion,
            "flagged": audit.flagged,
            "similar": audit.similar,
            "copies": group_copies(titles),
        }
    )
    return table[table["title"] != ""].sort_values("suspicion", ascending=False, kind="stable")


def confused_pairs(flagged: pd.DataFrame) -> pd.DataFrame:
    """The moves from a category to a suggested one that several products would make."""
    moves = flagged.groupby(["category", "suggested"])["title"].agg(["size", "first"])
    moves = moves[moves["size"] > 1].nlargest(SHOWN, "size").reset_index()
    return moves.set_axis(["Filed under", "Suggested", "Products", "For example"], axis=1)


def conflicting_copies(products: pd.DataFrame) -> pd.DataFrame:
    """The products whose title also stands under another category."""
    filed = products[products["category"] != ""]
    return filed[filed.groupby("copies")["category"].transform("nunique") > 1]


def _largest_conflicts(conflicts: pd.DataFrame) -> list[dict]:
    groups = conflicts.sort_values("row").groupby("copies")
    return [
        {
            "title": group["title"].iloc[0],
            "row": group["row"].iloc[0],
            "categories": group["category"].value_counts().to_dict(),
        }
        for group in map(groups.get_group, groups.size().nlargest(SHOWN).index)
    ]
