"""A corpus from the two public sets of labelled affiliations that anyone can download."""

from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from anyascii import anyascii

from wildtext.common.downloads import download
from wildtext.common.storage import replacing_file
from wildtext.registry.downloads import GITHUB, fetch_benchmark
from wildtext.registry.ids import canonical_id
from wildtext.registry.labelled import LABELLED, read_labelled

# Labelled by the American Physical Society, and by publishers in Crossref.
SOURCES = {
    "/ror-community/ror-api/6de17edd860eb62881e79154367ef77e74f647f6/rorapi/tests"
    "/tests_functional/data/20221209_APS_aff_mapping_test.json": (
        "sha256:5e3eda10c0b4708188d0ab6861b3774a47b2935988cb2844c57e1dee0de60f5e"
    ),
    "/ror-community/affiliation-matching-experimental/a17e676503e2b8db90306d50bec3072f95fce2dc"
    "/test_data/Crossref_publisher_assertions"
    "/20230628_Crossref_publisher_asserted_affiliation_string_ROR_IDs.csv": (
        "sha256:9dc0fe8f0c02b4bdbde40f10b78ef7715673a824b12911e480afa755e925029e"
    ),
}
CORPUS_FILE = "public_corpus.parquet"


def fetch_corpus(
    folder: Path, cache: Path, base_url: str | None = None
) -> tuple[Path, Counter[str]]:
    """Save the corpus without the benchmark's strings. Returns it, and what became of each row."""
    rows = []
    for path, checksum in SOURCES.items():
        saved = cache / Path(path).name
        download((base_url or GITHUB).rstrip("/") + path, saved, checksum)
        rows += read_labelled(saved).to_pylist()
    benchmark = read_labelled(fetch_benchmark(cache, base_url))
    tested = set(map(_letters_and_digits, benchmark["text"].to_pylist()))

    mentions: Counter[tuple[str, tuple[str, ...]]] = Counter()
    outcomes: Counter[str] = Counter()
    for row in rows:
        if not (row["text"].strip() and row["ids"]):
            outcomes["rows without a string or an id"] += 1
        elif _letters_and_digits(row["text"]) in tested:
            outcomes["test strings removed"] += 1
        else:
            outcomes["rows kept"] += 1
            mentions[row["text"], tuple(sorted(map(canonical_id, row["ids"])))] += 1
    corpus = [{"text": text, "ids": ids, "count": n} for (text, ids), n in mentions.items()]
    with replacing_file(folder / CORPUS_FILE) as draft:
        pq.write_table(pa.Table.from_pylist(corpus, LABELLED), draft)
    return folder / CORPUS_FILE, outcomes


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, anyascii(text).lower()))
