from dataclasses import dataclass
from functools import partial
from importlib import invalidate_caches, metadata
from pathlib import Path

import numpy as np
import pytest

import wildtext
from wildtext.common import fingerprint as fingerprints
from wildtext.common.fingerprint import code_digests, digest_of, fingerprint


@pytest.fixture
def after_writing(tmp_path, monkeypatch):
    """The fingerprint of a package's `node` module, once the given files are written."""
    monkeypatch.syspath_prepend(tmp_path)

    def write(files):
        for name, text in {"__init__.py": "", **files}.items():
            (path := tmp_path / "owned" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        invalidate_caches()
        fingerprints._read_module.cache_clear()
        return fingerprint("owned.node")

    return write


@pytest.mark.parametrize("imports", ["from owned import rule", "from .rule import LIMIT"])
def test_code_counts_as_changed_through_imports_but_not_for_prose(after_writing, imports):
    first = after_writing({"node.py": f"def node():\n    {imports}", "rule.py": "LIMIT = 3"})
    assert after_writing({"rule.py": '"""A rule."""\nLIMIT=3  # why', "other.py": "x = 1"}) == first
    assert after_writing({"rule.py": "LIMIT = 4"}) != first


def test_package_data_counts_for_the_modules_that_read_it(after_writing):
    unread = after_writing({"node.py": "", "templates/page.html": "a"})
    assert after_writing({"templates/page.html": "b"}) == unread
    read = after_writing({"node.py": "render('page.html')"})
    assert after_writing({"templates/page.html": "c"}) != read


def test_the_libraries_that_the_code_imports_count(after_writing):
    after_writing({"node.py": "import json, ftfy.fixes\nimport_extra('duckdb', 'sql')"})
    digests = code_digests("owned.node")
    assert digests.keys() == {"python", "owned.node", "ftfy", "duckdb"}
    assert digests["ftfy"] == metadata.version("ftfy")


def test_the_matchers_lexicon_and_trees_are_watched():
    root = Path(wildtext.__file__).parent
    shipped = {path.name for path in (root / "matcher").rglob("*.[nt][po][zm]*")}
    reached = code_digests("wildtext.pipelines.finetune.matcher_nodes")
    assert "lexicon.toml" in shipped
    assert shipped <= {name.rpartition("/")[2] for name in reached}


@dataclass
class Rows:
    labels: np.ndarray


def test_values_are_told_apart_by_their_whole_content():
    labels = np.zeros(5000, dtype=int)
    assert digest_of(Rows(labels)) == digest_of(Rows(labels.copy()))
    assert digest_of(Rows(labels)) != digest_of(Rows(np.insert(labels[1:], 2500, 1)))
    assert digest_of({"a": {1, 9}, "b": 2}) == digest_of({"b": 2, "a": {9, 1}})
    assert fingerprint(partial(round, ndigits=1)) != fingerprint(partial(round, ndigits=2))
