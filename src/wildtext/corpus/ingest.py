"""From any source to counted (string, id) mentions. Every row read is counted once."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from pydantic import Field

from wildtext.corpus.institutions import Institutions, read_institutions
from wildtext.engines.base import Engine, folder_of
from wildtext.errors import WildtextError
from wildtext.parameters import Parameters
from wildtext.sources import lotinsts_release
from wildtext.sources.files import Piece
from wildtext.sources.mentions import Format, Scanner, find_mentions
from wildtext.sources.registries import canonical_id
from wildtext.sources.registries.ids import OPENALEX_PREFIX
from wildtext.sources.scanning import INSTITUTION, LABELLED, MALFORMED, SCANNED, SEPARATOR

logger = logging.getLogger(__name__)

ONE_ID, SEVERAL_IDS, NAMES_NONE, UNKNOWN_ID = "one_id", "several_ids", "names_none", "unknown_id"
_NOT_IN_REGISTRY = "an id is not in the registry"
_SORTED = SCANNED.append(pa.field("file", pa.string()))
_COUNT = "CAST(sum(count) AS BIGINT)"


class Ingest(Parameters):
    """The columns, sheet, encoding and delimiter are those of a user's table."""

    format: Format | None = None
    max_reject_share: float = Field(0.05, ge=0, le=1)
    unknown_ids: Literal["reject", "keep"] = "reject"
    text_column: str | None = None
    ids_column: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None


@dataclass(frozen=True)
class Ingested:
    registry: pa.Table
    institutions: pa.Table
    mentions: ds.Dataset
    multi_mentions: ds.Dataset
    given: ds.Dataset
    rejects: ds.Dataset
    summary: pa.Table


def ingest(
    engine: Engine, mentions: Path | str, registry: Path | str | None, settings: Ingest
) -> Ingested:
    """Without a registry, the institutions are those that the mentions themselves name."""
    source = find_mentions(mentions, settings.format)
    if registry is None and source.format == "mag":
        registry = source.affiliations()
    known = read_institutions(registry, engine.workspace / "registry")
    keep_unknown = registry is None or settings.unknown_ids == "keep"

    scan = source.scanner(
        by_ror=not any(id.startswith(OPENALEX_PREFIX) for id in known.labels),
        table_options=settings.model_dump(exclude={"format", "max_reject_share", "unknown_ids"}),
    )
    pieces = source.pieces()
    sort = partial(_scan_and_sort, scan, known.labels, keep_unknown)
    scanned = engine.write_parts("scanned", sort, pieces, _SORTED)
    rejects = _rejects(engine, scanned, known)
    summary = _summary(engine, scanned, known)
    _check(summary, rejects, settings.max_reject_share, mentions)

    if keep_unknown:
        known = known.extended(_named_institutions(engine, scanned))
    given_pieces = pieces if source.format == "lotinsts" else []
    return Ingested(
        known.registry,
        known.table(),
        _count_mentions(engine, scanned),
        _count_multi_mentions(engine, scanned),
        engine.write_parts(
            "given", lotinsts_release.read_given, given_pieces, lotinsts_release.GIVEN
        ),
        rejects,
        summary,
    )


def sort_rows(rows: pa.Table, labels: dict[str, str], keep_unknown: bool) -> pa.Table:
    """Turn labelled rows' ids into classes, and tell their kinds apart by how many they have."""
    is_labelled = pc.equal(rows["kind"], LABELLED)
    labelled = rows.filter(is_labelled)
    written = pc.unique(labelled["ids"])
    resolved = [_resolve(ids, labels, keep_unknown) for ids in written.to_pylist()]
    places = pc.index_in(labelled["ids"], written)
    for position, column in enumerate(("kind", "ids", "reason")):
        values = pa.array([fields[position] for fields in resolved], pa.string())
        labelled = labelled.set_column(SCANNED.names.index(column), column, values.take(places))
    return pa.concat_tables([labelled, rows.filter(pc.invert(is_labelled))])


def _resolve(
    written: str, labels: dict[str, str], keep_unknown: bool
) -> tuple[str, str, str | None]:
    if written in labels:
        return ONE_ID, labels[written], None
    ids = [canonical_id(id) for id in written.split(SEPARATOR) if id]
    if not keep_unknown and not all(id in labels for id in ids):
        return UNKNOWN_ID, written, _NOT_IN_REGISTRY
    classes = sorted({labels.get(id, id) for id in ids})
    return {0: NAMES_NONE, 1: ONE_ID}.get(len(classes), SEVERAL_IDS), SEPARATOR.join(classes), None


def _scan_and_sort(
    scan: Scanner, labels: dict[str, str], keep_unknown: bool, piece: Piece
) -> Iterator[pa.Table]:
    for rows in scan(piece):
        yield _from_file(sort_rows(rows, labels, keep_unknown), piece.url)


def _from_file(rows: pa.Table, url: str) -> pa.Table:
    is_reject = rows["reason"].is_valid()
    return rows.append_column("file", pc.if_else(is_reject, url, pa.scalar(None, pa.string())))


def _count_mentions(engine: Engine, scanned: ds.Dataset) -> ds.Dataset:
    sql = f"""
        SELECT text, ids AS id, {_COUNT} AS count FROM scanned
        WHERE kind = '{ONE_ID}' AND count > 0 GROUP BY text, ids
    """
    return engine.query("mentions", sql, scanned=scanned)


def _count_multi_mentions(engine: Engine, scanned: ds.Dataset) -> ds.Dataset:
    sql = f"""
        SELECT text, ids, {_COUNT} AS count FROM scanned
        WHERE kind = '{SEVERAL_IDS}' OR kind = '{NAMES_NONE}' GROUP BY text, ids
    """
    schema = pa.schema({"text": pa.string(), "ids": pa.list_(pa.string()), "count": pa.int64()})
    joined = engine.query("joined_ids", sql, scanned=scanned)
    return engine.map_batches("multi_mentions", _split_ids, joined, schema)


def _split_ids(batch: pa.RecordBatch) -> pa.RecordBatch:
    ids = pc.split_pattern(batch["ids"], SEPARATOR)
    return batch.set_column(
        1, "ids", pc.if_else(pc.equal(batch["ids"], ""), pa.scalar([], ids.type), ids)
    )


def _named_institutions(engine: Engine, scanned: ds.Dataset) -> dict[str, str | None]:
    """Each id that a mention names, with the source's own description of it, if it has one."""
    sql = f"""
        SELECT ids, max(CASE WHEN kind = '{INSTITUTION}' THEN text END) AS description FROM scanned
        WHERE kind IN ('{ONE_ID}', '{SEVERAL_IDS}', '{INSTITUTION}') GROUP BY ids
    """
    named: dict[str, str | None] = {}
    for batch in engine.query("named", sql, scanned=scanned).to_batches():
        for ids, description in zip(*batch.to_pydict().values(), strict=True):
            for id in map(canonical_id, ids.split(SEPARATOR)):
                named[id] = description or named.get(id)
    return named


def _rejects(engine: Engine, scanned: ds.Dataset, known: Institutions) -> ds.Dataset:
    faulty = [[_from_file(rows, url)] for url, rows in known.faulty.items()]
    sql = f"""
        SELECT file, reason, text, replace(ids, chr({ord(SEPARATOR)}), '|') AS ids,
               {_COUNT} AS count
        FROM (SELECT * FROM scanned WHERE kind = '{MALFORMED}' OR kind = '{UNKNOWN_ID}'
              UNION ALL SELECT * FROM institutions) AS faulty
        GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
    """
    institutions = engine.write_parts("faulty_institutions", iter, faulty, _SORTED)
    return engine.query("rejects", sql, scanned=scanned, institutions=institutions)


def _summary(engine: Engine, scanned: ds.Dataset, known: Institutions) -> pa.Table:
    sql = f"""
        SELECT kind AS outcome, {_COUNT} AS total FROM scanned
        WHERE kind != '{INSTITUTION}' GROUP BY kind HAVING sum(count) > 0 ORDER BY kind
    """
    rows = engine.query("summary", sql, scanned=scanned).to_table().to_pydict()
    if faulty := sum(map(len, known.faulty.values())):
        rows = {
            "outcome": [*rows["outcome"], "malformed_institution"],
            "total": [*rows["total"], faulty],
        }
    return pa.table(
        [rows["outcome"], rows["total"]],
        schema=pa.schema({"outcome": pa.string(), "rows": pa.int64()}),
    )


def _check(summary: pa.Table, rejects: ds.Dataset, max_share: float, source: Path | str) -> None:
    """Stop on too many rejects, or on nothing to learn from."""
    rows = dict(zip(*summary.to_pydict().values(), strict=True))
    total = sum(rows.values())
    if rejects.count_rows():
        reasons = (
            rejects.to_table(["reason", "count"]).group_by("reason").aggregate([("count", "sum")])
        )
        rejected = pc.sum(reasons["count_sum"]).as_py()
        reason = reasons.sort_by([("count_sum", "descending")])["reason"][0].as_py()
        example = rejects.head(1, filter=pc.field("reason") == reason).to_pylist()[0]
        message = (
            f"{rejected:,} of {total:,} rows are rejected, most often because: {reason} "
            f"(such as {(example['ids'] or example['text'])[:60]!r} in {example['file']})"
        )
        if rejected > max_share * total:
            remedy = "set ingest.unknown_ids=keep or " if reason == _NOT_IN_REGISTRY else ""
            raise WildtextError(
                f"{message}; see {folder_of(rejects)}, then fix the source, {remedy}"
                f"raise ingest.max_reject_share from {max_share}"
            )
        logger.warning(message)
    if ONE_ID not in rows:
        raise WildtextError(
            f"the corpus is empty: none of the {total:,} rows of {source} has a string and one id"
        )
