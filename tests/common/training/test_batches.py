import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildtext.common.training.batches import length_bucketed_batches
from wildtext.common.training.schedule import Schedule


@given(st.lists(st.integers(0, 29), max_size=300), st.integers(1, 9))
def test_batches_hold_each_row_as_often_as_it_was_given(rows, size):
    rng = np.random.default_rng(0)
    batches = length_bucketed_batches(np.array(rows, int), np.arange(30) % 7, size, rng)
    assert sorted(row for batch in batches for row in batch) == sorted(rows)
    assert len(batches) == -(-len(rows) // size)


def test_batches_of_like_length_need_little_padding():
    rng = np.random.default_rng(0)
    lengths = rng.integers(10, 250, 5000)
    batches = length_bucketed_batches(np.arange(5000), lengths, 32, rng)
    assert sum(lengths[rows].max() * len(rows) for rows in batches) < 1.05 * lengths.sum()


@pytest.mark.parametrize(
    ("decay", "factors"), [("linear", [0.5, 1, 1, 2 / 3, 1 / 3]), ("constant", [0.5, 1, 1, 1, 1])]
)
def test_the_rate_warms_up_and_then_decays_or_stays(decay, factors):
    schedule = Schedule(warmup=0.4, decay=decay)
    assert [schedule.rate_factor(step, 5) for step in range(5)] == pytest.approx(factors)
