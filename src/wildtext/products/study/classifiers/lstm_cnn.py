"""LSTM-CNNs, the base model of the product paper (section 4), after Ma and Hovy (2016)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from wildtext.common.training.batches import Batch, Rows
from wildtext.products.arrays import Floats, Integers
from wildtext.products.catalogue.titles import distinct, words
from wildtext.products.study.classifiers.interface import Model, Supervisor
from wildtext.products.study.classifiers.neural import Tokens, train_networks
from wildtext.products.study.classifiers.settings import LstmCnnSettings

# Padding and unknown words or characters share this number, whose vector stays zero.
_BLANK = 0


@dataclass(frozen=True)
class LstmCnnClassifier:
    settings: LstmCnnSettings
    # GloVe vectors. Training words without one start from random weights.
    vectors: Mapping[str, Floats] = field(default_factory=dict)

    def train(self, titles: Sequence[str], supervisor: Supervisor, seed: int) -> Model:
        vocabulary = Vocabulary(titles, self.settings, self.vectors)
        return train_networks(
            lambda: LstmCnn(vocabulary, self.vectors, supervisor.classes, self.settings),
            vocabulary.tokenize,
            titles,
            supervisor,
            self.settings.schedule.model_copy(update={"seed": seed}),
        )


@dataclass(frozen=True)
class Words(Tokens):
    """A batch lists each of its words once, as most are repeats, and titles as places there."""

    numbers: Integers
    spellings: Integers

    def collate(self, rows: Rows, rng: np.random.Generator | None = None) -> Batch:
        batch = super().collate(rows)
        forms, batch["places"] = batch.pop("forms").unique(return_inverse=True)
        parts = {"words": self.numbers, "characters": self.spellings}
        return batch | {name: torch.from_numpy(part[forms.numpy()]) for name, part in parts.items()}


class Vocabulary:
    def __init__(
        self, titles: Sequence[str], settings: LstmCnnSettings, pretrained: Iterable[str] = ()
    ) -> None:
        seen = {word for title in titles for word in words(title)}
        known = sorted(seen.union(pretrained))
        self.words = {word: number for number, word in enumerate(known, start=1)}
        letters = sorted(set("".join(seen)))
        self.characters = {letter: number for number, letter in enumerate(letters, start=1)}
        self.settings = settings

    def tokenize(self, titles: Sequence[str]) -> Words:
        split = [words(title)[: self.settings.max_words] or [""] for title in titles]
        found, places = distinct([word for title in split for word in title])
        numbers = np.array([self.words.get(word, _BLANK) for word in found], dtype=np.int64)
        spellings = np.zeros((len(found), self.settings.max_word_length), dtype=np.int64)
        for spelling, word in zip(spellings, found, strict=True):
            letters = [self.characters.get(letter, _BLANK) for letter in word[: len(spelling)]]
            spelling[: len(letters)] = letters

        lengths = np.array([len(title) for title in split])
        filled = np.arange(lengths.max()) < lengths[:, None]
        forms = np.zeros(filled.shape, dtype=np.int32)
        forms[filled] = places
        return Words({"forms": forms}, lengths, numbers, spellings)


class CharacterCnn(nn.Module):
    """A word's vector from its spelling: convolutions over its characters, max-pooled."""

    def __init__(self, characters: int, settings: LstmCnnSettings) -> None:
        super().__init__()
        self.embedding = nn.Embedding(characters + 1, settings.character_size, _BLANK)
        self.sizes = settings.filter_sizes
        self.heads = nn.ModuleList(
            nn.Conv1d(settings.character_size, settings.filters, size, padding=size // 2)
            for size in self.sizes
        )

    def forward(self, spellings: torch.Tensor) -> torch.Tensor:
        """As sums of table lookups, which on a CPU is several times as fast as `Conv1d`."""
        width, kernels = max(self.sizes), []
        for head, size in zip(self.heads, self.sizes, strict=True):
            left = width // 2 - size // 2
            kernels.append(
                functional.pad(head.get_parameter("weight"), (left, width - size - left))
            )
        characters, offsets = (
            torch.arange(size, device=spellings.device)
            for size in (self.embedding.num_embeddings, width)
        )
        # What each character, at each offset in a window, adds to each filter.
        table = torch.einsum("ce,feo->cof", self.embedding(characters), torch.cat(kernels))
        table = table.flatten(0, 1).contiguous()
        padded = functional.pad(spellings, (width // 2, width // 2), value=_BLANK)
        windows = padded.unfold(1, width, 1) * width + offsets
        # Only each filter's strongest window has a gradient, so the search needs none.
        responses = functional.embedding_bag(windows.flatten(0, 1), table.detach(), mode="sum")
        responses = responses.view(len(windows), 1, -1, table.shape[1]).permute(0, 3, 1, 2)
        _, best = functional.max_pool2d(responses, (1, windows.shape[1]), return_indices=True)
        strongest = windows.gather(1, best[:, :, 0].expand(-1, -1, width)).transpose(1, 2)
        pooled = table.gather(0, strongest.flatten(0, 1)).view(strongest.shape).sum(dim=1)
        return (pooled + torch.cat([head.get_parameter("bias") for head in self.heads])).tanh()


class LstmCnn(nn.Module):
    def __init__(
        self,
        vocabulary: Vocabulary,
        vectors: Mapping[str, Floats],
        classes: int,
        settings: LstmCnnSettings,
    ) -> None:
        super().__init__()
        size = len(next(iter(vectors.values()))) if vectors else settings.word_size
        table = torch.empty(len(vocabulary.words) + 1, size).uniform_(-1, 1) * (3 / size) ** 0.5
        table[_BLANK] = 0
        for word, vector in vectors.items():
            table[vocabulary.words[word]] = torch.from_numpy(vector)
        self.words = nn.Embedding.from_pretrained(table, False, _BLANK, sparse=True)
        self.spelling = CharacterCnn(len(vocabulary.characters), settings)
        size += settings.filters * len(settings.filter_sizes)
        # Two one-way LSTMs need no packed sequences, which are slow on a CPU.
        self.forwards = nn.LSTM(size, settings.hidden_size)
        self.backwards = nn.LSTM(size, settings.hidden_size)
        self.dropout = nn.Dropout(settings.dropout)
        self.head = nn.Linear(2 * settings.hidden_size, classes)

    def forward(self, batch: Batch) -> torch.Tensor:
        vectors = torch.cat([self.words(batch["words"]), self.spelling(batch["characters"])], dim=1)
        vectors = self.dropout(vectors)
        places, last = batch["places"].T, batch["lengths"] - 1
        positions = torch.arange(len(places), device=places.device)[:, None]
        reversed_places = places.gather(0, (last - positions).clamp(min=0))
        states = []
        for lstm, order in (self.forwards, places), (self.backwards, reversed_places):
            outputs = lstm(functional.embedding(order, vectors))[0]
            states.append(outputs.gather(0, last[None, :, None].expand(1, *outputs.shape[1:]))[0])
        return self.head(self.dropout(torch.cat(states, dim=1)))
