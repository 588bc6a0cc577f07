"""An output is not replaced while it holds a person's work that the new one would lack."""

import logging
import shutil
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path

from wildtext.common.errors import WildtextError
from wildtext.common.tables import open_table
from wildtext.common.tables.columns import fold
from wildtext.common.tables.sinks import defuse
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.tables import corrections as reading
from wildtext.matcher.tables.addresses import AddressColumns
from wildtext.matcher.tables.answers import ANSWER_COLUMN, CORRECTED, EDITED
from wildtext.matcher.tables.corrections import Corrections, FindColumns, current_ids
from wildtext.matcher.tables.edits import Choice, read_choices
from wildtext.matcher.tables.ids import registered_id
from wildtext.matcher.tables.outputs import output_columns_in
from wildtext.matcher.tables.unrecorded import AssertedIds
from wildtext.matcher.text.inputs import correction_key

logger = logging.getLogger(__name__)


def corrects_in_place(corrections: Path | None, out: Path | None) -> bool:
    """Whether `--corrections` and `--out` name one output. A list of corrections is not one."""
    if not (corrections and out and out.is_file() and corrections.is_file()):
        return False
    if not out.samefile(corrections):
        return False
    with open_table(out, reading.TEXT_COLUMN, reading.IDS_COLUMN) as table:
        return bool(output_columns_in(table.columns))


class OldOutput:
    """The edits in the file that `--out` names. Refuses at once if `corrections` lacks any."""

    def __init__(
        self,
        path: Path | None,
        added_columns: Sequence[str],
        matcher: Matcher,
        corrections: Corrections,
        find_columns: FindColumns | None = None,
        asserted: AssertedIds | None = None,
    ) -> None:
        self._path, self._matcher = path, matcher
        self._ids: list[Choice] = []
        self._tops: list[Choice] = []
        self._own_columns: list[str] = []
        if path is not None and path.is_file():
            self._read(path, added_columns, find_columns, asserted)
        if self._own_columns:
            raise WildtextError(
                f"{path} has a column of your own, {self._own_columns[0]!r}, which would be lost; "
                "write to another file"
            )
        by_key = {correction_key(text): ids for text, ids in corrections.ids.items()}
        lost = [c for c in self._ids if not self._agrees(c, by_key.get(correction_key(c.subject)))]
        tops = {id: [top] for id, top in corrections.tops.items()}
        lost += [c for c in self._tops if not self._agrees(c, tops.get(c.subject))]
        self._refuse(lost, f"to keep them, add --corrections {path}; or write to another file")
        self._needs_backup = bool(lost)

    def before_replacing(self, text_keys: Collection[str], ids: Collection[str] = ()) -> None:
        """Check that the new table has every edited text and every id with an edited top."""
        keys = {*text_keys, *(defuse(key) for key in text_keys if self._ids)}
        lost = [choice for choice in self._ids if correction_key(choice.subject) not in keys]
        lost += [choice for choice in self._tops if choice.subject not in ids]
        self._refuse(lost, "the new table has no row for them, so write it to another file")
        if self._path is not None and (self._needs_backup or lost):
            stem, dot, suffixes = self._path.name.partition(".")
            names = (f"{stem}.before-upgrade{n or ''}{dot}{suffixes}" for n in count())
            backup = next(path for path in map(self._path.with_name, names) if not path.exists())
            shutil.copy2(self._path, backup)
            logger.warning("%s may hold edits, so a copy is kept as %s", self._path, backup)

    def _read(
        self,
        path: Path,
        added_columns: Sequence[str],
        find_columns: FindColumns | None,
        asserted: AssertedIds | None,
    ) -> None:
        is_output = False
        try:
            with open_table(path, reading.TEXT_COLUMN, reading.IDS_COLUMN) as table:
                if not (is_output := bool(found := output_columns_in(table.columns))):
                    return
                # Where the texts cannot be found, the answers themselves tell the rows apart.
                stand_in = AddressColumns((found.get(ANSWER_COLUMN, found["match_id"]),))
                columns = reading.address_columns(table, find_columns) or stand_in
                ids, tops, *_ = read_choices(table, columns, self._matcher, asserted)
        except WildtextError as error:
            if is_output:
                raise WildtextError(
                    f"{error}; it is not replaced: write to another file"
                ) from error
            return
        # What came from a file of corrections is still in that file.
        self._ids = [choice for choice in ids if choice.source != CORRECTED]
        self._tops = [choice for choice in tops if choice.source != CORRECTED]
        ours = {*map(fold, added_columns)}
        if {*map(fold, found)} <= ours:
            # The input's own columns come before these. A spreadsheet may leave unnamed ones.
            others = [n for n in table.columns[min(found.values()) :] if fold(n) not in ours]
            self._own_columns = [name for name in others if not name.startswith("column_")]

    def _agrees(self, choice: Choice, ids: list[str] | None) -> bool:
        is_known = all(registered_id(id, self._matcher) for id in choice.ids)
        return is_known and ids is not None and {*current_ids(choice.ids, self._matcher)} == {*ids}

    def _refuse(self, lost: list[Choice], advice: str) -> None:
        if edits := [choice for choice in lost if choice.source == EDITED]:
            raise WildtextError(
                f"{self._path} holds {len(edits):,} edit(s) that would be lost, as on line "
                f"{edits[0].line} ({edits[0].subject[:40]!r}); {advice}"
            )
