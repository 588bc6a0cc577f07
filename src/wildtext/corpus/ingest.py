"""From any source to counted (string, id) mentions. Every row read is counted once."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from pydantic import Field

from wildtext.common.errors import WildtextError
from wildtext.common.files import Piece
from wildtext.common.parameters import Parameters
from wildtext.corpus.dumps import lotinsts_release
from wildtext.corpus.dumps.mentions import Format, Scanner, find_mentions
from wildtext.corpus.dumps.scanning import INSTITUTION, SEPARATOR
from wildtext.corpus.engines.base import Engine
from wildtext.corpus.institutions import read_institutions
from wildtext.corpus.outcomes import (
    CLASSIFIED,
    NAMES_NONE,
    ONE_ID,
    SEVERAL_IDS,
    account_for_rows,
    check_rejects,
    classify_rows,
    with_file,
)
from wildtext.registry import canonical_id
from wildtext.registry.ids import OPENALEX_PREFIX

_COUNT = "CAST(sum(count) AS BIGINT)"


class Ingest(Parameters):
    """The columns, sheet, encoding and delimiter are those of a user's table."""

    format: Format | None = None
    max_reject_share: float = Field(default=0.05, ge=0, le=1)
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
    classify = partial(_scan_and_classify, scan, known.labels, keep_unknown)
    scanned = engine.write_parts("scanned", classify, pieces, CLASSIFIED)
    rejects, summary = account_for_rows(engine, scanned, known.faulty)
    table_rows = scanned if source.format == "table" else None
    check_rejects(rejects, summary, table_rows, settings.max_reject_share)
    if ONE_ID not in summary["outcome"].to_pylist():
        raise WildtextError(f"the corpus is empty: no row of {mentions} has a string and one id")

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


def _scan_and_classify(
    scan: Scanner, labels: dict[str, str], keep_unknown: bool, piece: Piece
) -> Iterator[pa.Table]:
    for rows in scan(piece):
        yield with_file(classify_rows(rows, labels, keep_unknown), piece.url)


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
