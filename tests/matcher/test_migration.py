import json
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

from wildtext import Matcher, WildtextError

TEXTS = ["Kirano University", "Optics Group, Oxbarrow Laboratory, Leeds", "BRIT, Boston"]


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "wildtext.matcher.migration.user_cache_path", lambda name: tmp_path / "cache"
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


@pytest.fixture
def format_2(old):
    """Written by the last release of that format, with a gazetteer of a few places."""
    with tarfile.open(Path(__file__).with_name("format_2.tar.xz")) as archive:
        archive.extractall(old.parent, filter="data")
    return old.parent


def test_an_indexed_model_of_format_2_gives_the_same_answers(format_2):
    then = json.loads((format_2 / "answers.json").read_text())
    Matcher.load(format_2 / "indexed").save(format_2 / "saved again")
    for folder in ("indexed", "saved again"):
        now = Matcher.load(format_2 / folder).match([result["text"] for result in then])
        for before, after in zip(then, now, strict=True):
            assert [match["id"] for match in before["matches"]] == [m.id for m in after.matches]


def test_a_model_of_format_2_keeps_trees_of_its_own(format_2, monkeypatch):
    monkeypatch.setattr("wildtext.matcher.migration._ONCE_SHIPPED", ())
    Matcher.load(format_2 / "indexed").save(format_2 / "saved again")
    then, now = (np.load(format_2 / name / "trees.npz") for name in ("indexed", "saved again"))
    assert np.array_equal(then["second.leaf"], now["mentions.second.leaf"])


def test_a_trained_model_of_format_2_keeps_its_labels(format_2, caplog):
    before = files(format_2 / "trained")
    for _ in range(2):
        matcher = Matcher.load(format_2 / "trained")
        mill, cash, new = matcher.match(["The Mill", "petty cash", "BRINDLE FREIGHT LIMITED"])
        assert (mill.matches[0].id, mill.matches[0].confidence) == ("Arkwell Steel", 0.75)
        assert not cash.matches and new.matches[0].id == "Brindle Freight"
    assert caplog.text.count("being built again") == 1
    assert files(format_2 / "trained") == before


def test_a_file_of_trees_from_format_2_still_serves(format_2, registry):
    own = Matcher.build(registry, trees=format_2 / "indexed/trees.npz")
    found = [result.matches[0].id for result in own.match([TEXTS[0], TEXTS[2]])]
    assert found == ["kirano", "bit"]
