"""Sentence embeddings of titles, through sentence-transformers."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from wildtext.common.errors import WildtextError
from wildtext.common.progress import progress
from wildtext.products.arrays import Floats
from wildtext.products.catalogue.titles import MAX_CHARACTERS, distinct

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

# Gives a row of length 1 for each title.
Embed = Callable[[Sequence[str]], Floats]

_BLOCK = 512


def embedder(encoder: str | None, exact: bool = False) -> Embed | None:
    return partial(embed, encoder=str(encoder), exact=exact) if encoder else None


def embed(titles: Sequence[str], encoder: str, exact: bool = False) -> Floats:
    """Unit vectors in half precision. `encoder` is a Hugging Face name or a folder.

    Unless `exact`, a processor that has bfloat16 uses it, and is nearly three times as fast.
    """
    import torch

    model = load_encoder(encoder)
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
    # The import takes seconds, and the fast setting never needs it.
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        return SentenceTransformer(encoder, model_kwargs={"use_safetensors": True})
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise WildtextError(f"cannot load the encoder {encoder}: {reason}") from error
