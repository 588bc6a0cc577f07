"""`train` and `audit`, as Python and the command line call them."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from wildtext.common import storage
from wildtext.common.errors import WildtextError
from wildtext.common.tables import table_writer
from wildtext.common.tables.writer import output_columns
from wildtext.matcher.matcher import Matcher
from wildtext.matcher.model.stored import LEARNED
from wildtext.matcher.train.labels import Classes, Conflict, settle
from wildtext.matcher.train.learned import read_arrow
from wildtext.matcher.train.outcome import Training
from wildtext.matcher.train.reading import Layout, Source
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
    **options: Any,
) -> Training:
    """Learn a matcher from files or data frames of strings and their labels.

    Without a `registry`, each label is a class. With `out`, the matcher is stored there, and is
    compared with the one that it replaces. `options` are `header`, `sheet`, `encoding` and
    `delimiter`, for files whose layout is not detected.
    """
    sources = [labelled] if isinstance(labelled, Source) else list(labelled)
    folder, page = (None if path is None else Path(path) for path in (out, report))
    _check_targets(folder, page, sources)
    rows = Layout(column, ids, options).read(sources)
    records = read_registry(registry) if isinstance(registry, Path | str) else registry
    settled = settle(rows, Classes(rows, records))
    previous = None if folder is None else _last_test(folder)
    tested_folds = 0 if previous is None or previous.empty else previous["fold"].max() + 1
    parts = Trainer.of(settled, SETTINGS, seed=0).train(tested_folds)
    assert parts.learned is not None
    conflicts = settled.conflicts()
    training = Training(
        Matcher(parts),
        rows=len(rows),
        left_out=dict(settled.left_out),
        conflicts=pd.DataFrame(conflicts, columns=Conflict._fields),
        predictions=parts.learned.held_out.to_pandas(),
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
    with Layout(column, ids, options).open(labelled) as table:
        pairs = list(table.labelled())
    suspects = find_suspects([row for _, row in pairs])
    for reason, count in suspects.unjudged.items():
        logger.warning("not judged: %s row(s) %s", f"{count:,}", reason)
    if not isinstance(labelled, pd.DataFrame):
        labelled = pd.DataFrame([cells for cells, _ in pairs], columns=table.columns)
    added = suspects.columns()
    rows = labelled.set_axis(output_columns(labelled.columns, list(added))[: -len(added)], axis=1)
    return rows.assign(**added).iloc[suspects.ranking]


def _check_targets(folder: Path | None, page: Path | None, sources: Sequence[Source]) -> None:
    """Refuse before the work is done, and write over nothing of the user's."""
    if folder is not None:
        storage.restore_folder(folder)
        storage.check_model_target(folder)
        files = (Path(source).resolve() for source in sources if isinstance(source, Path | str))
        if (folder / CONFLICTS).resolve() in files:
            raise WildtextError(f"training writes {folder / CONFLICTS}; move your copy elsewhere")
    if page is not None and (page.suffix.lower() not in (".html", ".htm") or page.is_dir()):
        raise WildtextError(f"the report is a web page; name a file such as {page.stem}.html")
    if page is not None and page.exists() and _REPORT_MARK not in page.read_bytes():
        raise WildtextError(f"{page} is not a report of `wildtext train`; choose another name")


def _last_test(folder: Path) -> pd.DataFrame | None:
    """The held-out answers of the model that is about to be replaced, if it was trained."""
    path = folder / LEARNED / "held_out.arrow"
    if not path.exists():
        return None
    try:
        storage.read_manifest(folder)
    except WildtextError as error:
        logger.warning("there is no comparison with the last model: %s", error)
        return None
    return read_arrow(path).to_pandas()
