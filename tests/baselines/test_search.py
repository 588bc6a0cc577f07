import math
from dataclasses import replace

import numpy as np
import pytest

from wildtext.baselines.companydepot import CompanyDepot, hold_out
from wildtext.baselines.depot_features import FEATURES, country_of, retrieve
from wildtext.baselines.scool import Scool, keep_best
from wildtext.baselines.search import SearchIndex
from wildtext.baselines.settings import CompanyDepotSettings
from wildtext.common.errors import WildtextError
from wildtext.common.training.examples import Examples


def index_of(*texts):
    return SearchIndex(Examples((text, text) for text in texts))


@pytest.fixture(scope="module")
def index():
    return index_of("north college", "north academy", "south academy")


def test_the_three_searches(index):
    assert list(index.all_words("academy north", 9)) == [1]
    assert list(index.any_word("academy north", 9)) == [1, 0, 2]
    assert index.any_word("colege", 9) == {}
    assert list(index.fuzzy("colege", 9)) == [0]


def test_scores_are_bm25(index):
    # One string of three has the word, once, and is of average length.
    assert index.any_word("south", 9) == {2: pytest.approx(math.log(1 + 2.5 / 1.5))}
    assert index.idf("south") == pytest.approx(math.log(1 + 2.5 / 1.5))


@pytest.mark.parametrize("query", ["-south", "NOT south", '"south', "row:0 south", "south^0 *"])
def test_query_syntax_is_only_text(index, query):
    assert index.any_word(query, 9) == index.any_word("south", 9)


def test_scool_keeps_the_hits_near_the_best_weighted_score():
    searches = [{1: 5.0}, {2: 9.0, 3: 7.0, 1: 2.0}]
    assert keep_best(searches, [2.0, 1.0], threshold=0.8) == [1, 2]
    assert keep_best([{}, {}], [2.0, 1.0], threshold=0.8) == []


def test_scool_answers_with_the_kept_hit_nearest_by_edit_ratio():
    index = index_of("college north", "north colleges", "north x")
    answers = [Scool(index, 80, threshold=t).predict(["north college"]).labels for t in (1, 0.1)]
    assert answers == [["college north"], ["north colleges"]]


def test_companydepot_adds_the_nearest_by_edit_distance_to_the_best_hits():
    index = index_of("college north", "north of nowhere at all", "north colleges")
    found = retrieve("north college", index, CompanyDepotSettings(best_hits=1, nearest_hits=1))
    assert found.rows == [0, 2]
    assert found.features.shape == (2, FEATURES)


@pytest.mark.parametrize(
    ("plain", "code"),
    [("georgia tech usa", "US"), ("papua new guinea", "PG"), ("chadwick institute", "")],
)
def test_the_last_country_named_counts(plain, code):
    assert country_of(plain) == code


@pytest.mark.parametrize(("most", "sizes"), [(2, [0, 1, 1]), (99, [0, 1, 4])])
def test_holding_out_takes_classes_in_turn_and_never_over_half(most, sizes):
    examples = Examples((str(row), label) for row, label in enumerate("abbb" + "c" * 8))
    rows = hold_out(examples, most, np.random.default_rng(0))
    assert np.bincount(examples.labels[rows]).tolist() == sizes


def test_companydepots_svm_rejects_a_winner_under_the_margin(examples, validation):
    model = CompanyDepot.fit(examples, validation, CompanyDepotSettings(trees=10))
    # Accept where the query, whose length is the first feature, has over 10 characters.
    strict = replace(model, svm=[1.0] + [0.0] * (FEATURES + 1) + [-10.0])
    assert strict.predict(["aldwick", "aldwick campus"]).labels == ["", "id of aldwick"]


def test_companydepot_says_when_nothing_can_be_held_out(validation):
    with pytest.raises(WildtextError, match="two or more training strings"):
        CompanyDepot.fit(Examples([("one", "a")]), validation, CompanyDepotSettings())
