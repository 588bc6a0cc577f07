import numpy as np
import pandas as pd

from wildtext.matcher.train.estimates import BATCH, choose_threshold, estimates


def predictions(right, classes, confidence=0.9, is_known=True):
    labels = [f"c{number}" for number in classes]
    answers = [label if ok else "other" for label, ok in zip(labels, right, strict=True)]
    columns = {"text": labels, "label": labels, "prediction": answers, "confidence": confidence}
    return pd.DataFrame(columns | {"is_known": is_known, "is_labelled": True})


def test_an_interval_holds_a_new_batch_even_where_classes_fail_whole():
    random, held = np.random.default_rng(0), 0
    for _ in range(40):
        right = np.repeat(random.random(30) < 0.7, 10)
        estimate = estimates(predictions(right, np.arange(300) // 10), 0.5)["accuracy"]
        held += estimate.low <= (random.random(BATCH) < 0.7).mean() <= estimate.high
    assert held >= 39


def test_few_strings_or_few_classes_give_no_figure():
    assert estimates(predictions([True] * 29, range(29)), 0.5) == {}
    assert estimates(predictions([True] * 300, np.arange(300) % 9), 0.5) == {}
    found = estimates(predictions([True] * 30, range(30)), 0.5)
    assert set(found) == {"accuracy", "accuracy_labelled", "recall", "precision"}


def test_the_threshold_keeps_out_unseen_classes_unless_that_costs_the_matches():
    unseen = predictions([False] * 50, range(50), 0.7, is_known=False)
    for confidence, expected in ((0.9, 0.71), (0.6, 0.6)):
        known = predictions([True] * 200, range(200), confidence)
        assert choose_threshold(pd.concat([known, unseen], ignore_index=True)) == expected
