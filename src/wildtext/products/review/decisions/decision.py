"""One decision: the product as the person saw it, and what they chose."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from wildtext.common.errors import WildtextError
from wildtext.products.catalogue.labels import label_key

_WORDS = {"accept": "accept", "yes": "accept", "y": "accept", "change": "change"}
_WORDS |= {"reject": "reject", "no": "reject", "n": "reject"}


@dataclass(frozen=True)
class Decision:
    product_key: str
    product_title: str
    # The category in question; empty where the product had none.
    judged_label: str
    # "accept" or "change" puts `new_label` in its place, and "reject" keeps it.
    decision: str
    new_label: str
    # The audit's columns, as options.
    read_with: str = ""
    # All the categories that the product had.
    categories: str = ""
    # See `catalogue.identity`. Empty in a migrated decision whose product has not been seen since.
    product_fingerprint: str = ""
    # A sample of the catalogue's products, which tells one shop's decisions from another's.
    catalogue: str = ""

    def __post_init__(self) -> None:
        if self.decision not in _WORDS.values():
            word = self.decision[:40]
            raise WildtextError(f"the decision {word!r} is not accept, reject or change")
        if self.decision != "reject" and not self.new_label.strip():
            raise WildtextError(f"'{self.decision}' needs a category in the column new_label")

    @property
    def subject(self) -> Hashable:
        product = self.product_fingerprint or (self.product_key, self.product_title)
        return self.catalogue, product, label_key(self.judged_label), self.read_with

    @property
    def moves(self) -> bool:
        return self.decision != "reject"


def typed_choice(cells: Mapping[str, str]) -> tuple[str, str]:
    """The decision and the new category, from a row that a person filled in."""
    word = _WORDS.get(cells["decision"].lower(), cells["decision"])
    suggested = cells.get("suggested_label", "") if word == "accept" else ""
    return word, "" if word == "reject" else cells.get("new_label") or suggested
