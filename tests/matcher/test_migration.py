import zipfile
from pathlib import Path

import numpy as np
import pytest

from wildtext import Matcher, WildtextError

TEXTS = ["Kirano University", "Optics Group, Oxbarrow Laboratory, Leeds", "BRIT, Boston"]


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "wildtext.matcher.model.migration.user_cache_path", lambda name: tmp_path / "cache"
    )
    zipfile.ZipFile(Path(__file__).with_name("format_1.zip")).extractall(tmp_path / "old")
    return tmp_path / "old"


def answers(folder):
    return [result.matches[0].id for result in Matcher.load(folder).match(TEXTS)]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_format_1_is_rebuilt_once_and_left_as_it_was(old, caplog):
    before = files(old)
    assert answers(old) == answers(old) == ["kirano", "quillon", "bit"]
    assert caplog.text.count("being built again") == 1
    assert files(old) == before


def test_format_1_opens_without_a_cache_to_write(old):
    (old.parent / "cache").write_text("a file, where the folder should be")
    assert answers(old) == ["kirano", "quillon", "bit"]


def test_its_damaged_index_is_never_read(old):
    np.load(old / "index/name_postings.rows.npy", mmap_mode="r+").view("u1")[:] = 127
    (old / "index/vocabulary.txt").write_text("")
    assert answers(old) == ["kirano", "quillon", "bit"]


@pytest.mark.parametrize("name", ["registry.arrow", "examples.arrow", "trees.npz"])
def test_its_damaged_sources_are_reported(old, name):
    content = (old / name).read_bytes()
    eighth = len(content) // 8
    (old / name).write_bytes(content[: 2 * eighth] + b"\x7f" * (4 * eighth) + content[6 * eighth :])
    with pytest.raises(WildtextError, match="is damaged"):
        Matcher.load(old)
