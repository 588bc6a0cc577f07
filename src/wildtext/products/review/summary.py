"""An audit's findings for a shopkeeper: a few lines, and one HTML page."""

from itertools import count, groupby
from pathlib import Path

import numpy as np
import pandas as pd

from wildtext.common.pages import render
from wildtext.products.auditing.audit import Audit
from wildtext.products.catalogue.catalogue import Catalogue
from wildtext.products.catalogue.titles import group_copies
from wildtext.products.review.suspects import SURE

SHOWN = 20
_MOVES, _EXAMPLES, _NEXT = 40, 4, 15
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


def findings(catalogue: Catalogue, audit: Audit) -> list[str]:
    """`audit` has an entry for each product."""
    products, (low, high) = product_table(catalogue, audit), audit.wrong_share_range
    total, unplaced = len(catalogue.products), products[products["unplaced"]]
    judged, flagged = int((audit.suspicion > 0).sum()), int(audit.flagged.sum())
    lines = [f"{flagged:,} of {total:,} products flagged as probably misfiled."]
    if judged:
        lines.append(f"In all, {low:.1%} to {high:.1%} of the {judged:,} judged may be misfiled.")
    if len(unplaced):
        suggested, sure = (
            (unplaced["suggested"] != "").sum(),
            (unplaced["confidence"] >= SURE).sum(),
        )
        lines.append(
            f"Not judged, as no category says what they are: {len(unplaced):,}. Suggestions: "
            f"{suggested:,}, of which sure: {sure:,}. Nothing fits: {len(unplaced) - suggested:,}."
        )
    if untitled := total - len(products):
        lines.append(f"Not judged, for want of a title: {untitled:,}.")
    return lines


def write_summary(catalogue: Catalogue, audit: Audit, source: str, fast: bool) -> str:
    """`audit` has an entry for each product."""
    products = product_table(catalogue, audit)
    flagged, unplaced = products[products["flagged"]], products[products["unplaced"]]
    moves = sorted(
        (group for _, group in flagged.groupby(["category", "suggested"])),
        key=lambda group: -group["suspicion"].sum(),
    )
    doubted = products[~products["flagged"] & products["similar"].map(bool) & ~products["unplaced"]]
    conflicts = conflicting_copies(products)
    return render(
        "wildtext.products.review",
        "audit.html",
        source=source,
        fast=fast,
        interval=audit.wrong_share_range,
        total=len(catalogue.products),
        judged=int((audit.suspicion > 0).sum()),
        untitled=len(catalogue.products) - len(products),
        archived=sum(product.archived for product in catalogue.products),
        flagged=len(flagged),
        moves=[(len(group), group.head(_EXAMPLES).to_dict("records")) for group in moves[:_MOVES]],
        doubted=doubted.drop_duplicates(["copies", "category"]).head(_NEXT).to_dict("records"),
        unplaced=len(unplaced),
        sure=int((unplaced["confidence"] >= SURE).sum()),
        suggestions=unplaced.nlargest(SHOWN, "confidence").to_dict("records"),
        faults=[(kind, list(own)) for kind, own in groupby(audit.faults, lambda one: one.kind)],
        shown=SHOWN,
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
            "confidence": audit.suggestion_confidence,
            "similar": audit.similar,
            "copies": group_copies(titles),
        }
    )
    # A confidence of 1 with no suspicion: a person has settled it.
    table["unplaced"] = (table["suspicion"] == 0) & (table["confidence"] < 1)
    return table[table["title"] != ""].sort_values("suspicion", ascending=False, kind="stable")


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
