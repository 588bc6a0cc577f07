"""LSTM-CNNs, the base model of the product paper (section 4), after Ma and Hovy (2016)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import nn

from wildtext.common.training.batches import Batch
from wildtext.products.arrays import Floats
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

    def tokenize(self, titles: Sequence[str]) -> Tokens:
        split = [words(title)[: self.settings.max_words] or [""] for title in titles]
        found, places = distinct([word for title in split for word in title])
        numbers = np.array([self.words.get(word, _BLANK) for word in found], dtype=np.int32)
        spellings = np.zeros((len(found), self.settings.max_word_length), dtype=np.int32)
        for spelling, word in zip(spellings, found, strict=True):
            letters = [self.characters.get(letter, _BLANK) for letter in word[: len(spelling)]]
            spelling[: len(letters)] = letters

        lengths = np.array([len(title) for title in split])
        filled = np.arange(lengths.max()) < lengths[:, None]
        forms = np.zeros(filled.shape, dtype=np.int32)
        forms[filled] = places
        arrays = {"forms": forms, "words": numbers[forms] * filled, "characters": spellings[forms]}
        return Tokens(arrays, lengths)


class CharacterCnn(nn.Module):
    """A word's vector from its spelling: convolutions over its characters, max-pooled."""

    def __init__(self, characters: int, settings: LstmCnnSettings) -> None:
        super().__init__()
        self.embedding = nn.Embedding(characters + 1, settings.character_size, _BLANK)
        self.heads = nn.ModuleList(
            nn.Conv1d(settings.character_size, settings.filters, size, padding=size // 2)
            for size in settings.filter_sizes
        )

    def forward(self, batch: Batch) -> torch.Tensor:
        # Most words of a batch are repeats, so each distinct form is read once.
        forms, places = batch["forms"].unique(return_inverse=True)
        spellings = batch["characters"].new_empty(len(forms), batch["characters"].shape[2])
        spellings[places] = batch["characters"]
        embedded = self.embedding(spellings).transpose(1, 2)
        strongest = torch.cat([head(embedded).max(dim=2).values for head in self.heads], dim=1)
        return nn.functional.embedding(places, strongest.tanh())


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
        self.forwards = nn.LSTM(size, settings.hidden_size, batch_first=True)
        self.backwards = nn.LSTM(size, settings.hidden_size, batch_first=True)
        self.dropout = nn.Dropout(settings.dropout)
        self.head = nn.Linear(2 * settings.hidden_size, classes)

    def forward(self, batch: Batch) -> torch.Tensor:
        inputs = torch.cat([self.words(batch["words"]), self.spelling(batch)], dim=2)
        inputs = self.dropout(inputs)
        last = batch["lengths"][:, None, None] - 1
        positions = torch.arange(inputs.shape[1], device=inputs.device)[:, None]
        reversed_inputs = inputs.take_along_dim((last - positions).clamp(min=0), dim=1)
        states = torch.cat([self.forwards(inputs)[0], self.backwards(reversed_inputs)[0]], dim=2)
        return self.head(self.dropout(states.take_along_dim(last, dim=1).squeeze(1)))
