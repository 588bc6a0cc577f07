"""Training and the audit as nodes of the pipelines."""

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

from wildtext import WildtextError
from wildtext.corpus.engines.local import LocalEngine
from wildtext.corpus.voting import Auditing, Voting, drop_suspects
from wildtext.matcher.rerank.settings import MatcherSettings
from wildtext.pipelines.clean_vote.auditing import audit_labels
from wildtext.pipelines.finetune.matcher_nodes import build_matcher, fit_matcher
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record

SETTINGS = MatcherSettings(first_trees=10, second_trees=20, verifier_trees=10)
TINY = {"yale university": "Y", "harvard med": "H"}


def dataset(**columns):
    return ds.dataset(pa.table(columns))


def test_a_tiny_corpus_gives_a_model():
    partition = dataset(text=list(TINY), label=list(TINY.values()), split=["train"] * 2)
    model = fit_matcher(partition, SETTINGS, 0)
    assert model.predict(["yale college", "harvard college"]).labels == ["Y", "H"]
    near, far = model.distances(["brown univ"] * 2, ["brown university", "rice college"])
    assert near < far


def test_a_corpus_too_small_to_learn_from_is_refused_in_a_line():
    partition = dataset(text=list(TINY), label=list(TINY.values()), split=["train"] * 2)
    registry = ds.dataset(registry_table(new_record(id, id) for id in TINY.values()))
    with pytest.raises(WildtextError, match="no class has two strings"):
        fit_matcher(partition, SETTINGS, 0, registry)


def test_the_runs_matcher_is_trained_on_all_strings_but_the_suspects():
    names = {"Y": "Yale University", "H": "Harvard University"}
    registry = ds.dataset(registry_table(new_record(*pair) for pair in names.items()))
    texts = ["New Haven", "Yale Univ", "Harvard Univ"]
    examples = dataset(
        text=texts, ids=[["Y"], ["Y"], ["Y"]], count=[1] * 3, cleaned=[t.lower() for t in texts]
    )
    matcher = build_matcher(registry, examples, dataset(text=["harvard univ"]), SETTINGS, 0)
    assert [result.matches[0].id for result in matcher.match(texts)] == ["Y", "Y", "H"]


def test_strings_that_cover_little_of_ror_are_examples_for_the_shipped_trees():
    names = ["Elmsworth University", "Oakhaven Marine Laboratory", "Tarnwick Heart Hospital"]
    ids = [f"https://ror.org/0aaaaaa0{number}" for number in range(3)]
    registry = ds.dataset(registry_table(map(new_record, ids, names)))
    examples = dataset(text=["Elmsworth Univ"], ids=[ids[:1]], count=[1], cleaned=["elmsworth"])
    matcher = build_matcher(registry, examples, None, SETTINGS, 0)
    (result,) = matcher.match(["; ".join(names[1:])])
    assert {match.id for match in result.matches} == set(ids[1:])


def test_the_audit_drops_a_wrong_label_only_when_it_is_on(phones, tmp_path):
    rows = (
        phones(["Norvo", "Tarn", "Omnia"]).drop_duplicates("text").assign(count=2, confidence=1.0)
    )
    rows.loc[0, "label"] = "Tarn X2+ 128GB"
    votes = ds.dataset(pa.Table.from_pandas(rows, preserve_index=False))
    assert len(audit_labels(votes, Voting(), Auditing(), 0)) == 0

    issues = audit_labels(votes, Voting(), Auditing(enabled=True), 0)
    assert issues["suggested_label"].to_pylist() == ["Norvo S8 64GB"]
    earlier = dataset(text=["x"], label=["Y"], count=[1], rule=["min_letters"])
    for name, table in (("v", votes.to_table()), ("d", earlier.to_table()), ("i", issues)):
        pq.write_table(table, tmp_path / name)
    stored = (ds.dataset(tmp_path / name) for name in "vdi")
    voted, dropped = drop_suspects(LocalEngine(tmp_path), *stored)
    assert set(voted.to_table()["text"].to_pylist()) == set(rows["text"][1:])
    assert dropped.to_table()["rule"].to_pylist() == ["min_letters", "suspect"]
