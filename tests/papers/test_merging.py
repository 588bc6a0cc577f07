import pytest

from wildtext.papers.merging import merge
from wildtext.papers.paper import Address, Author, new_paper

TITLE = "Upward-falling pebbles on an invented island"


def paper(title=TITLE, year="2024", author="Müller, Jo", listed=(), **ids):
    return new_paper(title, year, [Author(author, list(listed))], **ids)


@pytest.mark.parametrize(
    "records",
    [
        [paper(doi="https://doi.org/10.5555/A"), paper("Translated", doi="10.5555/a")],
        [paper(doi="10.5555/a", scopus="1"), paper(doi="10.5555/a", scopus="2")],
        [paper(wos="1"), paper(TITLE.upper() + ".", "2023", "J. Mueller", doi="10.5555/a")],
        [paper("A", doi="10.5555/a"), paper("B", pmid="1"), paper("C", doi="10.5555/a", pmid="1")],
    ],
)
def test_the_same_paper(records):
    assert [each.doi for each in merge(records)[0]] == ["10.5555/a"]


@pytest.mark.parametrize(
    "records",
    [
        [paper(doi="10.5555/a"), paper(doi="10.5555/b")],
        [
            paper("Abstract 1", doi="10.5555/a", wos="1"),
            paper("Abstract 2", doi="10.5555/a", wos="2"),
        ],
        [paper(pmid="1"), paper(pmid="2")],
        [paper("Editorial"), paper("Editorial")],
        [paper(), paper(author="Roe, Jo")],
        [paper(), paper(year="2020")],
    ],
)
def test_different_papers(records):
    assert len(merge(records)[0]) == 2


def test_many_abstracts_under_one_doi_each_merge_with_their_own():
    def abstracts():
        return [paper(f"Abstract {n}", doi="10.5555/a", wos=str(n)) for n in range(100)]

    assert len(merge(abstracts() + abstracts())[0]) == 100


def test_the_fullest_version_stays_and_gains_asserted_ids():
    fuller = paper(listed=[Address("Univ A"), Address("Univ B")])
    (merged,), _ = merge([paper(listed=[Address("Univ A.", ("grid.1.1",))]), fuller, paper()])
    assert merged.addresses == [("Univ A", ("grid.1.1",)), ("Univ B", ())]
