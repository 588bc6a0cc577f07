"""How one cell spells a product's categories, to read it and to write it back."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

LEVELS = " > "
# A comma that no space follows, and that is no decimal comma.
TIGHT_COMMA = r"(?<!\d),(?!\s)|,(?![\s\d])"

_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,8});", re.IGNORECASE)
_BRACKETED = re.compile(r"""\[(["'])((?:(?!\1,\s?\1).)*)\1\]""", re.DOTALL)


@dataclass(frozen=True)
class Notation:
    """A cell is a list of paths, and a path is a list of names. Read, it is "A > B"."""

    # The separators of paths and of names: a pattern to read each, and the text to write.
    between_paths: str | None = None
    path_joiner: str = ", "
    between_names: str = ">+"
    name_joiner: str = LEVELS
    # What a backslash protects inside a name.
    escaped: str = ""
    html: bool = False
    # The top of every path, which is no category.
    root: str = ""

    def split(self, cell: str) -> list[str]:
        """The paths, as they are written."""
        paths = re.split(self.between_paths, cell) if self.between_paths else [cell]
        return [path.strip() for path in paths if path.strip()]

    def join(self, paths: Iterable[str]) -> str:
        return self.path_joiner.join(paths)

    def read(self, path: str) -> str:
        """Empty for the root alone."""
        names = self.names(path)
        return LEVELS.join(names[1:] if names[:1] == [self.root] else names)

    def names(self, path: str) -> list[str]:
        if bracketed := _BRACKETED.fullmatch(path):
            path = bracketed[2]
        if self.html:
            path = unescape(path)
        names = [name.strip() for name in re.split(self.between_names, path) if name.strip()]
        for character in self.escaped:
            names = [name.replace(f"\\{character}", character) for name in names]
        return names

    def write(self, category: str) -> str:
        names = [name.strip() for name in category.split(LEVELS)]
        if self.html:
            names = [html.escape(name, quote=False) for name in names]
        for character in self.escaped:
            names = [name.replace(character, f"\\{character}") for name in names]
        return self.name_joiner.join([self.root, *names] if self.root else names)

    def categories(self, cell: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(self.read, self.split(cell)))))

    @classmethod
    def guess(cls, cells: Iterable[str]) -> Self:
        """Needs the whole column: in one cell, a comma or a slash may be part of a name."""
        distinct = {cell.strip() for cell in cells} - {""}
        between_names, name_joiner = _level_mark(distinct)
        for mark in ",;|\n".replace(name_joiner.strip(), ""):
            if _separates_paths(mark, distinct, between_names):
                spaced = any(f"{mark} " in cell for cell in distinct)
                pattern = rf"(?<!\\){re.escape(mark)}"
                return cls(pattern, mark + " " * spaced, between_names, name_joiner, mark)
        return cls(None, ", ", between_names, name_joiner)


def unescape(text: str) -> str:
    """Whole entities only: `html.unescape` would also read the "&reg" of "Salt&regular"."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _level_mark(cells: set[str]) -> tuple[str, str]:
    for mark in (">>", ">", "»", "›"):
        if any(mark in cell for cell in cells):
            spaced = any(f" {mark} " in cell for cell in cells)
            return "[>»›]+", f" {mark} " if spaced else mark
    for mark in ("|", " / ", "/"):
        paths = [cell for cell in cells if mark in cell]
        tops = {path.partition(mark)[0] for path in paths}
        # "Men/Tops" is a path if most are, and they branch. "Hats/Caps" among plain names is not.
        if len(paths) > len(cells) / 2 and (mark != "/" or len(tops) < len(paths)):
            return re.escape(mark), mark
    return ">+", LEVELS


def _separates_paths(mark: str, cells: set[str], between_names: str) -> bool:
    """Whether most cells with the mark hold a piece that is a whole category elsewhere."""
    lists = [[piece.strip() for piece in cell.split(mark)] for cell in cells if mark in cell]
    firsts, lasts = ({pieces[end] for pieces in lists} for end in (0, -1))
    whole = {cell for cell in cells if mark not in cell} | (firsts & lasts)
    tops = {re.split(between_names, cell)[0].strip() for cell in cells}

    def begins_a_path(piece: str) -> bool:
        top, *rest = re.split(between_names, piece)
        return bool(rest) and top.strip() in tops

    known = sum(not whole.isdisjoint(own) or any(map(begins_a_path, own[1:])) for own in lists)
    return known >= max(2, len(lists) / 2)
