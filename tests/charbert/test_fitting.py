import numpy as np
import pytest
import torch

from wildtext.charbert.classifier import CharBertClassifier
from wildtext.charbert.contrastive import ContrastiveModel, PairBatches
from wildtext.charbert.model import CharBert
from wildtext.charbert.pretraining import pretrain
from wildtext.charbert.settings import Classification, Contrastive, Pretraining
from wildtext.common.errors import WildtextError
from wildtext.common.training import loop
from wildtext.common.training.examples import Examples, Texts, Validation
from wildtext.common.training.optimizer import Optimizer
from wildtext.evaluation.interface import OpenSetModel

SCHEDULE = {"steps": 60, "batch_size": 12, "learning_rate": 0.003, "sparse_learning_rate": 0.02}
CLASSIFICATION = Classification(cosine_scale=10, word_dropout=0.1, schedule=SCHEDULE)


@pytest.fixture(scope="module", params=["classifier", "contrastive"])
def model(request, tiny, examples):
    if request.param == "classifier":
        return CharBertClassifier.fit(CharBert(tiny), examples, CLASSIFICATION)
    settings = Contrastive(unit_length=True, anchors_per_class=3, schedule=SCHEDULE)
    return ContrastiveModel.fit(CharBert(tiny), examples, settings)


@pytest.fixture
def losses(monkeypatch):
    recorded = []
    monkeypatch.setattr(loop, "record", lambda values, step: recorded.append(values["loss"]))
    return recorded


def test_it_names_new_spellings_of_known_classes(model, unseen):
    assert model.predict(list(unseen)).labels == list(unseen.values())


def test_it_is_less_sure_of_an_unknown_class(model):
    known, unknown = model.predict(["caldwyn university", "zyxqu university"]).confidence
    assert known > unknown


def test_spellings_of_one_class_are_nearer_than_of_two(model):
    same, other = model.distances(
        ["caldwyn university"] * 2, ["univ caldwyn", "eskerby university"]
    )
    assert same < other


def test_a_stored_model_answers_alike_and_holds_no_pickle(model, unseen, tmp_path):
    model.save(tmp_path)
    loaded = type(model).load(tmp_path)
    assert isinstance(loaded, OpenSetModel)
    before, after = model.predict(list(unseen)), loaded.predict(list(unseen))
    assert (before.labels, before.confidence.tolist()) == (after.labels, after.confidence.tolist())
    assert {path.suffix for path in tmp_path.rglob("*.*")} == {".json", ".safetensors"}


def test_no_strings_get_no_answers(model):
    assert model.predict([]).labels == []
    assert len(model.distances([], [])) == 0


@pytest.mark.parametrize("cosine_scale", [10, None])
def test_a_stored_model_takes_a_class_without_training(
    tiny, examples, unseen, tmp_path, cosine_scale
):
    settings = CLASSIFICATION.model_copy(update={"class_means": True, "cosine_scale": cosine_scale})
    CharBertClassifier.fit(CharBert(tiny), examples, settings).save(tmp_path)
    model = CharBertClassifier.load(tmp_path)
    larger = model.with_classes({"zyxquorn": ["Univ. Zyxquorn", "Zyxquorn University"]})
    answers = larger.predict(["zyxquorn univ.", *unseen]).labels
    assert answers == ["zyxquorn", *unseen.values()]
    assert "zyxquorn" not in model.classes
    for new, cause in (({"caldwyn": ["x"]}, "already has"), ({"blank": [" "]}, "has no strings")):
        with pytest.raises(WildtextError, match=cause):
            model.with_classes(new)


def test_a_learnt_head_refuses_new_classes(tiny):
    with pytest.raises(WildtextError, match="class_means"):
        CharBertClassifier(CharBert(tiny), ["a"], 10).with_classes({"b": ["text"]})


def test_the_papers_own_switches_learn(tiny, examples, losses):
    bare = CharBert(tiny.model_copy(update={"stem": None, "pooling": "cls"}))
    CharBertClassifier.fit(bare, examples, Classification(schedule=SCHEDULE | {"steps": 120}))
    assert np.mean(losses[-10:]) < 0.7 * np.log(len(examples.classes))


def test_imprinting_classifies_before_any_training(tiny, examples):
    idle = {"steps": 1, "learning_rate": 1e-12}
    settings = Classification(cosine_scale=10, imprint=4, schedule=idle)
    texts, labels = zip(*examples, strict=True)
    answers = CharBertClassifier.fit(CharBert(tiny), examples, settings).predict(texts).labels
    assert np.mean(np.array(answers) == labels) > 0.5


def test_interrupted_fine_tuning_goes_on_to_the_same_model(tiny, examples, tmp_path, monkeypatch):
    schedule = SCHEDULE | {"steps": 8, "checkpoint_seconds": 0}
    settings = Classification(cosine_scale=10, word_dropout=0.1, schedule=schedule)
    start = CharBert(tiny.model_copy(update={"dropout": 0.1}))
    unbroken = CharBertClassifier.fit(start, examples, settings)
    step, taken = Optimizer.step, []

    def step_or_die(self, factor):
        taken.append(factor)
        if len(taken) == 6:
            raise KeyboardInterrupt
        step(self, factor)

    monkeypatch.setattr(Optimizer, "step", step_or_die)
    with pytest.raises(KeyboardInterrupt):
        CharBertClassifier.fit(start, examples, settings, tmp_path)
    resumed = CharBertClassifier.fit(start, examples, settings, tmp_path)
    assert len(taken) == 9
    torch.testing.assert_close(resumed.encoder.state_dict(), unbroken.encoder.state_dict())


@pytest.mark.parametrize("stem", [True, False])
def test_pretraining_learns_to_fill_in_characters(tiny, examples, losses, stem):
    shape = tiny if stem else tiny.model_copy(update={"stem": None})
    pretrain(examples.texts, shape, Pretraining(schedule=SCHEDULE))
    assert np.mean(losses[-10:]) < losses[0] - 0.7


def test_ngrams_do_not_give_masked_characters_away(tiny, losses):
    rng = np.random.default_rng(0)
    noise = Texts("".join(rng.choice(list("ab"), 30)) for _ in range(2000))
    pretrain(noise, tiny, Pretraining(schedule=SCHEDULE | {"steps": 100, "learning_rate": 0.01}))
    # A hidden character is a coin toss, and 90% of the chosen ones are hidden or replaced.
    assert 0.85 * np.log(2) < np.mean(losses[-20:]) < 1.2 * np.log(2)


def test_contrastive_batches_hold_two_different_strings_of_each_class():
    examples = Examples((str(row), label) for row, label in enumerate("abacbbda"))
    pairs = np.reshape(PairBatches(examples, None, 0.3).plan(40, np.random.default_rng(0)), (-1, 2))
    assert len(pairs) == 20 and (pairs[:, 0] != pairs[:, 1]).all()
    assert {tuple(labels) for labels in examples.labels[pairs]} == {(0, 0), (1, 1)}


def test_a_corpus_without_pairs_is_a_clear_error(tiny):
    singles = Examples([("one", "a"), ("two", "b")])
    with pytest.raises(WildtextError, match="a class with two training strings"):
        ContrastiveModel.fit(CharBert(tiny), singles, Contrastive(schedule=SCHEDULE))


@pytest.mark.parametrize("stage", ["pretraining", "classifier", "contrastive"])
def test_validation_curves_improve_and_leave_the_model_as_it_would_be(
    stage, tiny, examples, unseen, monkeypatch
):
    def fit(validation):
        shape = tiny.model_copy(update={"dropout": 0.1})
        settings = {"schedule": SCHEDULE | {"steps": 20}}
        if stage == "pretraining":
            return pretrain(examples.texts, shape, Pretraining(**settings), None, validation)
        kind, settings = {
            "classifier": (CharBertClassifier, Classification(cosine_scale=10, **settings)),
            "contrastive": (ContrastiveModel, Contrastive(unit_length=True, **settings)),
        }[stage]
        return kind.fit(CharBert(shape), examples, settings, None, validation).encoder

    points = []
    monkeypatch.setattr(loop, "record", lambda values, step: points.append(values))
    validated = fit(Validation(list(unseen), list(unseen.values())))
    name, sign = ("validation_accuracy", 1) if stage == "classifier" else ("validation_loss", -1)
    curve = [sign * point[name] for point in points if name in point]
    assert len(curve) == 10 and curve[-1] > curve[0]
    torch.testing.assert_close(validated.state_dict(), fit(None).state_dict())
