"""The time and memory of `wildtext train` on 10,000 and 100,000 rows of affiliations.

python benchmarks/train_scale.py $WILDTEXT_DATA
"""

import sys
import tempfile
from pathlib import Path

import name_sets
import pandas as pd
from process_tree import measure

data = Path(sys.argv[1])
records = name_sets.registry(data)
rows = pd.read_parquet(data / "institutions/train.parquet").sample(frac=1, random_state=0)
rows["label"] = rows["ror_ids"].map(records.set_index(records["id"].str[-9:])["name"])
rows = rows[["text", "label"]].dropna()

with tempfile.TemporaryDirectory() as folder:
    # The smallest table goes first, so that compiling is timed apart from the rest.
    for size in (100, 10_000, 100_000):
        rows[:size].to_csv(Path(folder, "rows.csv"), index=False)
        usage = measure(["wildtext", "train", "rows.csv", "--out", f"model-{size}"], Path(folder))
        stored = sum(file.stat().st_size for file in Path(folder, f"model-{size}").rglob("*"))
        print(
            f"{size:>7,} rows: {usage.seconds:.0f} s, {usage.cpu_seconds:.0f} s of CPU, "
            f"{usage.peak_gb:.2f} GB, a model of {stored / 1e6:.0f} MB",
            flush=True,
        )
