"""A pretrained transformer, fine-tuned with a dense layer on its first token."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn
from transformers import AutoModel, AutoTokenizer

from wildtext.common.errors import WildtextError
from wildtext.common.training.batches import Batch
from wildtext.products.study.classifiers.interface import Model, Supervisor
from wildtext.products.study.classifiers.neural import Tokens, train_networks
from wildtext.products.study.classifiers.settings import TransformerSettings


@dataclass(frozen=True)
class TransformerClassifier:
    settings: TransformerSettings

    def train(self, titles: Sequence[str], supervisor: Supervisor, seed: int) -> Model:
        tokenizer = self._load(AutoTokenizer, padding_side="right")

        def tokenize(titles: Sequence[str]) -> Tokens:
            encoded = tokenizer(
                list(titles),
                padding=True,
                truncation=True,
                max_length=self.settings.max_tokens,
                return_tensors="np",
            )
            mask = encoded["attention_mask"]
            return Tokens({"tokens": encoded["input_ids"], "mask": mask}, mask.sum(axis=1))

        def new_network() -> nn.Module:
            encoder = self._load(AutoModel, use_safetensors=True, dtype=torch.float32)
            return Transformer(encoder, supervisor.classes)

        schedule = self.settings.schedule.model_copy(update={"seed": seed})
        return train_networks(new_network, tokenize, titles, supervisor, schedule)

    def _load(self, kind: Any, **options: Any) -> Any:
        try:
            return kind.from_pretrained(self.settings.model, **options)
        except (OSError, ValueError) as error:
            reason = str(error).strip().splitlines()[0]
            raise WildtextError(f"cannot load {self.settings.model}: {reason}") from error


class Transformer(nn.Module):
    def __init__(self, encoder: Any, classes: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = nn.Linear(encoder.config.hidden_size, classes)

    def forward(self, batch: Batch) -> torch.Tensor:
        states = self.encoder(batch["tokens"], attention_mask=batch["mask"]).last_hidden_state
        return self.head(states[:, 0])
