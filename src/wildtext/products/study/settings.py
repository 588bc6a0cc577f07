"""The study's parameters: its grid of cells, and the settings of each noise and method."""

from dataclasses import astuple, dataclass
from itertools import product
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, model_validator

from wildtext.common.errors import WildtextError
from wildtext.common.parameters import Parameters
from wildtext.products.data import SplitName
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.study.classifiers.settings import ClassifierName, ClassifierSettings
from wildtext.products.study.methods.coteaching import CoTeachingPlus
from wildtext.products.study.methods.den import DeN
from wildtext.products.study.methods.plc import Plc
from wildtext.products.study.methods.seal import Seal
from wildtext.products.study.noise.last_epoch import Reading

# The name of the generated data set.
SAMPLE = "sample"
NOISE_COLUMNS = ["dataset", "split", "noise", "rate", "seed"]

Share = Annotated[float, Field(gt=0, lt=1)]
NoiseName = Literal["none", "last_epoch", "multi_epoch", "multi_model", "similarity"]
MethodName = Literal[
    "base", "den", "seal", "plc", "ctp", "den+seal", "den+plc", "den+ctp", "robust_fast", "robust"
]


def _one_of(built_in: Any) -> AfterValidator:
    """Accepts a built-in name, or the dotted path of the owner's function or class."""

    def check(name: str) -> str:
        if name in get_args(built_in):
            return name
        if "." not in name:
            raise ValueError(f"choose {', '.join(get_args(built_in))}, or give a dotted path")
        try:
            if not callable(resolve_name(name)):
                raise ValueError("it is neither a function nor a class")
        except (ImportError, AttributeError) as error:
            raise ValueError(f"it cannot be imported: {error}") from error
        return name

    return AfterValidator(check)


@dataclass(frozen=True)
class Cell:
    """One training and its test. The seed sets the noise and the weights."""

    dataset: str
    split: SplitName
    classifier: str
    noise: str
    rate: float
    method: str
    seed: int

    @property
    def noise_key(self) -> tuple[str, SplitName, str, float, int]:
        """The `NOISE_COLUMNS`: cells that agree on them train on the same labels."""
        return self.dataset, self.split, self.noise, self.rate, self.seed

    def __str__(self) -> str:
        return "/".join(map(str, astuple(self)))


class Block(Parameters):
    """Every combination of these lists is a cell. With no `datasets`, all are used."""

    datasets: list[str] | None = None
    splits: list[SplitName] = Field(default=["random"])
    classifiers: list[Annotated[str, _one_of(ClassifierName)]] = Field(default=["ngram"])
    noises: list[Annotated[str, _one_of(NoiseName)]] = Field(default=["none"])
    rates: list[Annotated[float, Field(ge=0, le=1)]] = Field(default=[0.2, 0.4])
    methods: list[Annotated[str, _one_of(MethodName)]] = Field(default=["base"])
    seeds: list[NonNegativeInt] = Field(default=[0])

    @model_validator(mode="after")
    def _robust_brings_its_own_classifier(self) -> Self:
        if {"robust", "robust_fast"} & set(self.methods) and self.classifiers != ["ngram"]:
            raise ValueError("robust has its own linear models, so list it under ngram alone")
        return self

    def cells(self, all_datasets: list[str]) -> list[Cell]:
        combinations = product(
            all_datasets if self.datasets is None else self.datasets,
            self.splits,
            self.seeds,
            self.classifiers,
            self.noises,
            self.rates,
            self.methods,
        )
        return [
            Cell(dataset, split, classifier, noise, 0.0 if noise == "none" else rate, method, seed)
            for dataset, split, seed, classifier, noise, rate, method in combinations
        ]


class Grid(Parameters):
    """Named lists of blocks, of which `run` picks some."""

    run: str | list[str]
    parts: dict[str, list[Block]]

    @property
    def blocks(self) -> list[Block]:
        names = [self.run] if isinstance(self.run, str) else self.run
        if unknown := set(names) - set(self.parts):
            raise ValueError(f"no part is named {min(unknown)}; there are {', '.join(self.parts)}")
        return [block for name in names for block in self.parts[name]]

    @property
    def named_code(self) -> list[Any]:
        """The owner's functions and classes in the grid. A change to one makes its nodes stale."""
        names = (name for b in self.blocks for name in (*b.classifiers, *b.noises, *b.methods))
        return [resolve_name(name) for name in names if "." in name]

    @model_validator(mode="after")
    def _has_blocks(self) -> Self:
        if not self.blocks:
            raise ValueError("the grid is empty")
        return self

    def cells(self, all_datasets: list[str]) -> list[Cell]:
        cells = [cell for block in self.blocks for cell in block.cells(all_datasets)]
        if missing := {cell.dataset for cell in cells} - set(all_datasets):
            name = min(missing)
            raise WildtextError(f"the grid uses {name}; give its file in sources.products.{name}")
        return list(dict.fromkeys(cells))


class DataSettings(Parameters):
    # Titles to generate, when no source is named.
    sample_rows: Annotated[int, Field(ge=100)] = 1200
    min_class_rows: Annotated[int, Field(ge=2)] = 10
    # The columns of a table that is none of the known sets.
    text_column: str | None = None
    label_column: str | None = None


class NoiseSettings(Parameters):
    # The classifier that makes the model-based noises, and how many of it multi-model noise uses.
    classifier: ClassifierName = "lstm_cnn"
    models: PositiveInt = 5
    # Reach the rate in each class. Over all rows, the model-based noises empty the rare classes.
    each_class: bool = True
    type_i: Reading = "scale_flip"  # of last-epoch noise

    def ranks_each_class(self, noise: str) -> bool:
        """For similarity noise, the paper says that all rows are ranked together."""
        return self.each_class and noise != "similarity"


class MethodSettings(Parameters):
    den: DeN = DeN()
    seal: Seal = Seal()
    plc: Plc = Plc()
    ctp: CoTeachingPlus = CoTeachingPlus()
    robust: RobustSettings = RobustSettings()


class StudySettings(Parameters):
    test_share: Share = 0.1
    split_seed: NonNegativeInt = 0
    # For similarity noise and `robust`. With none, both use n-grams alone.
    encoder: str | None = "sentence-transformers/all-MiniLM-L6-v2"
    classifiers: ClassifierSettings = ClassifierSettings()
    noise: NoiseSettings = NoiseSettings()
    methods: MethodSettings = MethodSettings()
