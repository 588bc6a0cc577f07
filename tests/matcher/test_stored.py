import json

import pytest

from wildtext import Matcher, WildtextError
from wildtext.matcher.rerank.reranker import Passes
from wildtext.matcher.rerank.shipped import load_trees, save_trees

TEXTS = ["Kirano University", "Optics Group, Oxbarrow Laboratory, Leeds", "BRIT, Boston"]


@pytest.fixture
def folder(matcher, tmp_path):
    matcher.save(tmp_path / "model")
    return tmp_path / "model"


def test_a_stored_model_answers_as_before(matcher, folder):
    loaded = Matcher.load(str(folder))
    assert loaded.match(TEXTS) == matcher.match(TEXTS)
    assert loaded.record("bit")["names"][0]["value"] == "Brantholm Institute of Technology"


def test_the_same_input_builds_the_same_files_in_any_order(registry, labelled, tmp_path):
    rows = [(f"Unit {number}, Oxbarrow Laboratory", "quillon") for number in range(50)]
    built = []
    for name, examples in (("one", rows), ("other", rows[::-1])):
        Matcher.build(registry, labelled(examples)).save(tmp_path / name)
        built.append(
            {file.name: file.read_bytes() for file in (tmp_path / name / "index").iterdir()}
        )
    assert [name for name in built[0] if built[0][name] != built[1][name]] == []


def test_a_folder_of_versions_opens_the_latest(matcher, tmp_path):
    (tmp_path / "matcher/2026-01-01T00.00.00.000Z/matcher").mkdir(parents=True)
    (tmp_path / "matcher/2026-01-01T00.00.00.000Z/matcher/manifest.json").write_text("{")
    matcher.save(tmp_path / "matcher/2026-02-01T00.00.00.000Z/matcher")
    assert Matcher.load(tmp_path / "matcher").summary == matcher.summary


def test_without_a_default_model_the_error_says_what_to_run(monkeypatch, tmp_path):
    monkeypatch.setenv("WILDTEXT_MODEL", str(tmp_path / "none"))
    with pytest.raises(WildtextError, match="wildtext fetch ror"):
        Matcher.load()


@pytest.mark.parametrize("name", ["index/names.npy", "trees.npz", "registry.arrow"])
def test_a_truncated_file_is_reported(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(WildtextError, match="is damaged"):
        Matcher.load(folder)


def test_changed_bytes_are_reported(folder):
    path = folder / "index/name_postings.rows.npy"
    path.write_bytes(path.read_bytes()[:-64] + b"\x7f" * 64)
    with pytest.raises(WildtextError, match=r"name_postings\.rows\.npy is damaged"):
        Matcher.load(folder)


def test_stored_trees_find_their_features_by_name(registry, tmp_path):
    backwards = (
        each._replace(feature=len(each.names) - 1 - each.feature, names=each.names[::-1])
        for each in load_trees().mentions
    )
    save_trees(load_trees()._replace(mentions=Passes(*backwards)), tmp_path / "trees.npz")
    own = Matcher.build(registry, trees=tmp_path / "trees.npz")
    assert own.match(TEXTS) == Matcher.build(registry).match(TEXTS)


def test_a_file_of_something_else_is_not_taken_for_trees(registry, tmp_path):
    (tmp_path / "trees.npz").write_text("id,name")
    with pytest.raises(WildtextError, match="holds no trees"):
        Matcher.build(registry, trees=tmp_path / "trees.npz")


def test_a_newer_format_asks_for_an_upgrade(folder):
    manifest = json.loads((folder / "manifest.json").read_text()) | {"format_version": 99}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(WildtextError, match="upgrade wildtext"):
        Matcher.load(folder)


def test_saving_never_replaces_other_files(matcher, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(WildtextError, match="other files"):
        matcher.save(tmp_path)
    assert (tmp_path / "thesis.txt").read_text() == "mine"
