import hashlib
import json

import pyarrow.parquet as pq

from wildtext.registry import downloads, public_corpus


def test_the_corpus_joins_both_sources_and_holds_no_test_string(wildtext, mirror, ids, monkeypatch):
    def labelled(*rows):
        return json.dumps([{"affiliation": text, "ror_ids": ror} for text, ror in rows]).encode()

    def served(path, body):
        mirror.answers[path] = [(200, {}, body)]
        return f"sha256:{hashlib.sha256(body).hexdigest()}"

    physics = labelled(("Alder Univ", [ids.alder]), ("ECOLE de Birch.", [ids.birch]), ("Home", []))
    crossref = f"\ufeffaffiliation,ror_id\nAlder Univ,{ids.alder}\nBirch,{ids.birch}\n".encode()
    for path, body in zip(public_corpus.SOURCES, (physics, crossref), strict=True):
        monkeypatch.setitem(public_corpus.SOURCES, path, served(path, body))
    benchmark = served(downloads.BENCHMARK_PATH, labelled(("École de Birch", [ids.birch])))
    monkeypatch.setattr(downloads, "BENCHMARK_CHECKSUM", benchmark)

    run = wildtext("fetch", "corpus", "--base-url", mirror.url)
    assert pq.read_table(run.out.strip()).to_pylist() == [
        {"text": "Alder Univ", "ids": [ids.alder], "count": 2},
        {"text": "Birch", "ids": [ids.birch], "count": 1},
    ]
    assert "3 rows kept, 1 test strings removed, 1 rows without" in run.err
