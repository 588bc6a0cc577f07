"""Fit the trees that score mentions, and print their cross-validated scores as CSV."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import pyarrow as pa
import typer

from wildtext.common.tables import Column, read_columns
from wildtext.matcher.rerank.seen import save_seen
from wildtext.matcher.rerank.settings import MatcherSettings
from wildtext.matcher.rerank.shipped import load_trees, save_trees
from wildtext.matcher.retrain.fitting import fit_mention_trees
from wildtext.matcher.retrain.training_set import prepare_runs
from wildtext.matcher.retrain.validation import validation_table
from wildtext.registry import read_registry
from wildtext.registry.labelled import read_labelled, with_registry_ids

SETTINGS = MatcherSettings(first_trees=150, second_trees=1100)
SEED = 0


def retrain(
    registry: Annotated[Path, typer.Argument(help="A ROR dump.")],
    examples: Annotated[Path, typer.Argument(help="Labelled strings for the index.")],
    labelled: Annotated[
        list[Path], typer.Argument(help="Other strings, with all their ids and a source.")
    ],
    out: Annotated[Path, typer.Option(help="Where to write the trees, for `index --trees`.")],
    atypical: Annotated[
        list[str] | None,
        typer.Option(help="A source whose strings are no fair sample, and do not calibrate."),
    ] = None,
) -> None:
    records = read_registry(registry)
    indexed = with_registry_ids(read_labelled(examples), records)
    strings = pd.concat([read_strings(path, records) for path in labelled], ignore_index=True)
    runs = prepare_runs(records, indexed, strings, SEED)
    is_typical = np.concatenate([run.is_typical(atypical or ()) for run in runs])
    passes, confidences = fit_mention_trees(
        [run.candidates for run in runs], is_typical, SETTINGS, SEED
    )
    save_trees(load_trees()._replace(mentions=passes), out)
    save_seen(strings["text"], out, "mentions")
    print(validation_table(runs, confidences).round(4).to_csv(index=False), end="")


def read_strings(path: Path, registry: pa.Table) -> pd.DataFrame:
    strings: pd.DataFrame = with_registry_ids(read_labelled(path), registry).to_pandas()
    sources = read_columns(path, Column("source", usual=("source",), required=False))
    return strings.assign(
        source=sources["source"].to_pandas() if sources.num_columns else "labelled",
        allowed_ids=strings.get("allowed_ids", strings["ids"]),
    )


if __name__ == "__main__":
    typer.run(retrain)
