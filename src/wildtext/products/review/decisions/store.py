"""The file of decisions, which all audits in a folder share."""

from collections import defaultdict
from pathlib import Path

from wildtext.common.decisions import DecisionLog, is_log
from wildtext.common.errors import WildtextError
from wildtext.products.catalogue.identity import identity_in
from wildtext.products.catalogue.labels import is_placeholder, label_key, lineage
from wildtext.products.review.decisions.audited import AuditedTable
from wildtext.products.review.decisions.decision import Decision

DECISIONS_NAME = "wildtext-decisions.csv"

# A product of an audited table: its cells of product_key and product_title.
ProductName = tuple[str, str]


def decisions_beside(path: Path | None) -> Path:
    """Audits in one folder share their decisions, whatever this month's files are called."""
    return (path.parent if path and path.suffix else Path()) / DECISIONS_NAME


def read_decisions(path: Path) -> list[Decision]:
    """Those in force in a log, or those typed into a table. The file is left as it is."""
    if is_log(path):
        return list(DecisionLog(path, Decision).current().values())
    return AuditedTable(path).typed_decisions()


class Review:
    """The decisions on one audited table, in a log that other tables and shops may share."""

    def __init__(self, audited: Path, decisions: Path) -> None:
        self._table = AuditedTable(audited)
        self._subjects = self._table.subjects
        cells = self._table.cells
        self._names = list(zip(cells["product_key"], cells["product_title"], strict=True))
        self._rows: dict[ProductName, list[int]] = defaultdict(list)
        for row, name in enumerate(self._names):
            self._rows[name].append(row)
        self.log = DecisionLog(decisions, Decision)
        self.log.migrate(self._migrated)

    def decision(self, product: ProductName, word: str, new_label: str = "") -> Decision:
        """To give to `log.decide`. `word` is "accept", "reject" or "change"."""
        rows, listings = self._rows[product], self._subjects.export.listings
        if len({identity_in(listings[row].fingerprint) for row in rows}) > 1:
            raise WildtextError(f"a spreadsheet gave two products the id {product[0]}; audit again")
        return self._table.decision(rows[0], word, "" if word == "reject" else new_label.strip())

    def in_force(self) -> dict[ProductName, list[Decision]]:
        """Each product's decisions, oldest first. They may be about any of its categories."""
        return self._by_product(list(self.log.current().values()))

    def products_of(self, made: Decision) -> list[ProductName]:
        """The products of this table that it is about; none if it is another shop's."""
        return list(self._by_product([made]))

    def categories(self) -> list[str]:
        """The shop's whole tree, with parents and collections, as the audit spells it."""
        export, cells = self._subjects.export, self._table.cells
        listed = {name for listing in export.listings for name in listing.categories}
        tree = {above for name in listed if not is_placeholder(name) for above in lineage(name)}
        names = [export.spelling.get(name, name) for name in sorted(tree)]
        names += cells.get("suggested_label", [])
        names += [made.new_label for own in self.in_force().values() for made in own]
        spelt = {label_key(name): name for name in reversed(names) if name}
        return [spelt[key] for key in sorted(spelt)]

    def _by_product(self, decisions: list[Decision]) -> dict[ProductName, list[Decision]]:
        products = defaultdict(list)
        for found in self._subjects.find(decisions):
            made = found.decision
            # A rejection holds while the product stays in that category; a move, only as it was.
            rows = found.rows if found.unchanged or not made.moves else ()
            if found.unchanged or self._subjects.is_filed(rows, made.judged_label):
                for name in dict.fromkeys(self._names[row] for row in rows):
                    products[name].append(made)
        return products

    def _migrated(self, old: Path) -> list[Decision]:
        """The decisions of a release without the log. Those on this table gain fingerprints."""
        table = AuditedTable(old)
        if table.export is not None or "suspicion" in table.cells or "decision" not in table.cells:
            raise WildtextError(f"{old} holds other columns than decisions; name another file")
        decisions = table.typed_decisions()
        bound = {
            found.decision: self._bound(found.decision, found.rows[0])
            for found in self._subjects.find(decisions)
            if found.unchanged
            and list(found.rows)
            == self._subjects.rows_of(found.rows[0], found.decision.judged_label)
        }
        return [bound.get(made, made) for made in decisions]

    def _bound(self, made: Decision, row: int) -> Decision:
        return self._table.decision(row, made.decision, made.new_label, made.judged_label)
