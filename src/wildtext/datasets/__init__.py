"""Kedro datasets, which do all the pipelines' I/O."""

from wildtext.datasets.files import File, Folder, Model, Report
from wildtext.datasets.history import History
from wildtext.datasets.parquet import Parquet
from wildtext.datasets.scores import ModelScores
from wildtext.datasets.source import Source
from wildtext.datasets.workspace import Workspace

__all__ = [
    "File",
    "Folder",
    "History",
    "Model",
    "ModelScores",
    "Parquet",
    "Report",
    "Source",
    "Workspace",
]
