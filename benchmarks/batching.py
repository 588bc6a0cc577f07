"""Forward passes a step, and their padding, under the paper's schedules on a large GPU.

    python benchmarks/batching.py $WILDTEXT_DATA/institutions/train.parquet

It only plans the batches, so it needs no GPU and says nothing of speed.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from paper_model import LONGEST, paper_settings

from wildtext.common.training.batches import fill_by_length, length_bucketed_batches

GPU_TOKENS = 16_384


def plans(lengths, schedule):
    """For each way of batching, the passes of each whole step of an epoch."""
    random, rows, size = np.random.default_rng(0), np.arange(len(lengths)), schedule.accumulation
    batches = length_bucketed_batches(rows, lengths, schedule.batch_size, random)
    steps = [batches[start : start + size] for start in range(0, len(batches) - size + 1, size)]
    return {
        "one batch a pass": steps,
        "regrouped": [fill_by_length(np.concatenate(step), lengths, GPU_TOKENS) for step in steps],
    }


def describe(steps, lengths):
    passes = [lengths[rows] for step in steps for rows in step]
    padded = sum(len(strings) * strings.max() for strings in passes)
    return {
        "passes_a_step": len(passes) / len(steps),
        "tokens_a_pass": padded / len(passes),
        "padding_percent": 100 * (1 - sum(map(np.sum, passes)) / padded),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("strings", type=Path, help="Parquet, with the column text")
    texts = pd.read_parquet(parser.parse_args().strings)["text"]
    lengths = texts.str.len().clip(upper=LONGEST).to_numpy() + 2
    _, pretraining, classification = paper_settings()
    rows = [
        {"stage": stage, "batching": name, **describe(steps, lengths)}
        for stage, settings in {"pretraining": pretraining, "classifier": classification}.items()
        for name, steps in plans(lengths, settings.schedule).items()
    ]
    print(pd.DataFrame(rows).round(1).to_string(index=False))


if __name__ == "__main__":
    main()
