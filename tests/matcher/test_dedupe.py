import csv

from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from wildtext.cli.names import app
from wildtext.matcher.cluster.dedupe import find_duplicates

GROUPS = [
    ["Harrowgate Steel Ltd", "HARROWGATE STEEL LIMITED", "Harrowgate Steel Ltd", "Harowgate Steel"],
    ["Pellam Foods Inc.", "Pellam Foods"],
    ["Pellam Insurance Brokers"],
    *([f"{firm} Canada"] for firm in ("BDO", "BP", "Dell", "Hitachi", "Orrin", "Quillex")),
]
NAMES = [name for group in GROUPS for name in group]


def test_spellings_join_and_a_shared_country_chains_nothing():
    clusters = [row.cluster for row in find_duplicates(NAMES)]
    assert clusters == [number for number, group in enumerate(GROUPS, 1) for _ in group]


def test_the_commonest_spelling_is_canonical():
    assert {row.canonical for row in find_duplicates(NAMES)[:4]} == {"Harrowgate Steel Ltd"}


def test_at_the_highest_threshold_only_copies_join():
    found = find_duplicates([*NAMES, "pellam  FOODS"], min_confidence=1)
    assert len({row.cluster for row in found}) == len(set(NAMES))


@settings(max_examples=10)
@given(st.lists(st.sampled_from([*NAMES, "", " ", "?", "東京", "x" * 6000]), max_size=12))
def test_every_row_is_answered_whatever_the_order(names):
    found = find_duplicates(names)
    assert all(row.canonical in names for row in found) and len(found) == len(names)
    assert [row[1:] for row in find_duplicates(names[::-1])[::-1]] == [row[1:] for row in found]


def test_the_command_writes_every_row_in_order(tmp_path):
    source, out = tmp_path / "suppliers.csv", tmp_path / "out.csv"
    rows = [[str(number), name] for number, name in enumerate([*NAMES[:6], "", ""])]
    source.write_text("\n".join(map(",".join, [["no", "supplier"], *rows])))
    CliRunner().invoke(app, ["dedupe", str(source), "--out", str(out)], catch_exceptions=False)
    header, *written = csv.reader(out.read_text(encoding="utf-8-sig").splitlines())
    assert header == ["no", "supplier", "cluster", "canonical", "confidence"]
    assert [row[:2] for row in written] == rows
    assert [row[2] for row in written] == list("11112234")
