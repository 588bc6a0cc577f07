"""The parameters of `robust`, chosen on validation rows by benchmarks/robust_development.py."""

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from wildtext.parameters import Parameters


class RobustSettings(Parameters):
    folds: int = Field(4, ge=2)
    rounds: PositiveInt = 3
    epochs: PositiveInt = 4
    ngram_step: PositiveFloat = 2.0
    embedding_step: PositiveFloat = 3.0
    # Where the estimate of the noise starts.
    first_rate: float = Field(0.2, gt=0, lt=1)
    # How far predictions lean towards rare classes: 0 not at all, 1 as if all were equal.
    balance: NonNegativeFloat = 0.25
    name_weight: NonNegativeFloat = 1.0
    temper: float = 1.0
