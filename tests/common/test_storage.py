import pytest

from wildtext.common.storage import read_manifest, replacing_file, replacing_folder, write_manifest


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "out.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing_file(target) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.csv", "old")]


def test_a_folder_is_replaced_whole(tmp_path):
    for name in ("first", "second"):
        with replacing_folder(tmp_path / "model") as draft:
            (draft / name).touch()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model", "second"]


def test_a_kill_between_the_two_renames_loses_nothing(tmp_path):
    with replacing_folder(tmp_path / "model") as draft:
        write_manifest(draft, "toy", 1, note="last good")
    (tmp_path / "model").rename(tmp_path / ".previous-model")
    assert read_manifest(tmp_path / "model", "toy", 1)["note"] == "last good"
