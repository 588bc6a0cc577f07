"""What became of each row that ingest read, and whether too many were rejected."""

import logging
from collections import Counter
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from wildtext.common.errors import WildtextError
from wildtext.corpus.dumps.scanning import INSTITUTION, LABELLED, MALFORMED, SCANNED, SEPARATOR
from wildtext.corpus.engines.base import Engine, folder_of
from wildtext.registry import canonical_id

logger = logging.getLogger(__name__)

ONE_ID, SEVERAL_IDS, NAMES_NONE, UNKNOWN_ID = "one_id", "several_ids", "names_none", "unknown_id"
CLASSIFIED = SCANNED.append(pa.field("file", pa.string()))
_NOT_IN_REGISTRY = "an id is not in the registry"


def classify_rows(rows: pa.Table, labels: dict[str, str], keep_unknown: bool) -> pa.Table:
    """Map each labelled row's ids to classes, and set its `kind` by their number."""
    is_labelled = pc.equal(rows["kind"], LABELLED)
    labelled = rows.filter(is_labelled)
    written = pc.unique(labelled["ids"])
    resolved = [_resolve(ids, labels, keep_unknown) for ids in written.to_pylist()]
    places = pc.index_in(labelled["ids"], written)
    for position, column in enumerate(("kind", "ids", "reason")):
        values = pa.array([fields[position] for fields in resolved], pa.string())
        labelled = labelled.set_column(SCANNED.names.index(column), column, values.take(places))
    return pa.concat_tables([labelled, rows.filter(pc.invert(is_labelled))])


def with_file(rows: pa.Table, url: str) -> pa.Table:
    """Note where the rejects among `rows` came from."""
    is_reject = rows["reason"].is_valid()
    return rows.append_column("file", pc.if_else(is_reject, url, pa.scalar(None, pa.string())))


def account_for_rows(
    engine: Engine, scanned: ds.Dataset, faulty_institutions: Mapping[str, pa.Table]
) -> tuple[ds.Dataset, pa.Table]:
    """The rejects, and the number of rows with each outcome."""
    faulty = [[with_file(rows, url)] for url, rows in faulty_institutions.items()]
    tables = {"scanned": scanned, "faulty": engine.write_parts("faulty", iter, faulty, CLASSIFIED)}
    rows = "(SELECT * FROM scanned UNION ALL SELECT * FROM faulty) AS every_row"
    rejects = f"""
        SELECT file, reason, text, replace(ids, chr({ord(SEPARATOR)}), '|') AS ids,
               CAST(sum(count) AS BIGINT) AS count
        FROM {rows} WHERE kind = '{MALFORMED}' OR kind = '{UNKNOWN_ID}'
        GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
    """
    summary = f"""
        SELECT kind, CAST(sum(count) AS BIGINT) AS count FROM {rows}
        WHERE kind != '{INSTITUTION}' AND count > 0 GROUP BY kind ORDER BY kind
    """
    counts = engine.query("summary", summary, **tables).to_table()
    return engine.query("rejects", rejects, **tables), counts.rename_columns(["outcome", "rows"])


def check_rejects(
    rejects: ds.Dataset, summary: pa.Table, table_rows: ds.Dataset | None, max_share: float
) -> None:
    """Say how many rows were rejected and why; above `max_share` of all, stop.

    A table's row may stand for many mentions, so the limit holds for its `table_rows` too.
    """
    if rejects.count_rows() == 0:
        return
    reasons: Counter[str] = Counter()
    for batch in rejects.to_batches(["reason", "count"]):
        sums = pa.table(batch).group_by("reason").aggregate([("count", "sum")])
        reasons.update({row["reason"]: row["count_sum"] for row in sums.to_pylist()})
    [(reason, _)] = reasons.most_common(1)
    [example] = rejects.head(1, filter=pc.field("reason") == reason).to_pylist()
    rejected, total, unit = reasons.total(), pc.sum(summary["rows"]).as_py(), "rows"
    if table_rows is not None:
        rows = table_rows.count_rows(pc.field("reason").is_valid()), table_rows.count_rows()
        if rejected * rows[1] > rows[0] * total:
            unit = "mentions"
        else:
            rejected, total = rows
    message = (
        f"{rejected:,} of {total:,} {unit} are rejected; the commonest reason: {reason}, "
        f"as with {(example['ids'] or example['text'])[:60]!r} in {example['file']}"
    )
    if rejected > max_share * total:
        remedy = ", set ingest.unknown_ids=keep" if reason == _NOT_IN_REGISTRY else ""
        raise WildtextError(
            f"{message}. All are in {folder_of(rejects)}. "
            f"Fix the source{remedy} or raise ingest.max_reject_share from {max_share}"
        )
    logger.warning(message)


def _resolve(
    written: str, labels: dict[str, str], keep_unknown: bool
) -> tuple[str, str, str | None]:
    if written in labels:
        return ONE_ID, labels[written], None
    ids = [id if id in labels else canonical_id(id) for id in written.split(SEPARATOR) if id]
    if not keep_unknown and not all(id in labels for id in ids):
        return UNKNOWN_ID, written, _NOT_IN_REGISTRY
    classes = sorted({labels.get(id, id) for id in ids})
    return {0: NAMES_NONE, 1: ONE_ID}.get(len(classes), SEVERAL_IDS), SEPARATOR.join(classes), None
