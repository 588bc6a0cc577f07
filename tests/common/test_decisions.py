import csv
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildtext.common.decisions import DecisionLog, is_log
from wildtext.common.errors import WildtextError


@dataclass(frozen=True)
class Choice:
    id: str
    chosen: str

    @property
    def subject(self):
        return self.id


def chosen(path):
    return {id: made.chosen for id, made in DecisionLog(path, Choice).current().items()}


@pytest.fixture
def log(tmp_path):
    return DecisionLog(tmp_path / "log.csv", Choice)


def test_undo_restores_the_values_before_whichever_process_made_the_action(log):
    rng, logs, states = random.Random(0), [log, DecisionLog(log.path, Choice)], [{}]
    for step in range(150):
        one, ids, kind = rng.choice(logs), rng.sample("abcde", rng.randint(1, 3)), rng.random()
        if kind < 0.45:
            one.decide([Choice(id, str(step)) for id in ids])
            states.append(states[-1] | dict.fromkeys(ids, str(step)))
        elif kind < 0.6:
            one.clear(ids)
            if states[-1].keys() & ids:
                states.append({id: value for id, value in states[-1].items() if id not in ids})
        else:
            assert bool(one.undo()) == (len(states) > 1)
            states = states[:-1] or [{}]
        assert chosen(log.path) == states[-1]


AWKWARD = st.text("'\",;\t\r\n\0 =-1aé\ufeff\u2028", max_size=6)


@given(st.dictionaries(AWKWARD, AWKWARD, min_size=1))
def test_any_text_comes_back_exactly(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("log") / "log.csv"
    DecisionLog(path, Choice).decide([Choice(*pair) for pair in values.items()])
    assert chosen(path) == values


def test_undo_passes_over_other_subjects(log):
    log.decide([Choice("a", "1")])
    log.decide([Choice("b", "2")])
    assert log.undo(lambda made: made.id == "a") == [Choice("a", "1")]
    assert chosen(log.path) == {"b": "2"}


def test_writers_at_the_same_time_lose_nothing(log):
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(lambda id: DecisionLog(log.path, Choice).decide([Choice(id, "")]), "abcdefgh")
        )
    assert sorted(chosen(log.path)) == list("abcdefgh")


def test_the_log_survives_a_spreadsheet_that_sorts_it_and_a_person_who_adds_to_it(log):
    fragile = ["007", "1E5", "MAR1", "Sept 2", "true", "=1+1", "'tis", " a", "-50%"]
    log.decide([Choice(id, "old") for id in fragile])
    log.decide([Choice(id, "Café;\n2") for id in fragile])
    with log.path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert all(row[0].startswith("'") for row in rows)
    with log.path.open("w", encoding="utf-16", newline="") as file:
        edited = [[*header, "Note"], *([*row, "mine"] for row in rows[::-1]), ["typed", "x"]]
        csv.writer(file, delimiter=";").writerows(edited)
    log.decide([Choice("new", "y")])
    assert chosen(log.path) == dict.fromkeys(fragile, "Café;\n2") | {"typed": "x", "new": "y"}
    assert log.path.read_text(encoding="utf-8").count("mine") == len(rows)


def test_migration_keeps_the_original_and_is_not_undone(log):
    log.path.write_text("a=1")
    for _ in range(2):
        log.migrate(lambda path: [Choice(*path.read_text().split("="))])
    assert is_log(log.path)
    assert [p.read_text() for p in log.path.parent.glob("*before-upgrade*")] == ["a=1"]
    assert log.undo() == []
    assert chosen(log.path) == {"a": "1"}


def test_another_file_is_never_overwritten(log):
    log.path.write_text("id,chosen\na,b\n")
    with pytest.raises(WildtextError, match="not a log of decisions"):
        log.decide([Choice("a", "1")])
    assert log.path.read_text() == "id,chosen\na,b\n"
