"""Masked-language modelling, with masks on single characters."""

from dataclasses import dataclass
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
from wildtext.common.training.batches import Batch, Rows, like_length_batches
from wildtext.common.training.checkpoints import checkpoints_for
from wildtext.common.training.examples import Texts
from wildtext.common.training.loop import train


def mask_tokens(
    ids: torch.Tensor, maskable: torch.Tensor, rate: float, mask_id: int, ordinary: range
) -> tuple[torch.Tensor, torch.Tensor]:
    """BERT's masking: choose `rate` of the tokens; hide 80%, replace 10% and keep 10%."""
    choice, fate = torch.rand(2, *ids.shape, device=ids.device)
    chosen = maskable & (choice < rate)
    replacements = torch.randint_like(ids, ordinary.start, ordinary.stop)
    masked = torch.where(chosen & (fate < 0.9), replacements, ids)
    return masked.masked_fill(chosen & (fate < 0.8), mask_id), chosen


def masked_loss(logits: torch.Tensor, answers: torch.Tensor) -> torch.Tensor:
    """Mean cross-entropy, and 0 where chance masked nothing."""
    return functional.cross_entropy(logits, answers, reduction="sum") / max(len(answers), 1)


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
        return masked_loss(logits[chosen], ids[chosen])


@dataclass(frozen=True)
class TextBatches:
    texts: Texts
    encoder: Encoder

    def plan(self, batch_size: int, rng: np.random.Generator) -> list[Rows]:
        return like_length_batches(np.arange(len(self.texts)), self.texts.lengths, batch_size, rng)

    def collate(self, rows: Rows, rng: np.random.Generator) -> Batch:
        return {"ids": self.encoder.tokenize(self.texts.take(rows))}


def pretrain(
    texts: Texts, shape: Architecture, settings: Pretraining, workspace: Path | None = None
) -> CharBert:
    """Train a new character BERT to fill in masked characters."""
    encoder = CharBert(shape, settings.schedule.seed)
    torch.manual_seed(settings.schedule.seed)
    train(
        MaskedCharacters(encoder, settings.mask_rate),
        TextBatches(texts, encoder),
        settings.schedule,
        description="Pretraining",
        checkpoints=checkpoints_for(workspace, texts.digest, shape, settings),
    )
    return encoder
