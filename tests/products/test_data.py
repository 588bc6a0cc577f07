import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildtext.common.errors import WildtextError
from wildtext.products.catalogue.titles import category_text, group_copies, words
from wildtext.products.data import Products, choose_test_rows, kl_to_uniform
from wildtext.products.features import Ngrams


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Men's T-Shirt, 2-Pack", ["men", "s", "t", "shirt", "2", "pack"]),
        ("ＴＶ Straße", ["tv", "strasse"]),
        ("हिंदी किताब", ["हिंदी", "किताब"]),
        ("冰箱200L", ["冰", "箱", "200l"]),
        (" --- ", []),
    ],
)
def test_words(title, expected):
    assert words(title) == expected


def test_copies_ignore_case_and_punctuation():
    first, second, third = group_copies(["Red Kettle", "red  kettle!", "red kettles"])
    assert first == second != third


def test_a_category_is_read_without_its_code():
    assert category_text("67000000_Clothing") == "clothing"


def test_prepare_leaves_out_gaps_and_then_small_classes():
    titles = ["a", "b", "c", "d", "e", " ", "g"]
    products = Products.prepare(titles, ["x", "x ", "y", "y", "z", "z", ""], min_rows=2)
    assert (products.titles, products.categories) == (("a", "b", "c", "d"), ("x", "y"))
    with pytest.raises(WildtextError, match="two categories of 3 rows"):
        Products.prepare(titles, list("xxxyyzz"), min_rows=3)


def test_kl_by_hand():
    assert kl_to_uniform(np.array([0, 1, 2])) == pytest.approx(0)
    expected = 0.75 * math.log(1.5) + 0.25 * math.log(0.5)
    assert kl_to_uniform(np.array([0, 0, 0, 1])) == pytest.approx(expected)


def test_a_random_split_takes_a_tenth_of_each_class(products):
    test = choose_test_rows(products, "random", 0.1, seed=0)
    expected = [-(-size // 10) for size in np.bincount(products.labels)]
    assert np.bincount(products.labels[test]).tolist() == expected
    assert (test != choose_test_rows(products, "random", 0.1, seed=1)).any()


@given(st.lists(st.tuples(st.integers(0, 25), st.integers(0, 2)), min_size=1), st.integers(0, 9))
def test_a_grouped_split_never_parts_copies(rows, seed):
    titles = tuple(f"title {title}" + "!" * number for number, (title, _) in enumerate(rows))
    products = Products(titles, np.array([label for _, label in rows]), ("a", "b", "c"))
    test = choose_test_rows(products, "grouped", 0.3, seed)
    groups = np.array([title for title, _ in rows])
    assert not set(groups[test]) & set(groups[~test])
    assert not test.all()


def test_features_are_the_same_in_training_and_after(products):
    ngrams, features = Ngrams.fit(products.titles)
    assert abs(features[:50] - ngrams.transform(products.titles[:50])).max() < 1e-6
    assert np.allclose(features.multiply(features).sum(axis=1), 1, atol=1e-5)
    assert ngrams.transform(["ЖЖЖ"]).nnz == 0
