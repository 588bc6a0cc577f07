"""Finding a correspondence address among a paper's addresses, which word it differently."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

from anyascii import anyascii

from wildtext.papers import limits
from wildtext.papers.paper import Address, Author, Paper

# A capital starts a word, since Scopus can glue the country on: "Academy of ForestryChina".
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_FILLERS = frozenset(("and", "de", "for", "of", "the"))
_STEM_LETTERS = 4  # so that Web of Science's "Univ" agrees with "University"
_LEAST_OVERLAP = 0.5
_MOST_COMPARED = 1000

_Entry = TypeVar("_Entry")


def within_limit(paper: Paper, entries: list[_Entry]) -> list[_Entry]:
    """The paper's entries on correspondence that are read. A cut is noted on the paper."""
    if len(entries) > limits.MAX_CORRESPONDENCE:
        paper.caveat = f"only {limits.MAX_CORRESPONDENCE} correspondence addresses are read"
    return entries[: limits.MAX_CORRESPONDENCE]


def mark_corresponding(paper: Paper, authors: Sequence[Author], text: str = "") -> None:
    """Mark the authors, and the address of theirs that `text` rewords; without `text`, all.

    `authors` may be namesakes, of whom those at that address are marked. If they have no
    addresses, it is looked for among the paper's. No address is ever added.
    """
    own = [address for author in authors for address in author.addresses]
    if not text:
        found = own
    elif own:
        found = nearest(text, own)
    else:
        found = [a for a in nearest(text, paper.addresses) if _overlap(text, a) >= _LEAST_OVERLAP]
    mark_addresses(paper, authors, found)


def mark_addresses(paper: Paper, authors: Sequence[Author], found: list[Address]) -> None:
    """Mark the addresses, and of several namesakes those who are at one of them."""
    paper.correspondence.update(found)
    if len(authors) == 1 and authors[0].addresses:
        authors[0].is_corresponding = True
        return
    is_at = set(found).intersection
    marked = [author for author in authors if len(authors) == 1 or is_at(author.addresses)]
    if not any(author.addresses for author in marked):
        # The name is unknown or has no address. Whoever is at the address stands for it.
        marked += [author for author in paper.authors if is_at(author.addresses)][:1]
    for author in marked:
        author.is_corresponding = True


def nearest(text: str, listed: list[Address]) -> list[Address]:
    """The addresses with the highest Jaccard similarity to `text`, over word stems."""
    if len(listed) < 2:
        return listed
    if same := [address for address in listed if address.text == text]:
        return same
    stems = _stems(text)
    scores = {}
    for address in listed[:_MOST_COMPARED]:
        others = _stems(address.text)
        scores[address] = len(stems & others) / (len(stems | others) or 1)
    best = max(scores.values())
    return [address for address, score in scores.items() if score == best]


def _overlap(text: str, address: Address) -> float:
    stems, others = _stems(text), _stems(address.text)
    return len(stems & others) / (min(len(stems), len(others)) or 1)


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    words = _WORD.findall(text if text.isascii() else anyascii(text))
    return frozenset(word[:_STEM_LETTERS].lower() for word in words) - _FILLERS
