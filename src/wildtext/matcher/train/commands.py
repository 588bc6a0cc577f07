"""`train` and `audit`, as Python and the command line call them."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from wildtext.common import storage
from wildtext.common.errors import WildtextError
from wildtext.common.tables import table_writer
from wildtext.common.tables.writer import output_columns
from wildtext.matcher.loading import load_artifacts
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.model.stored import HELD_OUT, KIND, Artifacts, read_table
from wildtext.matcher.text.inputs import correction_key
from wildtext.matcher.train.labels import Classes, Conflict, is_missing, settle
from wildtext.matcher.train.outcome import Training
from wildtext.matcher.train.reading import LabelledLayout, Row, Source
from wildtext.matcher.train.suspects import find_suspects
from wildtext.matcher.train.training import SETTINGS, Trainer
from wildtext.registry import read_registry

CONFLICTS = "conflicts.csv"
_REPORT_MARK = b'<main id="wildtext-training">'

logger = logging.getLogger(__name__)


def train(
    labelled: Source | Sequence[Source],
    out: Path | str | None = None,
    *,
    column: str | None = None,
    ids: str | None = None,
    registry: pa.Table | Path | str | None = None,
    report: Path | str | None = None,
    encoder: bool = True,
    **options: Any,
) -> Training:
    """Learn a matcher from files or data frames of strings and their labels.

    Without a `registry`, each label is a class. A matcher's folder may stand for the registry, and
    then brings its examples too. With `out`, the matcher is stored there, and is compared with the
    one that it replaces. `encoder` is as for `Matcher.build`. `options` are `header`, `sheet`,
    `encoding` and `delimiter`, for files whose layout is not detected.
    """
    sources = [labelled] if isinstance(labelled, Source) else list(labelled)
    folder, page = (None if path is None else Path(path) for path in (out, report))
    _check_targets(folder, page, sources)
    rows = LabelledLayout(column, ids, options).read(sources)
    base = _stored_matcher(registry)
    if base is not None:
        registry, rows = base.registry, rows + _examples_of(base, rows)
    records = read_registry(registry) if isinstance(registry, Path | str) else registry
    settled = settle(rows, Classes(rows, records))
    previous = None if folder is None else _last_test(folder)
    tested_folds = 0 if previous is None or previous.empty else previous["fold"].max() + 1
    artifacts = Trainer(settled, SETTINGS, 0, encoder).train(tested_folds)
    artifacts = replace(artifacts, ror_release=base.ror_release if base else None)
    assert artifacts.trained is not None
    conflicts = settled.conflicts()
    training = Training(
        Matcher(artifacts),
        rows=len(rows),
        left_out=dict(settled.left_out),
        conflicts=pd.DataFrame(conflicts, columns=Conflict._fields),
        predictions=artifacts.trained.held_out.to_pandas(),
        previous=previous,
    )
    if folder is not None:
        training.matcher.save(folder)
        if conflicts or (folder / CONFLICTS).exists():
            with table_writer(folder / CONFLICTS, Conflict._fields) as write:
                write([list(conflict) for conflict in conflicts])
    if page is not None:
        with storage.replacing_file(page) as draft:
            draft.write_text(training.html(), encoding="utf-8", errors="replace")
    return training


def audit(
    labelled: Source, *, column: str | None = None, ids: str | None = None, **options: Any
) -> pd.DataFrame:
    """The rows of a file or data frame, the most suspect first, with the audit's four columns.

    They are `row`, from 1; `suspicion`, the chance that the label is wrong; `flagged`; and
    `suggested_label`. A frame keeps its index and its types.
    """
    with LabelledLayout(column, ids, options).open(labelled) as table:
        pairs = list(table.labelled())
    suspects = find_suspects([row for _, row in pairs])
    for reason, count in suspects.unjudged.items():
        logger.warning("not judged: %s row(s) %s", f"{count:,}", reason)
    if not isinstance(labelled, pd.DataFrame):
        labelled = pd.DataFrame([cells for cells, _ in pairs], columns=table.columns)
    added = suspects.columns()
    rows = labelled.set_axis(output_columns(labelled.columns, list(added))[: -len(added)], axis=1)
    return rows.assign(**added).iloc[suspects.ranking]


def _stored_matcher(registry: pa.Table | Path | str | None) -> Artifacts | None:
    is_model = isinstance(registry, Path | str) and Path(registry, storage.MANIFEST).exists()
    return load_artifacts(Path(str(registry))) if is_model else None


def _examples_of(model: Artifacts, newer: Sequence[Row]) -> list[Row]:
    """The model's labelled strings, but for those that the new rows label again."""
    relabelled = {correction_key(row.text) for row in newer if not is_missing(row.label)}
    return [
        Row(row["text"], "|".join(row["ids"]) or "none")
        for row in model.examples.to_pylist()
        if correction_key(row["text"]) not in relabelled
    ]


def _check_targets(folder: Path | None, page: Path | None, sources: Sequence[Source]) -> None:
    """Refuse before the work is done, and write over nothing of the user's."""
    if folder is not None:
        storage.restore_folder(folder)
        storage.check_model_target(folder, KIND)
        files = (Path(source).resolve() for source in sources if isinstance(source, Path | str))
        if (folder / CONFLICTS).resolve() in files:
            raise WildtextError(f"training writes {folder / CONFLICTS}; move your copy elsewhere")
    if page is not None and (page.suffix.lower() not in (".html", ".htm") or page.is_dir()):
        raise WildtextError(f"the report is a web page; name a file such as {page.stem}.html")
    if page is not None:
        storage.check_file_target(page)
    if page is not None and page.exists() and _REPORT_MARK not in page.read_bytes():
        raise WildtextError(f"{page} is not a report of `wildtext train`; choose another name")


def _last_test(folder: Path) -> pd.DataFrame | None:
    """The held-out answers of the model that is about to be replaced, if it was trained."""
    path = folder / HELD_OUT
    if not path.exists():
        return None
    try:
        storage.read_manifest(folder)
    except WildtextError as error:
        logger.warning("there is no comparison with the last model: %s", error)
        return None
    return read_table(path).to_pandas().copy()  # the file is about to be replaced
