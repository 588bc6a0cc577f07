"""The arrays of an index."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from wildtext.matcher.compiled.arrays import Floats, Ragged, Rows
from wildtext.matcher.index.gazetteer import LOCATION, Gazetteer
from wildtext.matcher.index.vocabulary import Vocabulary


class Kind(IntEnum):
    """Where a name comes from."""

    DISPLAY = 0
    LABEL = 1
    ALIAS = 2
    ACRONYM = 3
    LEARNED = 4  # a piece of the examples
    # The rest are derived from the registry's names.
    WITHOUT_COUNTRY = 5
    WITHOUT_PLACE = 6
    WITHOUT_PARENT = 7
    WITHOUT_PERSON = 8
    PART = 9
    INITIALS = 10  # for the first words
    ALL_INITIALS = 11


class Link(IntEnum):
    PARENT = 0
    CHILD = 1
    RELATED = 2
    SUCCESSOR = 3
    GRANDPARENT = 4
    GRANDCHILD = 5
    PREDECESSOR = 6


TYPES = ("education", "healthcare", "company", "facility", "government", "nonprofit", "funder")
STATUSES = ("active", "inactive", "withdrawn")

RECORD = np.dtype(
    [
        *LOCATION,
        ("examples", "f4"),
        ("names", "f4"),
        ("children", "f4"),
        ("parents", "f4"),
        ("related", "f4"),
        ("funder_ids", "f4"),  # a large funder has many
        ("external_ids", "f4"),  # their kinds, GRID's aside
        ("renown", "f4"),  # all these counts in one
        ("types", "u1"),  # a bit for each of TYPES
        ("status", "u1"),
        ("in_wikipedia", "?"),
    ],
    align=True,
)
LINK = np.dtype([("record", "i4"), ("link", "u1")], align=True)
NAME = np.dtype(
    [
        ("record", "i4"),
        ("first", "i4"),  # in Index.name_words
        ("length", "i4"),
        ("weight", "f4"),
        ("enough", "f4"),  # the weight that a string must hold for the name to be aligned with it
        ("proper_weight", "f4"),
        ("place_weight", "f4"),
        ("sharers", "f4"),  # records that the registry gives this name
        ("holders", "f4"),  # records with a name that holds it: many, if it is generic
        ("seen", "f4"),  # examples that hold it
        ("labelled", "f4"),  # those of them labelled with its record
        ("needed", "f4"),  # those of these that hold no name of the record from the registry
        ("kind", "u1"),
        ("sector", "u1"),
        ("has_head", "?"),
        ("has_unit", "?"),
    ],
    align=True,
)
NAME_WORD = np.dtype(
    [("term", "i4"), ("spelling", "u4"), ("weight", "f4"), ("role", "u1"), ("linked", "?")],
    align=True,
)
# A name under one of its terms, with its two weightiest other terms and each one's share of its
# weight. `slack` is the share of all the rest, less the share that is enough.
NAME_POSTING = np.dtype(
    [
        *((field, "i4") for field in ("name", "second", "third")),
        *((field, "f4") for field in ("share", "second_share", "third_share", "slack")),
    ]
)
# `share` of a record's examples hold the term; `value` is its entry in the record's unit vector.
PROFILE_TERM = np.dtype([("term", "i4"), ("share", "f4"), ("value", "f4")])
PROFILE_POSTING = np.dtype([("record", "i4"), ("value", "f4")])


@dataclass(frozen=True)
class Index:
    vocabulary: Vocabulary
    gazetteer: Gazetteer
    identifiers: Ragged  # a hash table from the keys of ids and domains to records
    records: Rows
    links: Ragged  # by record, sorted by the other record
    names: Rows
    name_words: Rows
    name_postings: Ragged  # by term
    profiles: Ragged  # by record
    profile_postings: Ragged  # by term
    examples: Ragged  # by record: the terms of some examples, each example ended by -1
    totals: Floats  # (records, examples, names from the registry)
