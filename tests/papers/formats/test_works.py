import json

import pytest

RECORDS = {
    "crossref.json": lambda page: page["message"]["items"],
    "datacite.json": lambda page: page["data"],
    "openalex.json": lambda page: page["results"],
}
ONE = {
    "crossref.json": lambda work: {"status": "ok", "message-type": "work", "message": work},
    "datacite.json": lambda work: {"data": work},
    "openalex.json": lambda work: work,
}


@pytest.fixture
def records(sample):
    return lambda layout: RECORDS[layout](json.loads(sample(layout)))


@pytest.mark.parametrize("layout", RECORDS)
def test_one_record_in_each_file(layout, records, same_as):
    same_as(layout, *(json.dumps(ONE[layout](work), indent=2) for work in records(layout)))


@pytest.mark.parametrize("layout", RECORDS)
def test_records_without_their_envelope(layout, records, same_as):
    same_as(layout, json.dumps(records(layout), indent=1))
    same_as(layout, "\n".join(map(json.dumps, records(layout))))
    same_as(layout, json.dumps({"items": records(layout)}))


def test_a_bad_line_costs_only_itself(records, read):
    lines = [json.dumps(work) for work in records("openalex.json")]
    found = read("\n".join([*lines[:2], lines[2][:99], *lines[3:], '{"error": "busy"}']))
    assert len(found.papers) == 4
    assert ["line 3" in found.damage[0], "line 6" in found.damage[1]] == [True, True]


def test_datacite_affiliations_as_plain_strings(records, same_as):
    works = records("datacite.json")
    for creator in (each for work in works for each in work["attributes"]["creators"]):
        creator["affiliation"] = [each["name"] for each in creator["affiliation"]]
    same_as("datacite.json", json.dumps({"data": works}))


def test_older_openalex_records_have_one_string(read):
    authorship = {"author": {"display_name": "R Roe"}, "raw_affiliation_string": "Univ A"}
    assert read(json.dumps({"doi": None, "authorships": [authorship]})).ties == [{1: ["Univ A"]}]


def test_a_list_of_authors_that_openalex_cut_is_named(sample, read):
    page = json.loads(sample("openalex.json"))
    page["results"][1]["is_authors_truncated"] = True
    (damage,) = read(json.dumps(page)).damage
    assert "(10.5555/invented.2024.002): OpenAlex lists only the first 100 authors" in damage


@pytest.mark.parametrize("wrap", [list, lambda works: {"results": 1, "data": works}])
def test_the_lens(wrap, read):
    guess = {"name": "Univ A", "ids": [{"type": "ror", "value": "000000000"}]}
    work = {
        "lens_id": "000-1",
        "title": "A",
        "year_published": 2024,
        "publication_type": "journal article",
        "publication_supplementary_type": ["review"],
        "external_ids": [{"type": "doi", "value": "10.5555/a"}],
        "source": {"title": "J", "publisher": "P"},
        "scholarly_citations_count": 3,
        "authors": [{"last_name": "Roe", "affiliations": [guess | {"name_original": "Lab, Oslo"}]}],
    }
    found = read(json.dumps(wrap([work])))
    (paper,) = found.papers
    assert (paper.addresses, found.damage) == ([("Lab, Oslo", ())], [])
    assert (paper.doi, paper.journal, paper.publisher) == ("10.5555/a", "J", "P")
    assert (paper.year, paper.document_type, paper.citations) == ("2024", "review", 3)
    work["authors"][0]["affiliations"] = [guess]
    assert "its own guess" in read(json.dumps(wrap([work]))).damage[0]
