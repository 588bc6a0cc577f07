from pathlib import Path
from typing import Any

from pyarrow.dataset import Dataset

from wildtext.baselines.settings import (
    BertSettings,
    CompanyDepotSettings,
    FastTextSettings,
    FurtherPretraining,
    ScoolSettings,
    without_resampling,
)
from wildtext.charbert.settings import Classification, Pretraining
from wildtext.evaluation.interface import NameClassifier, OpenSetModel
from wildtext.pipelines.pretrain.inputs import (
    corpus_rules,
    seeded,
    training_examples,
    validation_set,
)
from wildtext.pipelines.pretrain.nodes import pretraining_texts


def fit_fasttext(partition: Dataset, settings: FastTextSettings, seed: int) -> OpenSetModel:
    from wildtext.baselines.fasttext import FastText

    model = FastText.fit(training_examples(partition), seeded(settings, seed))
    return model.calibrated(validation_set(partition)).trained_with(corpus_rules(partition))


def fit_scool(partition: Dataset, settings: ScoolSettings) -> NameClassifier:
    from wildtext.baselines.scool import Scool

    model = Scool.fit(training_examples(partition), validation_set(partition), settings)
    return model.trained_with(corpus_rules(partition))


def fit_companydepot(
    partition: Dataset, settings: CompanyDepotSettings, seed: int
) -> NameClassifier:
    from wildtext.baselines.companydepot import CompanyDepot

    examples, validation = training_examples(partition), validation_set(partition)
    model = CompanyDepot.fit(examples, validation, seeded(settings, seed))
    return model.trained_with(corpus_rules(partition))


def load_bert(partition: Dataset, settings: BertSettings) -> Any:
    from wildtext.baselines.bert import WordBert

    return WordBert.start(settings, training_examples(partition).texts)


def pretrain_bert_further(
    encoder: Any,
    partition: Dataset,
    mentions: Dataset,
    multi_mentions: Dataset,
    pretraining: Pretraining,
    settings: FurtherPretraining,
    seed: int,
    workspace: Path,
) -> Any:
    """On the same strings as the character model's pretraining."""
    from wildtext.baselines.bert import pretrain_further

    texts = pretraining_texts(partition, mentions, multi_mentions, pretraining)
    return pretrain_further(
        encoder, texts, seeded(settings, seed), workspace, validation_set(partition)
    )


def fit_bert_with_resampling(
    encoder: Any,
    partition: Dataset,
    settings: Classification,
    seed: int,
    workspace: Path,
) -> OpenSetModel:
    from wildtext.baselines.bert import BertClassifier

    examples, validation = training_examples(partition), validation_set(partition)
    model = BertClassifier.fit(encoder, examples, seeded(settings, seed), workspace, validation)
    return model.trained_with(corpus_rules(partition))


def fit_bert(
    encoder: Any,
    partition: Dataset,
    settings: Classification,
    seed: int,
    workspace: Path,
) -> OpenSetModel:
    plain = without_resampling(settings)
    return fit_bert_with_resampling(encoder, partition, plain, seed, workspace)
