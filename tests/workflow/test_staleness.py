import shutil

import pytest

from wildtext.common.errors import WildtextError
from wildtext.workflow.staleness import stale_nodes

LONGER = {"rules": {"min_letters": 3}}


def stale(toy, params=None):
    return stale_nodes(toy.pipelines()["lotinsts"], toy.catalog(params=params))


def test_an_output_records_its_parameters_and_input_versions(toy):
    toy.run(params={"seed": 7})
    catalog = toy.catalog()
    provenance = catalog["word_model"].provenance
    assert provenance.recipe.parameters == {"seed": 7}
    assert provenance.recipe.inputs["words"].version == catalog["words"].path.parent.name
    assert provenance.sources == [str(toy.folder / "in.txt")]


def test_a_changed_rule_makes_its_node_and_those_after_it_stale(toy):
    assert stale(toy) == {name: ["never run"] for name in ("clean", "train", "score")}
    toy.run()
    assert stale(toy) == {}
    assert stale(toy, {"engine": "spark"}) == {}
    assert stale(toy, LONGER) == {
        "clean": ["rules.min_letters: 2 -> 3"],
        "train": ["follows clean"],
        "score": ["follows clean"],
    }
    (toy.folder / "in.txt").write_text("other words")
    assert stale(toy)["clean"] == ["source changed"]


def test_only_stale_nodes_rerun_and_a_change_stops_where_it_alters_nothing(toy):
    toy.run(params=LONGER)
    assert toy.run(params=LONGER, only_missing_outputs=True) == []
    assert toy.run(params={"rules": {"min_letters": 4}}, only_missing_outputs=True) == ["clean"]
    assert toy.run(only_missing_outputs=True) == ["clean", "train", "score"]
    (toy.folder / "data/08_reporting/sample/result.txt").unlink()
    assert toy.run(only_missing_outputs=True) == ["score"]


def test_a_model_is_not_scored_on_data_that_it_was_not_trained_on(toy):
    toy.run()
    first = toy.catalog()["words"].path.parent.name
    toy.run(params=LONGER, node_names=["clean"])
    with pytest.raises(WildtextError, match="model was made from another version of words"):
        toy.run(node_names=["score"])
    versions = {"words": first, "dropped": first}
    assert toy.run(node_names=["score"], load_versions=versions) == ["score"]


def test_a_kill_between_two_saves_of_a_node_is_noticed(toy):
    toy.run()
    toy.run(params=LONGER, node_names=["clean", "train"])
    shutil.rmtree(toy.catalog()["dropped"].path.parent)
    with pytest.raises(WildtextError, match="come from different runs of clean"):
        toy.run(params=LONGER, node_names=["score"])
    assert toy.run(params=LONGER, only_missing_outputs=True) == ["clean", "score"]


def test_a_workspace_is_handed_back_only_for_the_same_work(toy):
    toy.interrupt = True
    for params in ({}, {"seed": 1}):
        with pytest.raises(RuntimeError):
            toy.run(params=params)
    toy.interrupt = False
    toy.run()
    toy.run()
    assert toy.resumed == [False, False, True, False]
    assert not list(toy.folder.glob("data/06_models/sample/workspace/*"))


def test_baselines_use_the_stored_corpus_unless_there_is_none_or_params_change_it(toy):
    baselines, everything = {"pipeline_names": ["baselines"]}, ["clean", "count", "train", "score"]
    assert toy.run(params=LONGER, **baselines) == everything
    assert toy.run(params=LONGER, **baselines) == ["count"]
    assert toy.run(**baselines) == ["count"]
    assert toy.run(params={"rules": {"min_letters": 5}}, **baselines) == everything


class Replacing:
    def before_node_run(self, inputs):
        return {"params:seed": 1}


class Watching:
    def before_node_run(self, node):
        print(node.name)


def test_only_a_hook_that_replaces_inputs_makes_nodes_stale(toy, monkeypatch):
    toy.run()
    monkeypatch.setattr("wildtext.workflow.lineage.own_hooks", lambda: [Watching()])
    assert stale(toy) == {}
    monkeypatch.setattr("wildtext.workflow.lineage.own_hooks", lambda: [Replacing()])
    assert all("the code of" in reasons[0] for reasons in stale(toy).values())
    assert len(stale(toy)) == 3
