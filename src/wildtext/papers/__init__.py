"""From bibliographic exports to a ranking of institutions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wildtext.papers.frames import match_papers
    from wildtext.papers.network import collaborations, write_network
    from wildtext.papers.ranking import rank
    from wildtext.papers.report import write_report

__all__ = ["collaborations", "match_papers", "rank", "write_network", "write_report"]

_MODULES = {
    "collaborations": "network",
    "match_papers": "frames",
    "rank": "ranking",
    "write_network": "network",
    "write_report": "report",
}


def __getattr__(name: str) -> Any:
    # Every `wildtext match` passes here, and must not wait for pandas.
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
