"""What the categories' names say about a title, which no wrong label can change.

A mistake made for every product of a kind looks right to any model trained on the labels. But
when titles that say "fridge freezer" stand under Fridges, and those that say "fridge" under
Fridge Freezers, the names give it away.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from wildtext.products.arrays import Integers
from wildtext.products.catalogue.labels import stems

NO_CLASS = -1

# A name is in doubt if this share of the titles that give it stand under other categories.
_DOUBTFUL_SHARE = 0.05
_DOUBTFUL_TITLES = 5
# Titles commonly say a name if they give it this often, for each row of its class.
_COMMON_USE = 0.25

_LEVEL_BREAK = re.compile(r"[>»›|]|\s/\s")
_LIST_BREAK = re.compile(r"[&,/]|\band\b", re.IGNORECASE)

Phrase = tuple[str, ...]


def mentions(titles: Sequence[str], categories: Sequence[str]) -> list[set[int]]:
    """The classes that each title names. "Fridge freezer" names neither Fridges nor Freezers."""
    owners: dict[Phrase, set[int]] = defaultdict(set)
    for label, category in enumerate(categories):
        for part in _LIST_BREAK.split(_LEVEL_BREAK.split(category)[-1]):
            if phrase := stems(part):
                owners[phrase].add(label)
    longest = {phrase[0]: len(phrase) for phrase in sorted(owners, key=len)}
    found = []
    for title in titles:
        said, named, start = stems(title), set(), 0
        while start < len(said):
            size = longest.get(said[start], 0)
            while size and said[start : start + size] not in owners:
                size -= 1
            # A name that two classes share, such as "Accessories", tells nothing.
            if size and len(owner := owners[said[start : start + size]]) == 1:
                named |= owner
            start += size or 1
        found.append(named)
    return found


def class_named(titles: Sequence[str], labels: Integers, categories: Sequence[str]) -> Integers:
    """Each title's label if it names that; else the one other class that it names, if any."""
    return np.array(
        [
            label if label in found else min(found) if len(found) == 1 else NO_CLASS
            for label, found in zip(labels, mentions(titles, categories), strict=True)
        ]
    )


def overruling(named: Integers, labels: Integers, classes: int) -> Integers:
    """The class that each title names, where that is better evidence than its label.

    "Laptop sleeve" is rightly under Bags. So a name overrules a label only where the confusion
    runs both ways, and where titles commonly say the label's name too.
    """
    gives_name = named != NO_CLASS
    said = np.bincount(named[gives_name], minlength=classes)
    elsewhere = np.bincount(named[gives_name & (named != labels)], minlength=classes)
    doubtful = elsewhere >= np.maximum(_DOUBTFUL_SHARE * said, _DOUBTFUL_TITLES)
    open_to_doubt = doubtful & (said >= _COMMON_USE * np.bincount(labels, minlength=len(said)))
    return np.where(gives_name & doubtful[named] & open_to_doubt[labels], named, NO_CLASS)
