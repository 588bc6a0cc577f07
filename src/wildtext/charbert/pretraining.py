"""Masked-language modelling, with masks on single characters."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from transformers.models.bert.modeling_bert import BertPredictionHeadTransform

from wildtext.charbert import tokenizer
from wildtext.charbert.encoder import Encoder
from wildtext.charbert.model import CharBert
from wildtext.charbert.settings import Architecture, Pretraining
from wildtext.common.training.batches import Batch, Rows, length_bucketed_batches, shortest_first
from wildtext.common.training.checkpoints import Checkpoints
from wildtext.common.training.examples import Texts, Validation
from wildtext.common.training.loop import train
from wildtext.common.training.schedule import Schedule

_VALIDATION_BATCH = 64


def mask_tokens(
    ids: torch.Tensor, maskable: torch.Tensor, rate: float, mask_id: int, ordinary: range
) -> tuple[torch.Tensor, torch.Tensor]:
    """BERT's masking: choose `rate` of the tokens; hide 80%, replace 10% and keep 10%."""
    choice, action = torch.rand(2, *ids.shape, device=ids.device)
    chosen = maskable & (choice < rate)
    replacements = torch.randint_like(ids, ordinary.start, ordinary.stop)
    masked = torch.where(chosen & (action < 0.9), replacements, ids)
    return masked.masked_fill(chosen & (action < 0.8), mask_id), chosen


def mask_weights(maskable: torch.Tensor, chosen: torch.Tensor, rate: float) -> torch.Tensor:
    """Each chosen token's share of the loss. Every string has the same expected weight."""
    expected = rate * maskable.sum(dim=1, keepdim=True).clamp(min=1)
    return chosen / expected / len(chosen)


def masked_loss(logits: torch.Tensor, answers: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return (functional.cross_entropy(logits, answers, reduction="none") * weights).sum()


class MaskedCharacters(nn.Module):
    """Word positions and n-grams come from the masked ids, so they cannot give the answer away."""

    def __init__(self, encoder: CharBert, rate: float) -> None:
        super().__init__()
        self.encoder, self.rate = encoder, rate
        # A state stands for `stride` characters, and predicts each of them.
        guesses = nn.Linear(encoder.width, encoder.embedding.stride * tokenizer.SYMBOLS)
        self.head = nn.Sequential(BertPredictionHeadTransform(encoder.config), guesses)

    def forward(self, batch: Batch) -> torch.Tensor:
        ids, characters = batch["ids"], range(tokenizer.SPACE, tokenizer.SYMBOLS)
        maskable = ids >= characters.start
        masked, chosen = mask_tokens(ids, maskable, self.rate, tokenizer.MASK, characters)
        states, _ = self.encoder.states(masked)
        logits = self.head(states).reshape(len(ids), -1, tokenizer.SYMBOLS)[:, : ids.shape[1]]
        # Weights in place of indexing by `chosen`, which would force a GPU synchronisation.
        weights = mask_weights(maskable, chosen, self.rate)
        return masked_loss(logits.flatten(0, 1), ids.flatten(), weights.flatten())


@dataclass(frozen=True)
class TextBatches:
    texts: Texts
    encoder: Encoder

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[Rows]:
        return length_bucketed_batches(
            np.arange(len(self.texts)), self.texts.lengths, batch_size, rng
        )

    def collate(self, rows: Rows, rng: np.random.Generator) -> Batch:
        return {"ids": self.encoder.tokenize(self.texts.take(rows))}


def pretrain(
    texts: Texts,
    shape: Architecture,
    settings: Pretraining,
    workspace: Path | None = None,
    validation: Validation | None = None,
) -> CharBert:
    """Train a new character BERT to fill in masked characters."""
    encoder = CharBert(shape, settings.schedule.seed)
    torch.manual_seed(settings.schedule.seed)
    checkpoints = Checkpoints(workspace, (texts.digest, shape, settings))
    objective = MaskedCharacters(encoder, settings.mask_rate)
    train_masked(objective, encoder, texts, settings.schedule, checkpoints, validation)
    return encoder


def train_masked(
    objective: nn.Module,
    encoder: Encoder,
    texts: Texts,
    schedule: Schedule,
    checkpoints: Checkpoints,
    validation: Validation | None,
) -> None:
    held_out = validation.for_curves().texts if validation else []
    train(
        objective,
        TextBatches(texts, encoder),
        schedule,
        description="Pretraining",
        checkpoints=checkpoints,
        lengths=encoder.token_counts(texts.lengths),
        validate=partial(_validate, objective, encoder, held_out) if held_out else None,
    )


def _validate(objective: nn.Module, encoder: Encoder, texts: list[str]) -> dict[str, float]:
    torch.manual_seed(0)  # the same masks at every point of the curve
    device, total = next(objective.parameters()).device, 0.0
    for rows in shortest_first(np.array([len(text) for text in texts]), _VALIDATION_BATCH):
        ids = encoder.tokenize([texts[row] for row in rows]).to(device)
        total += objective({"ids": ids}).item() * len(rows)
    return {"validation_loss": total / len(texts)}
