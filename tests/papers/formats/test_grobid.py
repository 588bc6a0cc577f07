import re


def test_authors_whose_affiliation_was_missed(sample, read):
    text = re.sub(r'(?s)<affiliation key="aff1">.*?</affiliation>', "", sample("grobid", 2))
    found = read(text)
    assert len(found.names[0]) == 3
    assert list(found.ties[0]) == [1, 3]


def test_an_affiliation_without_a_person_is_tied_to_nobody(sample, read):
    found = read(re.sub(r"<persName>.*Brown.*</persName>", "", sample("grobid", 2)))
    assert found.names == [["Rice, Placeholder", "Duke, Dummy X"]]
    assert "Cape Town" in found.ties[0][None][0]
