"""JATS, the XML of publishers and PubMed Central, in its many house styles."""

from collections.abc import Iterator
from typing import TextIO

from wildtext.papers.paper import Address, Author, Paper, Records, addresses, new_paper
from wildtext.papers.syntax.markup import Element, read_elements, text_of

_AFFILIATIONS = ("aff", "aff-alternatives")
_NOT_ADDRESS = {"email", "ext-link", "fax", "fn", "institution-id", "label", "phone", "uri", "xref"}
_FIELDS = {
    "addr-line",
    "break",
    "city",
    "country",
    "institution",
    "named-content",
    "postal-code",
    "state",
}
_ID_TYPES = {"ror", "grid", "isni", "wikidata", "fundref", "doi", ""}
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_BOUNDARY = "\0"  # XML cannot hold this character
_MOST_SHARED = 100  # more addresses than this cannot all be every author's


def read(text: TextIO) -> Records:
    return read_elements(text, "article", _paper, part_tag="front")


def _paper(front: Element) -> Paper:
    meta = next(front.iterfind("article-meta"), front)
    authors, untied = _authors(meta)
    years = sorted(text_of(year) for year in meta.iterfind("pub-date/year"))
    return new_paper(
        text_of(meta.find("title-group/article-title"), ("xref", "fn")),
        " ".join(years),
        authors,
        untied,
        journal=text_of(front.find("journal-meta//journal-title")),
        publisher=text_of(front.find("journal-meta//publisher-name")),
        type=front.get("article-type", ""),
        doi=text_of(meta.find("article-id[@pub-id-type='doi']")),
        pmid=text_of(meta.find("article-id[@pub-id-type='pmid']")),
    )


def _authors(meta: Element) -> tuple[list[Author], list[Address]]:
    contributors = meta.findall("contrib-group/contrib")
    cited = {label for contributor in contributors for label in _labels(contributor)}
    given = {
        element: _labelled_addresses(element, cited)
        for element in meta.iter(*_AFFILIATIONS)
        if element.getparent().tag != "aff-alternatives"
    }
    by_id = {each.get("id"): element for element in given for each in element.iter(*_AFFILIATIONS)}
    by_label = {label: found for parts in given.values() for label, found in parts.items() if label}
    notes = {note.get("id") for note in meta.iter("corresp")}
    taken: set[Address] = set()
    authors: dict[Element, Author] = {}
    for contributor in contributors:
        own = [each for each in contributor.iter(*_AFFILIATIONS) if each in given]
        own += [by_id[id] for id in _references(contributor) if id in by_id]
        labels = _labels(contributor)
        found = [address for each in own for address in _chosen(given[each], labels)]
        found = found or [address for label in labels for address in by_label.get(label, ())]
        taken.update(found)
        if _is_author(contributor):
            marked = _is_corresponding(contributor, notes)
            authors[contributor] = Author(_name(contributor), list(dict.fromkeys(found)), marked)
    return list(authors.values()), _share_the_rest(meta, given, taken, authors)


def _share_the_rest(
    meta: Element,
    given: dict[Element, dict[str, list[Address]]],
    taken: set[Address],
    authors: dict[Element, Author],
) -> list[Address]:
    """An address that nobody cites holds for the authors of its group who cite none."""
    groups: dict[Element, list[Author]] = {meta: []}
    for contributor, author in authors.items():
        group = groups.setdefault(contributor.getparent(), [])
        if not author.addresses:
            group.append(author)
            groups[meta].append(author)
    untied = []
    for element, parts in given.items():
        found = [address for each in parts.values() for address in each if address not in taken]
        holder = next(element.iterancestors("contrib-group"), meta)
        if groups.get(holder) and len(given) <= _MOST_SHARED:
            for author in groups[holder]:
                author.addresses += found
        elif holder in groups:
            untied += found
    return untied


def _is_author(contributor: Element) -> bool:
    role = contributor.get("contrib-type") or contributor.getparent().get("content-type") or ""
    return "author" in role.lower() or role.lower() in ("", "presenter", "presenting", "speaker")


def _is_corresponding(contributor: Element, notes: set[str | None]) -> bool:
    """`notes` are the ids of the article's notes on correspondence."""
    return (
        contributor.get("corresp") == "yes"
        or contributor.find("xref[@ref-type='corresp']") is not None
        or not notes.isdisjoint(_references(contributor))
    )


def _name(contributor: Element) -> str:
    collaboration = contributor.find("collab")
    if collaboration is not None:
        return text_of(collaboration, ("contrib-group", "xref", "aff"))
    parts = (text_of(contributor.find(f".//{tag}")) for tag in ("surname", "given-names"))
    return ", ".join(filter(None, parts)) or text_of(contributor.find(".//string-name"))


def _references(contributor: Element) -> list[str]:
    return [
        id for each in contributor.iter("contrib", "xref") for id in each.get("rid", "").split()
    ]


def _labels(contributor: Element) -> list[str]:
    marks = [x for x in contributor.iterfind("xref") if x.get("ref-type", "aff") == "aff"]
    texts = map(text_of, [*marks, *contributor.iterfind("sup")])
    return [label for text in texts for label in text.replace(",", " ").split()]


def _chosen(parts: dict[str, list[Address]], labels: list[str]) -> list[Address]:
    cited = [parts[label] for label in labels if label in parts] or parts.values()
    return [address for found in cited for address in found]


def _labelled_addresses(element: Element, cited: set[str]) -> dict[str, list[Address]]:
    """Some publishers put all the addresses in one element, each after its label."""
    if element.tag == "aff-alternatives" and (versions := element.findall("aff")):
        element = next((v for v in versions if v.get(_LANGUAGE, "en")[:2] == "en"), versions[0])
    label, texts, ids = "", {"": [""]}, {"": list[str]()}
    begun = False
    for piece in _pieces(element):
        if isinstance(piece, str):
            texts[label].append(piece)
            begun = begun or bool(piece.strip().strip(_BOUNDARY))
        elif piece.tag == "institution-id":
            ids[label].append(text_of(piece))
        elif piece.tag == "label" or not begun or text_of(piece) in cited:
            label = text_of(piece)
            texts.setdefault(label, [])
            ids.setdefault(label, [])
        else:
            texts[label].append(text_of(piece))
    found = {label: addresses([_joined(each)], ids[label]) for label, each in texts.items()}
    return {label: each for label, each in found.items() if each}


def _pieces(element: Element) -> Iterator[str | Element]:
    """The text of an address, and among it the elements that may be labels or ids."""
    yield element.text or ""
    for child in element:
        if child.tag in ("label", "sup"):
            yield child
        elif child.tag == "institution-id":
            if child.get("institution-id-type", "").lower() in _ID_TYPES:
                yield child
        elif child.tag not in _NOT_ADDRESS:
            yield from _pieces(child)
            # Fields that follow each other with nothing between need a comma.
            if child.tag in _FIELDS and not (child.tail or "").strip():
                yield _BOUNDARY
        yield child.tail or ""


def _joined(pieces: list[str]) -> str:
    fields = (field.strip(",; ") for field in " ".join("".join(pieces).split()).split(_BOUNDARY))
    text = ", ".join(filter(None, fields)).replace(", .", ".")
    return text.removesuffix(" and").rstrip(",;. ")
