"""What the fine-tuning objectives need of an encoder, of characters or of word pieces."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import nn

from wildtext.charbert.settings import Pooling
from wildtext.common.training.batches import shortest_first
from wildtext.common.training.devices import best_device

INFERENCE_BATCH = 64


class Encoder(nn.Module, ABC):
    width: int
    pooling: Pooling
    description: str

    @abstractmethod
    def tokenize(self, texts: Sequence[str]) -> torch.Tensor:
        """Padded ids, a row for each string."""

    @abstractmethod
    def states(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The last layer's vectors, and which of them are not padding."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @classmethod
    @abstractmethod
    def load(cls, folder: Path) -> Self: ...

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        """One feature vector for each string."""
        states, present = self.states(ids)
        if self.pooling == "cls":
            return states[:, 0]
        return (states * present[..., None]).sum(dim=1) / present.sum(dim=1, keepdim=True)

    @torch.no_grad()
    def encode(self, texts: Sequence[str]) -> torch.Tensor:
        """The strings' features, for inference, on the best device."""
        device = best_device()
        self.to(device).eval()
        features = torch.empty(len(texts), self.width, device=device)
        for rows in shortest_first(np.array([len(text) for text in texts]), INFERENCE_BATCH):
            features[rows] = self(self.tokenize([texts[row] for row in rows]).to(device))
        return features
