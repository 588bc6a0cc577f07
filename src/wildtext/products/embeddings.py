"""Sentence embeddings of titles, through sentence-transformers."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from wildtext.common.errors import WildtextError, install_advice
from wildtext.common.progress import progress
from wildtext.products.arrays import Floats
from wildtext.products.catalogue.titles import MAX_CHARACTERS, distinct, words

# Stands for whichever of the next two suits the titles.
AUTO = "auto"
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "ibm-granite/granite-embedding-107m-multilingual"

# Gives a row of length 1 for each title.
Embed = Callable[[Sequence[str]], Floats]

_BLOCK = 512
# English catalogues have 0.49 or more of their words in the English vocabulary, others up to 0.32.
_ENGLISH_SHARE = 0.42
_SAMPLE = 2000
# Sizes, counts and model numbers, such as "500g" and "ts2021".
_CODE = re.compile(r"(?:\b[a-z]{1,3})?\d[a-z\d]*")
_PUNCTUATION = re.compile(r"[^\w&,'\u0300-\u036f\u0900-\u0eff-]+")
_MOST_WORDS = 24


def choose_encoder(encoder: str | None, titles: Sequence[str]) -> str | None:
    if encoder != AUTO:
        return encoder and str(encoder)
    sample = titles[:: 1 + len(titles) // _SAMPLE]
    said = [word for title in sample for word in set(words(title)) if not _CODE.search(word)]
    # Short words are in the vocabulary whatever their language.
    telling = [word for word in said if len(word) > 3 or not word.isascii()]
    known = sum(word.isascii() and word in english_words() for word in telling)
    return ENGLISH if known >= _ENGLISH_SHARE * len(telling) else MULTILINGUAL


@cache
def english_words() -> frozenset[str]:
    with _loading(ENGLISH):
        from transformers import AutoTokenizer

        return frozenset(AutoTokenizer.from_pretrained(ENGLISH).get_vocab())


def plain_text(title: str) -> str:
    """In lower case and without codes, which encoders read badly and slowly."""
    folded = title[:MAX_CHARACTERS].casefold()
    kept = _PUNCTUATION.sub(" ", _CODE.sub(" ", folded)).split()[:_MOST_WORDS]
    return " ".join(kept).strip(" ,-") or folded


def remembering(embed: Embed) -> Embed:
    """Embeds each text once, however often it is asked for."""
    known: dict[str, Floats] = {}

    def look_up(texts: Sequence[str]) -> Floats:
        if new := sorted(set(texts) - known.keys()):
            known.update(zip(new, embed(new), strict=True))
        return np.array([known[text] for text in texts])

    return look_up


def embedder(encoder: str | None, exact: bool = False, plain: bool = True) -> Embed | None:
    """With `plain`, the encoder reads each title's `plain_text`."""
    if not encoder:
        return None
    return lambda titles: embed(list(map(plain_text, titles)) if plain else titles, encoder, exact)


def embed(titles: Sequence[str], encoder: str, exact: bool = False) -> Floats:
    """Unit vectors in half precision. `encoder` is a Hugging Face name or a folder.

    Unless `exact`, a processor that has bfloat16 uses it, and is nearly three times as fast.
    """
    model = load_encoder(encoder)
    import torch

    rounded = not exact and torch.cpu.get_capabilities().get("avx512_bf16", False)
    texts, places = distinct([" ".join(title[:MAX_CHARACTERS].split()) for title in titles])
    by_length = np.argsort([len(text) for text in texts], kind="stable")
    vectors = np.empty((len(texts), model.get_embedding_dimension()), dtype=np.float16)
    with (
        torch.autocast("cpu", torch.bfloat16, enabled=rounded),
        progress(None, "Embedding", len(texts), "titles") as bar,
    ):
        for start in range(0, len(texts), _BLOCK):
            rows = by_length[start : start + _BLOCK]
            vectors[rows] = model.encode(
                [texts[row] for row in rows], normalize_embeddings=True, show_progress_bar=False
            )
            bar.update(len(rows))
    return vectors[places]


@cache
def load_encoder(encoder: str) -> Any:
    with _loading(encoder):
        # The import takes seconds, and the fast setting never needs it.
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        logging.disable_progress_bar()
        options = {"use_safetensors": True, "dtype": "float32"}
        return SentenceTransformer(encoder, model_kwargs=options)


@contextmanager
def _loading(encoder: str) -> Iterator[None]:
    try:
        yield
    except (ModuleNotFoundError, OSError, ValueError) as error:
        said = install_advice(error) if isinstance(error, ModuleNotFoundError) else str(error)
        reason = said.strip().splitlines()[0]
        raise WildtextError(
            f"cannot load the encoder {encoder}: {reason}; --fast (encoder=None) needs none"
        ) from error
