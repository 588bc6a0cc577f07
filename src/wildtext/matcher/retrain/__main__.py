"""Fit the chooser and the verifier, and print the chooser's cross-validated scores as CSV."""

from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from wildtext.common.tables import Column, read_columns
from wildtext.matcher.choose.chooser import fit_calibrated
from wildtext.matcher.choose.settings import MatcherSettings
from wildtext.matcher.choose.shipped import SHIPPED, Trees, save_trees
from wildtext.matcher.cluster.vectors import vectorize
from wildtext.matcher.cluster.verifier import fit_verifier
from wildtext.matcher.retrain.training_set import prepare_course
from wildtext.matcher.retrain.validation import validation_table
from wildtext.registry import read_registry
from wildtext.registry.labelled import read_labelled

SETTINGS = MatcherSettings(first_trees=200, second_trees=600, verifier_trees=300)
SEED = 0


def retrain(
    registry: Annotated[Path, typer.Argument(help="A ROR dump.")],
    examples: Annotated[Path, typer.Argument(help="Labelled strings for the index.")],
    labelled: Annotated[
        Path, typer.Argument(help="Other strings, with all their ids and a source.")
    ],
    out: Annotated[Path, typer.Option(help="Where to write the trees.")] = SHIPPED,
) -> None:
    strings = read_labelled(labelled).to_pandas()
    sources = read_columns(labelled, Column("source", usual=("source",), required=False))
    strings["source"] = sources["source"].to_pandas() if sources.num_columns else "labelled"
    course = prepare_course(read_registry(registry), read_labelled(examples), strings, SEED)
    chooser, confidences = fit_calibrated(
        [unit.curated for unit in course.units],
        [unit.given for unit in course.units],
        SETTINGS,
        SEED,
    )
    portraits = vectorize(course.gapped_index, chooser, course.strangers["text"].tolist())
    classes = pd.factorize(course.strangers["id"])[0]
    save_trees(Trees(chooser, fit_verifier(portraits, classes, SETTINGS.verifier_trees, SEED)), out)
    print(validation_table(course.units, confidences).round(4).to_csv(index=False), end="")


if __name__ == "__main__":
    typer.run(retrain)
