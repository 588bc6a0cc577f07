"""A table of papers after a person's edits, with the cells that follow from ids looked up again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Table
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.tables.answers import ANSWER_COLUMN, BY_A_PERSON, CORRECTED, EDITED
from wildtext.matcher.tables.edits import ids_of
from wildtext.matcher.tables.ids import ids_in
from wildtext.matcher.tables.outputs import OutputRow, output_columns_in
from wildtext.matcher.tables.unrecorded import GUESSED, infer_answers
from wildtext.matcher.text.inputs import correction_key
from wildtext.papers.attribution import Attribution
from wildtext.papers.hierarchy import Placement

Cells = dict[str, str]

_FROM_THE_ID = ("match_name", "match_country", "top_id", "top_name", "related_id")


def is_papers_table(columns: Sequence[str]) -> bool:
    return output_columns_in(columns).keys() >= {"paper", "match_id"} and "affiliation" in columns


def corrected_rows(
    table: Table, matcher: Matcher, corrections: Mapping[str, Sequence[str]]
) -> tuple[list[str], list[list[str]]]:
    """The columns and rows of a table of papers, with these corrections and its own edits made."""
    columns = list(dict.fromkeys([*table.columns, ANSWER_COLUMN]))
    rows = [dict(zip(table.columns, row, strict=True)) for row in table]
    revised = Revision(rows, matcher).rows(corrections)
    return columns, [[row.get(name, "") for name in columns] for row in revised]


def compared(cells: Cells, number: int = 0) -> OutputRow:
    text = cells.get("affiliation", "")
    return OutputRow.of(number, text, [(text, "", "")], cells)


class Revision:
    """`rows` are all the rows of some papers.

    An edited id is looked up in `matcher`, or failing that among the `unedited` rows.
    """

    def __init__(
        self, rows: Sequence[Cells], matcher: Matcher | None, unedited: Iterable[Cells] = ()
    ) -> None:
        self._matcher = matcher
        self._rows = [compared(cells, number) for number, cells in enumerate(rows)]
        unrecorded = [row for row in self._rows if row.answer is None]
        if matcher is not None:
            infer_answers([r for r in unrecorded if r.text or r.cells["match_id"]], matcher)
        for row in unrecorded:
            # An id that has left the registry cannot be looked up, so its row stays as it is.
            if row.answer and row.answer.source == GUESSED:
                row.has_new_ids = all(map(self._has, self._ids(row)))
        self._known = {cells["match_id"]: cells for cells in unedited}
        self._names = {
            cells.get(id_column, ""): cells.get(name_column, "")
            for cells in self._known.values()
            for id_column, name_column in [("top_id", "top_name"), ("match_id", "match_name")]
        }
        answers = [row.answer for row in self._rows]
        answers += [compared(cells).answer for cells in self._known.values()]
        tops = {a.row_ids[0]: a.top for a in answers if a and a.top_source in BY_A_PERSON}
        tops = {id: top for id, top in tops.items() if self._has(id) and self._has(top)}
        self._attribution = Attribution(matcher, tops) if matcher else None
        self.unknown_ids: set[str] = set()

    def rows(self, corrections: Mapping[str, Sequence[str]] | None = None) -> list[Cells]:
        """One institution a row, in the order given."""
        by_key = {correction_key(text): ids for text, ids in (corrections or {}).items()}
        authorships: dict[int, list[OutputRow]] = defaultdict(list)
        for row in self._rows:
            authorships[row.authorship].append(row)
        revised: list[tuple[int, Cells]] = []
        for rows in authorships.values():
            if by_key and (ids := by_key.get(correction_key(rows[0].text))) is not None:
                revised += [(rows[0].line, cells) for cells in self._corrected(rows[0], ids)]
            else:
                revised += self._edited(rows)
        in_order = [cells for _, cells in sorted(revised, key=lambda pair: pair[0])]
        self._settle_associated(in_order)
        return in_order

    def _corrected(self, row: OutputRow, ids: Sequence[str]) -> list[Cells]:
        if self._attribution is None:
            raise WildtextError("corrections need a model")
        confidences = dict.fromkeys(ids_in("|".join(ids), self._matcher), 1.0)
        address = self._attribution.address(row.text, confidences, CORRECTED)
        return [
            {**row.cells, **{name: str(cell or "") for name, cell in cells._asdict().items()}}
            for cells in self._attribution.cells(address)
        ]

    def _edited(self, rows: list[OutputRow]) -> list[tuple[int, Cells]]:
        """The rows of one address of one author."""
        pairs = [(row, id) for row in rows for id in self._ids(row) or [""]]
        is_edited = any(row.has_new_ids for row in rows)
        ids = list(dict.fromkeys(id for _, id in pairs if id))
        looked_up = self._look_up(ids, rows[0].text) if is_edited else {}
        revised = []
        for row, id in pairs:
            cells = {**row.cells, "match_id": id}
            if row.has_new_ids or id in looked_up:
                cells |= looked_up.get(id, dict.fromkeys(_FROM_THE_ID, ""))
                cells["status"] = "matched" if id else "none"
            elif row.answer and "top_id" in cells:
                cells["top_id"] = row.answer.top
            if row.has_new_ids:
                cells["match_confidence"] = "1.0" if id else ""
            if id and row.has_new_top:
                top = next(iter(ids_in(row.cells["top_id"], self._matcher)), id)
                cells |= {"top_id": top, "top_name": self._name(top), "related_id": ""}
            if row.answer:
                # The answered ids stay on record, so that the edit is still known as one.
                top_source = EDITED if row.has_new_top else row.answer.top_source
                top = "" if row.has_new_top and row.has_new_ids else cells.get("top_id", "")
                cells[ANSWER_COLUMN] = str(row.answer._replace(top=top, top_source=top_source))
            revised.append((row.line, cells))
        return revised

    def _ids(self, row: OutputRow) -> list[str]:
        if row.answer is None:
            return ids_in(row.cells["match_id"], self._matcher)
        return ids_of(row, row.answer, self._matcher)

    def _look_up(self, ids: list[str], address: str) -> dict[str, Cells]:
        found = {}
        for id in ids:
            known = self._known.get(id, {"match_name": self._names.get(id, "")})
            found[id] = {name: known.get(name, "") for name in _FROM_THE_ID}
            if not (self._has(id) or id in self._known):
                self.unknown_ids.add(id)
        if self._attribution is not None:
            confidences = dict.fromkeys(filter(self._has, ids), 1.0)
            for cells in self._attribution.cells(
                self._attribution.address(address, confidences, "")
            ):
                found[cells.match_id] = {name: getattr(cells, name) for name in _FROM_THE_ID}
        found.pop("", None)
        return found

    def _settle_associated(self, rows: list[Cells]) -> None:
        """An edit or a deleted row can change which universities a paper names."""
        named: dict[str, set[str]] = defaultdict(set)
        for cells in rows:
            if cells.get("top_id", "") not in cells.get("related_id", "").split("|"):
                named[cells["paper"]].add(cells.get("top_id", ""))
        for cells in (cells for cells in rows if cells.get("related_id")):
            related = tuple(cells["related_id"].split("|"))
            alone = cells["match_id"] if cells["top_id"] in related else cells["top_id"]
            top = Placement(alone, related).top_among(named[cells["paper"]])
            if top != cells["top_id"]:
                if answer := compared(cells).answer:
                    cells[ANSWER_COLUMN] = str(answer._replace(top=top))
                name = cells["match_name"] if top == cells["match_id"] else self._name(top)
                cells |= {"top_id": top, "top_name": name}

    def _has(self, id: str) -> bool:
        return self._matcher is not None and self._matcher.resolve(id) == id

    def _name(self, id: str) -> str:
        if self._attribution is not None and self._has(id):
            return self._attribution.describe(id)[0]
        if id not in self._names:
            self.unknown_ids.add(id)
        return self._names.get(id, "")
