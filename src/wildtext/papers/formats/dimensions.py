"""Dimensions's CSV and Excel. Its other columns of institutions hold its own guesses."""

import re
from itertools import pairwise

from wildtext.papers.correspondence import mark_corresponding, within_limit
from wildtext.papers.paper import Author, Paper, addresses, new_paper, plain, split_list
from wildtext.papers.people import Byline
from wildtext.papers.syntax.rows import Cells, Layout

_MARK = re.compile(r"[();]")


def _paper(cells: Cells) -> Paper:
    names = [name for name in split_list(cells["authors"]) if name]
    raw = plain(cells["authorsrawaffiliation"])
    items = _by_names(raw, names) or [_name_and_rest(item) for item in _outer_items(raw)]
    authors = [Author(name, addresses(_outer_items(rest))) for name, rest in items]
    paper = new_paper(
        cells["title"],
        cells["pubyear"] or cells["publicationdate"],
        authors or [Author(name) for name in names],
        journal=cells["sourcetitle"] or cells["sourcetitleanthologytitle"],
        publisher=cells["publisher"],
        type=cells["documenttype"] or cells["publicationtype"],
        citations=cells["timescited"],
        doi=cells["doi"],
        pmid=cells["pmid"],
        dimensions=cells["publicationid"],
    )
    byline = Byline(paper.authors)
    corresponding = plain(cells["correspondingauthors"] or cells["correspondingauthor"])
    for item in within_limit(paper, _outer_items(corresponding)):
        name, institutions = _name_and_rest(item)
        named = byline.candidates(name)
        # The institutions are Dimensions's guesses, good only for telling namesakes apart.
        mark_corresponding(paper, named, institutions if len(named) > 1 else "")
    return paper


def _by_names(raw: str, names: list[str]) -> list[tuple[str, str]]:
    """Cut "Name (...); Name (...)" at the names, which holds where a parenthesis is unbalanced."""
    if not names or not raw.startswith(f"{names[0]} ("):
        return []
    items, start = [], len(names[0]) + 2
    for name, following in pairwise(names):
        end = raw.find(mark := f"); {following} (", start)
        if end < 0:
            return []
        items.append((name, raw[start:end]))
        start = end + len(mark)
    # The list of names may stop before the addresses do.
    last, *others = _outer_items(f"({raw[start:]}")
    if others and all(other.endswith(")") and "(" in other for other in others):
        return [*items, (names[-1], last[1:-1]), *map(_name_and_rest, others)]
    return [*items, (names[-1], raw[start:].removesuffix(")"))]


def _outer_items(text: str) -> list[str]:
    """Split at the semicolons outside parentheses; at all of them if one is never closed."""
    items, start, depth = [], 0, 0
    for mark in _MARK.finditer(text):
        if mark[0] != ";":
            depth = depth + 1 if mark[0] == "(" else max(depth - 1, 0)
        elif not depth:
            items.append(text[start : mark.start()])
            start = mark.end()
    if depth and "); " not in text:
        return text.split(";")
    return [item.strip() for item in (*items, text[start:]) if item.strip()]


def _name_and_rest(item: str) -> tuple[str, str]:
    name, _, rest = item.partition("(")
    return name.strip(), rest.removesuffix(")")


LAYOUT = Layout(
    [{"authorsrawaffiliation"}, {"publicationid", "pubyear"}, {"dimensionsurl", "title"}],
    "pubyear",
    _paper,
)
