import mlflow

from wildtext.workflow.pruning import prune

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
