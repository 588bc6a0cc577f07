"""Seeded damage to MAG's lines and to strings. WILDTEXT_FUZZ=100 runs a hundred times as much."""

import os
from collections import Counter
from random import Random

import pyarrow as pa
import pytest

from wildtext.common.errors import WildtextError
from wildtext.common.files import line_pieces, list_files
from wildtext.corpus.cleaning import ALPHABET, CleaningRules, clean_batch
from wildtext.corpus.dumps.mag import scan_mentions
from wildtext.corpus.dumps.scanning import LABELLED
from wildtext.registry import read_registry

SEEDS = range(int(os.environ.get("WILDTEXT_FUZZ", "1")))
MENTION = b"10\t20\t7\t1\tKim Lee\tElm University"
INSTITUTION = b"7\t1\telm\tElm University\tgrid.7\t\t\t12\t11\t99\tNZ\t1.5\t2.5\t2016-06-24"
BYTES = [b"\t", b"\r", b"\0", b'"', b"\\", b"\xff", b"\xc3", b"\xed\xa0\x80", b"\x1f", b"-", b" "]
BYTES += [b"9" * 30, b"9" * 5000, b"1e3", b".5", b"_", b"+", "é²٣\u2028\ufeff".encode()]
TEXT = [*"<>/!&#;x \t\n\0é\u0301İ東🙂«\u202e\ufffe", "<b", "&amp;", "&#", "&#x", "#N#", "ab"]
TEXT += ["0", "55296", "D800", "1114112", "9" * 4400]


def damaged(line, random):
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(line) + 1)
        line = line[:start] + random.choice([b"", *BYTES]) + line[start + random.randrange(4) :]
    return line


@pytest.mark.parametrize("seed", SEEDS)
def test_each_damaged_mention_is_counted_once_and_harms_no_other(tmp_path, seed):
    random = Random(seed)
    sound = MENTION.replace(b"Elm", b"Sound")
    lines = [sound] * 8000 + [damaged(MENTION, random) for _ in range(2000)]
    random.shuffle(lines)
    (tmp_path / "dump").write_bytes(b"\n".join([sound] * 8000 + lines))
    [file] = list_files(tmp_path)
    counts = Counter()
    for piece in line_pieces(file, file.size // 3 + 1):
        for row in pa.concat_tables(scan_mentions(piece)).to_pylist():
            counts[row["kind"], row["ids"], row["text"]] += row["count"]
            assert row["kind"] != LABELLED or (row["ids"].isascii() and row["ids"].isdigit())
    assert counts.total() == 18_000
    assert counts[LABELLED, "7", "Sound University"] == 16_000


@pytest.mark.parametrize("seed", SEEDS)
def test_a_damaged_institution_is_read_or_refused_in_one_line(tmp_path, seed):
    random, outcomes = Random(seed), Counter()
    for _ in range(200):
        lines = [b"1" + INSTITUTION, damaged(INSTITUTION, random), b"2" + INSTITUTION]
        (tmp_path / "Affiliations.txt").write_bytes(b"\n".join(lines))
        try:
            assert len(read_registry(tmp_path / "Affiliations.txt")) == 3
            outcomes["read"] += 1
        except WildtextError as error:
            assert "\n" not in str(error)
            outcomes["refused"] += 1
    assert len(outcomes) == 2


@pytest.mark.parametrize("seed", SEEDS)
def test_cleaning_leaves_only_its_alphabet(seed):
    random = Random(seed)
    texts = ["".join(random.choices(TEXT, k=random.randrange(12))) for _ in range(3000)]
    # Patterns that backtrack would never finish these.
    texts += [piece * 50_000 for piece in ("<a ", "<!", "&a", "&#1", "a ", " ")]
    batch = clean_batch(pa.record_batch({"text": texts}), CleaningRules())
    for row in batch.to_pylist():
        cleaned = row["cleaned"]
        assert set(cleaned) <= set(ALPHABET)
        assert cleaned == " ".join(cleaned.split())
        fits = sum(map(str.isalpha, cleaned)) >= 2 and len(cleaned) <= 254
        assert (row["dropped_by"] is None) == (fits and len(cleaned.split()) <= 63)
