"""The words of a string, as every word-based baseline sees them."""

import re

_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> list[str]:
    """Runs of letters and digits, in lower case. This also removes any query syntax."""
    return _WORD.findall(text.lower())
