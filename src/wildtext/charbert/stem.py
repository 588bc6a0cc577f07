"""The n-gram stem, which lets the character model learn within a CPU's budget."""

import torch
from torch import nn
from torch.nn import functional

from wildtext.charbert.settings import Stem

# Part of the stored format. Their product fits in 64 bits.
_MULTIPLIER, _MODULUS = 1_103_515_245, 2**31 - 1


def hash_ngrams(ids: torch.Tensor, size: int, buckets: int) -> torch.Tensor:
    """The bucket of the `size` symbols that end at each position."""
    padded = functional.pad(ids, (size - 1, 0))
    hashes = torch.full_like(ids, size)
    for offset in range(size):
        hashes = (hashes + padded[:, offset : offset + ids.shape[1]]) * _MULTIPLIER % _MODULUS
    return hashes % buckets


def window_means(
    table: torch.Tensor, ids: torch.Tensor, present: torch.Tensor, stride: int
) -> torch.Tensor:
    """Add up each position's rows of `table`, and average every `stride` present positions.

    `ids` is strings by positions by rows. An embedding bag avoids a vector for each position.
    """
    strings, _, each = ids.shape
    windows = present.reshape(-1, stride).to(table.dtype)
    weights = (windows / windows.sum(dim=1, keepdim=True).clamp(min=1)).repeat_interleave(each, 1)
    bags = ids.reshape(-1, stride * each)
    means = functional.embedding_bag(bags, table, per_sample_weights=weights, mode="sum")
    return means.reshape(strings, -1, table.shape[1])


class NgramEmbedding(nn.Module):
    def __init__(self, stem: Stem, width: int) -> None:
        super().__init__()
        self.stem = stem
        self.table = nn.Embedding(stem.buckets, width, sparse=True)

    def forward(self, ids: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        hashes = [hash_ngrams(ids, size, self.stem.buckets) for size in self.stem.ngrams]
        # Looking each bucket up once keeps the sparse gradient small.
        used, places = torch.stack(hashes, dim=-1).unique(return_inverse=True)
        return window_means(self.table(used), places, present, self.stem.stride)
