"""Fit the reranker and the verifier, and print the reranker's cross-validated scores as CSV."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from wildtext.common.tables import Column, read_columns
from wildtext.matcher.cluster.vectors import vectorize
from wildtext.matcher.cluster.verifier import fit_verifier
from wildtext.matcher.rerank.reranker import Reranker
from wildtext.matcher.rerank.settings import MatcherSettings
from wildtext.matcher.rerank.shipped import Trees, load_trees, save_trees
from wildtext.matcher.rerank.trees import Forest
from wildtext.matcher.retrain.fitting import fit_reranker
from wildtext.matcher.retrain.training_set import TrainingSet, prepare_training_set
from wildtext.matcher.retrain.validation import validation_table
from wildtext.registry import read_registry
from wildtext.registry.labelled import read_labelled, with_registry_ids

SETTINGS = MatcherSettings(first_trees=150, second_trees=1100, verifier_trees=300)
SEED = 0

_FEWEST_STRANGERS = 100  # institutions; with fewer, the package's verifier is kept


def retrain(
    registry: Annotated[Path, typer.Argument(help="A ROR dump.")],
    examples: Annotated[Path, typer.Argument(help="Labelled strings for the index.")],
    labelled: Annotated[
        Path, typer.Argument(help="Other strings, with all their ids and a source.")
    ],
    out: Annotated[Path, typer.Option(help="Where to write the trees, for `index --trees`.")],
) -> None:
    records = read_registry(registry)
    indexed, queries = (with_registry_ids(read_labelled(p), records) for p in (examples, labelled))
    strings = queries.to_pandas()
    sources = read_columns(labelled, Column("source", usual=("source",), required=False))
    strings["source"] = sources["source"].to_pandas() if sources.num_columns else "labelled"
    training = prepare_training_set(records, indexed, strings, SEED)
    runs = training.runs
    is_typical = np.concatenate([run.is_typical for run in runs])
    lessons = [run.candidates for run in runs]
    reranker, confidences = fit_reranker(lessons, is_typical, SETTINGS, SEED)
    save_trees(Trees(reranker, _verifier(training, reranker)), out)
    print(validation_table(runs, confidences).round(4).to_csv(index=False), end="")


def _verifier(training: TrainingSet, reranker: Reranker) -> Forest:
    classes, distinct = pd.factorize(training.strangers["id"])
    if len(distinct) < _FEWEST_STRANGERS:
        return load_trees().verifier
    vectors = vectorize(training.halved_index, reranker, training.strangers["text"].tolist())
    return fit_verifier(vectors, classes, SETTINGS.verifier_trees, SEED)


if __name__ == "__main__":
    typer.run(retrain)
