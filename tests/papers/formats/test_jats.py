import re

import pytest

from wildtext.papers.reading import read_exports


def article(*authors, inside="", after=""):
    people = "".join(f"<contrib><name><surname>A</surname></name>{a}</contrib>" for a in authors)
    group = f"<contrib-group>{people}{inside}</contrib-group>"
    return f"<article><front><article-meta>{group}{after}</article-meta></front></article>"


def without_prolog(text):
    return text[text.index("<article ") :]


def test_no_xml_declaration(sample, same_as):
    same_as("jats", without_prolog(sample("jats")))


def test_many_articles_in_a_set(sample, read, exports):
    articles = "".join(without_prolog(sample("jats", paper)) for paper in range(1, 6))
    found = read(f"<pmc-articleset>{articles}</pmc-articleset>")
    assert [p.authors for p in found.papers] == [
        p.authors for p in read_exports(exports / "jats").papers
    ]


@pytest.mark.parametrize("place", ["inside", "after"])
def test_an_address_that_nobody_cites_holds_for_every_author(read, place):
    found = read(article("", "", **{place: "<aff>Univ A</aff><aff>Univ B</aff>"}))
    assert found.ties == [{1: ["Univ A", "Univ B"], 2: ["Univ A", "Univ B"]}]


def test_an_editors_uncited_address_is_no_authors(read):
    editors = '<contrib-group><contrib contrib-type="editor"/><aff>Univ E</aff></contrib-group>'
    assert read(article("", inside="<aff>Univ A</aff>", after=editors)).ties == [{1: ["Univ A"]}]


def test_all_addresses_in_one_element(read):
    cites = [f'<xref ref-type="aff" rid="a"><sup>{label}</sup></xref>' for label in ("1", "1,2")]
    aff = '<aff id="a"><sup>1</sup>Univ A, 5<sup>th</sup> Ave; and <sup>2</sup>Univ B.</aff>'
    assert read(article(*cites, after=aff)).ties == [
        {1: ["Univ A, 5th Ave"], 2: ["Univ A, 5th Ave", "Univ B"]}
    ]


def test_fields_with_nothing_between_and_two_languages(read):
    english = "<institution>Univ A</institution><city>Oslo</city> <country>Norway</country>"
    both = f'<aff xml:lang="no">Uni</aff><aff>{english}</aff>'
    aff = f'<aff-alternatives id="a">{both}</aff-alternatives>'
    assert read(article('<xref rid="a"/>', after=aff)).ties == [{1: ["Univ A, Oslo, Norway"]}]


def test_a_reviewers_report_is_no_paper(sample, same_as):
    report = re.sub("<(/?)article>", r"<\1sub-article>", article("<aff>Univ R</aff>"))
    same_as("jats", sample("jats").replace("</article>", f"{report}</article>"))
