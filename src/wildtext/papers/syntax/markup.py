"""XML records, each parsed alone. No DTD is read, so nothing is fetched and no entity expands."""

import re
from collections.abc import Callable, Collection, Iterator
from html.entities import html5
from typing import TextIO

from lxml import etree
from lxml.etree import _Element as Element

from wildtext.papers.paper import Damage, Paper, Records
from wildtext.papers.syntax.text import split_records

__all__ = ["Element", "read_elements", "text_of", "text_parts"]

_NAMED_ENTITY = re.compile(r"&(?!#)(\w{1,32};)?")
_ATTRIBUTE = re.compile(r"""\s([a-z][a-z-]*)=["']([ -~]*?)["']""")
# A record is cut from the root that declares its prefixes.
_UNDECLARED_PREFIX = "NS_ERR_UNDEFINED_NAMESPACE"


def read_elements(
    text: TextIO, record_tag: str, read: Callable[[Element], Paper], part_tag: str | None = None
) -> Records:
    """Read each element whose name matches `record_tag`, or only its first `part_tag`.

    A part is given the attributes of its record.
    """
    part = re.compile(rf"<({part_tag or record_tag})[\s>]")
    for where, record in split_records(text, re.compile(rf"<(?:{record_tag})[\s>]")):
        opening = part.search(record)
        closing = opening and re.compile(rf"</{opening[1]}\s*>").search(record, opening.end())
        if not opening or not closing:
            yield Damage(where, "it is cut short")
            continue
        try:
            element = _parse(record[opening.start() : closing.end()])
        except ValueError as error:
            yield Damage(where, f"it is not valid XML ({error})")
        else:
            if part_tag:
                element.attrib.update(dict(_ATTRIBUTE.findall(record[:2000].partition(">")[0])))
            yield read(element)


def text_of(element: Element | None, without: Collection[str] = ()) -> str:
    return "" if element is None else " ".join("".join(text_parts(element, without)).split())


def text_parts(element: Element, without: Collection[str] = ()) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.tag not in without:
            yield from text_parts(child, without)
        yield child.tail or ""


def _parse(markup: str) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, recover=True, remove_comments=True, remove_pis=True
    )
    try:
        element = etree.fromstring(_NAMED_ENTITY.sub(_as_characters, markup), parser)
    except etree.XMLSyntaxError as error:
        raise ValueError(error.msg) from error
    for entry in parser.error_log.filter_from_fatals():
        if entry.type_name != _UNDECLARED_PREFIX:
            raise ValueError(entry.message.strip()[:100])
    return element


def _as_characters(entity: re.Match[str]) -> str:
    """The DTDs' names for letters, such as &uuml;, are HTML's. Any other stays as written."""
    if characters := html5.get(entity[1] or ""):
        return "".join(f"&#{ord(character)};" for character in characters)
    return "&amp;" + (entity[1] or "")
