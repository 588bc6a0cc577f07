import pytest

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
