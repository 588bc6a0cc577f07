import pyarrow as pa
import pytest

from wildtext import Matcher
from wildtext.sources.registries import registry_table
from wildtext.sources.registries.shapes import new_record


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matcher")
    names = {"elm": "Elmsworth University", "oak": "Oakhaven Marine Laboratory"}
    Matcher.build(registry_table(new_record(*pair) for pair in names.items()), None).save(folder)
    return folder


@pytest.fixture(scope="session")
def strings():
    texts = ["Physics, Elmsworth University", None, "Oakhaven Marine Laboratory", "at home", ""] * 2
    return pa.table({"row": range(len(texts)), "affiliation": texts})
