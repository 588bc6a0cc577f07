"""The products of one export, and which of them each decision is about."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from wildtext.common.tables.columns import fold
from wildtext.products.catalogue.identity import identity_in
from wildtext.products.catalogue.labels import label_key
from wildtext.products.catalogue.listings import Export
from wildtext.products.catalogue.reading import Choices
from wildtext.products.review.decisions.decision import Decision
from wildtext.products.review.decisions.migration import FormerKeys, is_filed_as_judged
from wildtext.products.review.decisions.samples import CatalogueSample


@dataclass(frozen=True)
class Found:
    """A decision, and the rows of its product in this export. There are none if it has gone."""

    decision: Decision
    rows: Sequence[int] = ()
    # Whether the product has the categories that the person saw.
    unchanged: bool = False


class Subjects:
    def __init__(self, export: Export, row_numbers: Sequence[str] = ()) -> None:
        """`row_numbers` are the rows' places in the export, if this is a copy in another order."""
        self.export, self._former_keys = export, FormerKeys(export, row_numbers)

    def own(self, decisions: Iterable[Decision]) -> list[Decision]:
        """Those that were made for this shop and this column of categories."""
        is_same_shop, column = cache(self.sample.is_same_shop), _column(self.export.read_with)
        return [
            made
            for made in decisions
            if is_same_shop(made.catalogue) and _column(made.read_with) in (column, "")
        ]

    def find(self, decisions: Iterable[Decision]) -> list[Found]:
        """This shop's decisions, oldest first, with where their products are.

        A move is left out once a later decision shows that it was carried out. Otherwise it
        would be made again when the product has been moved back.
        """
        own = self.own(decisions)
        migrated = self._former_keys.rows_of([made for made in own if not made.catalogue])
        later: dict[str, list[Found]] = defaultdict(list)
        standing = []
        for made in reversed(own):
            rows = migrated.get(made, ())
            by_key = Found(made, rows, self.is_filed(rows, made.judged_label))
            found = self._by_fingerprint(made) or by_key
            product = self.export.listings[found.rows[0]].fingerprint if found.rows else ""
            since = later[identity_in(product)] if product else []
            if not any(_follows(one, found) for one in since):
                standing.append(found)
            since.append(found)
        return standing[::-1]

    def latest(self, decisions: Iterable[Decision]) -> list[Found]:
        """As `find`, but a later decision on a product's category replaces an earlier one."""
        latest: dict[object, Found] = {}
        for found in self.find(decisions):
            made = found.decision
            key = (*found.rows, label_key(made.judged_label)) if found.rows else made.subject
            latest.pop(key, None)
            latest[key] = found
        return list(latest.values())

    def settled(self, decisions: Iterable[Decision]) -> set[tuple[str, str]]:
        """Each product's key, with a category that a person has left it in or moved it to."""
        return {
            (self.export.listings[row].key, found.decision.new_label or found.decision.judged_label)
            for found in self.latest(decisions)
            for row in found.rows
        }

    def rows_of(self, row: int, judged: str) -> list[int]:
        """What a decision on this row's product is about: all its rows, if it has an id.

        Without one, each of its rows stands for itself, and the subject has the judged category.
        """
        listings = self.export.listings
        groups = self._rows[identity_in(listings[row].fingerprint)]
        own = [rows for rows in groups.values() if listings[rows[0]].key == listings[row].key]
        filed = (rows for rows in own if self.is_filed(rows, judged))
        return next(filed, groups[listings[row].fingerprint])

    def is_filed(self, rows: Sequence[int], judged: str) -> bool:
        return bool(rows) and is_filed_as_judged(self.export, rows, judged)

    @cached_property
    def sample(self) -> CatalogueSample:
        return CatalogueSample(self.export)

    @cached_property
    def _rows(self) -> dict[str, dict[str, list[int]]]:
        """By identity, then by whole fingerprint."""
        rows: dict[str, dict[str, list[int]]] = defaultdict(dict)
        for row, one in enumerate(self.export.listings):
            rows[identity_in(one.fingerprint)].setdefault(one.fingerprint, []).append(row)
        return rows

    def _by_fingerprint(self, made: Decision) -> Found | None:
        groups = self._rows.get(identity_in(made.product_fingerprint), {})
        if made.product_fingerprint in groups:
            return Found(made, groups[made.product_fingerprint], unchanged=True)
        return Found(made, [row for rows in groups.values() for row in rows]) if groups else None


def _follows(later: Found, earlier: Found) -> bool:
    """Whether the later decision saw the product where the earlier one had moved it."""
    move, then = earlier.decision, later.decision
    if not move.moves or (move.product_fingerprint and then.categories == move.categories):
        return False
    is_there = label_key(then.judged_label) == label_key(move.new_label)
    return is_there and not (later.unchanged and earlier.unchanged)


@cache
def _column(read_with: str) -> str:
    return fold(Choices.parse(read_with).label or "")
