import runpy
import sys

import pytest
from kedro.runner import ParallelRunner

from wildtext.common.errors import WildtextError


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"sead": 1}, "unknown parameter sead; did you mean seed?"),
        ({"rules": {"min_leters": 1}}, "rules.min_leters; did you mean rules.min_letters?"),
        ({"rule": {"min_letters": 1}}, "rule.min_letters; did you mean rules.min_letters?"),
        ({"min_letters": 1}, "did you mean rules.min_letters?"),
        ({"sources": {"word": "in.txt"}}, "did you mean sources.words?"),
        ({"rules": {"min_letters": "two"}}, "parameter rules.min_letters is 'two': input should"),
        ({"engine": "dask"}, "parameter engine is 'dask': input should be 'local' or 'spark'"),
        ({"sources": {"words": "gone.txt"}}, "gone.txt, which does not exist"),
    ],
)
def test_a_bad_parameter_is_one_line_before_anything_runs(toy, params, message):
    with pytest.raises(WildtextError) as raised:
        toy.run(params=params)
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)
    assert toy.ran == []


def test_a_misspelt_key_in_an_environment_is_refused(toy):
    toy.write("local/parameters.yml", {"rulez": {"min_letters": 3}})
    with pytest.raises(WildtextError, match=r"unknown parameter rulez\.min_letters"):
        toy.run()


def test_broken_yaml_names_its_file(toy):
    (toy.folder / "conf/base/parameters_more.yml").write_text("a: [1,\nb: 'x")
    with pytest.raises(WildtextError, match=r"parameters_more\.yml"):
        toy.run()


def test_a_field_that_conf_leaves_at_its_default_can_be_set(toy):
    rules = toy.catalog(params={"rules": {"lower": False}}).load("params:rules")
    assert (rules.min_letters, rules.lower) == (2, False)


def test_environments_keep_their_outputs_apart(toy, tmp_path, monkeypatch):
    (tmp_path / "in.txt").write_text("harvard")
    monkeypatch.setenv("WILDTEXT_DATA", "..")
    toy.run("real")
    toy.run()
    reports = toy.folder / "data/08_reporting"
    assert (reports / "real/result.txt").read_text() == "1 of 1"
    assert (reports / "sample/result.txt").read_text() == "3 of 4"


def test_real_data_needs_its_variable(toy, monkeypatch):
    monkeypatch.delenv("WILDTEXT_DATA", raising=False)
    with pytest.raises(WildtextError, match="WILDTEXT_DATA is not set"):
        toy.run("real")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runner": ParallelRunner()}, "leave out --runner"),
        ({"from_inputs": ["wirds"]}, "wirds"),
        ({"env": "reel"}, "no environment reel; choose real, sample"),
        ({"pipeline_names": ["lotinst"]}, "no pipeline lotinst; choose lotinsts, baselines"),
        ({"node_names": ["trian"]}, "no node trian; did you mean train"),
        ({"node_names": ["train"]}, "words has not been made .* the pipeline lotinsts makes it"),
    ],
)
def test_a_run_that_cannot_start_says_why(toy, options, message):
    with pytest.raises(WildtextError, match=message):
        toy.run(**options)


def test_the_package_runs_as_a_module_with_kedros_options(toy, tmp_path, monkeypatch):
    (tmp_path / "packaged").mkdir()
    (tmp_path / "packaged/logging.yml").write_text("{version: 1, disable_existing_loggers: false}")
    monkeypatch.setattr(sys, "argv", ["wildtext", "--nodes", "clean"])
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_module("wildtext", run_name="__main__")
    assert toy.ran == ["clean"]
