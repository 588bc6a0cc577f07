import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
SKINNY = tomllib.loads((ROOT / "skinny/pyproject.toml").read_text())["project"]["dependencies"]


def test_the_wheel_holds_every_environment_and_no_local_one():
    shipped = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert shipped == {
        f"conf/{path.name}": f"wildtext/conf/{path.name}"
        for path in (ROOT / "conf").iterdir()
        if path.name != "local"
    }


def test_each_dependency_is_tested_at_a_version_in_its_range():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    tested = dict(line.split("==") for line in lines if "==" in line)
    for requirement in map(Requirement, PROJECT["project"]["dependencies"]):
        assert tested[canonicalize_name(requirement.name)] in requirement.specifier


def test_the_light_install_has_the_same_ranges_and_no_heavy_library():
    whole = {
        *PROJECT["project"]["dependencies"],
        *PROJECT["project"]["optional-dependencies"]["serve"],
    }
    assert set(SKINNY) <= whole
    assert not _names(SKINNY) & {"torch", "transformers", "kedro", "mlflow"}


WITHOUT = """
import sys
from importlib.machinery import PathFinder
from importlib.metadata import packages_distributions
from packaging.utils import canonicalize_name

hidden = {
    module
    for module, owners in packages_distributions().items()
    if set(map(canonicalize_name, owners)) <= set(sys.argv[1].split())
}

class Without(PathFinder):
    @classmethod
    def find_spec(cls, name, *places):
        return None if name in hidden else super().find_spec(name, *places)

sys.meta_path[sys.meta_path.index(PathFinder)] = Without

from wildtext.cli.app import main

for command in sys.argv[2:]:
    try:
        main(command.split())
    except SystemExit as exit:
        print("status", exit.code)
import wildtext.server.app
"""


def test_the_light_install_does_the_daily_jobs_and_names_the_whole_one_for_the_rest(tmp_path):
    brought_by_others = {"joblib", "psutil", "pydantic-core"}
    absent = _names(PROJECT["project"]["dependencies"]) - _names(SKINNY) - brought_by_others
    (tmp_path / "list.csv").write_text("id,name\nelm,Elmsworth University\noak,Oakhaven College\n")
    labelled = [
        f"{name} {place},{name}"
        for name in ("Elm Co", "Oak Ltd", "Ash Inc")
        for place in "ABCDEFGHIJKL"
    ]
    (tmp_path / "labelled.csv").write_text("\n".join(["text,label", *labelled]))
    shutil.copy(ROOT / "tests/papers/exports/scopus.csv", tmp_path)
    commands = [
        "index list.csv --out model",
        "match list.csv --column name --model model --out matched.xlsx",
        "papers scopus.csv --model model --out papers.csv --report report.html",
        "rank papers.csv",
        "train labelled.csv --out trained",
        "products audit labelled.csv --text text --label label",
        "run",
    ]
    program = [sys.executable, "-c", WITHOUT, " ".join(absent), *commands]
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert re.findall(r"status (\d)", done.stdout) == [*"0" * (len(commands) - 2), *"11"], (
        done.stderr
    )
    audit, run = (line for line in done.stderr.splitlines() if "only the whole install" in line)
    assert "--fast" in audit
    assert "kedro" in run


def _names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}
