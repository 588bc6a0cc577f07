"""Corresponding authors, journals, publishers, types and citations, in every layout."""

import pytest

from wildtext.papers.document_types import TYPES, document_type
from wildtext.papers.paper import new_paper
from wildtext.papers.reading import read_exports

SILENT_ON_CORRESPONDENCE = ("crossref", "datacite", "ieee", "pubmed", "wos.ris")


def papers_of(path):
    return sorted(read_exports(path).papers, key=lambda paper: paper.doi)


def test_journal_publisher_type_and_citations(layout, exports):
    paper = papers_of(exports / layout)[0]
    assert paper.journal.lower() == (
        "" if layout in ("datacite.json", "grobid") else "journal of invented examples"
    )
    has_no_publisher = layout.startswith(("dimensions", "grobid", "openalex", "pubmed"))
    assert paper.publisher.lower() == (
        "" if has_no_publisher else "ieee" if layout == "ieee.csv" else "example press"
    )
    assert paper.document_type == ("" if layout == "grobid" else "article")
    assert paper.citations == (None if layout.startswith(("grobid", "jats", "pubmed")) else 0)


def test_the_corresponding_author(layout, exports):
    paper = papers_of(exports / layout)[1]
    rows = [(author, address) for author in paper.authors for address in author.addresses]
    rows += [(None, address) for address in paper.untied]
    marks = [paper.corresponding(*row) for row in rows]
    if layout.startswith(SILENT_ON_CORRESPONDENCE):
        assert set(marks) == {None}
    else:
        assert marks == ["Cape Town" in address.text for _, address in rows]


def test_all_layouts_together_keep_the_fields(exports):
    paper = papers_of(exports)[1]
    assert [author.is_corresponding for author in paper.authors] == [False, True, False]
    assert (paper.document_type, paper.citations) == ("article", 0)
    assert paper.publisher


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Article; Proceedings Paper", "article"),
        ("Article; Early Access", "article"),
        ("Review; Book Chapter", "review"),
        ("Journal Article;Randomized Controlled Trial", "article"),
        ("Journal Article;Review", "review"),
        ("Comment;Letter", "letter"),
        ("Editorial Material", "editorial"),
        ("proceedings-article", "conference-paper"),
        ("Conference Abstract", "meeting-abstract"),
        ("Erratum", "correction"),
        ("Poetry", "other"),
        ("", ""),
        *((name, name) for name in TYPES),
    ],
)
def test_document_types(written, expected):
    assert document_type(written) == expected


@pytest.mark.parametrize(
    ("written", "count"),
    [
        ("12", 12),
        ("1234", 1234),
        ("1,234", 1234),
        ("1.000", 1000),
        ("12.0", 12),
        ("", None),
        ("NA", None),
    ],
)
def test_numbers_as_a_spreadsheet_saves_them(written, count):
    paper = new_paper("", "", [], citations=written, pmid=written)
    assert (paper.citations, paper.ids.get("pmid")) == (count, count and str(count))
