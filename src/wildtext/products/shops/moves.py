"""Move one product from a category to another, in the shop's own spelling."""

from collections.abc import Iterable

from wildtext.products.catalogue.identity import as_value
from wildtext.products.catalogue.labels import is_placeholder, is_within, label_key, lineage
from wildtext.products.shops.importer import Paths
from wildtext.products.shops.notation import LEVELS, Notation


class Mover:
    def __init__(self, notation: Notation, spellings: dict[str, str]) -> None:
        self._notation = notation
        self._written = {label_key(category): path for category, path in spellings.items()}
        # An audit of a plain table names categories as the table does.
        self._meant = {label_key(path): category for category, path in spellings.items()}
        self._meant |= {label_key(name): name for path in spellings for name in lineage(path)}
        # A spreadsheet may have turned the decision's 007 into 7.
        self._codes = {as_value(category): category for category in spellings}

    def category(self, label: str) -> str:
        """A decision's label as "A > B", in the file's own case where the file has it."""
        if known := self._meant.get(label_key(label)) or self._codes.get(as_value(label)):
            return known
        # A person may type a path as the export spells it, but "Cups / Mugs" may also be one name.
        root, names = self._notation.root, self._notation.names(label)
        if ">" in label or not names or not (names[0] == root or self.is_known(names[0])):
            names = [name.strip() for name in label.split(">") if name.strip()]
        path = LEVELS.join(names[1:] if names[:1] == [root] else names)
        return self._meant.get(label_key(path), path)

    def is_known(self, category: str) -> bool:
        return label_key(category) in self._meant

    def is_in(self, rows: Paths, category: str) -> bool:
        return any(is_within(key, category) for key in self._listed(rows))

    def is_moved(self, rows: Paths, old: str, new: str) -> bool:
        return self.is_in(rows, new) and not _leaving(self._listed(rows), old, new)

    def move(self, rows: Paths, bearers: list[int], old: str, new: str) -> Paths:
        """The new paths of the rows that have `old`. If there is no `old`, of the `bearers`."""
        leaving = _leaving(self._listed(rows), old, new)
        if old:
            bearers = [row for row, paths in rows.items() if leaving & set(map(self._key, paths))]
        return {row: self._moved(rows[row], leaving, new) for row in bearers}

    def _moved(self, paths: list[str], leaving: set[str], new: str) -> list[str]:
        if not self._notation.between_paths:
            return [self._write(new)]
        keys = list(map(self._key, paths))
        leaving = leaving or {key for key in keys if is_placeholder(key)}
        # A shop that also lists the old category's parents gets the new one's in their place.
        parents = {key for key in keys if any(is_within(gone, key) for gone in leaving)} - leaving
        staying = [key for key in keys if key not in leaving | parents] + [new]
        orphans = {key for key in parents if not any(is_within(other, key) for other in staying)}
        depths = {len(lineage(key)) for key in parents}
        added = [name for depth, name in enumerate(lineage(new)[:-1], 1) if depth in depths] + [new]
        written = [
            self._write(name) for name in added if label_key(name) not in set(keys) - leaving
        ]
        at = next((at for at, key in enumerate(keys) if key in leaving), len(keys))
        kept = [(at, path) for at, path in enumerate(paths) if keys[at] not in leaving | orphans]
        return [p for i, p in kept if i < at] + written + [p for i, p in kept if i > at]

    def _listed(self, rows: Paths) -> set[str]:
        return {self._key(path) for paths in rows.values() for path in paths}

    def _key(self, path: str) -> str:
        return label_key(self._notation.read(path))

    def _write(self, category: str) -> str:
        return self._written.get(label_key(category)) or self._notation.write(category)


def _leaving(listed: Iterable[str], old: str, new: str) -> set[str]:
    """`old` and what is under it, since an audit with --depth judges only the top of a path."""
    under = {key for key in listed if old and is_within(key, old)}
    return {key for key in under if not is_within(key, new)} if is_within(new, old) else under
