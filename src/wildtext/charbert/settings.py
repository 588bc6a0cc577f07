"""The character model's parameters. The defaults are the paper's."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from wildtext.common.parameters import Parameters
from wildtext.common.training.schedule import Schedule

Pooling = Literal["cls", "mean"]


class Stem(Parameters):
    """Hashed n-grams ending at each character, then the mean of every `stride` positions."""

    ngrams: list[PositiveInt] = Field(default=[3, 5], min_length=1)
    buckets: PositiveInt = 65_536
    stride: PositiveInt = 4


class Architecture(Parameters):
    layers: PositiveInt = 12
    width: PositiveInt = 768
    heads: PositiveInt = 12
    feed_forward: PositiveInt = 3072
    dropout: float = Field(default=0.1, ge=0, lt=1)
    word_positions: bool = True
    stem: Stem | None = None
    pooling: Pooling = "cls"

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width {self.width} is not a multiple of {self.heads} heads")
        return self


class Pretraining(Parameters):
    # The paper pretrains on `all` the raw strings, its test strings among them.
    strings: Literal["train", "all"] = "all"
    mask_rate: float = Field(default=0.15, gt=0, lt=1)
    schedule: Schedule


class Classification(Parameters):
    q: float = Field(default=0.3, ge=0, le=1)  # of Eq. 1; 1 is no resampling
    cosine_scale: PositiveFloat | None = None  # null is a linear head
    # Start each class's vector at the mean of this many of its strings' features.
    imprint: NonNegativeInt = 0
    # After training, make each class's vector the mean of all its strings' features. That evens
    # out large and small classes, and lets new ones join on the same terms.
    class_means: bool = False
    word_dropout: float = Field(default=0.0, ge=0, lt=1)
    schedule: Schedule


class Contrastive(Parameters):
    start_from: Literal["pretrained", "classifier"] = "pretrained"
    q: float = Field(default=0.3, ge=0, le=1)
    margin: PositiveFloat = 2.0
    hard_positives: PositiveInt = 4
    hard_negatives: PositiveInt = 8
    unit_length: bool = False  # scale features to length 1, as a cosine head sees them
    anchors_per_class: PositiveInt = 10
    neighbours: PositiveInt = 1
    schedule: Schedule
