"""The one rule for "unchanged": a stored result is current while its fingerprint is the same."""

import ast
import dataclasses
import hashlib
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import xxhash
from pydantic import BaseModel

# These decide how work is shown and stored, not its result.
_PLUMBING = (
    *("kedro", "mlflow", "tqdm", "wildtext.datasets", "wildtext.workflow", __name__),
    *(f"wildtext.common.{name}" for name in ("errors", "progress", "recording", "storage")),
)
_FINDS_OWN_FILES = ("__file__", "__package__", "PackageLoader")


def fingerprint(code: Callable | str, *values: Any) -> str:
    """Name what `code` makes from `values`, its parameters and inputs.

    `code` is a function, a class or a module's name. The fingerprint changes with the values, and
    with any module, package data or library that the code reaches through its imports.
    """
    return digest_of([code_digests(code), code, values])


def digest_of(value: Any) -> str:
    """Equal for equal JSON values, settings, dataclasses, sets, arrays and functions."""
    text = json.dumps(value, sort_keys=True, default=_as_json)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def code_digests(code: Callable | str) -> dict[str, str]:
    """By name: the digest of each module and data file reached, and each library's version."""
    found = {"python": "{}.{}".format(*sys.version_info)}
    waiting, seen = list(_modules_of(code)), set()
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            digests, imports = _read_module(name)
            found.update(digests)
            waiting.extend(imports)
    return dict(sorted(found.items()))


def _as_json(value: Any) -> Any:
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if hasattr(value, "__qualname__"):
        return f"{value.__module__}.{value.__qualname__}"
    if isinstance(value, BaseModel | Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, set | frozenset):
        return sorted(map(digest_of, value))
    if hasattr(value, "__array__"):
        array = value.__array__()
        cells = array.tolist() if array.dtype.hasobject else array.tobytes()
        return [str(array.dtype), array.shape, cells]
    return xxhash.xxh3_128_hexdigest(value) if isinstance(value, bytes) else repr(value)


def _modules_of(code: Callable | str) -> Iterator[str]:
    if isinstance(code, partial):
        for part in filter(callable, (code.func, *code.args, *code.keywords.values())):
            yield from _modules_of(part)
    else:
        yield code if isinstance(code, str) else code.__module__


@cache
def _read_module(name: str) -> tuple[dict[str, str], list[str]]:
    """What the module adds to a fingerprint, and the names that it imports."""
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or any(f"{name}.".startswith(f"{p}.") for p in _PLUMBING):
        return {}, []
    if libraries := _libraries(top):
        return libraries, []
    spec = _find(name)
    if not (spec and spec.origin and spec.origin.endswith(".py")):
        return {}, []
    source = Path(spec.origin).read_text(encoding="utf-8")
    tree, package = ast.parse(source), spec.parent or ""
    data = _package_data(package, Path(spec.origin).parent, source) if package else {}
    return {name: digest_of(_without_prose(tree)), **data}, list(_imports(tree, package))


@cache
def _libraries(top: str) -> dict[str, str]:
    """The versions of what installed the package `top`; none for code that can be edited."""
    spec = _find(top)
    places = (spec.submodule_search_locations or [str(spec.origin)]) if spec else []
    if top == "wildtext" or not any("-packages" in str(place) for place in places):
        return {}
    try:
        return {top: metadata.version(top)}
    except metadata.PackageNotFoundError:
        return {name: metadata.version(name) for name in _distributions().get(top, ())}


_distributions = cache(metadata.packages_distributions)


def _find(name: str) -> ModuleSpec | None:
    """Find a module without importing it or its parents."""
    if spec := getattr(sys.modules.get(name), "__spec__", None):
        return spec
    if "." not in name:
        return PathFinder.find_spec(name)
    parent = _find(name.rpartition(".")[0])
    folders = parent and parent.submodule_search_locations
    return PathFinder.find_spec(name, folders) if folders else None


def _package_data(package: str, folder: Path, source: str) -> dict[str, str]:
    """The data files of a module's package, if the module looks for any of them."""
    files = list(_data_files(folder))
    if not any(word in source for word in (*_FINDS_OWN_FILES, *(file.name for file in files))):
        return {}
    return {f"{package}/{file.relative_to(folder).as_posix()}": file_digest(file) for file in files}


def _data_files(folder: Path) -> Iterator[Path]:
    for path in folder.glob("[!._]*"):
        if path.is_file() and path.suffix != ".py":
            yield path
        elif path.is_dir() and not (path / "__init__.py").exists():
            yield from _data_files(path)


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    for statement in ast.walk(tree):
        match statement:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                parent = resolve_name("." * level + (module or ""), package)
                yield from (parent, *(f"{parent}.{alias.name}" for alias in names))
            case ast.Call(func=ast.Name(id="import_extra"), args=[ast.Constant(str(name)), *_]):
                yield name


def _without_prose(tree: ast.Module) -> str:
    """The code with no comments, docstrings or layout, whose edits change no result."""
    for block in ast.walk(tree):
        documented = isinstance(block, ast.Module | ast.ClassDef | ast.FunctionDef)
        if documented and ast.get_docstring(block) is not None:  # type: ignore[arg-type]
            del block.body[0]  # type: ignore[attr-defined]
    return ast.unparse(tree)
