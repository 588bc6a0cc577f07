"""What the LoT-insts paper claims in its Section 6, tested on the models that have been scored."""

from functools import partial
from math import hypot

import pandas as pd

from wildtext.common.claims import Evidence, Gap, claims_table
from wildtext.evaluation.comparison import Results

_OVERALL, _MANY, _MEDIUM, _FEW = (
    ("csc", "accuracy", subset) for subset in ("overall", "many", "medium", "few")
)
_OSV = ("osv", "accuracy", "overall")
_OSC_TAIL = (("osc", "auc", "medium"), ("osc", "auc", "rare"))
_CLASSIC = ("naive_bayes", "scool", "companydepot", "fasttext")
_BUDGET = ("epochs", "steps", "batch_size", "accumulation")
Column = tuple[str, str, str]


def lotinsts_claims(results: Results) -> pd.DataFrame:
    lead, char = partial(_lead, results), "char_bert"

    def against(bert: str, *columns: Column, model: str = char) -> Evidence:
        return [*_unequal_terms(results, bert), *(lead(model, bert, each) for each in columns)]

    claims: dict[str, Evidence] = {
        "The paper's methods do worse on few-shot classes than on many-shot ones": [
            _gap(results, f"{model}, many minus few", (model, _MANY), (model, _FEW))
            for model in (*_CLASSIC, "bert", char)
            if model in results.scores
        ],
        "The character classifier beats Naive Bayes": [lead(char, "naive_bayes", _OVERALL)],
        "The character classifier beats both search methods and fastText": [
            lead(char, model, _OVERALL) for model in _CLASSIC[1:]
        ],
        "Characters beat plain BERT on medium- and few-shot classes": against(
            "bert", _MEDIUM, _FEW
        ),
        "Plain BERT beats characters on many-shot classes": [
            *_unequal_terms(results, "bert"),
            lead("bert", char, _MANY),
        ],
        "Characters beat word pieces on few-shot classes when both are resampled": against(
            "bert_rs", _FEW
        ),
        "Characters pretrained from scratch beat a further pretrained BERT in the tail": against(
            "bert_rs_fp", _MEDIUM, _FEW
        ),
        "Resampling helps BERT on few-shot classes": [lead("bert_rs", "bert", _FEW)],
        "Further pretraining helps BERT": [lead("bert_rs_fp", "bert_rs", _OVERALL)],
        "Pretraining helps the character classifier": [
            lead(char, "char_bert_no_pretraining", _OVERALL)
        ],
        "Characters detect small unseen classes better than Naive Bayes": [
            lead(char, "naive_bayes", column) for column in _OSC_TAIL
        ],
        "Characters detect small unseen classes better than BERT": against("bert", *_OSC_TAIL),
        "The contrastive loss verifies pairs better than the classifier and Naive Bayes": [
            lead("char_bert_contrastive", model, _OSV) for model in (char, "naive_bayes")
        ],
    }
    return claims_table(claims, synthetic=not results.sources)


def _lead(results: Results, model: str, other: str, column: Column) -> Gap | str:
    name = f"{model} minus {other}, {'.'.join(column)}"
    return _gap(results, name, (model, column), (other, column))


def _gap(results: Results, name: str, *sides: tuple[str, Column]) -> Gap | str:
    """The two intervals are combined as if independent, which errs towards `no difference`."""
    values, margins = [], []
    for model, column in sides:
        if model not in results.scores:
            return f"{model} has not been scored"
        found = results.find(model, *column)
        if found is None or found.low is None or found.high is None:
            return f"{model} has no {'.'.join(column)}"
        values.append(found.value)
        margins.append((found.high - found.low) / 2)
    return Gap(name, values[0] - values[1], hypot(*margins))


def _unequal_terms(results: Results, bert: str) -> list[str]:
    """Why comparing the character classifier with this BERT would not isolate their tokens."""
    if not {"char_bert", bert} <= results.scores.keys():
        return []
    ours, theirs = results.scores["char_bert"].settings, results.scores[bert].settings
    reasons = []
    if ours.get("char_bert.stem.stride"):
        reasons.append("char_bert has an n-gram stem, which the paper's model lacks")
    for key in _BUDGET:
        a, b = ours.get(f"classifier.schedule.{key}"), theirs.get(f"bert_classifier.schedule.{key}")
        if a != b and not (key == "epochs" and ours.get("classifier.schedule.steps")):
            reasons.append(f"unequal budgets ({key} {a} against {b})")
    return reasons
