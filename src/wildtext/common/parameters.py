"""The base of every group of parameters."""

from pydantic import BaseModel, ConfigDict


class Parameters(BaseModel):
    """Typed and frozen, and a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)
