import pytest
from kedro.pipeline import Node
from mlflow import MlflowClient

from wildtext.common.errors import WildtextError
from wildtext.workflow.sweep import grid_points, results_table, sweep


def run_sweep(toy, *axes, name="lotinsts"):
    toy.ran = []
    return list(sweep(name, grid_points(list(axes)), {}, lambda values: toy.session(None, values)))


def project_files(toy):
    files = (file for file in toy.folder.glob("data/0*/**/*") if file.is_file())
    return {file: file.read_bytes() for file in files if "workspace" not in file.parts}


def registered():
    return len(MlflowClient().search_model_versions("name = 'wildtext-sample-word'"))


def test_values_are_read_as_params_reads_them():
    assert grid_points(["a.b=1e-3,null,1e-3", "c=[3,5],x"]) == [
        {"a.b": a, "c": c} for a in (0.001, None) for c in ([3, 5], "x")
    ]


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        (["seed"], "takes KEY=V1,V2"),
        (["seed=1,[2"], "cannot read the values"),
        (["seed=1", "seed=2"], "names seed twice"),
        (["seed=1,x"], "parameter seed is 'x'"),
        (["sead=1,2"], "did you mean seed"),
        ([f"{key}={','.join(map(str, range(40)))}" for key in "ab"], "1,600 points"),
    ],
)
def test_a_bad_grid_is_refused_before_any_point_runs(toy, axes, message):
    with pytest.raises(WildtextError, match=message):
        run_sweep(toy, *axes)
    assert toy.ran == []


def test_a_sweep_reuses_what_it_can_and_leaves_the_project_as_it_was(toy):
    toy.run()
    before, models = project_files(toy), registered()
    results = run_sweep(toy, "rules.min_letters=2,3", "seed=0,1")
    # The model does not depend on the seed, so its score is reused too.
    assert toy.ran == ["train", "clean", "train", "score", "train"]
    assert (project_files(toy), registered()) == (before, models)

    runs = [MlflowClient().get_run(result.run_id) for result in results]
    assert runs[2].info.run_name == "lotinsts rules.min_letters=3, seed=0"
    assert [run.data.params["seed"] for run in runs] == ["0", "1", "0", "1"]
    assert [run.data.metrics["toy.word.overall.known"] for run in runs] == [3, 3, 2, 2]
    made_first = toy.catalog()["words"].provenance.run.id
    assert runs[0].data.tags["reused_runs"] == made_first
    assert results_table(results).split()[-5:] == ["toy.word.overall.known", "3", "3", "2", "2"]

    assert run_sweep(toy, "rules.min_letters=2,3", "seed=0,1") == results
    assert toy.ran == []


def test_a_failed_point_does_not_stop_the_others(toy):
    first, second = run_sweep(toy, "sources.words=gone.txt,in.txt")
    assert "does not exist" in first.failure
    assert second.scores


def test_a_plain_output_is_kept_apart_too(toy):
    toy.own = [Node(lambda words: words.count_rows(), "words", "size", name="size")]
    toy.write("local/catalog.yml", {"size": {"type": "json.JSONDataset", "filepath": "size.json"}})
    toy.run()
    run_sweep(toy, "rules.min_letters=5", name="own")
    assert (toy.folder / "size.json").read_text() == "3"
    assert [file.read_text() for file in toy.folder.glob("data/sweeps/**/size.json")] == ["1"]
