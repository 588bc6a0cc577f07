import pytest

from wildtext.evaluation.claims import lotinsts_claims
from wildtext.evaluation.comparison import Results
from wildtext.evaluation.scoring import Measure, Scores

CLAIM = "Characters beat word pieces on few-shot classes when both are resampled"


def judged(characters, **settings):
    def scores(value):
        names = {"task": "csc", "subset": "few", "metric": "accuracy"}
        measure = Measure(**names, value=value, low=value - 0.02, high=value + 0.02)
        return Scores(measures=[measure], strings_per_second=1, settings=settings)

    results = Results(scores={"char_bert": scores(characters), "bert_rs": scores(0.5)}, unscored=[])
    return lotinsts_claims(results).set_index("claim")


@pytest.mark.parametrize(
    ("characters", "verdict"), [(0.53, "holds"), (0.52, "no difference"), (0.47, "reversed")]
)
def test_a_verdict_changes_with_its_results(characters, verdict):
    verdicts = judged(characters)["verdict"]
    assert verdicts[CLAIM] == verdict
    assert set(verdicts.drop(CLAIM)) == {"untested"}


@pytest.mark.parametrize(
    ("setting", "reason"),
    [("classifier.schedule.epochs", "unequal budgets"), ("char_bert.stem.stride", "stem")],
)
def test_unequal_terms_test_nothing(setting, reason):
    claim = judged(0.9, **{setting: 5}).loc[CLAIM]
    assert claim["verdict"] == "untested"
    assert reason in claim["evidence"]
