from itertools import product

import numpy as np
import pandas as pd
import pytest

from wildtext.products.study.claims import product_claims

NOISES = ["last_epoch", "multi_epoch", "multi_model", "similarity"]
CLAIM = "With {}, similarity noise harms Base more than each other noise"


@pytest.mark.parametrize(
    ("harm", "verdict"), [(0.1, "holds"), (0, "no difference"), (-0.1, "reversed")]
)
def test_a_verdict_follows_the_cells_of_its_own_classifier(harm, verdict):
    cells = pd.DataFrame(product("abc", NOISES, [0.2, 0.4]), columns=["dataset", "noise", "rate"])
    scores = np.random.default_rng(0).normal(0.7, 0.01, len(cells))
    scores -= harm * (cells["noise"] == "similarity")
    cells = cells.assign(split="random", classifier="ngram", method="base", macro_f1=scores)
    verdicts = product_claims(cells).set_index("claim")["verdict"]
    assert verdicts[CLAIM.format("ngram")] == verdict
    assert verdicts[CLAIM.format("lstm_cnn")] == "untested"


def test_a_grid_with_no_cell_of_the_papers_kind_tests_nothing():
    cell = {"dataset": "a", "split": "grouped", "classifier": "ngram", "noise": "none"}
    cells = pd.DataFrame([cell | {"rate": 0.0, "method": "base", "macro_f1": 0.9}])
    assert product_claims(cells)["verdict"].tolist() == ["untested"] * 9
