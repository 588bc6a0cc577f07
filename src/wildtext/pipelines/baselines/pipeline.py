from collections.abc import Callable
from typing import Any

from kedro.pipeline import Node, Pipeline

from wildtext.pipelines.baselines import ablations, nodes
from wildtext.pipelines.evaluate.pipeline import scoring
from wildtext.pipelines.finetune.nodes import fit_char_bert
from wildtext.pipelines.pretrain.pipeline import PRETRAINING_INPUTS, STRINGS
from wildtext.workflow.undrawn import undrawn


def create_pipeline() -> Pipeline:
    return Pipeline([*_classic_methods(), *_berts(), *_ablations()])


def _classic_methods() -> list[Node]:
    return [
        *_method("fasttext", nodes.fit_fasttext, ["partition", "params:fasttext", "params:seed"]),
        *_method("scool", nodes.fit_scool, ["partition", "params:scool"]),
        *_method(
            "companydepot",
            nodes.fit_companydepot,
            ["partition", "params:companydepot", "params:seed"],
        ),
    ]


def _berts() -> list[Node]:
    settings, resampled = "params:bert_classifier", nodes.fit_bert_with_resampling
    return [
        Node(nodes.load_bert, ["partition", "params:bert"], "bert_encoder", name="load_bert"),
        Node(
            undrawn(nodes.pretrain_bert_further, workspace="further_pretraining_workspace"),
            [
                "bert_encoder",
                *STRINGS,
                "params:pretraining",
                "params:further_pretraining",
                "params:seed",
            ],
            "bert_fp_encoder",
            name="pretrain_bert_further",
        ),
        *_finetuned("bert", nodes.fit_bert, "bert_encoder", settings),
        *_finetuned("bert_rs", resampled, "bert_encoder", settings),
        *_finetuned("bert_rs_fp", resampled, "bert_fp_encoder", settings),
    ]


def _ablations() -> list[Node]:
    encoders = [
        Node(
            ablations.initialise_char_bert,
            ["params:char_bert", "params:pretraining", "params:seed"],
            "char_bert_no_pretraining_encoder",
            name="initialise_char_bert",
        ),
        _pretrained("char_bert_no_word_positions", ablations.pretrain_without_word_positions),
        _pretrained("char_bert_no_stem", ablations.pretrain_without_stem),
    ]
    models = _finetuned(
        "char_bert_no_resampling", ablations.fit_without_resampling, "char_bert_encoder"
    )
    for (encoder,) in (node.outputs for node in encoders):
        models += _finetuned(encoder.removesuffix("_encoder"), fit_char_bert, encoder)
    return encoders + models


def _pretrained(name: str, function: Callable[..., Any]) -> Node:
    function = undrawn(function, workspace=f"{name}_pretraining_workspace")
    return Node(function, PRETRAINING_INPUTS, f"{name}_encoder", name=f"pretrain_{name}")


def _finetuned(
    name: str, function: Callable[..., Any], encoder: str, settings: str = "params:classifier"
) -> list[Node]:
    inputs = [encoder, "partition", settings, "params:seed"]
    return _method(name, undrawn(function, workspace=f"{name}_workspace"), inputs)


def _method(name: str, function: Callable[..., Any], inputs: list[str]) -> list[Node]:
    return [Node(function, inputs, f"{name}_model", name=f"fit_{name}"), scoring(name)]
