"""An audit as a table: every row of the export, most suspect first, with what was found."""

from pathlib import Path

import numpy as np

from wildtext.common.tables import table_writer
from wildtext.products.auditing.audit import Audit
from wildtext.products.catalogue.catalogue import Catalogue
from wildtext.products.catalogue.listings import AUDIT_COLUMNS, Export
from wildtext.products.review.suspects import similar_as_cell

_BATCH = 8192


def write_audited(
    out: Path | None, source: str, export: Export, catalogue: Catalogue, audit: Audit
) -> None:
    """`audit` has an entry for each product. A product's rows stay together."""
    suspicion, flagged = audit.suspicion.round(6).tolist(), audit.flagged.tolist()
    order = np.lexsort([catalogue.of_row, -audit.suspicion[catalogue.of_row]]).tolist()

    def cells(row: int) -> list:
        place = catalogue.of_row[row]
        found = {
            "row": row + 1,
            "suspicion": suspicion[place],
            "flagged": flagged[place],
            "suggested_label": audit.suggested_labels[place] or "",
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
