"""Find the wrong categories in a catalogue, and learn to classify its titles in spite of them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wildtext.products.auditing.audit import Audit, audit
    from wildtext.products.estimator import ProductClassifier

__all__ = ["Audit", "ProductClassifier", "audit"]

_MODULES = {"Audit": "auditing.audit", "audit": "auditing.audit", "ProductClassifier": "estimator"}


def __getattr__(name: str) -> Any:
    # scikit-learn and numba take seconds to import, and every `kedro` command passes here.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
