"""A Google Merchant feed in RSS or Atom, as a table that remembers where each cell came from."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat
from xml.sax.saxutils import escape

from wildtext.common.tables import InputFile
from wildtext.common.tables.limits import MAX_COLUMNS
from wildtext.products.shops.sheet import Sheet

MAX_DEPTH = 32

_REFERENCES = "xmlcharrefreplace"
_ITEMS = ("item", "entry")
_OTHER_THAN_UTF8 = re.compile(r"""\s*<\?xml[^>]*encoding=["'](?!utf-?8)""", re.IGNORECASE)
_START_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>""")
# Atom's own names for what RSS calls a description.
_COLUMN_OF = {"summary": "description"}


@dataclass(slots=True)
class _Element:
    tag: str
    start: int
    end: int = 0
    texts: list[str] = field(default_factory=list)


@dataclass(slots=True)
class _Item:
    elements: dict[str, list[_Element]] = field(default_factory=dict)
    closing_tag: int = 0


def is_feed(start: bytes) -> bool:
    opening = start[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return opening.startswith((b"<?xml", b"<rss", b"<feed", b"<!DOCTYPE rss", b"<!--"))


class Feed:
    """Entities are refused, and nothing is fetched."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        text = file.text().read()
        # The declaration must come first, though many shops print a blank line before it.
        self._lead = text[: len(text) - len(text.lstrip())]
        self._source = text.lstrip().encode()
        self._items: list[_Item] = []
        self._tags: dict[str, str] = {}
        self._parse()
        if not self._items:
            raise file.error("this XML is no Google Merchant feed: it has no <item> or <entry>")

    def sheet(self) -> Sheet:
        rows = [[_cell(name, item.elements) for name in self._tags] for item in self._items]
        return Sheet(list(self._tags), rows)

    def rewritten(self, column: str, values: dict[int, list[str]]) -> bytes:
        """The file, with one element for each value in place of those that these rows had."""
        # Character references, such as &#233;, are safe in whatever encoding the feed declares.
        alphabet = (
            "ascii" if _OTHER_THAN_UTF8.match(self._source[:200].decode("latin-1")) else "utf-8"
        )
        pieces, done = [], 0
        for row, texts in sorted(values.items()):
            item = self._items[row]
            old = item.elements.get(column) or [
                _Element(self._tags[column], item.closing_tag, item.closing_tag)
            ]
            new = "".join(f"<{old[0].tag}>{escape(text)}</{old[0].tag}>" for text in texts)
            for element in old:
                pieces += [self._source[done : element.start], new.encode(alphabet, _REFERENCES)]
                new, done = "", element.end
        text = self._lead + b"".join([*pieces, self._source[done:]]).decode()
        return self._file.mark + text.encode(self._file.encoding, _REFERENCES)

    def _parse(self) -> None:
        parser = expat.ParserCreate("utf-8")
        open_tags: list[str] = []
        item_depth: int | None = None
        element: _Element | None = None

        def start(tag: str, _: object) -> None:
            nonlocal item_depth, element
            open_tags.append(tag)
            name = tag.rpartition(":")[2]
            if item_depth is None and name in _ITEMS:
                item_depth = len(open_tags)
                self._items.append(_Item())
            elif item_depth == len(open_tags) - 1:
                name, element = _COLUMN_OF.get(name, name), _Element(tag, parser.CurrentByteIndex)
                self._items[-1].elements.setdefault(name, []).append(element)
                self._tags.setdefault(name, tag)
            elif element and "".join(element.texts[-2:]).strip():
                element.texts.append(" ")
            if len(open_tags) > MAX_DEPTH or len(self._tags) > MAX_COLUMNS:
                limit = f"{MAX_DEPTH} levels and {MAX_COLUMNS:,} kinds of element"
                raise self._file.error(f"a feed may have up to {limit}")

        def end(_: str) -> None:
            nonlocal item_depth, element
            if item_depth == len(open_tags):
                item_depth, self._items[-1].closing_tag = None, parser.CurrentByteIndex
            elif element and item_depth == len(open_tags) - 1:
                element.end, element = self._end_of(element, parser.CurrentByteIndex), None
            open_tags.pop()

        def characters(text: str) -> None:
            if element:
                element.texts.append(text)

        def refuse_entity(*_: object) -> None:
            raise self._file.error("it declares XML entities, which a feed does not need")

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = characters
        parser.EntityDeclHandler = refuse_entity
        try:
            parser.Parse(self._source, True)
        except expat.ExpatError as error:
            raise self._file.error(f"the XML is damaged: {error}") from error

    def _end_of(self, element: _Element, closing_tag: int) -> int:
        opening = _START_TAG.match(self._source, element.start)
        if opening and opening[0].endswith(b"/>"):
            return opening.end()
        return self._source.index(b">", closing_tag) + 1


def _cell(name: str, elements: dict[str, list[_Element]]) -> str:
    """Repeated elements are joined by commas. <g:id> and <g:title> override Atom's own."""
    found = elements.get(name, [])
    found = [element for element in found if ":" in element.tag] or found
    return ",".join(filter(None, ("".join(element.texts).strip() for element in found)))
