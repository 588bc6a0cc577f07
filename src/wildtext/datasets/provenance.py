"""The record, kept beside each version of an output, of what made it."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from wildtext.common.errors import WildtextError
from wildtext.common.fingerprint import digest_of

FILE_NAME = "provenance.json"
FORMAT_VERSION = 1
# These say where the work is done, and change no result.
_COMPUTE_PARAMETERS = ("engine", "compute")


class Input(BaseModel):
    """One version of a dataset. Two versions with equal content have the same digest."""

    version: str
    digest: str


class Recipe(BaseModel):
    """Everything that decides a node's outputs."""

    node: str = ""
    parameters: dict[str, Any] = {}
    inputs: dict[str, Input] = {}
    code: dict[str, str] = {}

    @property
    def settings(self) -> dict[str, Any]:
        """The parameters that can change a result."""
        items = self.parameters.items()
        return {
            key: value for key, value in items if key.partition(".")[0] not in _COMPUTE_PARAMETERS
        }

    @property
    def digests(self) -> dict[str, str]:
        return {name: used.digest for name, used in self.inputs.items()}

    def fingerprint(self) -> str:
        """Equal for the same node with the same settings, data and code."""
        return digest_of([self.node, self.settings, self.digests, self.code])


class Origin(BaseModel):
    """The run that made something: its id and name in MLflow, its environment and its commit."""

    id: str = ""
    name: str = ""
    env: str = ""
    commit: str = ""
    edited: bool = False

    def __str__(self) -> str:
        commit = f"commit {self.commit[:8]}" if self.commit else "no commit"
        edits = " with edits" if self.edited else ""
        return f"{self.id[:8]} ({self.name}, environment {self.env}, {commit}{edits})"


class Provenance(BaseModel):
    format_version: int = FORMAT_VERSION
    recipe: Recipe = Recipe()
    run: Origin | None = None
    # The settings of all the nodes on the way here.
    upstream: dict[str, Any] = {}
    digest: str = ""
    rows: int | None = None
    columns: int | None = None
    seconds: float = 0.0
    # The seconds of each node that made a model on the way here, such as pretraining.
    training: dict[str, float] = {}
    # The users' files that this descends from; none means that the data was generated.
    sources: list[str] = []

    @property
    def settings(self) -> dict[str, Any]:
        """All the parameters that went into the output."""
        return self.upstream | self.recipe.settings

    def write(self, folder: Path) -> None:
        (folder / FILE_NAME).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            provenance = cls.model_validate_json((folder / FILE_NAME).read_bytes())
        except (OSError, ValidationError) as error:
            raise WildtextError(
                f"{folder} has no readable {FILE_NAME}; delete that folder and run again"
            ) from error
        if provenance.format_version > FORMAT_VERSION:
            raise WildtextError(f"{folder} was written by a later release; upgrade wildtext")
        return provenance


def size_of(path: Path) -> int:
    return sum(file.lstat().st_size for file in files_under(path))


def files_under(path: Path) -> list[Path]:
    """A folder's files at any depth, in order, or the file itself."""
    return sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
