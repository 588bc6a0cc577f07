import os
import re
import sys
from pathlib import Path

import pytest
from kedro.framework.project import configure_project, pipelines, settings
from kedro.runner import SequentialRunner

RECIPES = Path(__file__).parents[2] / "docs/own-pipelines.md"


@pytest.fixture(scope="session")
def follow_docs():
    """Writes the files of one section of the recipes into the current folder."""

    def write(heading):
        section = RECIPES.read_text("utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]
        files = re.findall(r"```\w+\n# (\S+)\n(.*?)```", section, re.DOTALL)
        assert files
        for name, text in files:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")

    return write


@pytest.fixture(scope="session")
def run_plainly():
    """Runs pipelines as a test of Kedro's own would: with its runner, and none of our hooks."""

    def run(folder, *names):
        configure_project("wildtext")
        catalog = settings.SESSION_CLASS.create(folder).load_context().catalog
        SequentialRunner().run(sum(pipelines[name] for name in names), catalog)
        return catalog

    return run


@pytest.fixture
def own_imports(monkeypatch, tmp_path):
    """Kedro makes a project's src/ importable for good; this undoes it after the test."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("PYTHONPATH", os.environ.get("PYTHONPATH", ""))
    yield
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in (vars(module).get("__file__") or ""):
            del sys.modules[name]
