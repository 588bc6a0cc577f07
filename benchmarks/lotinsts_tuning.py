"""Score settings of the character model, the BERTs and fastText on the validation sets.

    python benchmarks/lotinsts_tuning.py TRIALS.yml PARTITION OSV_VALID --out tuning.csv

PARTITION and OSV_VALID are the stored Parquet tables. A trial names a method, and what it changes
in the parameters of `real`. No test string is read. A rerun skips the trials already in --out.
"""

import argparse
import csv
import json
import multiprocessing
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.dataset as ds
import yaml

from wildtext.baselines.settings import BertSettings, FastTextSettings, FurtherPretraining
from wildtext.charbert.settings import Architecture, Classification, Contrastive, Pretraining
from wildtext.common.errors import WildtextError
from wildtext.common.metrics import accuracy, best_threshold
from wildtext.pipelines.pretrain.inputs import training_examples

CONF = Path(__file__).parents[1] / "conf"
SUBSETS = ["many", "medium", "few"]
COLUMNS = ["method", "changes", "overall", *SUBSETS, "osv", "seconds"]


def merge(base, changes):
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: merge(base.get(key), value) for key, value in changes.items()}


def parameters(changes):
    """The parameters of `real`, with changes such as {"classifier.schedule.epochs": 4}."""
    merged = {}
    for env in ("base", "real"):
        for stage in ("pretrain", "finetune", "baselines"):
            text = (CONF / env / f"parameters_{stage}.yml").read_text()
            merged = merge(merged, yaml.safe_load(text))
    for path, value in changes.items():
        for key in reversed(path.split(".")):
            value = {key: value}
        merged = merge(merged, value)
    return merged


def fit_char_bert(examples, settings):
    from wildtext.charbert.classifier import CharBertClassifier
    from wildtext.charbert.model import CharBert
    from wildtext.charbert.pretraining import pretrain

    shape = Architecture(**settings["char_bert"])
    if settings["pretraining"]:
        encoder = pretrain(examples.texts, shape, Pretraining(**settings["pretraining"]))
    else:
        encoder = CharBert(shape)
    return CharBertClassifier.fit(encoder, examples, Classification(**settings["classifier"]))


def fit_contrastive(examples, settings):
    from wildtext.charbert.contrastive import ContrastiveModel

    encoder = fit_char_bert(examples, settings).encoder
    return ContrastiveModel.fit(encoder, examples, Contrastive(**settings["contrastive"]))


def fit_bert(examples, settings):
    from wildtext.baselines.bert import BertClassifier, WordBert, pretrain_further

    encoder = WordBert.start(BertSettings(**settings["bert"]), examples.texts)
    if settings["further_pretraining"]:
        further = FurtherPretraining(**settings["further_pretraining"])
        encoder = pretrain_further(encoder, examples.texts, further)
    return BertClassifier.fit(encoder, examples, Classification(**settings["bert_classifier"]))


def fit_fasttext(examples, settings):
    from wildtext.baselines.fasttext import FastText

    return FastText.fit(examples, FastTextSettings(**settings["fasttext"]))


METHODS = {
    "char_bert": fit_char_bert,
    "contrastive": fit_contrastive,
    "bert": fit_bert,
    "fasttext": fit_fasttext,
}


def validate(model, partition, pairs):
    valid = partition.to_table(filter=ds.field("split") == "valid").to_pandas()
    valid["answer"] = model.predict(valid.text.tolist()).labels
    parts = {"overall": valid} | {subset: valid[valid.subset == subset] for subset in SUBSETS}
    scores = {name: accuracy(rows.label, rows.answer) for name, rows in parts.items()}
    distances, same = model.distances(pairs["left"], pairs["right"]), np.array(pairs["same"])
    scores["osv"] = np.mean((distances <= best_threshold(same, distances)) == same)
    return {name: round(float(score), 4) for name, score in scores.items()}


def run(trial, options):
    method, changes = trial
    partition, started = ds.dataset(options.partition), time.monotonic()
    row = {"method": method, "changes": changes}
    try:
        model = METHODS[method](training_examples(partition), parameters(json.loads(changes)))
    except WildtextError as error:  # a rate that diverges is a result too
        print(error, file=sys.stderr)
        return row
    row["seconds"] = round(time.monotonic() - started)
    return row | validate(model, partition, ds.dataset(options.osv_valid).to_table().to_pydict())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("trials", "partition", "osv_valid", "--out"):
        parser.add_argument(name, type=Path, **({"required": True} if "-" in name else {}))
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()

    with options.out.open("a+", newline="") as file:
        file.seek(0)
        done = {(row["method"], row["changes"]) for row in csv.DictReader(file)}
        trials = [
            (method, json.dumps(changes))
            for method, listed in yaml.safe_load(options.trials.read_text()).items()
            for changes in listed
        ]
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        if file.tell() == 0:
            writer.writeheader()
        with multiprocessing.get_context("spawn").Pool(options.workers) as pool:
            todo = [trial for trial in trials if trial not in done]
            for row in pool.imap_unordered(partial(run, options=options), todo):
                writer.writerow(row)
                file.flush()


if __name__ == "__main__":
    main()
