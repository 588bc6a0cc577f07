"""Answers kept from one batch to the next, in bounded memory."""

from collections import OrderedDict
from collections.abc import Callable, Sequence

from wildtext.matcher.results import Result

REMEMBERED_STRINGS = 50_000


class RecentResults:
    """Calls `match` only for the strings that are not among those most recently seen."""

    def __init__(
        self, match: Callable[[list[str]], list[Result]], size: int = REMEMBERED_STRINGS
    ) -> None:
        self._match = match
        self._size = size
        self._results: OrderedDict[str, Result] = OrderedDict()

    def __call__(self, texts: Sequence[str]) -> list[Result]:
        known = self._results
        new = [text for text in dict.fromkeys(texts) if text not in known]
        if new:
            known.update(zip(new, self._match(new), strict=True))
        results = [known[text] for text in texts]
        for text in texts:
            known.move_to_end(text)
        for text in new:
            if known[text].status == "too_long":
                del known[text]
        while len(known) > self._size:
            known.popitem(last=False)
        return results
