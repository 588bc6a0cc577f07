import typer
from typer.testing import CliRunner

from wildtext import Matcher
from wildtext.cli.building import app
from wildtext.matcher.rerank.seen import was_seen
from wildtext.matcher.rerank.settings import MatcherSettings
from wildtext.matcher.retrain import __main__ as retraining

command = typer.Typer()
command.command()(retraining.retrain)


def test_the_trees_go_only_where_they_are_asked_for():
    result = CliRunner().invoke(command, ["ror.zip", "examples.csv", "labelled.csv"])
    assert result.exit_code == 2
    assert "out" in result.output


def test_trees_fitted_on_other_labels_answer_as_those_do(registry, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(retraining, "SETTINGS", MatcherSettings(first_trees=20, second_trees=40))
    monkeypatch.setattr("wildtext.matcher.retrain.training_set._SMALL_SIZES", ())
    monkeypatch.setattr("wildtext.matcher.retrain.strings._MADE_UP_STRINGS", 100)
    (tmp_path / "registry.json").write_text(f"[{','.join(registry['record'].to_pylist())}]")
    # By this convention a hospital stands for its university too.
    labels = {"Kirano University Hospital": "kirano-hospital|kirano", "Farside College": "none"}
    rows = [(f"Ward {n}, {name}", ids) for n in range(150) for name, ids in labels.items()]
    for name, table in (("examples", [("Oxbarrow Laboratory", "quillon")]), ("labelled", rows)):
        lines = [f'"{text}",{ids}' for text, ids in table]
        (tmp_path / f"{name}.csv").write_text("\n".join(["text,ids", *lines]))

    files = ["registry.json", "examples.csv", "labelled.csv"]
    result = CliRunner().invoke(command, [*files, "--out", "own.npz"], catch_exceptions=False)
    assert "registry alone,all labelled,0.5,1.0,1.0,1.0" in result.stdout
    asked = ["WARD 7 Farside College.", "Ward 900, Farside College"]
    assert was_seen(asked, tmp_path).tolist() == [True, False]
    CliRunner().invoke(app, ["index", "registry.json", "--trees", "own.npz", "--out", "model"])
    (answer,) = Matcher.load("model").match(["Ward 900, Kirano University Hospital"])
    assert {match.id for match in answer.matches} == {"kirano-hospital", "kirano"}
