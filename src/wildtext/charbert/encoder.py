"""What the fine-tuning objectives need of an encoder, of characters or of word pieces."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from wildtext.charbert.settings import Pooling
from wildtext.common.training.batches import fill_by_length
from wildtext.common.training.devices import best_device, to_device, tokens_at_once


class Encoder(nn.Module, ABC):
    width: int
    pooling: Pooling
    description: str
    # Where strings are truncated, and roughly how many characters make a token.
    max_characters: int
    characters_a_token: int = 1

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

    def token_counts(self, characters: NDArray[np.integer]) -> NDArray[np.integer]:
        """About how many tokens strings of these lengths have, with the two that enclose them."""
        return np.minimum(characters, self.max_characters) // self.characters_a_token + 2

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
        counts = self.token_counts(np.array([len(text) for text in texts], dtype=np.int64))
        for rows in fill_by_length(np.arange(len(texts)), counts, tokens_at_once(device)):
            ids = self.tokenize([texts[row] for row in rows])
            batch = to_device({"ids": ids, "rows": torch.from_numpy(rows)}, device)
            features[batch["rows"]] = self(batch["ids"])
        return features
