"""Move one product from a category to another, in the shop's own spelling."""

from wildtext.products.catalogue.labels import is_placeholder, label_key
from wildtext.products.shops.notation import LEVELS, Notation

Rows = dict[int, list[str]]  # the paths that each row lists, as they are written


class Mover:
    def __init__(self, notation: Notation, spellings: dict[str, str]) -> None:
        self._notation = notation
        self._written = {label_key(category): path for category, path in spellings.items()}
        # An audit of a plain table names categories as the table does.
        self._meant = {label_key(path): category for category, path in spellings.items()}
        self._meant |= {label_key(category): category for category in spellings}

    def move(self, rows: Rows, bearers: list[int], old: str, new: str) -> Rows | None:
        """The rows that change; None if the product is in neither category any more.

        Without `old`, the `bearers` gain the new category. `old` may be the top of a longer path,
        as after an audit with --depth.
        """
        old, new = (self._meant.get(label_key(name), name) for name in (old, new))
        listed = {self._key(path) for paths in rows.values() for path in paths}
        wrong = self._wrong(listed, label_key(old), label_key(new)) if old else set()
        if not wrong and any(_within(key, label_key(new)) for key in listed):
            return {}
        if wrong:
            bearers = [row for row, paths in rows.items() if wrong & set(map(self._key, paths))]
        elif old or not self._has_room(rows):
            return None
        return {row: self._moved(rows[row], wrong, new) for row in bearers}

    def _wrong(self, listed: set[str], old: str, new: str) -> set[str]:
        below = {key for key in listed if _within(key, old) and not _within(key, new)}
        return {old} & below or below

    def _has_room(self, rows: Rows) -> bool:
        """A cell for one category that has been filled since the audit keeps it."""
        paths = [self._notation.read(path) for own in rows.values() for path in own]
        return bool(self._notation.between_paths) or all(map(_is_none, paths))

    def _moved(self, paths: list[str], wrong: set[str], new: str) -> list[str]:
        keys = list(map(self._key, paths))
        if not wrong:
            wrong = {key for key in keys if _is_none(key)}
        # A shop that also lists the old category's parents gets the new one's in their place.
        parents = {key for key in keys if key and any(_within(gone, key) for gone in wrong)} - wrong
        staying = [key for key in keys if key not in wrong | parents] + [label_key(new)]
        orphans = {key for key in parents if not any(_within(other, key) for other in staying)}
        names = new.split(LEVELS)
        depths = sorted({key.count(LEVELS) + 1 for key in parents} & set(range(len(names))))
        added = [LEVELS.join(names[:depth]) for depth in [*depths, len(names)]]
        written = [self._write(name) for name in added if label_key(name) not in set(keys) - wrong]
        at = next((at for at, key in enumerate(keys) if key in wrong), len(keys))
        kept = [(at, path) for at, path in enumerate(paths) if keys[at] not in wrong | orphans]
        return [p for i, p in kept if i < at] + written + [p for i, p in kept if i > at]

    def _key(self, path: str) -> str:
        return label_key(self._notation.read(path))

    def _write(self, category: str) -> str:
        return self._written.get(label_key(category)) or self._notation.write(category)


def _within(key: str, top: str) -> bool:
    return key == top or key.startswith(top + LEVELS)


def _is_none(category: str) -> bool:
    return not category or is_placeholder(category)
