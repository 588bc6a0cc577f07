"""How the reports name, order and group the models. One that is not listed goes last."""

from typing import NamedTuple

BASELINES = "The paper's baselines"
CHARACTER_MODELS = "Character BERT"
ABLATIONS = "Ablations of the character classifier"
MATCHER = "wildtext's matcher"
REGISTRY = "With the registry, which knows every class's name and place"


class Method(NamedTuple):
    title: str
    group: str


METHODS = {
    "naive_bayes": Method("Naive Bayes", BASELINES),
    "scool": Method("sCool", BASELINES),
    "companydepot": Method("CompanyDepot v1", BASELINES),
    "fasttext": Method("fastText", BASELINES),
    "bert": Method("BERT", BASELINES),
    "bert_rs": Method("BERT+RS", BASELINES),
    "bert_rs_fp": Method("BERT+RS+FP", BASELINES),
    "char_bert": Method("Character classifier", CHARACTER_MODELS),
    "char_bert_contrastive": Method("Character contrastive", CHARACTER_MODELS),
    "char_bert_no_pretraining": Method("No pretraining", ABLATIONS),
    "char_bert_no_resampling": Method("No resampling", ABLATIONS),
    "char_bert_no_word_positions": Method("No word positions", ABLATIONS),
    "char_bert_no_stem": Method("No n-gram stem", ABLATIONS),
    "matcher_strings": Method("Matcher, strings only", MATCHER),
    "matcher": Method("Matcher with registry", REGISTRY),
}


def method(model: str) -> Method:
    return METHODS.get(model, Method(model, "Other models"))


def place(model: str) -> tuple[int, str]:
    """A key that sorts models as the reports list them."""
    return (list(METHODS).index(model) if model in METHODS else len(METHODS)), model
