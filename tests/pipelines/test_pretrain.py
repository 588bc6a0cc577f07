from pathlib import Path

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from kedro.framework.project import configure_project, settings

from wildtext.charbert.settings import Pretraining
from wildtext.pipelines.baselines.ablations import initialise_char_bert
from wildtext.pipelines.finetune.nodes import fit_char_bert, fit_contrastive
from wildtext.pipelines.pretrain.nodes import pretrain_char_bert, pretraining_texts

RAW = ["Elm U", "<i>Elm</i> U, Physics", "Oak Lab", "7"]
SEVERAL = ["Elm U and Oak Lab"]
PARTITION = {"text": ["elm u", "oak lab"], "label": ["elm", "oak"], "split": ["train", "test"]}


@pytest.mark.parametrize(("strings", "expected"), [("train", ["elm u"]), ("all", RAW + SEVERAL)])
def test_all_strings_means_the_raw_ones_with_those_that_the_corpus_dropped(strings, expected):
    tables = [ds.dataset(pa.table(t)) for t in (PARTITION, {"text": RAW}, {"text": SEVERAL})]
    assert list(pretraining_texts(*tables, Pretraining(strings=strings, schedule={}))) == expected


def test_the_gpu_environment_trains_bare_characters_at_a_tiny_size(tmp_path):
    tiny = {"char_bert": {"layers": 1, "width": 16, "feed_forward": 16}}
    tiny |= {name: {"schedule": {"steps": 2}} for name in ("pretraining", "contrastive")}
    tiny["classifier"] = {"schedule": {"steps": 40, "batch_size": 8, "learning_rate": 0.01}}
    configure_project("wildtext")
    conf = str(Path(__file__).parents[2] / "conf")
    session = settings.SESSION_CLASS.create(
        tmp_path, env="gpu", runtime_params=tiny, conf_source=conf
    )
    params = session.load_context().params
    shape, pretraining = params["char_bert"], params["pretraining"]
    assert shape.stem is None
    rows = [
        {"text": f"{label} {number}", "label": label, "split": "train" if number else "valid"}
        for label in ("elm", "oak")
        for number in range(5)
    ]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "partition.parquet")
    partition = ds.dataset(tmp_path / "partition.parquet")

    encoder = pretrain_char_bert(partition, None, None, shape, pretraining, 0, tmp_path / "a")
    for name, start in {"b": encoder, "c": initialise_char_bert(shape, pretraining, 0)}.items():
        model = fit_char_bert(start, partition, params["classifier"], 0, tmp_path / name)
        assert model.predict(["elm 0", "oak 0"]).labels == ["elm", "oak"]
    verifier = fit_contrastive(encoder, model, partition, params["contrastive"], 0, tmp_path / "d")
    assert verifier.predict(["elm 1"]).labels == ["elm"]
