import shutil

import pytest
import yaml

from wildtext.workflow.config import ConfigLoader


@pytest.fixture
def conf(tmp_path, monkeypatch):
    """Writes a file under `packaged/` or `own/`, and returns a reader of the project's conf/."""
    monkeypatch.setattr("wildtext.workflow.project.PACKAGED_CONF", tmp_path / "packaged")

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(yaml.safe_dump(content))
        return lambda env=None, source="own": ConfigLoader(tmp_path / source, env)

    return write


def test_an_older_copy_gets_later_entries_and_keeps_its_own(conf):
    load = conf(
        {
            "packaged/base/parameters.yml": {"rules": {"old": 1, "new": 1, "tuned": 1}},
            "packaged/real/parameters.yml": {"rules": {"old": 2, "tuned": 2}},
            "packaged/local/parameters.yml": {"rules": {"new": "a developer's"}},
            "packaged/base/catalog.yml": {
                "old": {"type": "a", "args": 1, "metadata": {"scores": True}},
                "new": {"type": "a"},
            },
            "own/base/parameters.yml": {"rules": {"old": 3}},
            "own/real/parameters.yml": {},
            "own/base/catalog.yml": {"old": {"type": "b"}},
        }
    )
    assert load()["parameters"] == {"rules": {"old": 3, "new": 1, "tuned": 1}}
    assert load("real")["parameters"] == {"rules": {"old": 3, "new": 1, "tuned": 2}}
    assert load()["catalog"] == {
        "old": {"type": "b", "metadata": {"scores": True}},
        "new": {"type": "a"},
    }


def test_a_later_environment_lies_over_the_copy_and_the_one_that_it_extends(conf):
    load = conf(
        {
            "packaged/public/globals.yml": {"extends": "real"},
            "packaged/public/parameters.yml": {"source": "public", "under": "${globals:env}"},
            "own/base/parameters.yml": {"source": None, "width": 1},
            "own/real/parameters.yml": {"source": "real", "width": 2},
        }
    )
    assert load("public")["parameters"] == {"source": "public", "under": "public", "width": 2}


def test_the_archive_of_kedro_package_is_a_conf_too(conf, tmp_path):
    load = conf({"conf/base/parameters.yml": {"a": 1}, "conf/real/parameters/b.yml": {"b": 2}})
    shutil.make_archive(tmp_path / "conf", "gztar", tmp_path, "conf")
    for source in ("conf", "conf.tar.gz"):
        assert load("real", source)["parameters"] == {"a": 1, "b": 2}
