"""A project's folder: making and finding one, its own code, its commit and its lock."""

import json
import logging
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata, util
from pathlib import Path
from typing import Any

import wildtext
from wildtext.common.errors import WildtextError
from wildtext.common.own_code import own_folders

_PACKAGE = Path(__file__).parents[1]
# A wheel holds a copy; an editable install reads the checkout's own.
PACKAGED_CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"

_OUR_PACKAGE = re.compile(rb"""package_name\s*=\s*["']wildtext["']""")
_PYPROJECT = """\
[tool.kedro]
package_name = "wildtext"
project_name = "wildtext"
kedro_init_version = "1.7.0"
source_dir = "src"

[tool.pytest.ini_options]
pythonpath = ["src"]
addopts = "--import-mode=importlib"

# `kedro package` builds a wheel of your own code, which installs beside wildtext's.
[project]
name = "my-wildtext-pipelines"
version = "0.1.0"

[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[tool.hatch.build.targets.wheel]
only-include = ["src"]
sources = ["src"]
# These two would overwrite wildtext's files of the same names.
exclude = ["/src/wildtext/pipelines/__init__.py", "/src/wildtext/settings.py"]
force-include = { "src/wildtext/settings.py" = "wildtext/own_settings.py" }
"""
_NEW_FILES = {
    "pyproject.toml": _PYPROJECT,
    ".telemetry": "consent: false\n",
    "src/wildtext/pipelines/__init__.py": '"""`kedro pipeline create NAME` adds yours here."""\n',
    "src/wildtext/settings.py": '"""Kedro settings. Your hooks are added."""\n\nHOOKS = []\n',
}
_PRIVATE = (
    *("conf/local/", "conf/**/credentials*", "/data/", "mlflow.db*", "mlartifacts/", "mlruns/"),
    *("/dist/", ".viz/", "__pycache__/"),
)


def create_project(folder: Path) -> None:
    for name in ("conf", *_NEW_FILES):
        if (folder / name).exists():
            raise WildtextError(f"this folder already has {name}; use a new folder")
    shutil.copytree(
        PACKAGED_CONF,
        folder / "conf",
        ignore=shutil.ignore_patterns("local"),
        copy_function=shutil.copyfile,
    )
    for copied in (folder / "conf").rglob("./"):
        copied.chmod(copied.stat().st_mode | 0o700)  # an installation may be read-only
    (folder / "conf/local").mkdir()
    for name, text in _NEW_FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    ignored = folder / ".gitignore"
    gap = "\n" if ignored.exists() else ""
    with ignored.open("a", encoding="utf-8") as file:
        file.write(gap + "".join(f"{pattern}\n" for pattern in _PRIVATE))


def find_project(start: Path) -> Path | None:
    """The project that holds this folder: one for Kedro, or just a copy of conf/."""
    for folder in (start, *start.parents):
        if _is_for_kedro(folder) or (folder / "conf/base/catalog_evaluate.yml").is_file():
            return folder
    return None


def configure_kedro(start: Path) -> tuple[Path, Path]:
    """Set Kedro up for the project that holds this folder, or for none. Returns it and conf/."""
    import yaml

    project = find_project(start)
    conf = project / "conf" if project else PACKAGED_CONF
    logs = (conf if (conf / "logging.yml").is_file() else PACKAGED_CONF) / "logging.yml"
    logging.disable(logging.INFO)  # Kedro announces its default logging when it is imported.
    from kedro.framework.project import configure_logging, configure_project
    from kedro.framework.startup import bootstrap_project

    configure_logging(yaml.safe_load(logs.read_text(encoding="utf-8")))
    logging.disable(logging.NOTSET)
    if project and _is_for_kedro(project):
        bootstrap_project(project)
    else:
        configure_project("wildtext")
    return project or start, conf


def add_own_code(project: Path) -> None:
    """Make the project's src/ importable, as Kedro does before a run."""
    if _is_for_kedro(project) and str(project / "src") not in sys.path:
        sys.path.insert(0, str(project / "src"))
    wildtext.__path__[1:] = own_folders()


def own_settings() -> dict[str, Any]:
    """The upper-case names in the owner's settings.py, or in its copy from `kedro package`."""
    wildtext.__path__[1:] = own_folders()
    files = [
        *(Path(folder, "settings.py") for folder in own_folders()),
        _PACKAGE / "own_settings.py",
    ]
    for file in filter(Path.is_file, files):
        spec: Any = util.spec_from_file_location("wildtext.own_settings", file)
        module = sys.modules[spec.name] = util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return {name: value for name, value in vars(module).items() if name.isupper()}
    return {}


def sweeps_folder(project: Path, env: str) -> Path:
    return project / "data/sweeps" / env


def describe_commit(project: Path) -> tuple[str, bool]:
    """The project's commit, or else wildtext's, and whether any file differs from it."""
    is_checkout = PACKAGED_CONF.parent != _PACKAGE
    for folder in (project, _PACKAGE) if is_checkout else (project,):
        if commit := _git(folder, "rev-parse", "--verify", "--quiet", "HEAD"):
            return commit, bool(_git(folder, "status", "--porcelain"))
    origin = json.loads(metadata.distribution("wildtext").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id", ""), False


@contextmanager
def only_run(project: Path, env: str) -> Iterator[None]:
    """Refuse to work on an environment's outputs beside another process. A kill frees the lock."""
    from filelock import FileLock, Timeout

    (project / "data/.locks").mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(project / "data/.locks" / env, is_singleton=True).acquire(timeout=0)
    except Timeout as error:
        raise WildtextError(
            f"another run is using the environment {env} of this project; wait for it to end"
        ) from error
    with held:
        yield


def _is_for_kedro(folder: Path) -> bool:
    settings = folder / "pyproject.toml"
    return settings.is_file() and bool(_OUR_PACKAGE.search(settings.read_bytes()))


def _git(folder: Path, *arguments: str) -> str:
    if not shutil.which("git"):
        return ""
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    return done.stdout.decode(errors="replace").strip()
