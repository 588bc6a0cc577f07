import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pytest

from wildtext.evaluation.interface import Predictions
from wildtext.evaluation.scoring import Evaluation
from wildtext.matcher.rerank.seen import save_seen, was_seen
from wildtext.pipelines.evaluate.nodes import gather, score


def table(columns, *rows):
    return ds.dataset(pa.Table.from_pandas(pd.DataFrame(rows, columns=columns.split())))


class AlwaysElm:
    def predict(self, texts):
        return Predictions(["elm"] * len(texts), np.ones(len(texts)))


def test_no_model_is_scored_on_a_string_that_any_learnt_from(tmp_path, monkeypatch):
    save_seen(["<b>Élm</b> LAB.", "Elm Inst 12345", "Oak U"], tmp_path / "trees.npz", "mentions")
    seen = partial(was_seen, folder=tmp_path)
    monkeypatch.setattr("wildtext.pipelines.evaluate.leaks.was_seen", seen)
    tested = ["elm u", "elm lab", "elm inst", "elm college"]
    partition = table(
        "text label split subset",
        ("elm u", "elm", "train", "few"),
        *((text, "elm", "test", "few") for text in tested),
        ("oak u", "oak", "open", "rare"),
    )
    examples = table("text cleaned", ("Elm Inst 12345", "elm inst"))
    mixed = table("text label is_open subset", ("oak u", "oak", True, "rare"))
    pairs = table("left right same", ("oak lab", "oak u", True))

    held_out = partition, mixed, pairs, pairs, examples
    scores, predictions = score(AlwaysElm(), *held_out, Evaluation(resamples=2), 0)
    assert predictions["text"].tolist() == ["elm college"]
    unchecked = scores.model_copy(update={"left_out": 0})
    results, leaks = gather(partition, examples, new=scores, old=unchecked)
    assert results["unscored"] == ["old"]
    assert dict(zip(leaks["text"], leaks["found_in"], strict=True)) == {
        "elm u": "the training set",
        **dict.fromkeys(["elm lab", "elm inst", "oak u"], "the shipped trees"),
    }


def test_the_shipped_checksums_cover_the_labelled_strings():
    path = Path(os.environ.get("WILDTEXT_DATA", ""), "institutions/complete.csv")
    if not path.exists():
        pytest.skip("needs the real data")
    assert was_seen(pd.read_csv(path, keep_default_na=False)["text"]).all()
