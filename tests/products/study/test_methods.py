import numpy as np
import pytest

from wildtext.products.arrays import one_hot
from wildtext.products.data import Products
from wildtext.products.study.classifiers.ngram import NgramClassifier
from wildtext.products.study.classifiers.settings import NgramSettings
from wildtext.products.study.methods.base import Base, shared_base
from wildtext.products.study.methods.coteaching import CoTeachingPlus, SmallLossSelection
from wildtext.products.study.methods.den import drop_words, relabel
from wildtext.products.study.methods.plc import LabelCorrector, Plc, correct_labels
from wildtext.products.study.methods.seal import Seal

TWO_ROWS = Products(("a", "b"), np.array([0, 1]), ("x", "y"))


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Acme steel kettle", "Acme steel kettle"),
        ("Zenith steel cordless kettle", "steel cordless kettle"),
        ("HP Pro laser printer A4 duplex wifi in red", "laser printer A4 duplex wifi"),
        (" ".join(f"word{n}" for n in range(30)), " ".join(f"word{n}" for n in range(1, 16))),
        ("", ""),
    ],
)
def test_algorithm_1_by_hand(title, expected):
    assert drop_words(title) == expected


@pytest.mark.parametrize(
    ("whole", "shortened", "label", "kept"),
    [
        ([0.1, 0.9], [0.6, 0.4], 1, True),  # confident
        ([0.4, 0.6], [0.3, 0.7], 1, True),  # certain
        ([0.4, 0.6], [0.7, 0.3], 0, False),  # neither
        ([0.4, 0.6], [0.9, 0.1], 0, True),  # the shortened title is confident
        ([0.6, 0.4], [0.3, 0.7], 0, False),  # in doubt, even if the label is predicted
    ],
)
def test_algorithm_2_by_hand(whole, shortened, label, kept):
    labels, keep = relabel(np.array([0]), np.array([whole]), np.array([shortened]), 0.8)
    assert (labels[0], keep[0]) == (label, kept)


def test_seal_trains_on_the_mean_of_the_last_rounds_epochs():
    taught = []

    class Scripted:
        def train(self, titles, supervisor, seed):
            taught.append(supervisor.targets.tolist())
            supervisor.after_epoch(lambda: np.full((2, 2), 0.5))
            supervisor.after_epoch(lambda: supervisor.targets)
            return lambda titles: np.full((len(titles), 2), len(taught))

    average = shared_base(Scripted(), TWO_ROWS, ["a"], seed=0)["mean"]
    assert Seal(rounds=2).train(Scripted(), TWO_ROWS, 0, average)(["a"]).tolist() == [[3, 3]]
    assert [targets[0] for targets in taught] == [[1, 0], [0.75, 0.25], [0.625, 0.375]]


def test_plc_corrects_a_label_under_the_ratio():
    probabilities = np.array([[0.2, 0.8], [0.25, 0.75]])
    assert correct_labels(np.array([0, 0]), probabilities, 0.3).tolist() == [1, 0]


def test_plc_warms_up_and_then_raises_its_ratio_while_nothing_changes():
    corrector = LabelCorrector(TWO_ROWS, Plc(warm_up_epochs=2))
    history = []
    for _ in range(12):
        corrector.after_epoch(lambda: np.array([[0.31, 0.69], [0.0, 1.0]]))
        history.append((round(corrector.ratio, 1), corrector.targets[0].argmax()))
    # 0.31 / 0.69 is 0.45, so the label falls once the ratio is 0.5.
    assert history[:5] == [(0.3, 0), (0.4, 0), (0.5, 0), (0.5, 1), (0.6, 1)]
    assert history[-1] == (0.9, 1)


def test_plc_averages_its_window():
    corrector = LabelCorrector(TWO_ROWS, Plc(warm_up_epochs=1, window=2, ratio_step=0))
    labels = []
    for own in (1.0, 0.0, 0.0):
        corrector.after_epoch(lambda own=own: np.array([[own, 1 - own], [0.0, 1.0]]))
        labels.append(corrector.labels[0])
    assert labels == [0, 0, 1]


def rows_taught(epochs, first, second):
    """Which of four rows of class 0 each network learns from, given each one's p(class 0)."""
    settings = CoTeachingPlus(warm_up_epochs=3, ramp_epochs=2)
    selection = SmallLossSelection(one_hot(np.zeros(4, int), 2), settings, noise_rate=0.5)
    for _ in range(epochs):
        selection.after_epoch(None)
    own = np.array([first, second])
    targets = selection.batch_targets(np.arange(4), np.log(np.stack([own, 1 - own], axis=2)))
    return [np.flatnonzero(network.sum(axis=1)).tolist() for network in targets]


def test_co_teaching_plus_by_hand():
    first, second = [0.9, 0.8, 0.3, 0.1], [0.95, 0.4, 0.7, 0.2]
    assert rows_taught(0, first, second) == [[0, 1, 2, 3], [0, 1, 2, 3]]
    assert rows_taught(1, first, second) == [[0, 1, 2], [0, 1, 2]]
    # Each learns from the other's pick: first of the whole batch, then of rows 1 and 2.
    assert rows_taught(2, first, second) == [[0, 2], [0, 1]]
    assert rows_taught(3, first, second) == [[2], [1]]
    assert rows_taught(3, first, first) == [[0, 1], [0, 1]]


def test_each_method_learns_fewer_wrong_labels_than_base(products, scramble):
    noisy, wrong = scramble(products, 0.4)
    classifier = NgramClassifier(NgramSettings(batch_size=32))

    def accuracy(model):
        return np.mean(model(products.titles).argmax(axis=1) == products.labels)

    base = accuracy(Base().train(classifier, noisy, 0))
    first = shared_base(classifier, noisy, ["kettle"], 0)
    assert accuracy(Seal().train(classifier, noisy, 0, first["mean"])) > base + 0.05
    # This classifier has learnt the wrong labels by heart before the usual warm-up ends.
    assert (
        accuracy(Plc(warm_up_epochs=1, first_ratio=0.6).train(classifier, noisy, 0)) > base + 0.05
    )
    assert accuracy(CoTeachingPlus().train(classifier, noisy, 0, 0.4)) > base + 0.05
    labels, kept = relabel(noisy.labels, first["last"], first["shortened"], 0.8)
    assert np.mean((labels != products.labels)[kept]) < wrong.mean()
