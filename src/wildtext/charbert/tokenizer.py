"""The paper's 58 symbols, and word positions."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from anyascii import anyascii

# Part of the stored format, so it does not follow the corpus's cleaning rules.
CHARACTERS = " abcdefghijklmnopqrstuvwxyz0123456789\"#&'()*,-.:;@\\_{}"
PAD, CLS, EOS, MASK, SPACE = range(5)
SYMBOLS = SPACE + len(CHARACTERS)
MAX_POSITIONS = 256
MAX_WORD_POSITIONS = 64

_CODES = bytes.maketrans(CHARACTERS.encode(), bytes(range(SPACE, SYMBOLS)))
_GAPS = re.compile(f"[^{re.escape(CHARACTERS.strip())}]+")


def tokenize(texts: Sequence[str]) -> torch.Tensor:
    """[CLS], the first 254 characters and [EOS] of each string, padded to the longest."""
    codes = [_fold(text)[: MAX_POSITIONS - 2].encode().translate(_CODES) for text in texts]
    width = max(map(len, codes)) + 2
    rows = [bytes([CLS, *code, EOS]).ljust(width, bytes([PAD])) for code in codes]
    ids = np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), width)
    return torch.from_numpy(ids.astype(np.int64))


def word_positions(ids: torch.Tensor) -> torch.Tensor:
    """[CLS] is word 0, and a space belongs to the word before it."""
    ends_a_word = ((ids == CLS) | (ids == SPACE)).long()
    return (ends_a_word.cumsum(dim=1) - ends_a_word).clamp(max=MAX_WORD_POSITIONS - 1)


def _fold(text: str) -> str:
    plain = text if text.isascii() else anyascii(text)
    return _GAPS.sub(" ", plain.lower()).strip()
