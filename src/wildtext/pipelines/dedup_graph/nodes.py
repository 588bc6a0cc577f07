from pathlib import Path
from typing import Any

import pyarrow.compute as pc
from pyarrow.dataset import Dataset
from pydantic import Field

from wildtext.common.parameters import Parameters
from wildtext.corpus import filtering
from wildtext.corpus.engines.base import folder_of
from wildtext.corpus.engines.settings import Compute, EngineName, start_engine


class Figure2(Parameters):
    """`label` is the class to draw, by id or name. Without one, a small and redundant class."""

    label: str | int | None = None
    max_strings: int = Field(default=24, ge=1, le=200)


def find_components(
    voted: Dataset,
    settings: filtering.Filtering,
    seed: int,
    engine: EngineName,
    compute: Compute,
    workspace: Path,
) -> Path:
    on = start_engine(engine, compute, workspace)
    return folder_of(filtering.find_components(on, voted, settings, seed))


def draw_figure2(
    components: Dataset, institutions: Dataset, figure: Figure2, compute: Compute, workspace: Path
) -> Any:
    from wildtext.corpus import graphs  # matplotlib and networkx are slow to import

    on = start_engine("local", compute, workspace)
    wanted = str(figure.label or graphs.example_class(on, components, figure.max_strings))
    named = institutions.head(1, filter=(pc.field("id") == wanted) | (pc.field("name") == wanted))
    found = named.to_pylist()[0] if len(named) else {"label": wanted, "name": wanted}
    return graphs.draw_class(components, found["label"], found["name"], figure.max_strings)
