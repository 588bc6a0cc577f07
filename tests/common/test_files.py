import gzip
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildtext.common import files
from wildtext.common.errors import WildtextError
from wildtext.common.files import Piece, line_blocks, line_pieces, list_files


@given(
    st.lists(st.text("ab\r", max_size=10), min_size=1),
    st.integers(1, 20),
    st.integers(1, 20),
    st.sampled_from([bytes, gzip.compress]),
)
def test_pieces_hold_each_line_once_wherever_they_are_cut(
    tmp_path_factory, lines, piece_bytes, block_bytes, pack
):
    content = "\n".join(lines).encode() + b"end"
    path = tmp_path_factory.mktemp("lines") / "file"
    path.write_bytes(pack(content))
    [file] = list_files(path)
    blocks = [
        b for piece in line_pieces(file, piece_bytes) for b in line_blocks(piece, block_bytes)
    ]
    assert b"".join(blocks) == content + b"\n"
    assert all(block.endswith(b"\n") for block in blocks)


def test_folders_and_globs_leave_out_markers_and_manifests(tmp_path):
    folder = tmp_path / "_works [2024]"
    for name in ("a/part_1", "a/.part_1.crc", "b/part_2", "_SUCCESS", "manifest", ".git/x"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("x")
    assert [file.name for file in list_files(folder)] == ["part_1", "part_2"]
    shutil.copytree(folder, tmp_path / "works")
    assert [file.name for file in list_files(tmp_path / "works/*")] == ["part_1", "part_2"]
    assert [file.name for file in list_files(tmp_path / "works/**/*_2")] == ["part_2"]


def test_links_are_followed(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/part").write_text("12345")
    (tmp_path / "dump").mkdir()
    (tmp_path / "dump/file").symlink_to(tmp_path / "elsewhere/part")
    (tmp_path / "dump/folder").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "link").symlink_to(tmp_path / "dump")
    assert [(file.name, file.size) for file in list_files(tmp_path / "link")] == [
        ("file", 5),
        ("part", 5),
    ]


def test_a_file_without_line_breaks_is_refused_early(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE_BYTES", 10_000)
    (tmp_path / "file").write_bytes(b"a" * 50_000)
    with pytest.raises(WildtextError, match="has a line of more than"):
        list(line_blocks(Piece(str(tmp_path / "file")), 100))


def test_a_glob_works_in_a_folder_with_brackets_in_its_name(tmp_path):
    (tmp_path / "src [1]").mkdir()
    (tmp_path / "src [1]" / "a.csv").touch()
    assert [file.name for file in list_files(tmp_path / "src [1]" / "*.csv")] == ["a.csv"]
