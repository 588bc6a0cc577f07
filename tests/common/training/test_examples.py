import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildtext.common.errors import WildtextError
from wildtext.common.training.examples import Examples, Texts


@given(st.lists(st.tuples(st.text(), st.sampled_from("abc"))))
def test_examples_come_back_as_given(pairs):
    pairs = [("first", "a"), *pairs]
    assert list(Examples(pairs)) == pairs


def test_the_strings_stay_on_disk():
    tracemalloc.start()
    texts = Texts(f"{number:01000}" for number in range(20_000))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1_000_000 < texts.lengths.sum() / 10
    assert int(texts[12_345]) == 12_345


def test_no_strings_is_a_clear_error():
    with pytest.raises(WildtextError, match="no strings to train on"):
        Examples([])


def test_each_class_gives_at_most_so_many_rows():
    examples = Examples((str(row), label) for row, label in enumerate("abacaaab"))
    rows = examples.sample_each_class(2, np.random.default_rng(0))
    assert examples.labels[rows].tolist() == [0, 0, 1, 1, 2]
    assert len(set(rows)) == 5


@pytest.mark.parametrize("other", [[("a", "x"), ("bc", "y")], [("ab", "x"), ("c", "x")]])
def test_the_digest_follows_strings_and_labels(other):
    pairs = [("ab", "x"), ("c", "y")]
    assert Examples(pairs).digest == Examples(pairs).digest != Examples(other).digest
