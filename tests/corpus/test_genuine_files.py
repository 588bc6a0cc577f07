"""The readers against publishers' own files, each checked by a plain reading of the same file."""

import json
from collections import Counter

import pytest

from wildtext.corpus.ingest import Ingest, ingest
from wildtext.corpus.institutions import read_institutions


def test_mag(engine, rows, real_data):
    source = real_data / "formats/mag-2020-05-21.PaperAuthorAffiliations.txt"
    lines = [line.split("\t") for line in source.read_text(encoding="utf-8").splitlines()]
    # The two excerpts name different institutions.
    found = ingest(engine, source, None, Ingest(unknown_ids="keep"))
    counted = {(text, id): count for text, id, count in rows(found.mentions, "text id count")}
    assert counted == Counter((line[5], line[2]) for line in lines if line[2] and line[5])
    assert sum(found.summary["rows"].to_pylist()) == len(lines)
    assert found.rejects.count_rows() == 0


@pytest.mark.parametrize("name", ["works_api_recent", "works_snapshot_2023"])
def test_openalex_works(engine, rows, real_data, name):
    source = real_data / f"formats/openalex_{name}.jsonl"
    expected = Counter()
    for line in source.read_bytes().splitlines():
        for author in json.loads(line)["authorships"]:
            keys = {known["id"]: known["ror"] or known["id"] for known in author["institutions"]}
            whole = {**author, "institution_ids": [id for id in keys if id]}
            for given in author.get("affiliations", [whole]):
                if given["raw_affiliation_string"] and given["institution_ids"]:
                    ids = frozenset(keys[id] for id in given["institution_ids"])
                    expected[given["raw_affiliation_string"], ids] += 1

    found = ingest(engine, source, None, Ingest())
    single = [(text, [id], count) for text, id, count in rows(found.mentions, "text id count")]
    every = single + rows(found.multi_mentions, "text ids count")
    assert {(text, frozenset(ids)): count for text, ids, count in every} == expected != {}


@pytest.mark.parametrize(
    ("name", "count_records"),
    [
        ("mag-2020-05-21.Affiliations.txt", bytes.splitlines),
        ("openalex_institutions_snapshot_2023.jsonl", bytes.splitlines),
        ("ror_v1_records.json", json.loads),
        ("ror_v2_records.json", json.loads),
    ],
)
def test_registries(real_data, tmp_path, name, count_records):
    source = real_data / "formats" / name
    institutions = read_institutions(source, tmp_path).table()
    assert len(institutions) == len(count_records(source.read_bytes()))
    assert all(row["name"] not in ("", row["id"]) for row in institutions.to_pylist())
