"""What people decided on the review page, kept on disk over the corrections that were served."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from pydantic import BaseModel

from wildtext.common.errors import WildtextError
from wildtext.matcher.text.inputs import correction_key
from wildtext.server.limits import Items


class Decision(BaseModel):
    text: str
    # None takes an earlier decision back.
    ids: Items[str] | None
    # The matcher's answer at the time; None for a line of the corrections table.
    matched: Items[str] | None = None


class Decisions:
    """The latest decision on each string. Rows are only added, so servers may share the file."""

    def __init__(self, path: Path, corrections: Mapping[str, tuple[str, list[str]]]) -> None:
        self._path = path
        self._served = corrections
        self._latest = {
            key: Decision(text=text, ids=ids) for key, (text, ids) in corrections.items()
        }
        self._rows_read = 0
        self._reading = threading.Lock()
        self.current()

    def add(self, decision: Decision) -> None:
        served = json.dumps(self._served_ids(correction_key(decision.text)))
        with self._database() as database:
            database.execute("CREATE TABLE IF NOT EXISTS decisions (decision TEXT, served TEXT)")
            database.execute(
                "INSERT INTO decisions VALUES (?, ?)", (decision.model_dump_json(), served)
            )

    def current(self) -> dict[str, Decision]:
        """Decisions by the key that corrections use."""
        with self._reading:
            for number, written, served_then in self._new_rows():
                decision = Decision.model_validate_json(written)
                key = correction_key(decision.text)
                # A line of the table that has changed since the decision is the later word.
                if self._served_ids(key) in (None, decision.ids, json.loads(served_then)):
                    self._latest[key] = decision
                else:
                    text, ids = self._served[key]
                    self._latest[key] = Decision(text=text, ids=ids)
                self._rows_read = number
            return {key: made for key, made in self._latest.items() if made.ids is not None}

    def _served_ids(self, key: str) -> list[str] | None:
        return self._served[key][1] if key in self._served else None

    def _new_rows(self) -> list[tuple[int, str, str]]:
        if not (self._path.exists() and self._path.stat().st_size):
            return []
        with self._database() as database:
            newer = "SELECT rowid, decision, served FROM decisions WHERE rowid > ? ORDER BY rowid"
            return database.execute(newer, (self._rows_read,)).fetchall()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self._path.exists():
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.touch(mode=0o600)
            with closing(sqlite3.connect(self._path)) as database, database:
                yield database
        except (OSError, sqlite3.Error) as error:
            raise WildtextError(
                f"cannot keep decisions in {self._path} ({error}); name another file with --review"
            ) from error
