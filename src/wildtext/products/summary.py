"""An audit's findings as one HTML page."""

from itertools import count
from pathlib import Path

import pandas as pd

from wildtext.common.pages import render
from wildtext.products.auditing import Audit
from wildtext.products.catalogue import Catalogue
from wildtext.products.titles import group_copies

SHOWN = 20
_EXAMPLES = 3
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
    rows = judged_rows(catalogue, audit)
    flagged = rows[rows["flagged"]]
    conflicts = conflicting_copies(rows)
    examples = flagged.drop_duplicates("copies").head(SHOWN)
    return render(
        "wildtext.products",
        "audit.html",
        source=source,
        encoder=encoder,
        total=len(catalogue.titles),
        judged=len(rows),
        untitled=int((~catalogue.has_title).sum()),
        unlabelled=int((catalogue.has_title & ~catalogue.complete).sum()),
        classes=rows["category"].nunique(),
        flagged=len(flagged),
        wrong_share=audit.wrong_share,
        pairs=confused_pairs(flagged),
        categories=suspect_categories(rows),
        conflict_count=conflicts["copies"].nunique(),
        conflicts=_largest_conflicts(conflicts),
        examples=examples[["row", "title", "category", "suggested", "suspicion"]],
    )


def judged_rows(catalogue: Catalogue, audit: Audit) -> pd.DataFrame:
    """The rows with a title and a label, most suspect first."""
    rows = pd.DataFrame(
        {
            "row": range(1, len(catalogue.titles) + 1),
            "title": [title[:_TITLE_LENGTH] for title in catalogue.titles],
            "category": list(map(str, catalogue.labels)),
            "suggested": list(map(str, audit.suggested_labels)),
            "suspicion": audit.suspicion,
            "flagged": audit.flagged,
        }
    )[catalogue.complete]
    rows["copies"] = group_copies(catalogue.products.titles)
    return rows.sort_values("suspicion", ascending=False, kind="stable")


def confused_pairs(flagged: pd.DataFrame) -> list[dict]:
    """The commonest moves from a category to a suggested one, each with examples."""
    pairs = flagged.groupby(["category", "suggested"])
    return [
        {
            "category": category,
            "suggested": suggested,
            "rows": size,
            "examples": pairs.get_group((category, suggested))
            .drop_duplicates("copies")
            .head(_EXAMPLES)
            .to_dict("records"),
        }
        for (category, suggested), size in pairs.size().nlargest(SHOWN).items()
    ]


def suspect_categories(rows: pd.DataFrame) -> pd.DataFrame:
    counts = rows.groupby("category")["flagged"].agg(rows="size", flagged="sum")
    worst = counts[counts["flagged"] > 0].nlargest(SHOWN, "flagged")
    return worst.assign(share=worst["flagged"] / worst["rows"]).reset_index()


def conflicting_copies(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows whose title also stands under another category."""
    return rows[rows.groupby("copies")["category"].transform("nunique") > 1]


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
