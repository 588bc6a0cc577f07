import pytest
from kedro.pipeline import Node
from mlflow import MlflowClient

from wildtext.common.errors import WildtextError
from wildtext.workflow.sweep import PointResult, grid_points, sweep
from wildtext.workflow.sweep_summary import head_against_tail, results_table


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
    assert results_table(results[::2]).split()[-3:] == ["toy.word.overall.known", "3", "2"]

    assert run_sweep(toy, "rules.min_letters=2,3", "seed=0,1") == results
    assert toy.ran == []


def scored(many, few, **point):
    scores = {"valid.m.many.accuracy": many, "valid.m.few.accuracy": few, "csc.m.few.accuracy": few}
    return PointResult(point, str(many), scores)


def test_test_scores_are_shown_only_on_request():
    results = [scored(0.8, 0.6, q=0), scored(0.9, 0.4, q=1)]
    assert "valid.m.few.accuracy" in results_table(results)
    assert "csc." not in results_table(results)
    assert "csc.m.few.accuracy" in results_table(results, with_test=True)


def test_seeds_are_averaged_in_the_table_and_in_the_plot():
    results = [
        scored(many + seed / 50, few, q=q, training_seed=seed)
        for q, many, few in [(0, 0.8, 0.6), (1, 0.9, 0.4)]
        for seed in range(3)
    ]
    assert "valid.m.many.accuracy  0.820 ± 0.020  0.920 ± 0.020" in results_table(results)
    assert "0.820 ± 0.020" in results_table(results[:3])
    (curve,) = head_against_tail(results).axes[0].lines
    assert curve.get_xydata().round().tolist() == [[82, 60], [92, 40]]


@pytest.mark.parametrize("points", [[{"training_seed": 0}] * 2, [{"q": None}, {"q": 1}], []])
def test_only_a_sweep_of_one_number_is_drawn(points):
    results = [scored(n / 10, 0.5, **point) for n, point in enumerate(points)]
    assert head_against_tail(results) is None
    assert results_table(results)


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
