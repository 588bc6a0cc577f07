import gzip
import io
import zipfile

import pytest

from wildtext import WildtextError
from wildtext.papers import limits
from wildtext.papers.reading import read_exports


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def test_each_layout_in_a_zip(layout, sample, same_as):
    same_as(layout, zipped({"search/export": sample(layout), "__MACOSX/search/._export": "x"}))


def test_other_files_are_skipped_by_name(sample, tmp_path):
    text = sample("wos.ris")
    files = {"a.ris": text, "b.txt": "Notes", "c.zip": zipped({"a.ris": text})}
    (path := tmp_path / "all.zip").write_bytes(zipped(files | {"d": gzip.compress(text.encode())}))
    found = read_exports(path)
    assert {paper.source_file for paper in found.papers} == {f"{path}/a.ris"}
    assert (found.records, found.files) == (5, [str(path)])
    assert [line.partition(": ")[0] for line in found.skipped] == [
        f"{path}/{name}" for name in ("b.txt", "c.zip", "d")
    ]


def test_a_damaged_member_is_named(sample, read, caplog):
    content = zipped({"a": sample("wos.ris"), "b": sample("scopus.ris")}, zipfile.ZIP_STORED)
    assert len(read(content.replace(b"DB  - Scopus", b"DB  - Scopux")).papers) == 5
    assert "export/b: it is damaged in the zip archive" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a.csv": "name\nYale\n"}), "found no export .* among .*a.csv"),
        (zipped({"a": "TY  - JOUR\n"})[:-30], "cut short or damaged"),
        (zipped({"a": "TY  - JOUR\n"}, zipfile.ZIP_BZIP2), "unusual packing"),
        (zipped({"a": " " * 1_000_000}), "over 400 times its size"),
        (zipped(dict.fromkeys("abc", "")), "over 2 files"),
    ],
    ids=range(5),
)
def test_a_zip_is_refused(content, cause, read, monkeypatch):
    monkeypatch.setattr(limits, "ZIP_ALLOWANCE", 1000)
    monkeypatch.setattr(limits, "MAX_ZIP_FILES", 2)
    with pytest.raises(WildtextError, match=cause):
        read(content)
