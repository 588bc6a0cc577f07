"""The parameters of `robust`, chosen on validation rows."""

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from wildtext.common.parameters import Parameters


class RobustSettings(Parameters):
    folds: int = Field(default=4, ge=2)
    # Of estimating the noise before the labels are judged, and of self-training after that.
    audit_rounds: PositiveInt = 2
    rounds: PositiveInt = 4
    # Few, so that a model learns what titles share before it learns each wrong label.
    epochs: PositiveInt = 2
    ngram_step: PositiveFloat = 6.0
    embedding_step: PositiveFloat = 3.0
    # Where the estimate of the noise starts.
    first_rate: float = Field(default=0.2, gt=0, lt=1)
    # Over 1, a title is taken to have one class, so mixed labels on like titles count as noise.
    sharpness: PositiveFloat = 1.25
    # In self-training: the weight of a title's similarity to a class's name, and of the last round.
    name_likeness: NonNegativeFloat = 0.7
    self_trust: NonNegativeFloat = 0.5
    # In self-training: the weight of naive Bayes on rare n-grams, beside the weights from SGD.
    rare_ngram_weight: NonNegativeFloat = 0.6
    # How far predictions lean towards rare classes: 0 not at all, 1 as if all were equal.
    balance: NonNegativeFloat = 0.25
    # Whether the categories' names count as evidence.
    use_names: bool = True
