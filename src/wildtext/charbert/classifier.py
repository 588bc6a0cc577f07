"""Fine-tuning an encoder to classify, with resampling."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import nn
from torch.nn import functional

from wildtext.charbert.encoder import Encoder
from wildtext.charbert.model import CharBert
from wildtext.charbert.name_model import Manifest
from wildtext.charbert.probabilities import ProbabilityModel, blocks
from wildtext.charbert.resampling import resample
from wildtext.charbert.settings import Classification
from wildtext.common.errors import WildtextError
from wildtext.common.metrics import accuracy
from wildtext.common.training.batches import Batch, Rows, length_bucketed_batches
from wildtext.common.training.checkpoints import Checkpoints
from wildtext.common.training.examples import Examples, Validation
from wildtext.common.training.loop import train
from wildtext.corpus.raw_strings import clean_strings


class Head(nn.Linear):
    """The paper's linear layer or, given a scale, that many times the cosine to a class vector."""

    def __init__(self, width: int, classes: int, cosine_scale: float | None) -> None:
        super().__init__(width, classes, bias=cosine_scale is None)
        self.cosine_scale = cosine_scale

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        if self.cosine_scale is None:
            return super().forward(features)
        scaled = self.cosine_scale * functional.normalize(features)
        return super().forward(scaled) / self.weight.norm(dim=1)


class CrossEntropy(nn.Module):
    def __init__(self, encoder: Encoder, head: Head) -> None:
        super().__init__()
        self.encoder, self.head = encoder, head

    def forward(self, batch: Batch) -> torch.Tensor:
        return functional.cross_entropy(self.head(self.encoder(batch["ids"])), batch["labels"])


def drop_words(text: str, rate: float, rng: np.random.Generator) -> str:
    """Leave out each word with probability `rate`, but never all of them."""
    words = text.split(" ")
    kept = [word for word, draw in zip(words, rng.random(len(words)), strict=True) if draw >= rate]
    return " ".join(kept or words)


@dataclass(frozen=True)
class ResampledBatches:
    examples: Examples
    encoder: Encoder
    q: float
    word_dropout: float = 0.0

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[Rows]:
        rows = resample(self.examples.labels, self.q, rng)
        return length_bucketed_batches(rows, self.examples.texts.lengths, batch_size, rng)

    def collate(self, rows: Rows, rng: np.random.Generator) -> Batch:
        texts = self.examples.texts.take(rows)
        if self.word_dropout:
            texts = [drop_words(text, self.word_dropout, rng) for text in texts]
        labels = torch.from_numpy(self.examples.labels[rows])
        return {"ids": self.encoder.tokenize(texts), "labels": labels}


class CharBertClassifier(ProbabilityModel):
    """An encoder under a softmax layer. The BERT baselines change only the encoder's type."""

    kind = "char_bert"
    encoder_type: ClassVar[type[Encoder]] = CharBert
    is_extensible = False  # true where the head holds class means

    def __init__(self, encoder: Encoder, classes: list[str], cosine_scale: float | None) -> None:
        self.encoder, self.classes = encoder, classes
        self.head = Head(encoder.width, len(classes), cosine_scale)
        head = "linear" if cosine_scale is None else "cosine"
        self.description = f"{encoder.description}, {encoder.pooling} pooling, {head} head"

    @classmethod
    def fit(
        cls,
        start: Encoder,
        examples: Examples,
        settings: Classification,
        workspace: Path | None = None,
        validation: Validation | None = None,
    ) -> Self:
        """Fine-tune a copy of `start`."""
        torch.manual_seed(settings.schedule.seed)
        model = cls(copy.deepcopy(start), examples.classes, settings.cosine_scale)
        if settings.imprint:
            random = np.random.default_rng(settings.schedule.seed)
            means = model._means(examples, examples.sample_each_class(settings.imprint, random))
            # Centre them, or the component that all affiliations share would dominate.
            model.head.weight.data = functional.normalize(means - means.mean(dim=0))
        train(
            CrossEntropy(model.encoder, model.head),
            ResampledBatches(examples, model.encoder, settings.q, settings.word_dropout),
            settings.schedule,
            description="Fine-tuning",
            checkpoints=Checkpoints(workspace, (examples.digest, model.description, settings)),
            lengths=model.encoder.token_counts(examples.texts.lengths),
            validate=partial(model._validate, validation.for_curves()) if validation else None,
        )
        if settings.class_means:
            model._answer_by(model._means(examples, np.arange(len(examples.labels))))
        return model

    def with_classes(self, examples: Mapping[str, Sequence[str]]) -> Self:
        """A copy that also knows these labels, each from a few raw strings."""
        if not self.is_extensible:
            raise WildtextError("only a model trained with class_means takes new classes")
        pairs, known = [], set(self.classes)
        for label, texts in examples.items():
            if label in known:
                raise WildtextError(f"the model already has the class {label}")
            if not (cleaned := list(filter(str.strip, clean_strings(texts, self.rules)))):
                raise WildtextError(f"the class {label} has no strings")
            pairs += [(text, label) for text in cleaned]
        new = Examples(pairs)
        model = type(self)(self.encoder, self.classes + new.classes, self.head.cosine_scale)
        means = self._means(new, np.arange(len(pairs)))
        model._answer_by(torch.cat([self.head.weight.data.cpu(), means]))
        return model.trained_with(self.rules)

    @torch.no_grad()
    def logits(self, cleaned: Sequence[str]) -> NDArray[np.floating]:
        features = self.encoder.encode(cleaned)
        return self.head.to(features.device)(features).cpu().numpy()

    def write_files(self, folder: Path) -> Manifest:
        save_file(self.head.state_dict(), folder / "head.safetensors")
        (folder / "encoder").mkdir()
        self.encoder.save(folder / "encoder")
        return {
            "cosine_scale": self.head.cosine_scale,
            "class_means": self.is_extensible,
            "classes": self.classes,
        }

    @classmethod
    def read_files(cls, folder: Path, manifest: Manifest) -> Self:
        encoder = cls.encoder_type.load(folder / "encoder")
        model = cls(encoder, manifest["classes"], manifest["cosine_scale"])
        model.head.load_state_dict(load_file(folder / "head.safetensors"))
        model.is_extensible = manifest.get("class_means", False)
        return model

    def _validate(self, validation: Validation) -> dict[str, float]:
        answers = self.classify(validation.texts).labels
        return {"validation_accuracy": accuracy(validation.labels, answers)}

    def _means(self, examples: Examples, rows: Rows) -> torch.Tensor:
        """The mean direction of each class's features, over these rows."""
        sums = torch.zeros(len(examples.classes), self.encoder.width)
        for block in blocks(len(rows), "Averaging classes"):
            features = self.encoder.encode(examples.texts.take(rows[block])).cpu()
            labels = torch.from_numpy(examples.labels[rows[block]])
            sums.index_add_(0, labels, functional.normalize(features))
        return functional.normalize(sums)

    def _answer_by(self, means: torch.Tensor) -> None:
        self.head.cpu().weight.data, self.is_extensible = means, True
        if self.head.bias is not None:
            self.head.bias.data.zero_()
