"""The character model with one thing taken away, and every other setting as in `finetune`."""

from pathlib import Path
from typing import Any

from pyarrow.dataset import Dataset

from wildtext.baselines.settings import without_resampling
from wildtext.charbert.settings import Architecture, Classification, Pretraining
from wildtext.evaluation.interface import OpenSetModel
from wildtext.pipelines.finetune.nodes import fit_char_bert
from wildtext.pipelines.pretrain.inputs import seeded
from wildtext.pipelines.pretrain.nodes import pretrain_char_bert


def initialise_char_bert(shape: Architecture, pretraining: Pretraining, seed: int) -> Any:
    """The weights that pretraining starts from."""
    from wildtext.charbert.model import CharBert

    return CharBert(shape, seeded(pretraining, seed).schedule.seed)


def fit_without_resampling(
    encoder: Any,
    partition: Dataset,
    settings: Classification,
    seed: int,
    workspace: Path,
) -> OpenSetModel:
    return fit_char_bert(encoder, partition, without_resampling(settings), seed, workspace)


def pretrain_without_word_positions(
    partition: Dataset,
    mentions: Dataset,
    multi_mentions: Dataset,
    shape: Architecture,
    settings: Pretraining,
    seed: int,
    workspace: Path,
) -> Any:
    shape = shape.model_copy(update={"word_positions": False})
    return pretrain_char_bert(partition, mentions, multi_mentions, shape, settings, seed, workspace)


def pretrain_without_stem(
    partition: Dataset,
    mentions: Dataset,
    multi_mentions: Dataset,
    shape: Architecture,
    settings: Pretraining,
    seed: int,
    workspace: Path,
) -> Any:
    shape = shape.model_copy(update={"stem": None})
    return pretrain_char_bert(partition, mentions, multi_mentions, shape, settings, seed, workspace)
