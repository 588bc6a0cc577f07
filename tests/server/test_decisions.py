import pytest

from wildtext.common.errors import WildtextError
from wildtext.server.decisions import Decision, Decisions


def chosen(decisions):
    return {made.text: made.ids for made in decisions.current().values()}


def test_two_servers_on_one_file_lose_nothing(tmp_path):
    one, other = Decisions(tmp_path / "kept", {}), Decisions(tmp_path / "kept", {})
    one.add(Decision(text="Elm", ids=["1"]))
    other.add(Decision(text="Oak", ids=[]))
    other.add(Decision(text="ELM", ids=["2"]))
    assert chosen(one) == chosen(other) == {"ELM": ["2"], "Oak": []}


def test_the_later_of_a_decision_and_a_line_of_corrections_wins(tmp_path):
    def serving(id):
        return Decisions(tmp_path / "kept", {"elm": ("Elm", [id])})

    serving("1").add(Decision(text="Elm", ids=["2"]))
    assert chosen(serving("1")) == chosen(serving("2")) == {"Elm": ["2"]}
    assert chosen(serving("3")) == {"Elm": ["3"]}
    serving("3").add(Decision(text="Elm", ids=None))
    assert chosen(serving("3")) == {}


def test_another_kind_of_file_is_refused_and_left_alone(tmp_path):
    (table := tmp_path / "corrections.csv").write_text("text,ids\nElm,1\n")
    with pytest.raises(WildtextError, match="--review"):
        Decisions(table, {})
    assert table.read_text() == "text,ids\nElm,1\n"
