"""Rank a catalogue's rows by how likely their category is to be wrong."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from wildtext.products.arrays import Floats, Integers, Mask, largest
from wildtext.products.catalogue import Catalogue
from wildtext.products.embeddings import DEFAULT_ENCODER, embedder
from wildtext.products.robust.settings import RobustSettings
from wildtext.products.robust.training import train_robust

FLAG_ABOVE = 0.5


@dataclass(frozen=True)
class Audit:
    """A verdict on each row, in the order given.

    A row with no title or no label cannot be judged: its suspicion is 0. With a title, it still
    gets a suggestion; without, None.
    """

    suspicion: Floats
    suggested_labels: list[Any]
    # The estimated share of wrong labels among the rows that could be judged.
    wrong_share: float

    @property
    def flagged(self) -> Mask:
        return self.suspicion > FLAG_ABOVE

    @property
    def ranking(self) -> Integers:
        """The rows' positions, most suspect first."""
        return largest(self.suspicion, len(self.suspicion))


def audit(
    titles: Iterable[Any],
    labels: Iterable[Any],
    *,
    encoder: str | None = DEFAULT_ENCODER,
    use_names: bool = True,
    random_state: int = 0,
) -> Audit:
    """Judge each label by models that saw neither its title nor any copy of it.

    `encoder=None` is the fast setting: n-grams alone, and nothing to download. `use_names=False`
    keeps the categories' names from counting as evidence.
    """
    return audit_catalogue(Catalogue.check(titles, labels), encoder, use_names, random_state)


def audit_catalogue(catalogue: Catalogue, encoder: str | None, use_names: bool, seed: int) -> Audit:
    embed = embedder(encoder)
    settings = RobustSettings(use_names=use_names)
    model, verdicts = train_robust(catalogue.products, embed, settings, seed)
    suspicion = np.zeros(len(catalogue.titles))
    suspicion[catalogue.complete] = verdicts.suspicion
    suggested = np.full(len(catalogue.titles), -1)
    suggested[catalogue.complete] = np.where(
        verdicts.suspicion > FLAG_ABOVE, verdicts.rivals, catalogue.products.labels
    )
    unlabelled = np.flatnonzero(catalogue.has_title & ~catalogue.complete)
    if len(unlabelled):
        titles = [catalogue.titles[row] for row in unlabelled]
        suggested[unlabelled] = model.predict(titles, embed).best()
    labels = [catalogue.classes[number] if number >= 0 else None for number in suggested]
    return Audit(suspicion, labels, float(verdicts.suspicion.mean()))
