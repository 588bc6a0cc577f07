"""Find wrong labels from held-out predictions. Arrays go in and out, so any model fits."""

from wildtext.common.label_issues.noise import NoiseMatrix
from wildtext.common.label_issues.probabilities import ClassProbabilities, posterior
from wildtext.common.label_issues.ranking import FLAG_ABOVE, find_label_issues

__all__ = ["FLAG_ABOVE", "ClassProbabilities", "NoiseMatrix", "find_label_issues", "posterior"]
