"""Records of tagged lines, such as "TI  - A title": RIS, and Ovid's own format."""

import re

# OpenAlex has written the tags DOI and URL, and a single space before the dash.
_TAG = re.compile(r"\n([A-Z][A-Z0-9]|DOI|URL) {1,2}-(?: |(?=\n)|$)")


class Tags:
    """A record's fields, up to its ER. A line without a tag continues the field above it."""

    def __init__(self, record: str) -> None:
        _, *parts = _TAG.split(record)
        self.is_closed = "ER" in parts[::2]
        end = 2 * parts[::2].index("ER") if self.is_closed else len(parts)
        self.in_order = list(zip(parts[:end:2], parts[1:end:2], strict=True))
        self._values: dict[str, list[str]] = {}
        for tag, value in self.in_order:
            if value := value.strip():
                self._values.setdefault(tag, []).append(value)

    def first(self, *tags: str) -> str:
        """The first value of the first of these tags that is present, or ""."""
        return next((self._values[tag][0] for tag in tags if tag in self._values), "")

    def joined(self, *tags: str) -> str:
        return "; ".join(self.lines(*tags))

    def lines(self, *tags: str) -> list[str]:
        """Every line under these tags. Reference managers tag only the first of a list."""
        values = (value for tag in tags for value in self._values.get(tag, ()))
        return [line for value in values for each in value.split("\n") if (line := each.strip())]
