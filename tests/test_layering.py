"""Imports point one way: the commands, the server and the pipelines call the core."""

import ast
from pathlib import Path

import wildtext

PACKAGE = Path(wildtext.__file__).parent
FRONTS = {"cli", "server"}
KEDRO = {"datasets", "hooks", "pipeline_registry", "pipelines", "settings", "workflow"}


def imports():
    """Each (part of wildtext, file, imported name), with those inside functions."""
    for path in sorted(PACKAGE.rglob("*.py")):
        file = path.relative_to(PACKAGE)
        for statement in ast.walk(ast.parse(path.read_bytes())):
            names = []
            if isinstance(statement, ast.Import):
                names = [alias.name for alias in statement.names]
            elif isinstance(statement, ast.ImportFrom):
                assert not statement.level, f"{file} has a relative import"
                names = [f"{statement.module}.{alias.name}" for alias in statement.names]
            for name in names:
                yield file.parts[0].removesuffix(".py"), file.as_posix(), name


def test_the_core_imports_neither_kedro_nor_mlflow_nor_what_calls_it():
    outer = ("kedro", "mlflow", *(f"wildtext.{part}." for part in FRONTS | KEDRO))
    core = [(file, name) for part, file, name in imports() if part not in FRONTS | KEDRO]
    assert core
    assert [(file, name) for file, name in core if f"{name}.".startswith(outer)] == []


def test_the_pipelines_import_no_command_or_server():
    fronts = tuple(f"wildtext.{part}." for part in FRONTS)
    wrong = [
        file for part, file, name in imports() if part in KEDRO and f"{name}.".startswith(fronts)
    ]
    assert wrong == []


def test_one_module_talks_to_mlflow():
    assert {file for _, file, name in imports() if name.startswith("mlflow")} == {
        "workflow/tracking.py"
    }
