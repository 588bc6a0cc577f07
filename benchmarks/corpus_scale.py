"""Time `kedro run` from ingest to partition on synthetic dumps, against a bare DuckDB GROUP BY.

python benchmarks/corpus_scale.py FOLDER --rows 5000000 50000000
"""

import argparse
import csv
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from process_tree import measure

from wildtext.corpus.engines.settings import Compute

CHECKOUT = Path(__file__).resolve().parents[1]
STEPS = ("mag_ingest,clean_vote", "dedup_graph,partition")
BARE_GROUP_BY = """
import sys, duckdb
duckdb.connect(config=dict(memory_limit=sys.argv[2], preserve_insertion_order=False)).execute('''
    SELECT count(*), max(occurrences) FROM (
        SELECT column5, column2, count(*) AS occurrences
        FROM read_csv($file, delim = '\t', quote = '', header = false) GROUP BY ALL)
''', dict(file=sys.argv[1])).fetchall()
"""


def benchmark(folder: Path, rows: int) -> Iterator[dict[str, object]]:
    dump = folder.resolve() / f"mag-{rows}"
    if not dump.exists():
        measure(
            [sys.executable, str(CHECKOUT / "benchmarks/mag_dump.py"), str(dump), f"--rows={rows}"]
        )
    mentions = next(dump.glob("PaperAuthorAffiliations.*"))

    with tempfile.TemporaryDirectory(dir=folder) as temporary:
        project = copy_project(Path(temporary))
        bare = [sys.executable, "-c", BARE_GROUP_BY, str(mentions), Compute().memory_limit]
        usages = {"bare GROUP BY": measure(bare, project)}
        settings = f"--params=sources.mentions={dump},partition.open_share=0.02"
        run = [sys.executable, "-m", "kedro", "run", settings]
        # The first run also makes MLflow's database. The second shows what every run pays.
        for _ in range(2):
            usages["start-up"] = measure([*run, "--nodes=mag_ingest.generate_sample"], project)
        for step in STEPS:
            usages[step.replace(",", " + ")] = measure([*run, f"--pipelines={step}"], project)
        with (project / "data/08_reporting/sample/funnel.csv").open() as funnel:
            strings = {row["stage"]: row["strings"] for row in csv.DictReader(funnel)}
        stored = sum(file.stat().st_size for file in (project / "data").rglob("*.parquet"))

    for step, usage in usages.items():
        yield {
            "rows": rows,
            "distinct_strings": strings["ingested"],
            "filtered_strings": strings["filtered"],
            "dump_gb": round(mentions.stat().st_size / 1e9, 2),
            "stored_gb": round(stored / 1e9, 2),
            "step": step,
            **{name: round(value, 2) for name, value in vars(usage).items()},
            "times_bare": round(usage.seconds / usages["bare GROUP BY"].seconds, 2),
        }


def copy_project(folder: Path) -> Path:
    """A project of its own, so that the checkout's data and MLflow runs stay as they are."""
    for name in ("conf", "src"):
        shutil.copytree(CHECKOUT / name, folder / name)
    for name in ("pyproject.toml", ".telemetry"):
        shutil.copy(CHECKOUT / name, folder)
    return folder.resolve()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where dumps are kept, and made if missing")
    parser.add_argument("--rows", type=int, nargs="+", default=[5_000_000, 50_000_000])
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    results = [row for rows in arguments.rows for row in benchmark(arguments.folder, rows)]
    writer = csv.DictWriter(sys.stdout, list(results[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(results)
