"""An audit as a table: every row of the export, most suspect first, with what was found."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from wildtext.common.errors import WildtextError
from wildtext.common.tables import Column, open_table, table_writer
from wildtext.common.tables.columns import fold
from wildtext.products.auditing.audit import Audit
from wildtext.products.catalogue.catalogue import Catalogue
from wildtext.products.catalogue.listings import AUDIT_COLUMNS, Export
from wildtext.products.review.suspects import similar_as_cell

_BATCH = 8192
_TYPED = "decision", "new_label"


def check_no_typed_decisions(out: Path | None, export: Export) -> None:
    """Refuse to replace a table that a person has typed decisions into."""
    if out is None or not out.is_file():
        return
    own = set(map(fold, export.columns))
    wanted = [
        Column(name, usual=[name], required=False) for name in _TYPED if fold(name) not in own
    ]
    typed = False
    # What cannot be read as a table holds none.
    with suppress(WildtextError), open_table(out, *wanted) as table:
        typed = any(row[at].strip() for row in table for at in table.position.values())
    if typed:
        raise WildtextError(
            f"{out} holds typed decisions, which a new audit would wipe; write to another file, "
            f"and give --decisions {out} so that they are not asked again"
        )


def write_audited(
    out: Path | None, source: str, export: Export, catalogue: Catalogue, audit: Audit
) -> None:
    """`audit` has an entry for each product. A product's rows stay together."""
    suspicion, flagged = audit.suspicion.round(6).tolist(), audit.flagged.tolist()
    confidence = audit.suggestion_confidence.round(4).tolist()
    order = np.lexsort([catalogue.of_row, -audit.suspicion[catalogue.of_row]]).tolist()

    def cells(row: int) -> list:
        place = catalogue.of_row[row]
        found = {
            "row": row + 1,
            "suspicion": suspicion[place],
            "flagged": flagged[place],
            "suggested_label": audit.suggested_labels[place] or "",
            "suggestion_confidence": confidence[place],
            "product_key": catalogue.products[place].key,
            "product_title": catalogue.products[place].title,
            "product_fingerprint": export.listings[row].fingerprint,
            "judged_label": audit.judged_labels[place] or "",
            "similar_products": similar_as_cell(audit.similar[place]),
            "read_with": export.read_with,
        }
        return [*export.rows[row], *(found[column] for column in AUDIT_COLUMNS)]

    with table_writer(out, export.columns, added=AUDIT_COLUMNS, inputs=[source]) as write:
        for start in range(0, len(order), _BATCH):
            write(list(map(cells, order[start : start + _BATCH])))
