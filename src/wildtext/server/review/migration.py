"""Reading the SQLite file in which release 6915424 kept the review page's decisions."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from wildtext.common.errors import WildtextError
from wildtext.matcher.text.inputs import correction_key


class OldDecision(NamedTuple):
    text: str
    ids: list[str]
    shown: list[str]
    served: list[str] | None


def log_path(named: Path) -> Path:
    """The log is CSV, so `--review project.sqlite` goes on in project.sqlite.csv."""
    return named if named.suffix.lower() == ".csv" else named.with_name(f"{named.name}.csv")


def read_old_database(path: Path) -> list[OldDecision]:
    """The last decision on each string, unless it was taken back."""
    try:
        with closing(sqlite3.connect(path)) as database:
            query = "SELECT decision, served FROM decisions ORDER BY rowid"
            rows = [tuple(map(json.loads, row)) for row in database.execute(query)]
    except (sqlite3.Error, ValueError) as error:
        raise WildtextError(
            f"{path} is not a log of decisions ({error}); name another file with --review"
        ) from error
    latest = {correction_key(made["text"]): (made, served) for made, served in rows}
    return [
        OldDecision(made["text"], made["ids"], made["matched"] or [], served)
        for made, served in latest.values()
        if made["ids"] is not None
    ]
