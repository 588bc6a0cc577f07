"""Rows with no recorded answer: those that the release 6915424 wrote, and those typed in.

Their addresses are matched again, and each row is compared with the answer and with itself.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from wildtext.common.tables.sinks import defuse
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.tables.addresses import match_addresses
from wildtext.matcher.tables.answers import CORRECTED, MATCHED, Answer, checksum
from wildtext.matcher.tables.ids import ids_in, registered_id
from wildtext.matcher.tables.outputs import OutputRow, is_one
from wildtext.matcher.text.inputs import correction_key

# The source of a row that agrees with itself but not with the matcher. A person may have changed
# all its cells, or an older matcher may have answered so.
GUESSED = "guessed"

# The ids that publishers assert for each address, by its `correction_key`.
AssertedIds = Mapping[str, Collection[str]]

_SAME_CONFIDENCE = 0.3  # how far two releases' confidences in one answer may be apart
_ONE_FOR_EACH_ID = ("match_name", "match_confidence", "match_evidence")


def infer_answers(
    rows: Sequence[OutputRow], matcher: Matcher, asserted: AssertedIds | None = None
) -> None:
    """Give each row its likeliest answer, and mark the cells that differ from it."""
    ids = {cell: ids_in(cell, matcher) for cell in {row.cells["match_id"] for row in rows}}
    by_text: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in rows:
        by_text[correction_key(row.text)][row.authorship].update(ids[row.cells["match_id"]])
    least = matcher.threshold
    for row, offered in zip(rows, _offered(rows, matcher), strict=True):
        own, key = ids[row.cells["match_id"]], correction_key(row.text)
        whole = tuple(sorted(by_text[key][row.authorship]))
        is_offered = _is_offered(row, own, offered, least)
        source = MATCHED
        if _contradicts_itself(row, own, is_offered, matcher):
            row.has_new_ids = True
        elif is_one(row.cells.get("confidence", row.cells.get("match_confidence", ""))):
            # A correction reached every row with its text. A publisher's id reached only one.
            is_asserted = {*own} <= {*(asserted or {}).get(key, ())} or any(
                other != {*whole} for other in islice(by_text[key].values(), 100)
            )
            if "confidence" in row.cells:
                source = CORRECTED if _is_marked_as_corrected(row) else MATCHED
            elif not (is_asserted or all(offered.get(id, 0) > 0.9999 for id in own)):
                source = CORRECTED
        elif not is_offered and any(p >= least and id not in whole for id, p in offered.items()):
            # The row has an id that the matcher does not give, in place of one that it does.
            row.has_new_ids, source = True, GUESSED
        top = next(iter(ids_in(row.cells.get("top_id", ""), matcher)), "")
        row.has_new_top = bool(own and top) and _is_new_top(row, top, [*own, *offered], matcher)
        if row.has_new_ids:
            row.answer = Answer(source, checksum(row.text), None, (), ())
        else:
            lowest = min(_confidences(row), default=1.0)
            row.answer = Answer(source, checksum(row.text), lowest, whole, tuple(own), top)


def _offered(rows: Sequence[OutputRow], matcher: Matcher) -> list[dict[str, float]]:
    """For each row, the confidence of every id that `match` gives under any of its options."""
    addresses = list(dict.fromkeys(address for row in rows for address in row.addresses))
    offers: dict[tuple[str, ...], dict[str, float]] = {address: {} for address in addresses}
    # Only `match` can add parents and follow successors, and only it writes `confidence`.
    of_match = any("confidence" in row.cells for row in rows[:1])
    for follow in {False, of_match}:
        options = {"min_confidence": 0, "follow_successors": follow}
        for address, result in zip(
            addresses, match_addresses(matcher, addresses, **options), strict=True
        ):
            offers[address] |= {match.id: match.confidence for match in result.matches}
    return [{id: p for a in row.addresses for id, p in offers[a].items()} for row in rows]


def _is_offered(row: OutputRow, ids: list[str], offered: dict[str, float], least: float) -> bool:
    written = dict(zip(ids, _confidences(row), strict=False))
    evidence = dict(zip(ids, row.cells.get("match_evidence", "").split("|"), strict=False))
    found = [
        id
        for id in ids
        if id in offered and offered[id] >= min(least, written.get(id, 1) - _SAME_CONFIDENCE)
    ]
    # A parent that `--add-parents` added repeats its child's evidence and confidence.
    shown = {(evidence.get(id), written.get(id)) for id in found if evidence.get(id)}
    return all(id in found or (evidence.get(id), written.get(id)) in shown for id in ids)


def _contradicts_itself(row: OutputRow, ids: list[str], is_offered: bool, matcher: Matcher) -> bool:
    """Whether the ids disagree with the cells that were written beside them."""
    cells = {name: cell.strip() for name, cell in row.cells.items()}
    if not ids:
        return bool(
            cells["match_id"] or cells.get("match_name") or cells.get("status") == "matched"
        )
    if cells.get("status") != "matched" or any(
        len(cells[name].split("|")) != len(ids) for name in _ONE_FOR_EACH_ID if name in cells
    ):
        return True
    if any(f"({id}, " in cells.get("candidates", "") for id in ids):
        return True
    # A newer registry may have renamed a record that the matcher still answers.
    if is_offered or not all(registered_id(id, matcher) for id in ids):
        return False
    names, countries = (cells.get(name, "").split("|") for name in ("match_name", "match_country"))
    registered = matcher.records(ids)["country"].to_pylist()
    is_named = all(_is_named(id, name, matcher) for id, name in zip(ids, names, strict=False))
    return not is_named or ("match_country" in cells and countries != registered)


def _is_marked_as_corrected(row: OutputRow) -> bool:
    """A row of `match` with a confidence of 1 is a person's, unless the matcher was that sure."""
    evidence = row.cells.get("match_evidence", "").split("|")
    return min(_confidences(row), default=0.0) < 1 or "correction" in evidence or "" in evidence


def _is_new_top(row: OutputRow, top: str, ids: list[str], matcher: Matcher) -> bool:
    """A top that wildtext wrote has its name beside it, and is above one of the address's ids."""
    if registered_id(top, matcher) is None:
        return False
    if "top_name" in row.cells and not _is_named(top, row.cells["top_name"], matcher):
        return True
    above = [id for id in dict.fromkeys(ids) if registered_id(id, matcher)]
    for id in above:
        links = matcher.record(id).get("relationships") or ()
        upwards = [link["id"] for link in links if link["type"] in ("parent", "successor")]
        above += [up for up in upwards if up not in above and registered_id(up, matcher)]
    return top not in above


def _is_named(id: str, cell: str, matcher: Matcher) -> bool:
    names = [name["value"].replace("|", "/").strip() for name in matcher.record(id)["names"]]
    return cell.strip().replace("|", "/") in (*names, *map(defuse, names))


def _confidences(row: OutputRow) -> list[float]:
    with suppress(ValueError):
        return [
            float(p) for p in row.cells.get("match_confidence", "").replace(",", ".").split("|")
        ]
    return []
