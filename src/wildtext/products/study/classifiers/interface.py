"""What lets any method train any classifier.

A classifier owns the batches and the gradients. A supervisor tells it what each batch should
predict, in plain arrays. Every loss is then the cross-entropy against those targets.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

from wildtext.products.arrays import Floats, Integers

# Gives titles' class probabilities.
Model = Callable[[Sequence[str]], Floats]


class Supervisor:
    """Gives each row a fixed target, hard or soft. The robust methods subclass it."""

    networks = 1

    def __init__(self, targets: Floats) -> None:
        self.targets = targets
        self.classes = targets.shape[1]

    def batch_targets(self, rows: Integers, log_probabilities: Floats) -> Floats:
        """Both arrays are networks by rows by classes. A target of zeros leaves its row out."""
        return self.targets[rows][None]

    def after_epoch(self, predict: Callable[[], Floats]) -> None:
        """`predict` gives the first network's probabilities on all the training rows."""


class Classifier(Protocol):
    def train(self, titles: Sequence[str], supervisor: Supervisor, seed: int) -> Model:
        """Train `supervisor.networks` fresh networks on the same batches; give the first."""
