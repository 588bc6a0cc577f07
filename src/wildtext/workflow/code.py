"""Digests of the project's code that a node can reach, so that editing a rule makes it stale."""

import ast
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import wildtext
from wildtext.datasets.provenance import digest_of

_ROOT = Path(wildtext.__file__).parent.parent
# These decide how work is shown and stored, not its result.
_PLUMBING = ("datasets", "errors", "parameters", "progress", "recording", "storage", "workflow")


def code_digests(function: Callable) -> dict[str, str]:
    """A digest of the function's module and of each wildtext module that it leads to."""
    while isinstance(function, partial):
        function = function.func
    digests, waiting = {}, [function.__module__]
    while waiting:
        name = waiting.pop()
        if name not in digests and (module := _read_module(name)):
            digests[name], imports = module
            waiting.extend(imports)
    return dict(sorted(digests.items()))


@cache
def _read_module(name: str) -> tuple[str, list[str]] | None:
    package, *parts = name.split(".")
    if package != "wildtext" or not parts or parts[0] in _PLUMBING:
        return None
    base = _ROOT.joinpath(package, *parts)
    for path in (base.with_suffix(".py"), base / "__init__.py"):
        if path.is_file():
            tree = ast.parse(path.read_bytes())
            return digest_of(_without_prose(tree)), list(_imports(tree))
    return None


def _imports(tree: ast.Module) -> Iterator[str]:
    for statement in ast.walk(tree):
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            yield statement.module
            yield from (f"{statement.module}.{alias.name}" for alias in statement.names)


def _without_prose(tree: ast.Module) -> str:
    """The code with no comments, docstrings or layout, whose edits change no result."""
    for block in ast.walk(tree):
        documented = isinstance(block, ast.Module | ast.ClassDef | ast.FunctionDef)
        if documented and ast.get_docstring(block) is not None:  # type: ignore[arg-type]
            del block.body[0]  # type: ignore[attr-defined]
    return ast.unparse(tree)
