import numpy as np
import pandas as pd
import pytest

from wildtext.evaluation.paired import paired_differences
from wildtext.evaluation.scoring import PREDICTION_COLUMNS

ACCURACY = ("csc", "overall", "accuracy")


def predictions(right, first_text=0):
    rows = {
        "split": "test",
        "subset": "few",
        "text": [f"text {n}" for n in range(first_text, first_text + len(right))],
        "label": "a",
        "prediction": np.where(right, "a", "b"),
    }
    return pd.DataFrame(rows).reindex(columns=PREDICTION_COLUMNS)


def test_pairing_sees_a_small_gain_that_separate_test_sets_cannot():
    before, after = np.arange(1000) < 500, np.arange(1000) < 520
    shuffled = predictions(after).sample(frac=1, random_state=0)
    paired = paired_differences(predictions(before), shuffled, 300)[ACCURACY]
    # 20 of 1,000 rows change, so the error is sqrt(0.02 * 0.98 / 1000). Each end adds a row.
    assert (paired.low, paired.high) == pytest.approx((0.0103, 0.0297), abs=0.003)
    assert (paired.shared, paired.rows) == (1000, 1000)

    apart = paired_differences(predictions(before), predictions(after, 1000), 300)[ACCURACY]
    assert (apart.low, apart.high) == pytest.approx((-0.024, 0.064), abs=0.01)
    assert (apart.shared, apart.rows) == (0, 2000)


@pytest.mark.parametrize(("changed", "is_sure"), [(1, False), (4, False), (8, True)])
def test_a_few_changed_rows_are_sure_only_when_the_sign_test_says_so(changed, is_sure):
    before, after = np.arange(50) < 40, np.arange(50) < 40 + changed
    found = paired_differences(predictions(before), predictions(after))[ACCURACY]
    assert (round(found.low, 9) > 0) == is_sure
