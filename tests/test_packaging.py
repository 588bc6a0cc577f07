import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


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
