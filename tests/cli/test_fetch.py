import hashlib
import io
import re
import zipfile
from pathlib import Path

import pytest

from wildtext.products.study.downloads import PRICERUNNER_FILE, PRICERUNNER_PATH
from wildtext.registry import downloads as public


def files_under(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def test_fetch_ror_builds_the_model_that_match_then_uses(wildtext, mirror, ids):
    assert wildtext("match", "-", stdin="Alderbrook University").failed_with("wildtext fetch ror")
    fetched = wildtext("fetch", "ror", "--base-url", mirror.url)
    assert fetched.status == 0
    assert "v2.1-2026-01-15" in fetched.err
    matched = wildtext("match", "-", "--format", "jsonl", stdin="Alderbrook University, Oslo")
    assert matched.ids == [[ids.alder]]


def test_a_download_survives_a_busy_server_a_cut_and_a_bad_copy(mirror, ror_dump, tmp_path):
    mirror.answers[mirror.dump_path][:0] = [
        (429, {"Retry-After": 0}, b""),
        (200, {"Content-Length": len(ror_dump)}, ror_dump[:50]),
        (200, {}, ror_dump[::-1]),
    ]
    dump, _ = public.fetch_ror(tmp_path, mirror.url)
    assert (dump.read_bytes(), files_under(tmp_path)) == (ror_dump, [dump.name])


def test_the_same_release_is_not_downloaded_twice(mirror, tmp_path):
    for _ in range(2):
        public.fetch_ror(tmp_path, mirror.url)
    assert mirror.requests.count(mirror.dump_path) == 1


@pytest.mark.parametrize(
    ("answer", "cause", "tries"),
    [
        ((200, {}, b"other bytes"), "md5 checksum", 4),
        ((503, {}, b""), "503", 4),
        ((403, {}, b""), "403 Forbidden", 1),
        ((404, {}, b""), "404", 1),
        ((200, {"Content-Length": 10**12}, b""), "larger than", 1),
    ],
)
def test_a_failed_download_leaves_nothing(wildtext, mirror, tmp_path, answer, cause, tries):
    mirror.answers[mirror.dump_path] = [answer]
    run = wildtext("fetch", "ror", "--base-url", mirror.url)
    assert run.status == 1
    assert cause in run.err.splitlines()[-1]
    assert "by hand" in run.err
    assert (mirror.requests.count(mirror.dump_path), files_under(tmp_path)) == (tries, [])


def test_a_refused_download_can_be_made_by_hand(wildtext, mirror, ror_dump):
    mirror.answers[mirror.dump_path] = [(403, {}, b"")]
    refusal = wildtext("fetch", "ror", "--base-url", mirror.url).err
    assert mirror.url + mirror.dump_path in refusal
    Path(re.search(r"save it as (\S+\.zip)", refusal)[1]).write_bytes(ror_dump)
    assert wildtext("fetch", "ror", "--base-url", mirror.url).status == 0


@pytest.mark.parametrize("data", ["ror", "benchmark", "pricerunner"])
def test_every_refusal_says_how_to_download_by_hand(wildtext, mirror, data):
    paths = public.ROR_RECORD, public.BENCHMARK_PATH, PRICERUNNER_PATH
    mirror.answers = {path: [(403, {}, b"")] for path in paths}
    assert wildtext("fetch", data, "--base-url", mirror.url).failed_with("by hand")


def test_a_record_without_a_dump_says_what_to_do(wildtext, mirror):
    mirror.answers["/api/records/18260365"] = [(200, {}, b'{"files": []}')]
    assert wildtext("fetch", "ror", "--base-url", mirror.url).failed_with("wildtext index")


def test_fetch_benchmark_prints_a_file_that_score_reads(wildtext, mirror, model, ids, monkeypatch):
    body = f'[{{"affiliation": "Alderbrook University", "ror_ids": ["{ids.alder}"]}}]'.encode()
    mirror.answers[public.BENCHMARK_PATH] = [(200, {}, body)]
    monkeypatch.setenv("WILDTEXT_BASE_URL", mirror.url)
    assert "sha256 checksum" in wildtext("fetch", "benchmark").err
    monkeypatch.setattr(public, "BENCHMARK_CHECKSUM", f"sha256:{hashlib.sha256(body).hexdigest()}")
    assert wildtext("fetch", "benchmark").out == "crossref_2024.json\n"
    assert wildtext("score", "crossref_2024.json", "--model", model, "--json").records[0]["f1"] == 1


def test_fetch_pricerunner_unpacks_and_checks_the_table(wildtext, mirror, tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(PRICERUNNER_FILE, "a,b\n")
    damaged = packed.getvalue().replace(b"a,b", b"a;b")
    mirror.answers[PRICERUNNER_PATH] = [(200, {}, damaged), (200, {}, packed.getvalue())]
    command = ("fetch", "pricerunner", "--out", "data", "--base-url", mirror.url)
    assert wildtext(*command).failed_with("not an intact zip")
    assert files_under(tmp_path) == []
    assert (tmp_path / wildtext(*command).out.strip()).read_text() == "a,b\n"
