"""Whether two exports are of the same shop. No export names its shop, so their products must tell.

A decision carries its platform, and a bottom-k sketch: the smallest hashes of the products.
"""

from bisect import bisect_right
from math import ceil

from wildtext.products.catalogue.identity import digest, identity_in, is_content_id
from wildtext.products.catalogue.labels import label_key
from wildtext.products.catalogue.listings import Export

_SIZE = 24
_DIGITS = 8
# The share of the smaller catalogue that must be in the other. One may be a part of the shop.
_LEAST_OVERLAP = 0.25


class CatalogueSample:
    def __init__(self, export: Export) -> None:
        self._platform = export.shop or "table"
        # A row's content changes with its price, so the title stands in for a missing id here.
        products = {
            label_key(one.title) if is_content_id(one.key) else identity_in(one.fingerprint)
            for one in export.listings
        }
        self._hashes = sorted({digest([product])[:_DIGITS] for product in products})

    def __str__(self) -> str:
        return f"{self._platform} {''.join(self._hashes[:_SIZE])}"

    def is_same_shop(self, written: str) -> bool:
        """True also where the two have too few products to tell."""
        platform, _, hashes = written.rpartition(" ")
        if platform not in (self._platform, ""):
            return False
        theirs = [hashes[at : at + _DIGITS] for at in range(0, len(hashes), _DIGITS)]
        ours = self._hashes
        if len(theirs) == _SIZE:
            ours = ours[: bisect_right(ours, theirs[-1])]
        compared = min(len(theirs), len(ours))
        needed = min(compared - 1, max(2, ceil(compared * _LEAST_OVERLAP)))
        return len(set(theirs).intersection(ours)) >= needed
