"""Whether two exports are of the same shop. No export names its shop, so their products must tell.

A decision carries a bottom-k sketch of its catalogue: the smallest hashes of the products.
"""

from bisect import bisect_right
from collections.abc import Iterable
from math import ceil

from wildtext.products.catalogue.identity import digest, identity_in, is_content_id
from wildtext.products.catalogue.labels import label_key
from wildtext.products.catalogue.listings import Listing

_SIZE = 24
_DIGITS = 8
# The share of the smaller catalogue that must be in the other. One may be a part of the shop.
_LEAST_OVERLAP = 0.25


class CatalogueSample:
    def __init__(self, listings: Iterable[Listing]) -> None:
        # A row's content changes with its price, so the title stands in for a missing id here.
        products = {
            label_key(one.title) if is_content_id(one.key) else identity_in(one.fingerprint)
            for one in listings
        }
        self._hashes = sorted({digest([product])[:_DIGITS] for product in products})

    def __str__(self) -> str:
        return "c" + "".join(self._hashes[:_SIZE])

    def is_same_shop(self, written: str) -> bool:
        """True also where the two have too few products to tell."""
        theirs = [written[at : at + _DIGITS] for at in range(1, len(written), _DIGITS)]
        ours = self._hashes
        if len(theirs) == _SIZE:
            ours = ours[: bisect_right(ours, theirs[-1])]
        compared = min(len(theirs), len(ours))
        needed = min(compared - 1, max(2, ceil(compared * _LEAST_OVERLAP)))
        return len(set(theirs).intersection(ours)) >= needed
