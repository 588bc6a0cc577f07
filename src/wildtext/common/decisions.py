"""The store of people's decisions: a log, kept as a table that a person can open.

Rows are only ever added. The rows of one action share its number, and undoing it adds a row that
names that number. The decisions in force are found by replaying the actions that were not undone.
"""

import re
import shutil
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import MISSING, dataclass, fields
from datetime import UTC, datetime
from itertools import count, islice
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeVar

from wildtext.common.errors import WildtextError
from wildtext.common.storage import only_writer
from wildtext.common.tables import Column, open_input, open_table, table_writer, unshaped_rows
from wildtext.common.tables.columns import count_named
from wildtext.common.tables.grid import ColumnName
from wildtext.common.tables.limits import MAX_TITLE_ROWS

_LOG_COLUMNS = ("action", "event", "undoes", "time")
# An "import" was not made on a page: it was migrated, or typed into the file. Undo passes it over.
_EVENTS = ("decide", "clear", "undo", "import")
# What a spreadsheet would turn into a number, a date, a Boolean or a formula: 007, MAR1, true, =1.
_SPREADSHEET_ALTERS = re.compile(
    r"[\W\d]|(?:true|false)\s*\Z|[^\W\d]{3,9}\.?[-/ ]*\d[-/,.\d ]*\Z", re.IGNORECASE
)


class Decision(Protocol):
    """A frozen dataclass whose fields are all text. They are the log's further columns."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def subject(self) -> Hashable:
        """What was decided about: its own id, and the source that the id belongs to."""


D = TypeVar("D", bound=Decision)


@dataclass(frozen=True)
class _Entry(Generic[D]):
    action: int
    event: str
    undoes: int | None
    decision: D | None
    # As written, with any columns that a person has added.
    cells: dict[str, str]


class DecisionLog(Generic[D]):
    """Several threads and processes may share one file. A killed writer leaves it as it was."""

    def __init__(self, path: Path, kind: type[D]) -> None:
        self.path = path
        self._kind = kind
        self._fields = [field.name for field in fields(kind)]
        self._columns = [*self._fields, *_LOG_COLUMNS]
        self._entries: list[_Entry[D]] = []
        self._version_read = ""
        self._lock = threading.RLock()

    @property
    def version(self) -> str:
        """Changes whenever the file does, whoever writes it."""
        if not self.path.exists():
            return "unwritten"
        status = self.path.stat()
        return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"

    def current(self) -> dict[Hashable, D]:
        """The decision in force on each subject, oldest first."""
        in_force: dict[Hashable, D] = {}
        for entry, decision in self._not_undone():
            in_force.pop(decision.subject, None)
            if entry.event != "clear":
                in_force[decision.subject] = decision
        return in_force

    def decide(self, decisions: Iterable[D]) -> None:
        """Record one action, which may settle many subjects."""
        with self._only_writer():
            self._refresh()
            self._append("decide", decisions)

    def clear(self, subjects: Iterable[Hashable]) -> None:
        """Leave the subjects undecided. This is an action too, so it can be undone."""
        with self._only_writer():
            in_force = self.current()
            self._append("clear", [in_force[one] for one in subjects if one in in_force])

    def undo(self, among: Callable[[D], object] = lambda _: True) -> list[D]:
        """Take back the last action with a decision that `among` accepts, and return all it held.

        Each of its subjects goes back to the value that it had before.
        """
        with self._only_writer():
            actions = [pair for pair in self._not_undone() if pair[0].event != "import"]
            last = next((entry.action for entry, made in reversed(actions) if among(made)), None)
            if last is not None:
                self._append("undo", [None], undoes=last)
            return [made for entry, made in actions if entry.action == last]

    def migrate(self, read_old: Callable[[Path], Iterable[D]], old: Path | None = None) -> None:
        """Start the log with the decisions of an earlier release, unless it has been started.

        They are in `old`, which is left as it is, or else in the log's own file, which is first
        copied to NAME.before-upgrade.EXT.
        """
        old = old or self.path
        if not _has_content(old) or is_log(self.path):
            return
        with self._only_writer():
            if is_log(self.path):
                return
            if old != self.path:
                self._refresh()
            decisions = list(read_old(old))
            if old == self.path:
                shutil.copy2(old, _backup_name(old))
            self._append("import", decisions)

    def _not_undone(self) -> list[tuple[_Entry[D], D]]:
        with self._lock:
            self._refresh()
            entries = self._entries
        undone = {entry.undoes for entry in entries}
        return [(e, e.decision) for e in entries if e.decision and e.action not in undone]

    @contextmanager
    def _only_writer(self) -> Iterator[None]:
        """Held from reading the log to writing it, so that no writer loses another's action."""
        # Locked under another name, since the table writer takes the lock of the file itself.
        path = self.path.resolve()
        try:
            with self._lock, only_writer(path.with_name(f"log-{path.name}")):
                yield
        except OSError as error:
            raise WildtextError(
                f"cannot save decisions in {self.path}: {error.strerror}; "
                "if a spreadsheet has the file open, close it"
            ) from error

    def _append(self, event: str, decisions: Iterable[D | None], undoes: int | None = None) -> None:
        entries = list(self._entries)
        action = entries[-1].action + 1 if entries else 1
        time = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        own = {"action": str(action), "event": event, "undoes": str(undoes or ""), "time": time}
        for made in decisions:
            cells = {name: _guarded(getattr(made, name, "")) for name in self._fields}
            entries.append(_Entry(action, event, undoes, made, cells | own))
        # The whole file is replaced: that is atomic, and a spreadsheet may have saved it with
        # another separator or encoding.
        columns = [ColumnName(name, needs_mark=True) for name in self._columns]
        with table_writer(self.path, columns) as write:
            write([entry.cells.get(name, "") for name in self._columns] for entry in entries)
        self._entries, self._version_read = entries, self.version

    def _refresh(self) -> None:
        if (version := self.version) != self._version_read:
            self._entries = self._read() if _has_content(self.path) else []
            self._version_read = version

    def _read(self) -> list[_Entry[D]]:
        if not is_log(self.path):
            raise WildtextError(f"{self.path} is not a log of decisions; name another file")
        optional = [field.name for field in fields(self._kind) if field.default is not MISSING]
        known = [*self._fields, *_LOG_COLUMNS]
        wanted = [Column(name, usual=[name], required=name not in optional) for name in known]
        with open_table(self.path, *wanted) as table:
            roles = {at: role for role, at in table.position.items()}
            names = [roles.get(at, str(name)) for at, name in enumerate(table.columns)]
            rows = {n: dict(zip(names, map(str, row), strict=True)) for n, row in table.numbered()}
        self._columns = list(dict.fromkeys([*names, *known]))
        numbers = [int(cells["action"]) for cells in rows.values() if cells["action"].isdecimal()]
        next_action = count(max(numbers, default=0) + 1)
        entries = []
        for line, cells in rows.items():
            if not cells["action"].strip():
                cells |= {"action": str(next(next_action)), "event": "import"}
            try:
                entries.append(self._entry(cells))
            except (ValueError, WildtextError) as error:
                raise WildtextError(f"{self.path}, line {line}: {error}") from error
        return sorted(entries, key=lambda entry: entry.action)

    def _entry(self, cells: dict[str, str]) -> _Entry[D]:
        action, event = int(cells["action"]), cells["event"].strip().lower()
        if event not in _EVENTS:
            raise ValueError(f"the event {event[:40]!r} is not one of {', '.join(_EVENTS)}")
        if event == "undo":
            return _Entry(action, event, int(cells["undoes"]), None, cells)
        values = {name: cells[name].removeprefix("'") for name in self._fields if name in cells}
        return _Entry(action, event, None, self._kind(**values), cells)


def is_log(path: Path) -> bool:
    """Whether the file is a log of decisions, as opposed to missing or any other file."""
    if not _has_content(path):
        return False
    wanted = [Column(name, usual=[name]) for name in _LOG_COLUMNS]
    try:
        with open_input(path) as file:
            top = islice(unshaped_rows(file, *wanted), MAX_TITLE_ROWS + 1)
            return any(count_named(row, wanted) == len(wanted) for row in top)
    except WildtextError:
        return False


def _guarded(cell: str) -> str:
    """An apostrophe makes a spreadsheet keep the cell as text. Reading removes it."""
    return f"'{cell}" if _SPREADSHEET_ALTERS.match(cell) else cell


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _backup_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.before-upgrade{n or ''}") for n in count())
    return next(name for name in names if not name.exists())
