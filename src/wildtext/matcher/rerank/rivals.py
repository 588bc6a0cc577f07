"""How each candidate stands against the others for the same string."""

from typing import NamedTuple

import numpy as np

from wildtext.common.kernels import kernel, step
from wildtext.matcher.compiled.arrays import Floats, Indices, Ragged, Row, Rows
from wildtext.matcher.index.schema import Link

# Each is the best score among the other candidates of some kind. Two candidates overlap if their
# mentions share a token; one without a mention overlaps all.
_KINDS = (
    *("any", "same_words", "overlapping", "containing", "contained", "before", "after"),
    *("parent_apart", "parent_overlapping", "child_apart", "child_overlapping"),
    *("related_apart", "related_overlapping", "successor", "predecessor"),
    *("adjoining", "same_city", "same_country", "other_country"),
    *("exact_overlapping", "exact_containing", "joint_child"),
)
RIVALS = np.dtype(
    [
        *((kind, "f4") for kind in _KINDS),
        ("better", "f4"),  # how many score higher
        ("total_overlapping", "f4"),
        ("total_apart", "f4"),
        ("lead", "f4"),  # over the best overlapping one
        ("outweighed", "f4"),  # the most word weight that an overlapping one matches beyond its own
        ("outnumbered", "f4"),  # the same excess, in popularity
    ]
)
SHORTLISTED = np.dtype(
    [
        *((field, "i4") for field in ("record", "first", "last", "segment")),
        ("city", "u4"),
        ("country", "u4"),
        ("exact", "u2"),  # named word for word
        ("joint", "u2"),  # has several parents
        ("explained", "f4"),
        ("popularity", "f4"),
    ]
)
_UNRIVALLED = 10


class Shortlists(NamedTuple):
    """The candidates of a batch, and the links among records."""

    offsets: Indices
    rows: Rows
    links: Ragged


@kernel
def rivals(shortlists: Shortlists, scores: Floats) -> Rows:
    found = np.zeros(len(scores), RIVALS)
    link_offsets, links = shortlists.links
    for string in range(len(shortlists.offsets) - 1):
        for one in range(shortlists.offsets[string], shortlists.offsets[string + 1]):
            own, row = shortlists.rows[one], found[one]
            link = link_offsets[own.record]
            for other in range(shortlists.offsets[string], shortlists.offsets[string + 1]):
                if other == one:
                    continue
                rival, score = shortlists.rows[other], scores[other]
                both = own.first >= 0 and rival.first >= 0
                apart = _are_apart(own, rival)
                row["any"] = max(row["any"], score)
                row.better += score > scores[one]
                if apart:
                    row.total_apart += score
                    if rival.last < own.first:
                        row.before = max(row.before, score)
                    else:
                        row.after = max(row.after, score)
                    if rival.segment == own.segment:
                        row.adjoining = max(row.adjoining, score)
                    if rival.city == own.city and own.city:
                        row.same_city = max(row.same_city, score)
                    if rival.country == own.country:
                        row.same_country = max(row.same_country, score)
                    else:
                        row.other_country = max(row.other_country, score)
                else:
                    row.overlapping = max(row.overlapping, score)
                    row.total_overlapping += score
                    row.exact_overlapping = max(row.exact_overlapping, score * rival.exact)
                    if score > 0.8 * scores[one]:
                        row.outweighed = max(row.outweighed, rival.explained - own.explained)
                        row.outnumbered = max(row.outnumbered, rival.popularity - own.popularity)
                    if both and rival.first == own.first and rival.last == own.last:
                        row.same_words = max(row.same_words, score)
                    elif both and rival.first <= own.first and rival.last >= own.last:
                        row.containing = max(row.containing, score)
                        row.exact_containing = max(row.exact_containing, score * rival.exact)
                    elif both and rival.first >= own.first and rival.last <= own.last:
                        row.contained = max(row.contained, score)
                # Candidates and links are both in order of record, so one pass serves.
                while link < link_offsets[own.record + 1] and links[link].record <= rival.record:
                    if links[link].record == rival.record:
                        _note_link(row, links[link].link, apart, score)
                        if rival.joint and links[link].link == Link.CHILD:
                            row.joint_child = max(row.joint_child, score)
                    link += 1
            row.lead = scores[one] - row.overlapping
    return found


@kernel
def leads(shortlists: Shortlists, scores: Floats, merits: Floats) -> Floats:
    """For each column of `merits`, the lead over overlapping candidates with a similar score."""
    found = np.full(merits.shape, np.float32(_UNRIVALLED))
    for string in range(len(shortlists.offsets) - 1):
        for one in range(shortlists.offsets[string], shortlists.offsets[string + 1]):
            own = shortlists.rows[one]
            for other in range(shortlists.offsets[string], shortlists.offsets[string + 1]):
                rival = shortlists.rows[other]
                if other == one or scores[other] < 0.8 * scores[one] or _are_apart(own, rival):
                    continue
                for merit in range(merits.shape[1]):
                    lead = merits[one, merit] - merits[other, merit]
                    found[one, merit] = min(found[one, merit], lead)
    return found


@step
def _are_apart(one: Row, other: Row) -> bool:
    both = one["first"] >= 0 and other["first"] >= 0
    return bool(both and (other["last"] < one["first"] or other["first"] > one["last"]))


@step
def _note_link(row: Row, link: int, apart: bool, score: float) -> None:
    if link == Link.SUCCESSOR:
        row["successor"] = max(row["successor"], score)
    elif link == Link.PREDECESSOR:
        row["predecessor"] = max(row["predecessor"], score)
    elif link == Link.RELATED and apart:
        row["related_apart"] = max(row["related_apart"], score)
    elif link == Link.RELATED:
        row["related_overlapping"] = max(row["related_overlapping"], score)
    elif link == Link.PARENT or link == Link.GRANDPARENT:
        if apart:
            row["parent_apart"] = max(row["parent_apart"], score)
        else:
            row["parent_overlapping"] = max(row["parent_overlapping"], score)
    elif apart:
        row["child_apart"] = max(row["child_apart"], score)
    else:
        row["child_overlapping"] = max(row["child_overlapping"], score)
