"""The character BERT of Figures 4 and 5, on transformers' BERT encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import nn
from torch.nn import functional
from transformers.models.bert.modeling_bert import BertConfig, BertEncoder

from wildtext.charbert import tokenizer
from wildtext.charbert.encoder import Encoder
from wildtext.charbert.name_model import opening
from wildtext.charbert.settings import Architecture
from wildtext.charbert.stem import NgramEmbedding, window_means
from wildtext.common.storage import write_manifest

KIND = "char_bert_encoder"


class InputEmbedding(nn.Module):
    """Figure 4: character + character position + word position, with no segment embedding."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.stride = shape.stem.stride if shape.stem else 1
        self.characters = nn.Embedding(tokenizer.SYMBOLS, shape.width)
        self.positions = nn.Embedding(tokenizer.MAX_POSITIONS, shape.width)
        self.words = (
            nn.Embedding(tokenizer.MAX_WORD_POSITIONS, shape.width)
            if shape.word_positions
            else None
        )
        self.ngrams = NgramEmbedding(shape.stem, shape.width) if shape.stem else None

    def forward(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """A vector for every `stride` characters, and which vectors are not padding."""
        ids = functional.pad(ids, (0, -ids.shape[1] % self.stride), value=tokenizer.PAD)
        present = ids != tokenizer.PAD
        places = torch.arange(ids.shape[1], device=ids.device).expand_as(ids)
        lookups = [(self.characters, ids), (self.positions, places * present)]
        if self.words:
            lookups.append((self.words, tokenizer.word_positions(ids)))
        if self.ngrams is None:
            parts = [table(rows) for table, rows in lookups]
            return sum(parts[1:], start=parts[0]), present
        parts = [
            window_means(table.weight, rows[..., None], present, self.stride)
            for table, rows in lookups
        ]
        return sum(parts, start=self.ngrams(ids, present)), present[:, :: self.stride]


class CharBert(Encoder):
    max_characters = tokenizer.MAX_POSITIONS - 2

    def __init__(self, shape: Architecture, seed: int = 0) -> None:
        super().__init__()
        self.shape, self.width, self.pooling = shape, shape.width, shape.pooling
        layers = f"{shape.layers} layer{'s' if shape.layers > 1 else ''} of {shape.width}"
        self.description = f"{layers}, {'n-gram stem' if shape.stem else 'bare characters'}"
        self.config = BertConfig.from_dict(
            {
                "num_hidden_layers": shape.layers,
                "hidden_size": shape.width,
                "num_attention_heads": shape.heads,
                "intermediate_size": shape.feed_forward,
                "hidden_dropout_prob": shape.dropout,
                "attention_probs_dropout_prob": shape.dropout,
                "attn_implementation": "sdpa",
            }
        )
        self.embedding = InputEmbedding(shape)
        self.norm = nn.LayerNorm(shape.width, eps=self.config.layer_norm_eps)
        self.dropout = nn.Dropout(shape.dropout)
        self.layers = BertEncoder(self.config)
        self._initialise(seed)

    def tokenize(self, texts: Sequence[str]) -> torch.Tensor:
        return tokenizer.tokenize(texts)

    def states(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        inputs, present = self.embedding(ids)
        attended = present[:, None, None, :]
        outputs = self.layers(self.dropout(self.norm(inputs)), attention_mask=attended)
        return outputs.last_hidden_state, present

    def save(self, folder: Path) -> None:
        save_file(self.state_dict(), folder / "weights.safetensors")
        write_manifest(folder, KIND, 1, architecture=self.shape.model_dump())

    @classmethod
    def load(cls, folder: Path) -> Self:
        with opening(folder, KIND) as manifest:
            model = cls(Architecture(**manifest["architecture"]))
            model.load_state_dict(load_file(folder / "weights.safetensors"))
        return model.eval()

    def _initialise(self, seed: int) -> None:
        generator = torch.Generator().manual_seed(seed)
        for part in self.modules():
            if isinstance(part, nn.Linear | nn.Embedding):
                nn.init.normal_(part.weight, std=self.config.initializer_range, generator=generator)
            if isinstance(part, nn.Linear):
                nn.init.zeros_(part.bias)
