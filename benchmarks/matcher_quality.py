"""Score the matcher on the test sets: with examples, without, and with small registries. As CSV.

    python benchmarks/matcher_quality.py $WILDTEXT_DATA/institutions WORK_FOLDER

Models already in the work folder are reused.
"""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from wildtext import Matcher
from wildtext.matcher.matcher import DEFAULT_CONFIDENCE, HIGH_PRECISION
from wildtext.matcher.tables.scoring import calibration_error, score
from wildtext.registry.labelled import read_labelled, with_registry_ids

SMALL_REGISTRIES, SMALL_SIZE = 20, 50


def judged(matcher: Matcher, labelled: pa.Table, lowest: float) -> pd.DataFrame:
    """A row for each match that counts, surest first."""
    rows = labelled.to_pylist()
    results = matcher.match(labelled["text"], min_confidence=lowest)
    matches = [
        (number, match.confidence, match.id in row["ids"])
        for number, (row, result) in enumerate(zip(rows, results, strict=True))
        for match in result.matches
        if match.id in row["ids"] or match.id not in row.get("allowed_ids", ())
    ]
    table = pd.DataFrame(matches, columns=["string", "confidence", "right"])
    return table.sort_values("confidence", ascending=False)


def further_figures(matcher: Matcher, labelled: pa.Table) -> dict[str, float]:
    matches, named = judged(matcher, labelled, 0.05), labelled["ids"].to_pandas().map(len)
    by_threshold = matches.groupby("confidence", sort=False)["right"].agg(["sum", "size"]).cumsum()
    precise = by_threshold["sum"][by_threshold["sum"] >= 0.99 * by_threshold["size"]]
    answered = matches["string"][matches["confidence"] >= DEFAULT_CONFIDENCE]
    return {
        "recall_at_precision_99": max(precise, default=0) / max(named.sum(), 1),
        "nothing_for_nothing": pd.Series(~named.index[named == 0].isin(answered)).mean(),
    }


def test_sets(data: Path) -> Iterator[tuple[str, pa.Table]]:
    for file in [*sorted((data / "test").iterdir()), data / "hard_cases.csv"]:
        yield file.stem, read_labelled(file)
    kinds = data / "test/kinds_complete.csv"
    for source, rows in pd.read_csv(kinds).groupby("source"):
        yield f"kinds: {source}", read_labelled(kinds).take(rows.index.to_numpy())


def small_registries(whole: Matcher, labelled: pa.Table) -> dict[str, float]:
    """Each is a sample of the records that the strings name. Their matches are pooled."""
    ids, random = labelled["ids"].to_pandas().explode().dropna(), np.random.default_rng(0)
    known = ids[ids.isin(whole.registry["id"].to_pylist())].unique()
    samples = [random.choice(known, SMALL_SIZE, replace=False) for _ in range(SMALL_REGISTRIES)]
    matchers = (Matcher.build(whole.records(sample)) for sample in samples)
    matches = pd.concat(judged(each, labelled, DEFAULT_CONFIDENCE) for each in matchers)
    right, named = matches["right"], sum(ids.isin(sample).sum() for sample in samples)
    return {
        "strings": len(labelled),
        "precision": right.mean(),
        "recall": right.sum() / named,
        "f1": 2 * right.sum() / (len(right) + named),
        "calibration_error": calibration_error(right.to_numpy(), matches["confidence"].to_numpy()),
    }


def main(data: Path, work: Path) -> None:
    rows, sets = [], dict(test_sets(data))
    for model, examples in (("with examples", data / "train.parquet"), ("registry alone", None)):
        folder = work / model.replace(" ", "-")
        if not folder.exists():
            Matcher.build(data / "ror-data.zip", examples).save(folder)
        matcher = Matcher.load(folder)
        sets = {name: with_registry_ids(rows, matcher.registry) for name, rows in sets.items()}
        for name, labelled in sets.items():
            about = {"model": model, "set": name, "min_confidence": DEFAULT_CONFIDENCE}
            rows.append(
                about | asdict(score(matcher, labelled)) | further_figures(matcher, labelled)
            )
            sure = asdict(score(matcher, labelled, HIGH_PRECISION))
            rows.append(about | {"min_confidence": HIGH_PRECISION} | sure)
    both = pa.concat_tables([sets["crossref_complete"], sets["kinds_complete"]])
    about = {"model": "50 records", "set": "both complete", "min_confidence": DEFAULT_CONFIDENCE}
    rows.append(about | small_registries(matcher, both))
    pd.DataFrame(rows).round(4).to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
