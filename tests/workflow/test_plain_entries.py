"""What the owner adds: entries of kedro-datasets, data in memory, and nodes with no output."""

from pathlib import Path

import pandas as pd
import pytest
from kedro.pipeline import Node

from wildtext.common.errors import WildtextError

REFRESH = {"only_missing_outputs": True}


@pytest.fixture(params=[False, True], ids=["unversioned", "versioned"])
def owned(toy, request):
    def read(words, stop):
        toy.ran.append("read")
        return [word for word in words.to_table()["word"].to_pylist() if word not in stop]

    def tabulate(words):
        toy.ran.append("tabulate")
        return pd.DataFrame({"word": words})

    toy.own = [Node(read, ["words", "stop"], "kept"), Node(tabulate, "kept", "table", name="tab")]
    table = {"type": "pandas.CSVDataset", "filepath": "table.csv", "versioned": request.param}
    stop = {"type": "yaml.YAMLDataset", "filepath": "stop.yml"}
    toy.write("local/catalog.yml", {"stop": stop, "table": table})
    (toy.folder / "stop.yml").write_text("[of]")
    toy.run()
    return toy


def stale(toy):
    return toy.session().stale("own")


def test_a_plain_input_is_watched_through_memory_and_a_plain_output_counts(owned):
    assert stale(owned) == {}
    (owned.folder / "stop.yml").write_text("[yale]")
    assert stale(owned) == {"tab": ["kept changed"]}
    assert owned.run(**REFRESH) == ["read", "tabulate"]
    assert owned.catalog().load("table")["word"].tolist() == ["of", "oxford"]
    assert owned.run(**REFRESH) == []

    for file in filter(Path.is_file, owned.folder.rglob("table.csv")):
        file.write_text("word\nedited")
    assert stale(owned) == {"tab": ["table was saved outside a run"]}


def test_what_cannot_be_watched_is_never_called_current(toy):
    toy.own = [Node(lambda words: None, "words", None, name="look")]
    toy.run()
    assert stale(toy) == {"look": ["keeps no output"]}


def test_an_input_that_is_in_no_catalog_is_one_line(toy):
    toy.own = [Node(len, "wirds", "size")]
    with pytest.raises(WildtextError, match="takes wirds, which is not in the catalog"):
        toy.run()
