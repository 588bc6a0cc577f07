from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from wildtext import WildtextError
from wildtext.common.storage import (
    check_file_target,
    read_manifest,
    replacing_file,
    replacing_folder,
    write_manifest,
)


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


def save(folder, *names):
    with replacing_folder(folder) as draft:
        for name in names:
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(f"the model's {name}")
        write_manifest(draft, "toy", 1, size=3)


def names_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


def test_saving_over_a_model_keeps_the_users_files_and_drops_the_old_models(tmp_path):
    model = tmp_path / "model"
    save(model, "old", "index/old", "gone/old")
    (model / "empty").mkdir()
    for name in ("notes.txt", "index/notes.txt"):
        (model / name).write_text("mine")
    save(model, "new", "index/new")
    assert names_in(model) == [
        *("empty", "index", "index/new", "index/notes.txt", "manifest.json", "new", "notes.txt")
    ]
    assert (model / "index/notes.txt").read_text() == "mine"
    assert list(read_manifest(model)["files"]) == ["index/new", "new"]


def test_saving_over_a_model_without_a_list_of_files_keeps_the_users(tmp_path):
    (tmp_path / "manifest.json").write_text('{"kind": "toy", "format_version": 1}')
    (tmp_path / "weights").write_text("old")
    (tmp_path / "notes.txt").write_text("mine")
    save(tmp_path, "weights")
    assert (tmp_path / "weights").read_text() == "the model's weights"
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_model_does_not_take_the_name_of_a_users_file(tmp_path):
    save(tmp_path / "model", "weights")
    (tmp_path / "model/words").write_text("mine")
    with pytest.raises(WildtextError, match="would replace your"):
        save(tmp_path / "model", "weights", "words")
    assert (tmp_path / "model/words").read_text() == "mine"


def test_writers_of_one_target_take_turns(tmp_path):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: save(tmp_path / "model", f"part{n}"), range(100)))
    [part] = read_manifest(tmp_path / "model")["files"]
    assert names_in(tmp_path) == ["model", "model/manifest.json", f"model/{part}"]


def test_private_targets_stay_private(tmp_path):
    save(tmp_path / "model", "weights")
    (tmp_path / "model").chmod(0o700)
    (tmp_path / "out.csv").touch(mode=0o600)
    save(tmp_path / "model", "weights")
    with replacing_file(tmp_path / "out.csv") as draft:
        draft.write_text("new")
    assert [path.stat().st_mode & 0o777 for path in sorted(tmp_path.iterdir())] == [0o700, 0o600]


@pytest.mark.parametrize("name", ["weights", "index/rows", "manifest.json"])
def test_a_change_to_any_one_byte_of_a_model_is_reported(tmp_path, name):
    save(tmp_path, "weights", "index/rows")
    whole = (tmp_path / name).read_bytes()
    for place in range(len(whole)):
        (tmp_path / name).write_bytes(
            whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        )
        with pytest.raises(WildtextError):
            read_manifest(tmp_path, "toy")


def test_a_result_is_kept_when_excel_opens_its_file_during_the_work(tmp_path, monkeypatch):
    def refuse(path, target):
        raise PermissionError(13, "Access is denied")

    (target := tmp_path / "out.csv").write_text("old")
    (tmp_path / "new-1-out.csv").write_text("mine")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(WildtextError, match="new-2-out"), replacing_file(target) as draft:
        draft.write_text("new")
    found = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert found == {"out.csv": "old", "new-1-out.csv": "mine", "new-2-out.csv": "new"}


def test_a_file_that_excel_has_open_is_refused_before_the_work(tmp_path, monkeypatch):
    def refuse(path, mode):
        raise PermissionError(13, "The process cannot access the file")

    (tmp_path / "out.csv").touch()
    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(WildtextError, match="open in another program"):
        check_file_target(tmp_path / "out.csv")


def test_two_outputs_may_not_share_a_name_before_either_exists(tmp_path):
    with pytest.raises(WildtextError, match="also an input or an output"):
        check_file_target(tmp_path / "a.html", [None, tmp_path / "sub/../a.html"])


def test_a_folder_that_windows_holds_open_is_refused_and_kept(tmp_path, monkeypatch):
    def refuse(path, target):
        raise PermissionError(13, "Access is denied")

    with replacing_folder(tmp_path / "model") as draft:
        (draft / "old").touch()
    monkeypatch.setattr(Path, "rename", refuse)
    with (
        pytest.raises(WildtextError, match="stop any program"),
        replacing_folder(tmp_path / "model"),
    ):
        pass
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model", "old"]
