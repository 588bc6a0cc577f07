"""Lets any code report figures to whatever tracks the run. With no tracker, they go nowhere."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol


class Recorder(Protocol):
    def record(self, values: Mapping[str, float], step: int) -> None: ...

    def start_child(self, name: str, parameters: Mapping[str, Any]) -> "Recorder": ...

    def finish(self, failed: bool = False) -> None: ...


current_recorder: ContextVar[Recorder | None] = ContextVar("recorder", default=None)


def record(values: Mapping[str, float], step: int = 0) -> None:
    """Report metrics, or one point of each of their curves."""
    if recorder := current_recorder.get():
        recorder.record(values, step)


@contextmanager
def trial(name: str, parameters: Mapping[str, Any]) -> Iterator[None]:
    """Give what the block records a run of its own, such as one cell of a grid."""
    parent = current_recorder.get()
    if parent is None:
        yield
        return
    child = parent.start_child(name, parameters)
    token = current_recorder.set(child)
    failed = True
    try:
        yield
        failed = False
    finally:
        current_recorder.reset(token)
        child.finish(failed)
