"""`wildtext train` beside ING's emm, on the same rows of several kinds of names.

    uv venv emm && uv pip install --python emm emm==2.1.11 "pandas<2.3" "numpy<2" "pyarrow<20"
    python benchmarks/train_against_emm.py $WILDTEXT_DATA --emm emm/bin/python --out train.csv

emm pins libraries older than ours, so it has an environment of its own. It indexes the labels by
character pairs and by words, and fits its classifier on the training strings.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import name_sets
import pandas as pd
from name_sets import folded

import wildtext

LEAD = 0.05  # that `train` must keep over emm on phones and cameras


def answers(matcher, rows):
    results = matcher.match(rows["text"])
    firsts = [next((m.id for m in result.matches + result.candidates), "") for result in results]
    right = folded(pd.Series(firsts, rows.index)) == folded(rows["label"])
    return right, pd.Series([bool(result.matches) for result in results], rows.index)


def score_train(split):
    matcher = wildtext.train(split.train).matcher
    unambiguous = split.train[~folded(split.train["text"]).duplicated(keep=False)]
    (right, accepted), (remembered, kept) = (answers(matcher, r) for r in (split.new, unambiguous))
    return {
        "first_right": right.mean(),
        "threshold": matcher.threshold,
        "training_back": (remembered & kept).mean(),
        "new_back": (right & accepted).mean(),
        "precision": right[accepted].mean(),
        "unseen_accepted": answers(matcher, split.unseen)[1].mean(),
    }


def score_emm(python, split):
    with tempfile.TemporaryDirectory() as folder:
        train, new, found = (Path(folder, f"{name}.csv") for name in ("train", "new", "found"))
        split.train.to_csv(train)
        split.new.to_csv(new)
        script = Path(__file__).with_name("emm_answers.py")
        subprocess.run([python, script, train, new, found], check=True)
        firsts = pd.read_csv(found, dtype=str, keep_default_na=False)["prediction"]
    return (folded(firsts).to_numpy() == folded(split.new["label"]).to_numpy()).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--emm", help="the Python that has emm; without it, `train` runs alone")
    parser.add_argument("--sets", nargs="+", default=list(name_sets.SETS))
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    rows = []
    for name in options.sets:
        split = name_sets.split(name_sets.load(options.data, name), options.seed)
        sizes = {"rows": len(split.train), "classes": folded(split.train["label"]).nunique()}
        # emm matches a string to a label's text, so it has no answer where labels are codes.
        has_rival = options.emm and name != "affiliation_ids"
        emm = score_emm(options.emm, split) if has_rival else float("nan")
        rows.append({"set": name, **sizes, "emm_first_right": emm, **score_train(split)})
        print(rows[-1], flush=True)
    table = pd.DataFrame(rows).set_index("set").round(4)
    table.to_csv(options.out)
    print(table.to_string())
    leads = table["first_right"] - table["emm_first_right"]
    if leads.get("phones_cameras", LEAD) < LEAD:
        raise SystemExit(f"the lead on phones and cameras is under {LEAD:.0%}")


if __name__ == "__main__":
    main()
