"""emm's first answers. It runs in emm's own environment, for `train_against_emm.py`.

python benchmarks/emm_answers.py TRAIN.csv STRINGS.csv ANSWERS.csv
"""

import sys

import pandas as pd
from emm import PandasEntityMatching

train, strings = (pd.read_csv(path, dtype=str, keep_default_na=False) for path in sys.argv[1:3])
train["id"], labels = pd.factorize(train["label"])
indexers = [
    {"type": "cosine_similarity", "tokenizer": tokenizer, "ngram": size, "num_candidates": 10}
    for tokenizer, size in (("characters", 2), ("words", 1))
]
model = PandasEntityMatching({"name_only": True, "indexers": indexers, "supervised_on": False})
model.fit(pd.DataFrame({"name": labels, "id": range(len(labels))}))
model.fit_classifier(train.rename(columns={"text": "name"})[["name", "id"]], None, 0.1)
pairs = model.transform(pd.DataFrame({"name": strings["text"], "id": range(len(strings))}))
best = pairs.dropna(subset="gt_entity_id").sort_values("nm_score").groupby("entity_id").last()
answers = pd.Series(labels[best["gt_entity_id"].astype(int)], best.index, name="prediction")
answers.reindex(range(len(strings))).to_csv(sys.argv[3])
