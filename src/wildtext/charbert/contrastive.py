"""Eq. 2: fine-tuning by contrastive loss, and classifying by the nearest anchors."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file
from torch import nn
from torch.nn import functional

from wildtext.charbert.classifier import ResampledBatches
from wildtext.charbert.encoder import Encoder
from wildtext.charbert.model import CharBert
from wildtext.charbert.name_model import Manifest, OpenSetNameModel
from wildtext.charbert.probabilities import blocks
from wildtext.charbert.resampling import class_probabilities
from wildtext.charbert.settings import Contrastive
from wildtext.common.errors import WildtextError
from wildtext.common.training.batches import Batch, Rows
from wildtext.common.training.checkpoints import Checkpoints
from wildtext.common.training.examples import Examples, Validation
from wildtext.common.training.loop import Validate, train
from wildtext.evaluation.interface import Predictions

ANCHORS_AT_A_TIME = 32_768


def contrastive_loss(distance: torch.Tensor, same: torch.Tensor, margin: float) -> torch.Tensor:
    """Eq. 2: d² for a pair of one class, and max(0, margin - d)² for any other."""
    return torch.where(same, distance, (margin - distance).clamp(min=0)) ** 2


def hard_pairs(
    distance: torch.Tensor, same: torch.Tensor, positives: int, negatives: int
) -> torch.Tensor:
    """The positions of the farthest pairs of one class, and of the nearest pairs of two."""
    nearest_first = distance.argsort()
    is_same = same[nearest_first]
    return torch.cat([nearest_first[is_same][-positives:], nearest_first[~is_same][:negatives]])


def nearest_anchors(
    features: torch.Tensor, anchors: torch.Tensor, count: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """The distances and positions of each row's `count` nearest anchors, nearest first."""
    distances, positions = [], []
    for start in range(0, len(anchors), ANCHORS_AT_A_TIME):
        part = anchors[start : start + ANCHORS_AT_A_TIME].to(features.device)
        best = torch.cdist(features, part).topk(min(count, len(part)), largest=False)
        distances.append(best.values)
        positions.append(best.indices + start)
    best = torch.cat(distances, dim=1).topk(min(count, len(anchors)), largest=False)
    return best.values.cpu(), torch.cat(positions, dim=1).gather(1, best.indices).cpu()


def majority(labels: torch.Tensor) -> torch.Tensor:
    """Each row's commonest label; of equally common ones, the first."""
    votes = (labels[:, :, None] == labels[:, None, :]).sum(dim=2)
    return labels.gather(1, votes.argmax(dim=1, keepdim=True))[:, 0]


class HardPairLoss(nn.Module):
    def __init__(self, encoder: Encoder, settings: Contrastive) -> None:
        super().__init__()
        self.encoder, self.settings = encoder, settings

    def forward(self, batch: Batch) -> torch.Tensor:
        settings, labels = self.settings, batch["labels"]
        features = _scaled(self.encoder(batch["ids"]).float(), settings)
        left, right = torch.triu_indices(len(labels), len(labels), 1, device=labels.device)
        distance, same = functional.pdist(features), labels[left] == labels[right]
        hard = hard_pairs(distance, same, settings.hard_positives, settings.hard_negatives)
        return contrastive_loss(distance[hard], same[hard], settings.margin).mean()


class PairBatches(ResampledBatches):
    """Two different strings from each class drawn by Eq. 1."""

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[Rows]:
        sizes = self.examples.class_sizes
        if sizes.max() < 2:
            raise WildtextError("the contrastive model needs a class with two training strings")
        if batch_size < 4 or batch_size % 2:
            raise WildtextError("the contrastive batch_size must be even, and at least 4")
        shape = (-(-len(self.examples) // batch_size), batch_size // 2)
        classes = rng.choice(len(sizes), shape, p=class_probabilities(sizes * (sizes > 1), self.q))
        first = rng.integers(sizes[classes])
        second = (first + rng.integers(1, sizes[classes])) % sizes[classes]
        starts = (np.cumsum(sizes) - sizes)[classes]
        places = np.stack([starts + first, starts + second], axis=-1).reshape(-1, batch_size)
        return list(np.argsort(self.examples.labels, kind="stable")[places])


@dataclass
class ContrastiveModel(OpenSetNameModel):
    kind = "char_bert_contrastive"

    encoder: Encoder
    settings: Contrastive
    classes: list[str]
    anchors: torch.Tensor
    anchor_labels: torch.Tensor

    @classmethod
    def fit(
        cls,
        start: Encoder,
        examples: Examples,
        settings: Contrastive,
        workspace: Path | None = None,
        validation: Validation | None = None,
    ) -> Self:
        """Fine-tune a copy of `start`, then encode a sample of each class as anchors."""
        encoder = copy.deepcopy(start)
        train(
            HardPairLoss(encoder, settings),
            PairBatches(examples, encoder, settings.q),
            settings.schedule,
            description="Contrastive fine-tuning",
            checkpoints=Checkpoints(workspace, (examples.digest, encoder.pooling, settings)),
            validate=_pair_validation(encoder, examples, settings, validation),
        )
        rng = np.random.default_rng(settings.schedule.seed)
        rows = examples.sample_each_class(settings.anchors_per_class, rng)
        anchors = torch.empty(len(rows), encoder.width)
        for block in blocks(len(rows), "Encoding anchors"):
            anchors[block] = _scaled(encoder.encode(examples.texts.take(rows[block])), settings)
        labels = torch.from_numpy(examples.labels[rows])
        return cls(encoder, settings, examples.classes, anchors, labels)

    @property
    def description(self) -> str:
        return f"{self.encoder.description}, {len(self.anchors):,} anchors"

    def classify(self, cleaned: Sequence[str]) -> Predictions:
        """The nearest anchors' majority. The confidence is 1 / (1 + d) for the nearest one."""
        labels, confidence = [], np.empty(len(cleaned))
        for block in blocks(len(cleaned), "Classifying"):
            features = self._features(cleaned[block])
            distances, nearest = nearest_anchors(features, self.anchors, self.settings.neighbours)
            labels += [self.classes[label] for label in majority(self.anchor_labels[nearest])]
            confidence[block] = 1 / (1 + distances[:, 0].double().numpy())
        return Predictions(labels, confidence)

    def compare(self, left: Sequence[str], right: Sequence[str]) -> NDArray[np.floating]:
        """The Euclidean distance between each pair's features."""
        distances = np.empty(len(left))
        for block in blocks(len(left), "Comparing"):
            gaps = self._features(left[block]) - self._features(right[block])
            distances[block] = gaps.norm(dim=1).cpu().numpy()
        return distances

    def write_files(self, folder: Path) -> Manifest:
        anchors = {"features": self.anchors, "labels": self.anchor_labels}
        save_file(anchors, folder / "anchors.safetensors")
        (folder / "encoder").mkdir()
        self.encoder.save(folder / "encoder")
        return {"settings": self.settings.model_dump(), "classes": self.classes}

    @classmethod
    def read_files(cls, folder: Path, manifest: Manifest) -> Self:
        encoder, settings = CharBert.load(folder / "encoder"), Contrastive(**manifest["settings"])
        anchors = load_file(folder / "anchors.safetensors")
        return cls(encoder, settings, manifest["classes"], anchors["features"], anchors["labels"])

    def _features(self, texts: Sequence[str]) -> torch.Tensor:
        return _scaled(self.encoder.encode(texts), self.settings)


def _pair_validation(
    encoder: Encoder, examples: Examples, settings: Contrastive, validation: Validation | None
) -> Validate | None:
    """Eq. 2 between each held-out string and a training string of its class, and of the next's."""
    rows = examples.sample_each_class(1, np.random.default_rng(0))
    partners = dict(zip(examples.classes, examples.texts.take(rows), strict=True))
    held = validation.for_curves() if validation else Validation([], [])
    known = [pair for pair in zip(held.texts, held.labels, strict=True) if pair[1] in partners]
    if not known:
        return None
    texts, labels = zip(*known, strict=True)
    same = torch.from_numpy(np.tile(labels, 2) == np.append(labels, np.roll(labels, 1)))

    def validate() -> dict[str, float]:
        left = _scaled(encoder.encode(texts), settings)
        right = _scaled(encoder.encode([partners[label] for label in labels]), settings)
        distance = torch.cat([left - right, left - right.roll(1, dims=0)]).norm(dim=1).cpu()
        return {"validation_loss": contrastive_loss(distance, same, settings.margin).mean().item()}

    return validate


def _scaled(features: torch.Tensor, settings: Contrastive) -> torch.Tensor:
    return functional.normalize(features) if settings.unit_length else features
