"""Find wrong labels from held-out predictions. Arrays go in and out, so any model fits."""

from wildtext.common.label_issues.evidence import Context, Evidence, gather_evidence
from wildtext.common.label_issues.noise import NoiseMatrix
from wildtext.common.label_issues.probabilities import ClassProbabilities, posterior
from wildtext.common.label_issues.ranking import FLAG_ABOVE, LabelIssues, find_label_issues

__all__ = [
    "FLAG_ABOVE",
    "ClassProbabilities",
    "Context",
    "Evidence",
    "LabelIssues",
    "NoiseMatrix",
    "find_label_issues",
    "gather_evidence",
    "posterior",
]
