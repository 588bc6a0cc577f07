from collections import Counter, defaultdict
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wildtext.corpus import open_sets, summaries
from wildtext.corpus.partition import Partitioning, add_subsets, draw_splits
from wildtext.datasets.history import PastVersion
from wildtext.datasets.provenance import Provenance
from wildtext.pipelines.clean_vote.changes import describe_changes


def corpus(sizes):
    return [
        (f"{rank} {n}", f"c{rank}", True) for rank, size in enumerate(sizes) for n in range(size)
    ]


@pytest.fixture(scope="module")
def partition(new_engine, stored):
    def run(strings, seed=0, **options):
        engine, chosen = new_engine(), Partitioning(**options)
        splits = draw_splits(engine, stored("text label kept", strings), chosen, seed)
        return add_subsets(engine, splits, chosen)

    return run


def test_appendix_b_on_small_classes(partition, rows):
    strings = [*corpus([1, 2, 3, 4]), ("filtered out", "c0", False)]
    found = partition(strings, open_share=0, test_share=0, valid_share=0)
    assert Counter(rows(found, "label split")) == {
        ("c0", "train"): 1,
        ("c1", "train"): 1,
        ("c1", "test"): 1,
        ("c2", "train"): 1,
        ("c2", "test"): 1,
        ("c2", "valid"): 1,
        ("c3", "train"): 2,
        ("c3", "test"): 1,
        ("c3", "valid"): 1,
    }


def test_a_class_drawn_wholly_into_the_test_set_gives_one_string_back(partition, rows):
    found = partition(corpus([5]), open_share=0, test_share=0.999999)
    assert Counter(rows(found, "split")) == {("test",): 4, ("train",): 1}


def test_shares_are_of_classes_for_the_open_set_and_of_strings_for_the_others(partition, rows):
    found = rows(partition(corpus([400] * 50), test_share=0.1, valid_share=0.2), "split label")
    strings = Counter(split for split, _ in found)
    assert strings["open"] == 400
    assert strings["test"] == pytest.approx(0.1 * 49 * 400, rel=0.07)
    assert strings["valid"] == pytest.approx(0.2 * 0.9 * 49 * 400, rel=0.07)


def test_subsets_turn_at_5_and_20(engine, stored, rows):
    strings = [
        (text, f"{split} {label}", split)
        for split in ("train", "open")
        for text, label, _ in corpus([4, 5, 20, 21])
    ]
    found = add_subsets(engine, stored("text label split", strings), Partitioning())
    assert dict(rows(found, "label subset")) == {
        "train c0": "few",
        "train c1": "medium",
        "train c2": "medium",
        "train c3": "many",
        "open c0": "rare",
        "open c1": "medium",
        "open c2": "medium",
        "open c3": "frequent",
    }


@settings(max_examples=10)
@given(st.lists(st.integers(1, 30), min_size=1, max_size=12), st.integers(0, 99))
def test_any_corpus_is_split_soundly_whatever_its_order(partition, rows, sizes, seed):
    strings = corpus(sizes)
    found = partition(strings, seed, open_share=0.25, test_share=0.3, valid_share=0.3)
    shuffled = Random(seed).sample(strings, len(strings))
    again = partition(shuffled, seed, open_share=0.25, test_share=0.3, valid_share=0.3)
    assert found.to_table() == again.to_table()
    assert rows(found, "text label") == sorted(
        ((text, label) for text, label, _ in strings), key=repr
    )

    splits = defaultdict(list)
    for label, split in rows(found, "label split"):
        splits[label].append(split)
    for members in splits.values():
        if set(members) != {"open"}:
            assert "open" not in members
            assert "train" in members
            assert ("test" in members) == (len(members) > 1)


def test_another_seed_gives_another_partition(partition):
    assert partition(corpus([9] * 9), 0).to_table() != partition(corpus([9] * 9), 1).to_table()


def test_the_osc_mix_is_the_open_set_and_as_many_closed_test_strings(engine, partition, rows):
    found = partition(corpus([3] * 40), open_share=0.1)
    mix = rows(open_sets.osc_mix(engine, found, 0), "text is_open subset")
    splits = dict(rows(found, "text split"))
    assert Counter((splits[text], *rest) for text, *rest in mix) == {
        ("open", True, "rare"): 12,
        ("test", False, "rare"): 12,
    }


@given(st.lists(st.integers(1, 9), max_size=8), st.integers(2, 60), st.integers(0, 9))
def test_pairs_are_balanced_distinct_and_truthful(sizes, max_pairs, seed):
    classes = [[f"{rank} {n}" for n in range(size)] for rank, size in enumerate(sizes)]
    pairs = open_sets.balanced_pairs(classes, max_pairs, Random(seed)).to_pylist()
    assert 2 * sum(pair["same"] for pair in pairs) == len(pairs) <= max_pairs
    assert bool(pairs) == (len(sizes) > 1 and max(sizes) > 1)
    assert len({frozenset((pair["left"], pair["right"])) for pair in pairs}) == len(pairs)
    for pair in pairs:
        assert pair["left"] != pair["right"]
        assert pair["same"] == (pair["left"][0] == pair["right"][0])


def test_threshold_pairs_and_test_pairs_are_open_and_share_no_class(partition, rows):
    found = partition(corpus([4] * 40), open_share=0.2)
    valid, test = (
        {text.split()[0] for pair in rows(pairs, "left right") for text in pair}
        for pairs in open_sets.osv_pairs(found, 100, 0)
    )
    assert len(valid) == len(test) == 4
    assert valid | test == {
        label[1:] for label, split in rows(found, "label split") if split == "open"
    }


def test_table_3(engine, partition):
    found = partition(corpus([1, 2, 6]), open_share=0, test_share=0, valid_share=0)
    assert [tuple(row.values()) for row in summaries.table3(engine, found).to_pylist()] == [
        ("train", "medium", 1, 4),
        ("train", "few", 2, 2),
        ("train", "overall", 3, 6),
        ("valid", "medium", 1, 1),
        ("valid", "overall", 1, 1),
        ("test", "medium", 1, 1),
        ("test", "few", 1, 1),
        ("test", "overall", 2, 2),
    ]


def test_a_raw_near_copy_of_a_test_string_is_marked_as_test(engine, stored, rows):
    single = [("Elm U", "elm", 1, "elm u"), ("Elm U, NJ", "elm", 1, "elm u, nj")]
    single += [("Elm Hall", "elm", 1, "elm hall"), ("7", "elm", 1, "7")]
    multi = [("ELM U", ["elm", "oak"], 1, "elm u"), ("Two", ["elm", "oak"], 1, "two")]
    components = [
        ("elm u", "elm", 0, True),
        ("elm u, nj", "elm", 0, False),
        ("elm hall", "elm", 1, True),
    ]
    examples = summaries.trace_examples(
        engine,
        stored("text id count cleaned", single),
        stored("text ids count cleaned", multi),
        stored("text label component kept", components),
        stored("text split", [("elm u", "test"), ("elm hall", "train")]),
    )
    assert dict(rows(examples, "text split")) == {
        "Elm U": "test",
        "Elm U, NJ": "test",
        "ELM U": "test",
        "Elm Hall": "train",
        "7": None,
        "Two": None,
    }


def test_changes_between_two_corpora(stored, tmp_path):
    before = stored("text label", [("same", "a"), ("lost", "a"), ("moved", "a")])
    after = stored("text label", [("same", "a"), ("moved", "b"), ("new", "b"), ("newer", "b")])
    history = [PastVersion(tmp_path / "v1/voted", Provenance(), lambda: before)]
    text = describe_changes(after, history, stored("id name", [("a", "Elm")]), tmp_path)
    assert "since version v1: 2 gained, 1 lost, 1 relabelled." in text
    assert text.splitlines()[-2:] == [
        "  lost        'lost'  [Elm]",
        "  relabelled  'moved'  [Elm -> b]",
    ]
