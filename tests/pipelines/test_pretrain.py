import pyarrow as pa
import pyarrow.dataset as ds
import pytest

from wildtext.charbert.settings import Pretraining
from wildtext.pipelines.pretrain.nodes import pretraining_texts

RAW = ["Elm U", "<i>Elm</i> U, Physics", "Oak Lab", "7"]
SEVERAL = ["Elm U and Oak Lab"]
PARTITION = {"text": ["elm u", "oak lab"], "label": ["elm", "oak"], "split": ["train", "test"]}


@pytest.mark.parametrize(("strings", "expected"), [("train", ["elm u"]), ("all", RAW + SEVERAL)])
def test_all_strings_means_the_raw_ones_with_those_that_the_corpus_dropped(strings, expected):
    tables = [ds.dataset(pa.table(t)) for t in (PARTITION, {"text": RAW}, {"text": SEVERAL})]
    assert list(pretraining_texts(*tables, Pretraining(strings=strings, schedule={}))) == expected
