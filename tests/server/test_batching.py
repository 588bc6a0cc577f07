import asyncio

from hypothesis import given
from hypothesis import strategies as st

from wildtext.server.batching import BATCH_CHARACTERS, BatchingQueue


def answered(*requests):
    """What each of several simultaneous requests gets, and the calls that were made."""
    calls = []

    def match(texts):
        calls.append(texts)
        if "fault" in texts:
            raise ValueError
        return [text.upper() for text in texts]

    async def ask(queue, texts):
        return [result async for chunk in queue.match(texts, {}) for result in chunk]

    async def together():
        queue = BatchingQueue(match)
        return await asyncio.gather(*(ask(queue, r) for r in requests), return_exceptions=True)

    return asyncio.run(together()), calls


def test_a_lone_request_waits_one_batch_however_many_large_ones_run():
    large = ["x" * 4000] * 50
    _, calls = answered(large, large, large, ["lone"])
    assert len(calls) == 151 and calls[1] == ["lone"]


def test_one_requests_failure_touches_no_other():
    (first, before, failed, after), calls = answered(["a"], ["b"], ["fault"], ["c"])
    assert ["b", "fault", "c"] in calls
    assert (first, before, type(failed), after) == (["A"], ["B"], ValueError, ["C"])


@given(st.lists(st.lists(st.integers(0, 3000), max_size=8), max_size=5))
def test_everyone_gets_their_own_answers_in_batches_of_bounded_work(lengths):
    requests = [[letter * n for n in own] for letter, own in zip("abcde", lengths, strict=False)]
    answers, calls = answered(*requests)
    assert answers == [[text.upper() for text in texts] for texts in requests]
    assert all(sum(map(len, call)) <= BATCH_CHARACTERS for call in calls)
