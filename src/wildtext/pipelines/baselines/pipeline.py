from collections.abc import Callable

from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.baselines import ablations, nodes
from wildtext.pipelines.evaluate.pipeline import scoring
from wildtext.pipelines.finetune.nodes import fit_char_bert
from wildtext.pipelines.finetune.pipeline import fitting
from wildtext.pipelines.pretrain.pipeline import PRETRAINING_INPUTS, STRINGS

SEED = "params:training_seed"


def create_pipeline() -> Pipeline:
    fitted = Pipeline([*_classic_methods(), *_berts(), *_ablations()])
    models = [name for name in fitted.all_outputs() if name.endswith("_model")]
    return fitted + Pipeline([scoring(name.removesuffix("_model")) for name in models])


def _classic_methods() -> list[Node]:
    return [
        fitting("fasttext", nodes.fit_fasttext, ["partition", "params:fasttext", SEED]),
        fitting("scool", nodes.fit_scool, ["partition", "params:scool"]),
        fitting("companydepot", nodes.fit_companydepot, ["partition", "params:companydepot", SEED]),
    ]


def _berts() -> list[Node]:
    settings, resampled = "params:bert_classifier", nodes.fit_bert_with_resampling
    further = ["params:pretraining", "params:further_pretraining", SEED]
    return [
        Node(nodes.load_bert, ["partition", "params:bert"], "bert_encoder", name="load_bert"),
        Node(
            nodes.pretrain_bert_further,
            ["bert_encoder", *STRINGS, *further, "further_pretraining_workspace"],
            "bert_fp_encoder",
            name="pretrain_bert_further",
        ),
        _finetuning("bert", nodes.fit_bert, "bert_encoder", settings),
        _finetuning("bert_rs", resampled, "bert_encoder", settings),
        _finetuning("bert_rs_fp", resampled, "bert_fp_encoder", settings),
    ]


def _ablations() -> list[Node]:
    with_own_encoder = (
        "char_bert_no_pretraining",
        "char_bert_no_word_positions",
        "char_bert_no_stem",
    )
    return [
        Node(
            ablations.initialise_char_bert,
            ["params:char_bert", "params:pretraining", SEED],
            "char_bert_no_pretraining_encoder",
            name="initialise_char_bert",
        ),
        _pretraining("char_bert_no_word_positions", ablations.pretrain_without_word_positions),
        _pretraining("char_bert_no_stem", ablations.pretrain_without_stem),
        *(_finetuning(name, fit_char_bert, f"{name}_encoder") for name in with_own_encoder),
        _finetuning(
            "char_bert_no_resampling", ablations.fit_without_resampling, "char_bert_encoder"
        ),
    ]


def _pretraining(name: str, function: Callable) -> Node:
    inputs = [*PRETRAINING_INPUTS, f"{name}_pretraining_workspace"]
    return Node(function, inputs, f"{name}_encoder", name=f"pretrain_{name}")


def _finetuning(
    name: str, function: Callable, encoder: str, settings: str = "params:classifier"
) -> Node:
    return fitting(name, function, [encoder, "partition", settings, SEED, f"{name}_workspace"])
