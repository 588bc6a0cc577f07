"""Classify short, messy text whose labels are long-tailed or wrong.

The names in `__all__` and in `wildtext.products.__all__` are the public Python API.
Every other module is internal and may change between releases.
"""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from wildtext.common.errors import WildtextError
from wildtext.common.own_code import own_folders
from wildtext.common.version import __version__ as __version__

if TYPE_CHECKING:
    from wildtext.matcher.matcher import Matcher
    from wildtext.matcher.results import Match, Result
    from wildtext.matcher.train.commands import audit, train
    from wildtext.matcher.train.outcome import Training

__path__.extend(own_folders())
__all__ = ["Match", "Matcher", "Result", "Training", "WildtextError", "audit", "train"]

if sys.platform == "darwin":
    # torch and LightGBM each load their own OpenMP there, whose worker threads then crash:
    # https://github.com/pytorch/pytorch/issues/191933
    os.environ.setdefault("OMP_NUM_THREADS", "1")

# Imported on first use, so that `wildtext --help` starts at once.
_HOMES = {
    "Match": "wildtext.matcher.results",
    "Matcher": "wildtext.matcher.matcher",
    "Result": "wildtext.matcher.results",
    "Training": "wildtext.matcher.train.outcome",
    "audit": "wildtext.matcher.train.commands",
    "train": "wildtext.matcher.train.commands",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wildtext' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
