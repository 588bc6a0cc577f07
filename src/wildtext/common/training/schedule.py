"""How long to train, and at what rate."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from wildtext.common.parameters import Parameters


class Schedule(Parameters):
    """A step is one update, from `accumulation` batches of `batch_size` rows in all processes."""

    epochs: PositiveInt = 1
    steps: PositiveInt | None = None  # when set, it replaces `epochs`
    stop_after: PositiveInt | None = None  # end at this step, at the whole schedule's rates
    batch_size: PositiveInt = 128
    accumulation: PositiveInt = 1
    # Accumulated batches are regrouped by length into passes of this many padded tokens, which
    # changes no gradient. null is what suits the device.
    tokens_at_once: PositiveInt | None = None
    learning_rate: PositiveFloat = 1e-3
    sparse_learning_rate: PositiveFloat | None = None  # of sparse embeddings, where it differs
    # Other rates for the submodules with these attribute names, such as {"head": 0.005}.
    learning_rates: dict[str, PositiveFloat] = Field(default_factory=dict)
    warmup: float = Field(default=0.05, ge=0, lt=1)  # a share of the steps
    decay: Literal["linear", "constant"] = "linear"
    weight_decay: NonNegativeFloat = 0.0
    max_gradient_norm: PositiveFloat | None = None
    precision: Literal["auto", "bf16", "fp32"] = "auto"  # auto: bf16 on a GPU that has it
    checkpoint_seconds: NonNegativeFloat = 60.0
    seed: int = Field(default=0, ge=0)

    def rate_factor(self, step: int, total: int) -> float:
        """The share of the full learning rate to use at `step`, counted from 0."""
        warmup_steps = round(self.warmup * total)
        if step < warmup_steps:
            return (step + 1) / warmup_steps
        if self.decay == "constant":
            return 1.0
        return (total - step) / (total - warmup_steps)
