"""What a person decided about each product: stored, and found again in a later export."""

from wildtext.products.review.decisions.decision import Decision
from wildtext.products.review.decisions.store import Review, decisions_beside, read_decisions
from wildtext.products.review.decisions.subjects import Found, Subjects

__all__ = ["Decision", "Found", "Review", "Subjects", "decisions_beside", "read_decisions"]
