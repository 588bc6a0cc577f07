from pathlib import Path
from typing import Any

from pyarrow.dataset import Dataset

from wildtext.baselines.settings import NaiveBayesSettings
from wildtext.charbert.settings import Classification, Contrastive
from wildtext.evaluation.interface import OpenSetModel
from wildtext.pipelines.pretrain.inputs import (
    corpus_rules,
    seeded,
    training_examples,
    validation_set,
)


def fit_char_bert(
    encoder: Any,
    partition: Dataset,
    settings: Classification,
    seed: int,
    workspace: Path,
) -> OpenSetModel:
    from wildtext.charbert.classifier import CharBertClassifier

    examples, validation = training_examples(partition), validation_set(partition)
    model = CharBertClassifier.fit(encoder, examples, seeded(settings, seed), workspace, validation)
    return model.trained_with(corpus_rules(partition))


def fit_contrastive(
    encoder: Any,
    classifier: Any,
    partition: Dataset,
    settings: Contrastive,
    seed: int,
    workspace: Path,
) -> OpenSetModel:
    from wildtext.charbert.contrastive import ContrastiveModel

    start = classifier.encoder if settings.start_from == "classifier" else encoder
    examples, validation = training_examples(partition), validation_set(partition)
    model = ContrastiveModel.fit(start, examples, seeded(settings, seed), workspace, validation)
    return model.trained_with(corpus_rules(partition))


def fit_naive_bayes(partition: Dataset, settings: NaiveBayesSettings) -> OpenSetModel:
    from wildtext.baselines.naive_bayes import NaiveBayes

    model = NaiveBayes.fit(training_examples(partition), validation_set(partition), settings)
    return model.trained_with(corpus_rules(partition))
