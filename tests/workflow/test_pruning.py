from functools import partial

import mlflow

from wildtext.workflow.pruning import prune
from wildtext.workflow.sweep import grid_points, sweep

MODEL = "wildtext-sample-word"


def versions(toy, name):
    return toy.catalog()[name].list_versions(full_path=False)


def test_pruning_keeps_the_latest_what_they_came_from_and_what_has_an_alias(toy):
    client = mlflow.MlflowClient()

    def latest():
        return client.search_model_versions(f"name = '{MODEL}'", 1, ["version_number DESC"])[0]

    toy.run(params={"rules": {"min_letters": 5}})
    client.set_registered_model_alias(MODEL, "champion", latest().version)
    toy.run(params={"rules": {"min_letters": 3}})
    doomed = latest().version
    toy.run()
    toy.run(node_names=["clean"])
    (mine := toy.folder / "data/03_primary/sample/words/notes.txt").write_text("mine")
    words, context = versions(toy, "words"), toy.session().load_context()

    listed = prune(context, keep=1, sweeps=False, delete=False)
    assert versions(toy, "words") == words
    assert prune(context, keep=1, sweeps=False, delete=True) == listed
    assert versions(toy, "words") == [words[0], words[1], words[3]]
    assert len(versions(toy, "word_model")) == 2
    assert mine.exists()
    assert toy.session().stale("lotinsts") == {}
    assert doomed not in [
        each.version for each in client.search_model_versions(f"name = '{MODEL}'")
    ]
    champion = mlflow.pyfunc.load_model(f"models:/{MODEL}@champion")
    assert champion.get_raw_model().words == ["oxford"]


def test_pruning_keeps_what_was_copied_or_registered_under_another_name(toy):
    client = mlflow.MlflowClient()
    toy.run(params={"rules": {"min_letters": 5}})
    copy = client.copy_model_version(f"models:/{MODEL}/latest", "production")
    client.set_registered_model_alias("production", "live", copy.version)
    point = sweep(
        "lotinsts", grid_points(["rules.min_letters=3,4", "seed=1"]), {}, partial(toy.session, None)
    )
    swept = client.get_run(next(point).run_id).outputs.model_outputs[0].model_id
    list(point)
    mlflow.register_model(f"models:/{swept}", "from-sweep")
    toy.run()

    assert prune(toy.session().load_context(), keep=1, sweeps=True, delete=True)["sweeps"]
    for uri, words in (("production@live", ["oxford"]), ("from-sweep/latest", ["yale", "oxford"])):
        assert mlflow.pyfunc.load_model(f"models:/{uri}").get_raw_model().words == words


def test_pruning_keeps_the_models_of_another_store(toy, monkeypatch):
    toy.run(params={"rules": {"min_letters": 5}})
    toy.run(params={"rules": {"min_letters": 3}})
    # Release 0.1 did not note where it had registered a model.
    next(toy.catalog()["word_model"].path.parent.glob("registry-*")).unlink()
    toy.run(params={"seed": 1})
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    assert "word_model" not in prune(toy.session().load_context(), 1, sweeps=False, delete=True)
    assert len(versions(toy, "word_model")) == 3
