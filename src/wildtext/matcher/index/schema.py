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
    REWORDED = 12
    BY_CITY = 13  # the general words, and the city
    CONTRACTED = 14  # in Chinese, Japanese or Korean
    TRANSLATED = 15  # with its place in one of those scripts
    PERSON_INITIALS = 16
    PARENT_RENAMED = 17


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

# No dtype here has padding. A padded one loads from a file as another dtype, and numba would
# compile every kernel again for it.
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
        ("popularity", "f4"),  # a weighted sum of these counts' logarithms
        ("neighbours", "f4"),  # records of its types in its city
        ("types", "u2"),  # a bit for each of TYPES
        ("status", "u1"),
        ("in_wikipedia", "?"),
    ]
)
LINK = np.dtype([("record", "i4"), ("link", "i4")])
NAME = np.dtype(
    [
        ("record", "i4"),
        ("first", "i4"),  # in Index.name_words
        ("length", "i4"),
        ("weight", "f4"),
        ("enough", "f4"),  # the weight that a string must share for the name to be aligned
        ("prior", "f4"),  # the part of the prescore that does not depend on the string
        ("proper_weight", "f4"),
        ("place_weight", "f4"),
        ("sharers", "f4"),  # records that have this very name
        ("holders", "f4"),  # records with a name that contains it: many, if it is generic
        ("seen", "f4"),  # examples that contain it
        ("labelled", "f4"),  # those of them labelled with its record
        ("needed", "f4"),  # those of these that contain no registered name of the record
        ("kind", "u1"),
        ("sector", "u1"),
        ("has_head", "?"),
        ("has_unit", "?"),
    ]
)
NAME_WORD = np.dtype(
    [
        *(("term", "i4"), ("spelling", "u4"), ("weight", "f4"), ("distinction", "f4")),
        *(("role", "u1"), ("letter", "u2"), ("linked", "?")),  # its first letter
    ]
)
# A posting carries the name's next rarest terms, so that most names are ruled out without a cache
# miss on their own rows. `shares` are what each adds to the prescore, this term's last. `slack` and
# the shares of the terms in a string add up to the most by which it can pass LOWEST_PRESCORE.
OTHER_TERMS = 5
POSTING_SCALE = 16  # units of `shares` and `slack` to one of the prescore
NAME_POSTING = np.dtype(
    [
        *(("name", "i4"), ("terms", "i4", OTHER_TERMS)),
        *(("shares", "u1", OTHER_TERMS + 1), ("slack", "i2")),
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
