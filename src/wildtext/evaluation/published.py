"""Tables 4 and 5 of the LoT-insts paper: published figures on its own corpus, not re-run here."""

import pandas as pd

from wildtext.evaluation.methods import method
from wildtext.evaluation.scoring import CLOSED_SUBSETS

# In percent: accuracy by subset, macro F1 by subset, OSV accuracy.
_PUBLISHED = {
    "naive_bayes": (72.20, 78.74, 56.58, 31.52, 50.20, 69.80, 55.82, 31.16, 69.12),
    "scool": (76.72, 84.41, 56.53, 30.78, 52.41, 74.09, 55.97, 30.52, None),
    "companydepot": (79.97, 86.32, 62.98, 42.29, 59.64, 76.88, 62.56, 42.03, None),
    "fasttext": (74.93, 85.08, 49.75, 12.99, 44.38, 69.84, 38.56, 8.69, None),
    "bert": (83.30, 90.01, 67.80, 40.99, 62.79, 82.09, 67.55, 40.75, 78.88),
    "bert_rs": (83.40, 89.67, 69.17, 43.66, 63.98, 82.28, 68.82, 43.33, None),
    "bert_rs_fp": (84.00, 90.01, 69.93, 46.26, 65.14, 82.43, 69.94, 45.99, None),
    "char_bert": (83.73, 89.12, 71.68, 49.36, 65.90, 81.66, 71.05, 49.06, None),
    "char_bert_contrastive": (*[None] * 8, 79.79),
}


def published_table() -> pd.DataFrame:
    figures = [f"{metric} {subset}" for metric in ("Accuracy", "F1") for subset in CLOSED_SUBSETS]
    rows = [(method(model).title, *values) for model, values in _PUBLISHED.items()]
    return pd.DataFrame(rows, columns=["Method", *figures, "OSV accuracy"])
