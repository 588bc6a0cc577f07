"""Strings a second for the paper's full-size character BERT, on the GPU if there is one.

    python benchmarks/paper_model.py $WILDTEXT_DATA/institutions/train.parquet --batches 2

Pretraining and the classifier take real steps with the settings in `conf/paper`. The time for a
whole schedule is an estimate: its strings divided by the measured rate.
"""

import argparse
import time
from pathlib import Path

import pandas as pd
import torch
from omegaconf import OmegaConf

from wildtext.charbert.classifier import CharBertClassifier
from wildtext.charbert.pretraining import pretrain
from wildtext.charbert.settings import Architecture, Classification, Pretraining
from wildtext.common.training.examples import Examples

CONF = Path(__file__).parents[1] / "conf"
STEPS = 2
LONGEST = 254


def paper_settings():
    stages = ("pretrain", "finetune")
    files = [
        CONF / env / f"parameters_{stage}.yml" for env in ("base", "paper") for stage in stages
    ]
    merged = OmegaConf.to_container(OmegaConf.merge(*map(OmegaConf.load, files)))
    return (
        Architecture(**merged["char_bert"]),
        Pretraining(**merged["pretraining"]),
        Classification(**merged["classifier"]),
    )


def shortened(settings, batches):
    changes = {"stop_after": STEPS, "accumulation": batches // STEPS}
    return settings.model_copy(update={"schedule": settings.schedule.model_copy(update=changes)})


def timed(work, *arguments):
    started = time.perf_counter()
    result = work(*arguments)
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return result, time.perf_counter() - started


def training_row(stage, schedule, batches, seconds):
    rate = batches * schedule.batch_size / seconds
    strings = (schedule.stop_after or schedule.steps) * schedule.accumulation * schedule.batch_size
    return {"stage": stage, "strings_a_second": rate, "estimated_hours": strings / rate / 3600}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("strings", type=Path, help="Parquet, with the columns text and ror_ids")
    parser.add_argument("--batches", type=int, default=600)
    options = parser.parse_args()
    rows = pd.read_parquet(options.strings).sample(frac=1, random_state=0)
    texts = rows["text"].str.lower().str[:LONGEST].tolist()
    examples = Examples(zip(texts, rows["ror_ids"], strict=True))
    shape, pretraining, classification = paper_settings()
    if torch.cuda.is_available():
        pretrain(examples.texts, shape, shortened(pretraining, 20))  # CUDA starts slowly
    batches = options.batches
    encoder, first = timed(pretrain, examples.texts, shape, shortened(pretraining, batches))
    model, second = timed(
        CharBertClassifier.fit, encoder, examples, shortened(classification, batches)
    )
    asked = texts[: batches * classification.schedule.batch_size]
    _, third = timed(model.predict, asked)
    table = pd.DataFrame(
        [
            training_row("pretraining", pretraining.schedule, batches, first),
            training_row("classifier", classification.schedule, batches, second),
            {"stage": "prediction", "strings_a_second": len(asked) / third},
        ]
    )
    table["device"] = torch.cuda.get_device_name() if torch.cuda.is_available() else "cpu"
    print(table.round(1).to_csv(index=False), end="")


if __name__ == "__main__":
    main()
