import re

import pytest

AUTHORS = ["FAU - Roe, Rae\nAU  - Roe R\n", "FAU - Doe, Jo\nAU  - Doe J\n"]


def test_without_the_space_that_ends_a_wrapped_line(sample, same_as):
    same_as("pubmed.nbib", sample("pubmed.nbib").replace(" \n", "\n"))


def test_a_bare_email_as_the_tail(sample, same_as):
    same_as("pubmed.nbib", re.sub(r"Electronic\s+address: ", "", sample("pubmed.nbib")))


@pytest.mark.parametrize(("place", "author"), [(0, 1), (1, 1), (2, 2)])
def test_older_records_with_a_single_address(read, place, author):
    fields = [*AUTHORS[:place], "AD  - Univ A, Oslo. roe@example.org\n", *AUTHORS[place:]]
    assert read("PMID- 1\n" + "".join(fields)).ties == [{author: ["Univ A, Oslo"]}]


def test_editors_and_investigators_are_no_authors(read):
    others = (
        "CN  - The Group\nFIR - Poe, P\nIR  - Poe P\nIRAD- Univ B\nFED - Moe, M\nAD  - Univ C\n"
    )
    found = read(f"PMID- 1\n{AUTHORS[0]}AD  - Univ A.\n{others}")
    assert (found.names, found.ties) == ([["Roe, Rae", "The Group"]], [{1: ["Univ A"]}])


def test_ids_in_the_tail(read):
    tail = "GRID: grid.5335.0. ISNI: 0000 0001\n      2188 5934"
    (paper,) = read(f"PMID- 1\n{AUTHORS[0]}AD  - Univ A. {tail}\n").papers
    assert paper.addresses == [("Univ A", ("grid.5335.0", "0000 0001 2188 5934"))]


def test_the_csv_has_no_addresses(read):
    found = read(
        'PMID,Title,Authors,Citation,First Author,Publication Year\n1,A,"Roe R, Doe J.",c,R,2020'
    )
    assert (found.names, found.ties) == ([["Roe R", "Doe J"]], [{}])


def test_a_book_chapter(read):
    address = "<AffiliationInfo><Affiliation>{}</Affiliation></AffiliationInfo>"
    author = "<Author><LastName>{}</LastName>" + address + "</Author>"
    found = read(
        "<PubmedArticleSet><PubmedBookArticle><BookDocument><PMID>1</PMID><Book>"
        "<BookTitle>Book</BookTitle><PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate>"
        f'<AuthorList Type="editors">{author.format("Poe", "Univ B")}</AuthorList></Book>'
        "<ArticleTitle>Chapter</ArticleTitle>"
        f'<AuthorList Type="authors">{author.format("Roe", "Univ A")}</AuthorList>'
        "</BookDocument></PubmedBookArticle></PubmedArticleSet>"
    )
    assert found.ties == [{1: ["Univ A"]}]
    assert (found.papers[0].title, found.papers[0].year) == ("Chapter", "1998")


def test_no_entity_expands_and_no_file_is_fetched(sample, read, tmp_path):
    (tmp_path / "other.txt").write_text("fetched")
    other = (tmp_path / "other.txt").as_uri()
    doctype = f'<!DOCTYPE a [<!ENTITY b "grown"><!ENTITY c SYSTEM "{other}">]>'
    text = re.sub("<!DOCTYPE.*?>", doctype, sample("pubmed.xml")).replace(
        "Moonlight", "&b;&c;&uuml;"
    )
    assert read(text).papers[0].title.startswith("&b;&c;ü navigation")
