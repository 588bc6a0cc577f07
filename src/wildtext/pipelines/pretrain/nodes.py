from pathlib import Path
from typing import Any

from pyarrow.dataset import Dataset

from wildtext.charbert.settings import Architecture, Pretraining
from wildtext.common.training.examples import Texts
from wildtext.pipelines.pretrain.inputs import raw_texts, seeded, training_examples, validation_set


def pretrain_char_bert(
    partition: Dataset,
    mentions: Dataset,
    multi_mentions: Dataset,
    shape: Architecture,
    settings: Pretraining,
    seed: int,
    workspace: Path,
) -> Any:
    from wildtext.charbert.pretraining import pretrain

    texts = pretraining_texts(partition, mentions, multi_mentions, settings)
    return pretrain(texts, shape, seeded(settings, seed), workspace, validation_set(partition))


def pretraining_texts(
    partition: Dataset, mentions: Dataset, multi_mentions: Dataset, settings: Pretraining
) -> Texts:
    if settings.strings == "all":
        return raw_texts(mentions, multi_mentions)
    return training_examples(partition).texts
