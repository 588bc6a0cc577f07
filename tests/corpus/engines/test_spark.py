"""Spark with two executor processes, on this machine's loopback, against the local engine."""

import re
import time
from functools import partial

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wildtext.common.errors import WildtextError
from wildtext.common.files import line_pieces
from wildtext.corpus import filtering, voting
from wildtext.corpus.cleaning import CleaningRules, clean_batch
from wildtext.corpus.dumps import mentions
from wildtext.corpus.dumps.sample import Sample, write_sample
from wildtext.corpus.engines.settings import Compute, start_engine
from wildtext.corpus.ingest import Ingest, ingest
from wildtext.pipelines.match.labelling import Labelling, label_dataset

pytestmark = pytest.mark.usefixtures("java")

TWO_EXECUTORS = Compute(
    spark_master="local-cluster[2,1,1024]",
    spark_options={
        "spark.scheduler.minRegisteredResourcesRatio": 1.0,
        "spark.cores.max": 2,
        "spark.sql.shuffle.partitions": 3,
        "spark.sql.adaptive.enabled": False,  # which would merge such small partitions into one
        "spark.sql.codegen.wholeStage": False,
        "spark.ui.showConsoleProgress": False,
    },
)
OWN_RULES = CleaningRules(
    replace={"postcodes": {"pattern": r"\b\d{5}\b", "with": " "}}, drop={"notes": "corresponding"}
)


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # On so few rows, compiling costs three JVMs far more than it saves.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        engine = start_engine("spark", TWO_EXECUTORS, tmp_path_factory.mktemp("spark 100%"))
        yield engine
        engine.session.stop()


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    return start_engine("local", Compute(workers=1), tmp_path_factory.mktemp("local"))


def build_corpus(engine, dump):
    found = ingest(engine, dump, None, Ingest())
    cleaned = voting.clean(engine, "cleaned", found.mentions, OWN_RULES)
    votes = voting.confidence_scores(engine, cleaned)
    voted = voting.majority_vote(engine, votes, voting.Voting())
    dropped = voting.dropped_strings(engine, cleaned, votes, voting.Voting())
    components = filtering.find_components(engine, voted, filtering.Filtering(), 0)
    assert "notes" in dropped.to_table()["rule"].to_pylist()
    assert not any(re.search(r"\b\d{5}\b", text) for text in voted.to_table()["text"].to_pylist())
    tables = (found.mentions, found.rejects, cleaned, votes, voted, dropped, components)
    return [found.summary, *(table.to_table() for table in tables)]


def executors():
    """The executor processes that this test's own session started."""
    return [
        process
        for process in psutil.Process().children(recursive=True)
        if process.status() != psutil.STATUS_ZOMBIE
        and any("CoarseGrainedExecutorBackend" in word for word in process.cmdline())
    ]


def test_spark_gives_the_local_engines_rows(spark, local, tmp_path, monkeypatch):
    monkeypatch.setattr(mentions, "line_pieces", partial(line_pieces, piece_bytes=100_000))
    monkeypatch.setattr(filtering, "_STRINGS_A_TASK", 300)
    write_sample(tmp_path, Sample(institutions=60, largest_class=200), 0)
    on_spark, on_one_machine = build_corpus(spark, tmp_path), build_corpus(local, tmp_path)

    assert len(executors()) == 2
    for found, expected in zip(on_spark, on_one_machine, strict=True):
        assert len(expected) > 0
        assert sorted(map(repr, found.to_pylist())) == sorted(map(repr, expected.to_pylist()))
    assert on_spark[5]["text"] == on_one_machine[5]["text"], "the voted corpus has one order"


def test_spark_labels_as_the_local_engine_does(
    spark, local, two_record_model, affiliations, tmp_path
):
    pq.write_table(affiliations, tmp_path / "in.parquet")
    found, expected = (
        label_dataset(engine, str(tmp_path), two_record_model, Labelling(part_rows=3)).to_table()
        for engine in (spark, local)
    )
    assert found == expected


def test_a_mistake_on_an_executor_comes_back_as_one_line(spark, tmp_path):
    (tmp_path / "labels.csv").write_text("text,id\nElm U,elm\n")
    with pytest.raises(WildtextError, match=r"^[^\n]*where[^\n]*$"):
        ingest(spark, tmp_path / "labels.csv", None, Ingest(text_column="where"))


def test_a_job_survives_the_loss_of_an_executor(spark, local, tmp_path):
    ours, lost = {process.pid for process in executors()}, tmp_path / "lost"

    def clean_but_die_once(batch):
        if batch["text"][0].as_py() == "Élm 4" and not lost.exists():
            [executor] = [parent for parent in psutil.Process().parents() if parent.pid in ours]
            lost.write_text(str(executor.pid))
            executor.kill()
            time.sleep(1)
            psutil.Process().kill()
        return clean_batch(batch, CleaningRules())

    source = local.query("texts", "SELECT 'Élm ' || range AS text FROM range(8)").to_table()
    pq.write_table(source, tmp_path / "texts.parquet", row_group_size=2)
    texts = pa.dataset.dataset(tmp_path / "texts.parquet")
    schema = pa.schema({"cleaned": pa.string()})
    cleaned = spark.map_batches("survived", clean_but_die_once, texts, schema)
    counted = spark.query("counted", "SELECT count(DISTINCT cleaned) AS n FROM rows", rows=cleaned)

    assert int(lost.read_text()) not in {process.pid for process in executors()}
    assert cleaned.to_table()["cleaned"].to_pylist() == [f"elm {n}" for n in range(8)]
    assert counted.to_table().to_pylist() == [{"n": 8}]
