"""How the matcher's trees are fitted."""

from pydantic import Field, PositiveInt

from wildtext.common.parameters import Parameters


class MatcherSettings(Parameters):
    first_trees: PositiveInt = 150
    second_trees: PositiveInt = 300
    verifier_trees: PositiveInt = 200
    folds: int = Field(default=3, ge=2)
    # Training holds out folds until it has `trials` times `held_out_strings` queries.
    trials: PositiveInt = 2
    held_out_strings: PositiveInt = 10_000
