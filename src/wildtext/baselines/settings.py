"""The baselines' parameters. A list holds the values that are tried on the validation set."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from wildtext.charbert.settings import Classification, Pooling
from wildtext.common.parameters import Parameters
from wildtext.common.training.schedule import Schedule


class NaiveBayesSettings(Parameters):
    smoothing: list[PositiveFloat] = Field(default=[1.0], min_length=1)
    class_prior: list[bool] = Field(default=[True], min_length=1)


class FastTextSettings(Parameters):
    """The library's own options and defaults, but for `threads`."""

    epochs: PositiveInt = 5
    learning_rate: PositiveFloat = 0.1
    width: PositiveInt = 100
    loss: Literal["softmax", "ns"] = "softmax"
    negatives: PositiveInt = 5
    word_ngrams: PositiveInt = 1
    character_ngrams: tuple[NonNegativeInt, NonNegativeInt] = (0, 0)  # shortest, longest
    buckets: PositiveInt = 2_000_000
    threads: PositiveInt = 1  # more are faster, but they race, so no two runs are alike
    seed: NonNegativeInt = 0


class ScoolSettings(Parameters):
    hits: PositiveInt = 80
    # Weights of two searches' scores; the search for any word has weight 1.
    all_words_weight: list[PositiveFloat] = Field(default=[1.0], min_length=1)
    fuzzy_weight: list[PositiveFloat] = Field(default=[1.0], min_length=1)
    # Hits with at least this share of the best weighted score are kept.
    threshold: list[PositiveFloat] = Field(default=[0.9], min_length=1)


class CompanyDepotSettings(Parameters):
    hits: PositiveInt = 100
    best_hits: PositiveInt = 10
    nearest_hits: NonNegativeInt = 2
    held_out: PositiveInt = 20_000
    trees: PositiveInt = 300
    leaves: list[PositiveInt] = Field(default=[31], min_length=1)
    # The SVM rejects a winner whose margin is lower; null accepts every winner.
    accept_above: list[float | None] = Field(default=[0.0], min_length=1)
    seed: NonNegativeInt = 0


class BertSettings(Parameters):
    # A BERT on the Hugging Face Hub or in a folder; null is a tiny one with random weights.
    encoder: str | None = "google-bert/bert-base-uncased"
    layers: PositiveInt | None = None  # keep only the first so many
    pooling: Pooling = "cls"
    max_tokens: PositiveInt = 128


class FurtherPretraining(Parameters):
    mask_rate: float = Field(default=0.15, gt=0, lt=1)
    schedule: Schedule


def without_resampling(settings: Classification) -> Classification:
    return settings.model_copy(update={"q": 1.0, "class_means": False})
