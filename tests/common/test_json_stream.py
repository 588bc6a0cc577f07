import json
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildtext.common.json_stream import stream_json


@pytest.mark.parametrize(
    ("blocks", "cause"),
    [
        (["[1, ", "9" * 3000, "9" * 3000, "]"], "digits"),
        (["[1, ", "[" * 2000], "levels deep"),
        (["[1, {"], "cut short"),
    ],
)
def test_values_come_up_to_the_fault_which_is_named(blocks, cause):
    values = stream_json(blocks, is_list=True, limit=10_000, decimals=True)
    assert next(values) == 1
    with pytest.raises(ValueError, match=cause):
        next(values)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


@given(st.lists(st.lists(VALUES, max_size=4), min_size=1, max_size=3), st.integers(1, 30))
def test_values_are_read_wherever_blocks_end(lists, size):
    text = "\n".join(json.dumps(each, indent=1) for each in lists)
    blocks = [text[at : at + size] for at in range(0, len(text), size)]
    assert list(stream_json(blocks, False, 10_000, decimals=False)) == lists
    assert list(stream_json(blocks, True, 10_000, decimals=False)) == list(chain(*lists))


def test_half_of_a_surrogate_pair_is_replaced():
    text = r'["\ud83d\ude00 \ud83d \\ud83d"]'
    assert list(stream_json([text], True, 100, decimals=False)) == ["\U0001f600 ? \\ud83d"]
