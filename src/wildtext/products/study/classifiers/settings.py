"""The classifiers' parameters, kept apart from them because torch is slow to import."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from wildtext.common.parameters import Parameters
from wildtext.common.training.schedule import Schedule

ClassifierName = Literal["ngram", "lstm_cnn", "transformer"]


class NgramSettings(Parameters):
    epochs: PositiveInt = 10
    batch_size: PositiveInt = 128
    # The step for one row. It falls linearly to zero over the epochs.
    learning_rate: PositiveFloat = 2.0
    # The weight of the L2 penalty against the summed loss: scikit-learn's 1 / C.
    l2: float = Field(default=0.3, ge=0, le=10)


class LstmCnnSettings(Parameters):
    """The defaults are the paper's. It leaves open the filter count and the dropout."""

    word_size: PositiveInt = 300
    character_size: PositiveInt = 25
    filter_sizes: tuple[PositiveInt, ...] = Field(default=(2, 3, 4), min_length=1)
    filters: PositiveInt = 25
    hidden_size: PositiveInt = 100
    dropout: float = Field(default=0.5, ge=0, lt=1)
    max_words: PositiveInt = 64
    max_word_length: PositiveInt = 16
    schedule: Schedule = Schedule(
        epochs=10,
        batch_size=16,
        learning_rate=5e-4,
        warmup=0,
        decay="constant",
        max_gradient_norm=5.0,
        precision="fp32",
    )


class TransformerSettings(Parameters):
    # A Hugging Face name or a folder.
    model: str = "google-bert/bert-base-uncased"
    max_tokens: PositiveInt = 64
    schedule: Schedule = Schedule(epochs=3, batch_size=32, learning_rate=3e-5, warmup=0.1)


class ClassifierSettings(Parameters):
    ngram: NgramSettings = NgramSettings()
    lstm_cnn: LstmCnnSettings = LstmCnnSettings()
    transformer: TransformerSettings = TransformerSettings()
