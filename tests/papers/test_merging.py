import random
from pathlib import Path

import pytest

from wildtext.papers.merging import merge
from wildtext.papers.paper import Address, Author, new_paper
from wildtext.papers.reading import read_exports
from wildtext.papers.sameness import title_key

TITLE = "Upward-falling pebbles on an invented island"
OTHER_TITLE = "Silent doorbells and the visitors they miss"
DOI = "10.5555/a"


def paper(title=TITLE, year="2024", author="Müller, Jo", listed=(), **fields):
    return new_paper(title, year, [Author(author, list(listed))] if author else [], **fields)


def from_separate_files(records):
    for number, record in enumerate(records):
        record.source_file = str(number)
    return merge(records)


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        (paper(doi="https://doi.org/10.5555/A"), paper("Steigende Kiesel", doi=DOI), "DOI"),
        (paper(doi=DOI), paper("Pebbles that rise on an invented isle", doi=DOI), "DOI"),
        (paper(doi=DOI), paper(f"{TITLE}: a field study", author="", doi=DOI), "DOI"),
        (paper(doi=DOI, scopus="1"), paper(doi=DOI, scopus="2"), "DOI"),
        (paper("A", pmid="1"), paper("B", author="Roe, R", pmid="1"), "PubMed id"),
        (paper(wos="1"), paper(TITLE.upper() + ".", "2023", "J. Mueller", doi=DOI), "title"),
        (paper(wos="1"), paper(f"{TITLE}; [Steigende Kiesel auf einer Insel]"), "title"),
        (paper(author="van der Berg, AB"), paper(author="Ann van der Berg"), "title"),
        (paper(journal="J INVENT EX"), paper(journal="Journal of Invented Examples"), "title"),
    ],
)
def test_the_same_paper(one, other, reason):
    papers, (merged,) = from_separate_files([one, other])
    assert papers == [merged.kept]
    assert merged.reason.startswith(f"same {reason}")
    assert merged.is_by_title == (reason == "title")


@pytest.mark.parametrize(
    "records",
    [
        [paper(doi=DOI), paper(doi="10.5555/b")],
        [paper("Abstract 1", doi=DOI, wos="1"), paper("Abstract 2", doi=DOI, wos="2")],
        [paper(doi=DOI, wos="1"), paper(OTHER_TITLE, doi=DOI, scopus="1")],
        [paper("Kiesel", doi=DOI, type="Meeting Abstract"), paper("Klingeln", doi=DOI)],
        [paper(doi=DOI, pmid="1"), paper(author="Roe, Rae", doi=DOI, pmid="2")],
        [paper(doi=DOI, wos="1"), paper(author="Roe, Rae", doi=DOI, scopus="2")],
        [paper(pmid="1"), paper(pmid="2")],
        [paper("Editorial"), paper("Editorial")],
        [paper(), paper(author="Roe, Jo")],
        [paper(author="Wang, Yi"), paper(author="Wang L.")],
        [paper(author="Wang, Yi"), paper(author="Wang, Yan")],
        [paper(author="van der Berg, Ann"), paper(author="van Dijk A.")],
        [paper(author=""), paper(author="")],
        [paper(), paper(year="2020")],
        [paper(f"{TITLE} [Part 1]"), paper(f"{TITLE} [Part 2]")],
        [paper(type="Conference Abstract"), paper(type="Article")],
        [paper(journal="Journal of Geology"), paper(journal="Journal of Zoology")],
    ],
)
def test_different_papers(records):
    assert from_separate_files(records) == (records, [])


@pytest.mark.parametrize(("folder", "count"), [("shared-doi", 2), ("plain-titles", 4)])
def test_different_papers_from_two_databases(folder, count):
    assert len(read_exports(Path(__file__).parent / "merging" / folder).papers) == count


def test_an_id_connects_two_records_through_a_third():
    records = [paper(doi=DOI), paper("B", pmid="1"), paper(doi=DOI, pmid="1")]
    papers, merges = from_separate_files(records)
    assert [each.ids for each in papers] == [{"doi": DOI, "pmid": "1"}]
    assert not any(each.is_by_title for each in merges)


def test_a_repeated_record_does_not_hide_a_merge_by_title():
    records = [paper(wos="1"), paper(wos="1"), paper(listed=[Address("Univ A")], doi=DOI)]
    assert [each.is_by_title for each in from_separate_files(records)[1]] == [True, True]


def test_many_abstracts_under_one_doi_each_merge_with_their_own():
    def abstracts(scheme):
        return [paper(f"Abstract {n}", doi=DOI, **{scheme: str(n)}) for n in range(100)]

    papers, merges = merge(abstracts("wos") + abstracts("scopus"))
    assert len(papers) == 100
    assert all(each.kept.title == each.dropped.title for each in merges)


def test_the_fullest_version_stays_and_gains_what_the_others_say():
    fuller = paper(listed=[Address("University A"), Address("Hospital B")], type="JOUR")
    asserting = paper(listed=[Address("University A.", ("grid.1.1",))], citations="3")
    author = Author("Mueller, J", [Address("Univ A")], is_corresponding=True)
    marking = new_paper(TITLE, "", [author], journal="J", type="Review", citations="7")
    (merged,), _ = from_separate_files([asserting, fuller, marking])
    assert merged.addresses == [("University A", ("grid.1.1",)), ("Hospital B", ())]
    assert [merged.corresponding(merged.authors[0], a) for a in merged.addresses] == [True, False]
    assert (merged.journal, merged.document_type, merged.citations) == ("J", "review", 7)


@pytest.mark.parametrize("seed", range(10))
def test_any_mix_of_exports_gives_each_paper_once(seed):
    """Papers share titles, authors and DOIs, and each database spells and omits in its own way."""
    pick = random.Random(seed)
    names = [("Wang", "Yi"), ("Wang", "Li"), ("van Dijk", "Ann"), ("van der Berg", "Ann")]
    titles = [TITLE, OTHER_TITLE, "Counting the echoes of an imaginary cave"]
    truth = [(title, *name) for title in titles for name in names]
    spellings = {"wos": "{0}, {1}", "scopus": "{0} {1[0]}.", "ieee": "{1[0]}. {0}"}
    records = []
    for number, (title, *name) in enumerate(truth):
        doi = pick.choice([f"10.5555/{number}", "10.5555/supplement"])
        for scheme in pick.choices(list(spellings), k=pick.randint(1, 4)):
            record = paper(
                pick.choice([title, title.upper(), f"{title}."]),
                pick.choice(["2023", "2024"]),
                spellings[scheme].format(*name),
                publisher=str(number),
                doi=pick.choice([doi, doi, ""]),
                **{scheme: str(number)},
            )
            record.source_file = scheme
            records.append(record)
    pick.shuffle(records)
    papers, merges = merge(records)
    assert sorted(int(each.publisher) for each in papers) == list(range(len(truth)))
    assert len(papers) + len(merges) == len(records)
    assert all(each.kept.publisher == each.dropped.publisher for each in merges)
    assert merge(papers) == (papers, [])


@pytest.mark.parametrize(
    ("ending", "is_translation"),
    [
        (" [沼泽中的蜗牛]", True),
        (" [Los caracoles]", True),
        ("; [Caracoles y [18F]FDG]; [Caracóis ao luar]", True),
        (" [Part 2]", False),
        (" [Part two]", False),
        (" [Letter]", False),
    ],
)
def test_a_translation_is_no_part_of_the_title_but_a_marker_is(ending, is_translation):
    title = "Snail navigation by moonlight"
    assert (title_key(title + ending) == title_key(title)) == is_translation
