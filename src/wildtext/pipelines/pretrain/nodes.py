"""torch is imported inside the nodes, because every `kedro` command imports this module."""

from pathlib import Path
from typing import Any

from pyarrow.dataset import Dataset

from wildtext.charbert.settings import Architecture, Pretraining
from wildtext.common.training.examples import Texts
from wildtext.pipelines.pretrain.inputs import all_texts, seeded, training_examples


def pretrain_char_bert(
    partition: Dataset,
    voted: Dataset,
    shape: Architecture,
    settings: Pretraining,
    seed: int,
    workspace: Path,
) -> Any:
    from wildtext.charbert.pretraining import pretrain

    texts = pretraining_texts(partition, voted, settings)
    return pretrain(texts, shape, seeded(settings, seed), workspace)


def pretraining_texts(partition: Dataset, voted: Dataset, settings: Pretraining) -> Texts:
    return all_texts(voted) if settings.strings == "all" else training_examples(partition).texts
