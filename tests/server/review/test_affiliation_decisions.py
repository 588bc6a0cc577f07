import shutil
from pathlib import Path

import pytest

from wildtext import Matcher
from wildtext.common.errors import WildtextError
from wildtext.matcher.tables.corrections import read_corrections
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record
from wildtext.server.review.decisions import AffiliationReview
from wildtext.server.service import Service

ALDER, BIRCH = "https://ror.org/0aaaaaa01", "https://ror.org/0aaaaab02"


@pytest.fixture
def review(matcher, tmp_path):
    def start(served=None, model=matcher, file="review.csv"):
        return AffiliationReview(Service(model, served or {}), tmp_path / file)

    return start


def decide(review, text, ids, shown=()):
    review.log.decide([review.decision({"text": text, "ids": ids, "shown": shown})])


def chosen(review):
    return {text: ids for text, ids, _ in review.corrections().values()}


def own_list(*names):
    return Matcher.build(registry_table(new_record(str(n), name) for n, name in enumerate(names)))


def test_the_later_of_a_decision_and_a_line_of_corrections_wins(review):
    decide(review({"Elm": [ALDER]}), "ELM", [BIRCH])
    assert chosen(review({"Elm": [ALDER]})) == chosen(review()) == {"ELM": [BIRCH]}
    assert chosen(review({"Elm": []})) == {"Elm": []}


def test_undo_brings_back_a_line_of_corrections(review):
    served = review({"Elm": [ALDER]})
    decide(served, "Elm", [])
    served.log.undo()
    assert chosen(served) == {"Elm": [ALDER]}


def test_a_decision_holds_only_where_its_ids_mean_what_they_did(review, tmp_path):
    first, longer = own_list("Elm Lab", "Oak Lab"), own_list("Elm Lab", "Oak Lab", "Ash Lab")
    decide(review(model=first), "oak", ["1"])
    decide(review(model=first), "not elm", [], shown=["0"])
    decide(review(model=first), "ash", [])
    other = review(model=own_list("Yew Clinic", "Fir Clinic"))
    assert chosen(other) == {}
    assert sorted(other.state()["lapsed"].values()) == [[], [], ["Oak Lab"]]
    decide(other, "oak", ["0"])
    assert chosen(review(model=first)) == {"oak": ["1"], "not elm": [], "ash": []}
    assert chosen(review(model=longer)) == {"oak": ["1"], "not elm": []}
    assert read_corrections(tmp_path / "review.csv", longer).ids == {"oak": ["1"], "not elm": []}


@pytest.mark.parametrize("name", ["review.sqlite", "review.csv"])
def test_a_database_that_release_6915424_wrote_opens_whole(review, tmp_path, name):
    old = Path(__file__).with_name("6915424.sqlite")
    shutil.copy(old, tmp_path / name)
    served = {"alder? served": [ALDER], "alder? edited since": []}
    decide(review(served, file=name), "new", [])
    assert chosen(review(served, file=name)) == {
        "ALDER? É": [BIRCH],
        "=who knows": [],
        "alder? two": [ALDER, BIRCH],
        "007": ["unit/7"],
        "alder? served": [BIRCH],
        "alder? edited since": [],
        "new": [],
    }
    assert old.read_bytes() in [path.read_bytes() for path in tmp_path.iterdir()]


def test_another_kind_of_file_is_refused_and_left_alone(review, tmp_path):
    (table := tmp_path / "review.csv").write_text("text,ids\nElm,1\n")
    with pytest.raises(WildtextError, match="--review"):
        review()
    assert [path.read_text() for path in tmp_path.iterdir()] == [table.read_text()]
    assert table.read_text() == "text,ids\nElm,1\n"
