"""The one error type for mistakes that a user can put right."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


class WildtextError(Exception):
    """Bad input or settings. The message is one line that names the cause."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional library, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise WildtextError(install_advice(error, extra)) from error


def install_advice(error: ModuleNotFoundError, extra: str = "") -> str:
    """Which install has the library that is missing."""
    package = f"'.[{extra}]'" if extra else "."
    command = f"in a clone of wildtext, run: pip install {package}"
    if find_spec("kedro"):
        return f"{error.name} is not installed; {command}"
    return (
        f"this needs {error.name}, which only the whole install of wildtext has; "
        f"run `pip uninstall wildtext-skinny` and then, {command}"
    )
