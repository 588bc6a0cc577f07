"""What a person decided about each product, as a table that outlives the audit."""

import shlex
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from functools import cache
from pathlib import Path

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, open_table, table_writer
from wildtext.common.tables.sinks import defuse
from wildtext.products.catalogue.labels import label_key

DECISIONS_NAME = "wildtext-decisions.csv"

_YES, _NO = ("accept", "yes", "y"), ("reject", "no", "n")


@dataclass(frozen=True)
class Decision:
    product_key: str
    product_title: str
    # The category in question; empty where the product had none.
    judged_label: str
    # "accept" or "change" puts `new_label` in its place, and "reject" keeps it.
    decision: str
    new_label: str
    # The audit's columns, as options. They tell one shop's decisions from another's.
    read_with: str

    @property
    def subject(self) -> tuple[str, ...]:
        return self.product_key, self.product_title, label_key(self.judged_label), self.read_with


_COLUMNS = [field.name for field in fields(Decision)]


def decisions_beside(path: Path | None) -> Path:
    """Audits in one folder share their decisions, whatever this month's files are called."""
    return (path.parent if path and path.suffix else Path()) / DECISIONS_NAME


def read_decisions(path: Path) -> list[Decision]:
    """An audited table serves too, once it has a `decision` column. Blank rows are undecided."""
    required = ("product_key", "product_title", "judged_label", "decision")
    optional = ("new_label", "suggested_label", "read_with")
    wanted = [Column(name, usual=[name], required=name in required) for name in required + optional]
    decisions: dict[tuple[str, ...], Decision] = {}
    with open_table(path, *wanted) as table:
        for line, row in table.numbered():
            cells = {role: as_typed(row[at]) for role, at in table.position.items()}
            if not cells["decision"]:
                continue
            made = _decision(cells, f"{path}, line {line}")
            if decisions.setdefault(made.subject, made).new_label != made.new_label:
                raise WildtextError(f"{path} decides {made.product_title[:60]!r} in two ways")
    return list(decisions.values())


def keep_decision(path: Path, made: Decision, take_back: bool = False) -> None:
    """Add it to the file, in place of any other on its subject."""
    with table_writer(path, _COLUMNS) as write:
        # Read under the writer's lock, so that two reviews lose nothing of each other's.
        others = [other for other in kept_decisions(path) if other.subject != made.subject]
        write([list(astuple(one)) for one in (others if take_back else [*others, made])])


def kept_decisions(path: Path) -> list[Decision]:
    """Those in a file that a review may write again: none yet, or nothing else."""
    if not path.exists():
        return []
    with open_table(path, header=True) as table:
        if table.columns != _COLUMNS:
            raise WildtextError(f"{path} holds other columns than decisions; name another file")
    return read_decisions(path)


def confirmed(decisions: Iterable[Decision]) -> set[tuple[str, str]]:
    """The titles and categories that a person has put or left together."""
    return {(made.product_title, made.new_label or made.judged_label) for made in decisions}


def as_typed(cell: str) -> str:
    """Without the apostrophe that the writer puts before text that looks like a formula."""
    return str(cell[1:] if cell[:1] == "'" and defuse(cell[1:]) == cell else cell).strip()


def _decision(cells: dict[str, str], where: str) -> Decision:
    word = cells["decision"].lower()
    if word not in (*_YES, *_NO, "change"):
        raise WildtextError(f"{where}: the decision {word[:40]!r} is not accept, reject or change")
    word = "accept" if word in _YES else "reject" if word in _NO else word
    suggested = cells.get("suggested_label", "") if word == "accept" else ""
    new_label = "" if word == "reject" else cells.get("new_label") or suggested
    if word != "reject" and not new_label:
        raise WildtextError(f"{where}: '{word}' needs a category in the column new_label")
    product = cells["product_key"], cells["product_title"], cells["judged_label"]
    return Decision(*product, word, new_label, cells.get("read_with", ""))


@cache
def named_columns(read_with: str) -> dict[str, str]:
    """The header after each option."""
    try:
        words = shlex.split(read_with)
    except ValueError as error:
        raise WildtextError(f"the cell {read_with[:80]!r} of read_with is damaged") from error
    return dict(zip(words[::2], words[1::2], strict=False))
