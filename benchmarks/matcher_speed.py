"""Time `wildtext index` and `wildtext match` as whole commands, beside a bare bm25s search.

    python benchmarks/matcher_speed.py $WILDTEXT_DATA/institutions WORK_FOLDER [--examples 2200000]

The 50,000 strings to match are taken out of the examples, so the model has seen none of them.
With --examples, a second model is built from that many synthetic examples and timed beside it.
Models and files already in the work folder are reused, and their build is then not timed.
"""

import argparse
import os
import sys
import time
from pathlib import Path
from random import Random

import bm25s
import pandas as pd
from process_tree import Usage, measure

from wildtext.matcher.retrain.variants import Variants
from wildtext.matcher.retrain.writer import Writer
from wildtext.registry import read_registry

STRINGS, BASELINE_STRINGS = 50_000, 2_000
WILDTEXT = str(Path(sys.executable).with_name("wildtext"))


def report(what: str, usage: Usage) -> None:
    print(f"{what}: {usage.seconds:.1f} s, {usage.cpu_seconds:.0f} CPU s, {usage.peak_gb:.2f} GB")


def build(registry: Path, examples: Path, model: Path) -> None:
    if not model.exists():
        command = [WILDTEXT, "index", str(registry), "--examples", str(examples)]
        report(f"index {examples.name}", measure([*command, "--out", str(model)]))


def match(strings: Path, model: Path) -> Usage:
    usage = measure([WILDTEXT, "match", str(strings), "--model", str(model), "--format", "jsonl"])
    report(f"match {strings.name} with {model.name}", usage)
    return usage


def on_one_core(strings: Path, model: Path) -> Usage:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    usage = match(strings, model)
    os.sched_setaffinity(0, cores)
    return usage


def bm25s_rate(registry: Path, strings: list[str]) -> float:
    """Strings a second for the top 10 over all names, on 2 threads; indexing is not counted."""
    records = read_registry(registry).to_pandas()
    others = (records[column].explode().dropna() for column in ("labels", "aliases", "acronyms"))
    engine = bm25s.BM25()
    names = pd.concat([records["name"], *others]).tolist()
    engine.index(bm25s.tokenize(names, show_progress=False), show_progress=False)
    start = time.perf_counter()
    queries = bm25s.tokenize(strings, show_progress=False)
    engine.retrieve(queries, k=10, n_threads=2, show_progress=False)
    return len(strings) / (time.perf_counter() - start)


def many_examples(registry: Path, real: pd.DataFrame, count: int) -> pd.DataFrame:
    """Half are real examples behind another's first segment, half are made from the registry."""
    random = Random(0)
    texts = real["text"].tolist()
    weights = real.groupby("ror_ids")["text"].transform("size") ** -0.5
    drawn = real.sample(count // 2, replace=True, weights=weights, random_state=0)
    rows = [
        (f"{random.choice(texts).split(',')[0]}, {text} {random.randrange(10**5)}", ids)
        for text, ids in zip(drawn["text"], drawn["ror_ids"], strict=True)
    ]
    kinds = list(Variants(Writer(read_registry(registry), texts, seed=0)).kinds())
    while len(rows) < count:
        text, ids = random.choice(kinds)()
        if ids:
            rows.append((f"{text} {random.randrange(10**5)}", "|".join(ids)))
    return pd.DataFrame(rows, columns=["text", "ror_ids"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--examples", type=int)
    arguments = parser.parse_args()
    registry, work = arguments.data / "ror-data.zip", arguments.work

    work.mkdir(parents=True, exist_ok=True)
    rows = pd.read_parquet(arguments.data / "train.parquet", columns=["text", "ror_ids"])
    rows = rows.drop_duplicates("text").sample(frac=1, random_state=0)
    rows[:STRINGS][["text"]].to_csv(work / "strings.csv", index=False)
    rows[:1][["text"]].to_csv(work / "one.csv", index=False)
    rows[STRINGS:].to_parquet(work / "real.parquet", index=False)

    build(registry, work / "real.parquet", work / "model")
    match(work / "one.csv", work / "model")
    rate = STRINGS / match(work / "strings.csv", work / "model").seconds
    if arguments.examples:
        many = work / f"synthetic-{arguments.examples}.parquet"
        if not many.exists():
            many_examples(registry, rows[STRINGS:], arguments.examples).to_parquet(many)
        build(registry, many, work / many.stem)
        slower = STRINGS / match(work / "strings.csv", work / many.stem).seconds
        print(f"{slower:.0f} strings a second against {rate:.0f}: ratio {slower / rate:.2f}")
    else:
        alone = STRINGS / on_one_core(work / "strings.csv", work / "model").seconds
        print(f"{alone:.0f} strings a second on one core: all give {rate / alone:.2f} times that")
        baseline = bm25s_rate(registry, rows["text"][:BASELINE_STRINGS].tolist())
        print(f"{rate:.0f} strings a second, bm25s {baseline:.0f}: ratio {rate / baseline:.1f}")


if __name__ == "__main__":
    main()
