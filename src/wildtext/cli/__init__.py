"""The wildtext command."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    # `kedro` looks here for a project's own commands; `wildtext` itself must not pay for them.
    if name != "cli":
        raise AttributeError(f"module 'wildtext.cli' has no attribute {name!r}")
    return import_module("wildtext.cli.kedro").cli
