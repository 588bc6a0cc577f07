"""What a review learns as it goes: mistakes come in groups, so each answer bears on others."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.feature_extraction import FeatureHasher

from wildtext.products.arrays import Floats
from wildtext.products.auditing.share import log_odds
from wildtext.products.catalogue.labels import stems
from wildtext.products.review.suspects import Suspect

# Prior standard deviations, in log odds, of what is shared by a shop's products, by a category's,
# by those of a category that have the same rival, and by those that have the same words.
_SHOP, _CATEGORY, _MOVE, _WORDS = 0.7, 1.0, 1.0, 2.5
# The latest so many, since the time grows with their cube.
_MOST_ANSWERS = 600
_NEWTON_STEPS = 8


def group_suspects(products: Sequence[Suspect]) -> list[int]:
    """For each product, the position of the first one of its group.

    A group is the products that need a look, are filed alike and have the same suggestion. A
    suggestion for a product without a category is grouped only if it is sure.
    """
    first: dict[tuple[str, str, bool], int] = {}
    return [
        first.setdefault((one.category, one.suggestion, one.flagged), place)
        if one.flagged or one.is_sure
        else place
        for place, one in enumerate(products)
    ]


class Reranker:
    """Logistic regression with random effects, whose offset is the audit's own log odds."""

    def __init__(self, products: Sequence[Suspect]) -> None:
        self._suspicion = np.array([one.suspicion for one in products])
        size = min(2**20, 200 * (len(products) + 100))
        self._effects: sparse.csr_matrix = FeatureHasher(size).transform(map(_effects, products))

    def suspicion(self, answers: Mapping[int, bool]) -> Floats:
        """Each product's suspicion, given whether those at some positions were wrong."""
        asked = [place for place in answers if self._suspicion[place] > 0][-_MOST_ANSWERS:]
        if not asked:
            return self._suspicion
        wrong, offsets = np.array([answers[place] for place in asked]), log_odds(self._suspicion)
        known = self._effects[asked]
        kernel, dual = (known @ known.T).toarray(), np.zeros(len(asked))
        # The posterior mode, in the dual. The curvature's floor keeps a step from overshooting.
        for _ in range(_NEWTON_STEPS):
            chances = expit(offsets[asked] + kernel @ dual)
            curvature = np.maximum(chances * (1 - chances), 0.05)
            hessian = np.eye(len(asked)) + curvature[:, None] * kernel
            dual += np.linalg.solve(hessian, wrong - chances - dual)
        return expit(offsets + self._effects @ (known.T @ dual)) * (self._suspicion > 0)


def _effects(product: Suspect) -> dict[str, float]:
    category, said = product.category, {word for word in stems(product.title) if word.isalpha()}
    shared = {"": _SHOP, f"{category}\n": _CATEGORY, f"{category}\n>{product.rival}": _MOVE}
    return shared | {f"{category}\n{word}": _WORDS / len(said) ** 0.5 for word in said}
