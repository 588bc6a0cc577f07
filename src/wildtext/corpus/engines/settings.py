"""The choice of engine, and the resources that it may use."""

from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveInt

from wildtext.common.parameters import Parameters
from wildtext.corpus.engines.base import Engine

EngineName = Literal["local", "spark"]


class Compute(Parameters):
    """Resources. They change how fast a result comes, never the result."""

    memory_limit: str = Field("2GB", pattern=r"^\d+(\.\d+)? ?[MGT]i?B$")
    workers: PositiveInt | None = None
    spark_master: str = "local[*]"
    spark_options: dict[str, str | int | float | bool] = Field(default_factory=dict)


def start_engine(name: EngineName, compute: Compute, workspace: Path) -> Engine:
    if name == "spark":
        from wildtext.corpus.engines.spark import SparkEngine

        return SparkEngine(workspace, compute.spark_master, compute.spark_options)

    from wildtext.corpus.engines.local import LocalEngine

    return LocalEngine(workspace, compute.memory_limit, compute.workers)
