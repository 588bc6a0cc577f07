"""Sentence embeddings of a list's texts, which match by meaning where spellings differ."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from threading import Lock

import numpy as np

from wildtext.common.errors import WildtextError
from wildtext.matcher.compiled.arrays import Floats, Indices, offsets_of
from wildtext.products.embeddings import ENGLISH, embed, load_encoder

MOST_EMBEDDED = 100_000  # texts; two cores embed about 300 short ones a second
_CHUNK = 128  # queries that are compared with all texts at once
_ONE_AT_A_TIME = Lock()  # the tokenizer is not safe across threads

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Encoder:
    """`known` has the vectors of a list's texts, so that each fold need not embed them again."""

    name: str
    known: dict[str, Floats] = field(default_factory=dict, repr=False)

    def __call__(self, texts: Sequence[str], remember: bool = False) -> Floats:
        new = [text for text in dict.fromkeys(texts) if text not in self.known]
        with _ONE_AT_A_TIME:
            found = dict(zip(new, embed(new, self.name, exact=True), strict=True)) if new else {}
        if remember:
            self.known.update(found)
        return np.array([found.get(text, self.known.get(text)) for text in texts], np.float32)


def default_encoder(texts: int) -> Encoder | None:
    """None if it is switched off, not installed or out of reach, or the list is too long."""
    if os.environ.get("WILDTEXT_NO_ENCODER") or texts > MOST_EMBEDDED or not _is_installed():
        return None
    try:
        load_encoder(ENGLISH)
    except WildtextError as error:
        logger.warning("%s; the model will compare spellings only", error)
        return None
    return Encoder(ENGLISH)


def stored_encoder(name: str | None) -> Encoder | None:
    """A model's files cannot choose what is downloaded: only the default encoder is loaded."""
    if name is not None and not (name == ENGLISH and _is_installed()):
        raise WildtextError(
            f"this model needs the encoder {name}, which this install lacks; install the whole "
            "of wildtext, or build the model again with --no-encoder"
        )
    return None if name is None else Encoder(name)


def nearest_by_meaning(
    queries: Floats, vectors: Floats, sizes: Indices, count: int
) -> tuple[Indices, Indices]:
    """Pairs of a query and one of the `count` records with the nearest texts."""
    present = np.flatnonzero(sizes)
    starts, count, best = offsets_of(sizes)[present], min(count, len(present)), []
    for at in range(0, len(queries), _CHUNK):
        cosines = np.maximum.reduceat(queries[at : at + _CHUNK] @ vectors.T, starts, axis=1)
        best.append(np.argpartition(-cosines, count - 1, axis=1)[:, :count])
    return np.repeat(np.arange(len(queries)), count), present[np.concatenate(best).ravel()]


def _is_installed() -> bool:
    return find_spec("sentence_transformers") is not None
