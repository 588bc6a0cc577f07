"""Score the matcher on the public test sets, with and without examples, as CSV.

python benchmarks/matcher_quality.py $WILDTEXT_DATA/institutions
"""

import sys
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from wildtext import Matcher
from wildtext.matcher.matcher import DEFAULT_CONFIDENCE, HIGH_PRECISION
from wildtext.matcher.tables.scoring import score
from wildtext.registry import read_registry
from wildtext.registry.labelled import read_labelled


def main(data: Path) -> None:
    registry = read_registry(data / "ror-data.zip")
    files = [*sorted((data / "test").iterdir()), data / "hard_cases.csv"]
    rows = []
    for model, examples in (("with examples", data / "train.parquet"), ("registry alone", None)):
        matcher = Matcher.build(registry, examples)
        rows += [
            {"model": model, "set": file.stem, "min_confidence": threshold}
            | asdict(score(matcher, read_labelled(file), threshold))
            for file in files
            for threshold in (DEFAULT_CONFIDENCE, HIGH_PRECISION)
        ]
    pd.DataFrame(rows).round(4).to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
