"""From evidence to probabilities, and the share of labels that are wrong."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from wildtext.common.label_issues.probabilities import Floats

# A small set is taken to be like most: 1 wrong label in 20.
_PRIOR_WRONG, _PRIOR_EXAMPLES = 1, 20


def calibrate(log_bayes_factors: Floats) -> Floats:
    """Each label's chance of being wrong, under the share of wrong ones that fits all best."""
    factors = log_bayes_factors.astype(np.float64)

    def surplus(share: float) -> float:
        wrong = expit(factors + logit(share)).sum()
        return float((wrong + _PRIOR_WRONG) / (len(factors) + _PRIOR_EXAMPLES) - share)

    share = 0.5 if surplus(0.5) > 0 else brentq(surplus, 1e-9, 0.5)
    return expit(factors + logit(share))


def share_range(suspicion: Floats, counts: Floats) -> tuple[float, float]:
    share = float(np.average(suspicion, weights=counts))
    return share * 0.7, min(share * 1.4, 1)
