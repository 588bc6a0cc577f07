"""Telling an export's format by its first bytes. `match` checks every file, so this is light."""

import re

_BLANK = b"\xef\xbb\xbf\xff\xfe \t\r\n"
_XML_ROOTS = {
    "pubmed_xml": rb"<Pubmed(?:ArticleSet|Article|BookArticle)[\s>]",
    "jats": rb"<article[\s>][^<]*+(?s:.{0,5000}?)<front[\s>]|<pmc-articleset[\s>]",
    "grobid": rb"<teiHeader[\s>]",
}
# A few lines of heading may come before the first record.
_TAGGED = {
    "web_of_science": rb"(?:FN .*\s+VR \d|PT [A-Z] *\s+[A-Z][A-Z0-9] )",
    "medline": rb"PMID ?- *\d",
    "ovid": rb"VN {1,2}- Ovid",
    "ris": rb"TY {1,2}- ",
    "bibtex": rb"[ \t]*@[A-Za-z]{3,20} ?\{[^=]{0,500}=",
}
_HEADING_BYTES = 4096
_TAB_HEADER = rb"(?:[A-Z][A-Z0-9]\t)*(?:PT|AU|TI)\t(?:[A-Z][A-Z0-9](?:\t|$|\n)){2}"
_JSON_MARKS = (
    rb'"message-type"\s*:\s*"work',
    rb'"(?:authorships|creators)"\s*:\s*\[',
    rb'"type"\s*:\s*"dois"',
    rb'"author"\s*:\s*\[\s*\{[^\]]{0,500}"(?:family|affiliation)"',
    rb'"(?:is-referenced-by-count|scholarly_citations_count|date_published_parts)"',
)


def is_export(start: bytes) -> bool:
    """Whether a file that starts so is a bibliographic export, and no ordinary table."""
    return export_format(start) not in (None, "other_json")


def ascii_start(start: bytes) -> bytes:
    """Every format's marks are ASCII, which UTF-16 spells with a zero between the letters."""
    return start.replace(b"\0", b"").lstrip(_BLANK)


def export_format(start: bytes) -> str | None:
    """None for a table, whose layout only its header can tell."""
    start = ascii_start(start)
    heading = start[:_HEADING_BYTES].replace(b"\r", b"\n")
    # Ovid numbers its records "<1>".
    if re.match(rb"<\D", start):
        return next(
            (name for name, root in _XML_ROOTS.items() if re.search(root, start[:20_000])), None
        )
    if re.match(rb'[\[\s]*+\{\s*"', heading):
        return "json" if any(re.search(mark, start) for mark in _JSON_MARKS) else "other_json"
    if re.match(_TAB_HEADER, heading):
        return "web_of_science_tabs"
    found = {name: re.search(rb"(?m)^" + mark, heading) for name, mark in _TAGGED.items()}
    return min(((mark.start(), name) for name, mark in found.items() if mark), default=(0, None))[1]
