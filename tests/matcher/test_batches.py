from threading import Event

import pytest

from wildtext.matcher.search.batches import stream


def test_batches_finish_in_order_though_a_later_one_is_done_first(monkeypatch):
    monkeypatch.setattr("wildtext.matcher.search.batches.cores", lambda: 2)
    second_is_done, finished = Event(), []

    def work(number):
        if number == 0:
            assert second_is_done.wait(60)
        second_is_done.set()
        return number

    stream(range(20), work, finished.append)
    assert finished == list(range(20))


def test_nothing_is_finished_after_a_failure():
    finished = []
    with pytest.raises(ZeroDivisionError):
        stream([1, 2, 0, 4, 8], lambda number: 8 // number, finished.append)
    assert finished == [8, 4]
