import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildtext.matcher.boosting.trees import Features, fit_forest, sigmoid
from wildtext.matcher.compiled.arrays import ranks
from wildtext.matcher.compiled.hashing import encode
from wildtext.matcher.index.build import IndexBuilder
from wildtext.matcher.index.sources import example_pairs
from wildtext.matcher.rerank.features import describe
from wildtext.matcher.search.candidates import find_candidates
from wildtext.matcher.search.expansions import expand_words
from wildtext.matcher.search.queries import read_queries
from wildtext.registry import registry_table
from wildtext.registry.labelled import LABELLED
from wildtext.registry.shapes import new_record

PERTH = {"name": "Perth", "country_code": "AU", "lat": -31.95, "lng": 115.86}
TRANSLATED = [
    new_record(f"t{number}", f"{town} Harbour Trust", labels=[(f"{town} Havn Trust", "no")])
    for number, town in enumerate(("Aldwick", "Brexham", "Corrow", "Dunmere"))
]


@pytest.fixture(scope="module")
def index():
    registry = registry_table(
        [
            new_record("far", "Ormskell College", place=PERTH),
            new_record("nowhere", "Ormskell College", place={"country_code": "AU"}),
            new_record("long", "Vantry Institute Marine Biology Tessendorf"),
            *TRANSLATED,
        ]
    )
    return IndexBuilder(registry).build(example_pairs(registry, LABELLED.empty_table()))


def features_of(index, text):
    queries = read_queries(index, [text])
    features, _ = describe(index, queries, find_candidates(index, queries))
    return [dict(zip(features.names, row.tolist(), strict=True)) for row in features.values]


def test_having_a_city_is_not_a_feature(index):
    far, nowhere = features_of(index, "Ormskell College, Sydney, New South Wales, Australia")
    assert far == nowhere
    near, nowhere = features_of(index, "Ormskell College, Perth, Australia")
    assert (near["closeness"], nowhere["closeness"]) == (1, 0)


def test_an_alignment_by_hand(index):
    text = "Vantry Inst of Tropical Biology, Dept of Law, Room 4, Tessendorf"
    (found,) = features_of(index, text)
    words = ["vantry", "institute", "marine", "biology", "tessendorf"]
    weight = dict(zip(words, index.vocabulary.weight[index.vocabulary.find(words)], strict=True))
    assert found["near"] == pytest.approx(
        weight["vantry"] + weight["institute"] + weight["biology"]
    )
    assert found["far"] == pytest.approx(weight["tessendorf"])
    assert found["missing_general"] == pytest.approx(weight["marine"])
    assert (found["mention_tokens"], found["respelt"], found["flaws"]) == (4, 1, 3)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("tessend", "tessendorf"),
        ("ormskel", "ormskell"),
        ("tessenclorf", "tessendorf"),
        ("marinebiology", "biology"),
        ("havn", "harbour"),
    ],
)
def test_expansions(index, written, meant):
    expansions, _ = expand_words(index.vocabulary, [written], encode([written]))
    assert index.vocabulary.find([meant])[0] in expansions.rows["term"][1:]


@given(
    st.lists(st.tuples(st.integers(0, 1), st.integers(0, 5)), max_size=30), st.sampled_from([1, 20])
)
def test_ranks_agree_with_a_stable_sort(rows, repeats):
    rows = rows * repeats
    groups, scores = np.array(rows, np.int64).reshape(-1, 2).T
    ordered = sorted(range(len(rows)), key=lambda row: -scores[row])
    expected = [
        [other for other in ordered if groups[other] == groups[row]].index(row)
        for row in range(len(rows))
    ]
    assert ranks(groups, scores).tolist() == expected


def test_the_trees_as_arrays_predict_as_lightgbm_does(monkeypatch):
    import lightgbm

    boosters, train = [], lightgbm.train
    monkeypatch.setattr(
        lightgbm, "train", lambda *given: boosters.append(train(*given)) or boosters[0]
    )
    features = np.random.default_rng(0).normal(size=(700, 5)).astype(np.float32).round(1)
    truth = features[:, 0] * features[:, 1] > features[:, 2]
    table = Features(list("abcde"), features)
    forest = fit_forest(table, truth, np.ones(700, np.float32), trees=30)
    np.testing.assert_allclose(
        sigmoid(forest.log_odds(table)), boosters[0].predict(features), atol=1e-5
    )


def test_a_sure_mention_drops_only_the_poor_rivals_for_its_words():
    names = ["Vantry Marine Biology Institute", "Vantry Marine Works", "Ormskell College"]
    registry = registry_table(new_record(str(number), name) for number, name in enumerate(names))
    index = IndexBuilder(registry).build(example_pairs(registry, LABELLED.empty_table()))
    queries = read_queries(index, [f"{names[0]}, {names[2]}", "Vantry Marine"])
    assert find_candidates(index, queries, beam=np.inf).record.tolist() == [0, 1, 2, 0, 1]
    assert find_candidates(index, queries, beam=4.0).record.tolist() == [0, 2, 0, 1]
