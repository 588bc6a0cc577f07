"""The one error type for mistakes that a user can put right."""

from importlib import import_module
from types import ModuleType


class WildtextError(Exception):
    """Bad input or settings. The message is one line that names the cause."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional library, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise WildtextError(
            f"{module} is not installed; in the wildtext checkout, run: pip install '.[{extra}]'"
        ) from error
