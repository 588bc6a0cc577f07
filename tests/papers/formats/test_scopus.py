import re

import pytest

ITEMS = "Authors with affiliations"


def with_comma(cell):
    return re.sub(r"(\w) ((?:[A-Z]\.)+)", r"\1, \2", cell)


@pytest.mark.parametrize("spell", [with_comma, str])
def test_csv_to_2022(edited, same_as, spell):
    changes = {"Authors": lambda cell: spell(cell).replace(";", ","), ITEMS: with_comma}
    found = same_as("scopus.csv", edited("scopus.csv", ["Author full names"], **changes))
    assert found.names[1] == [spell(name) for name in ("Rice P.", "Brown N.", "Duke D.X.")]


def test_no_author_name_available(edited, read):
    changes = dict.fromkeys(["Authors", ITEMS], lambda _: "[No author name available]")
    found = read(edited("scopus.csv", ["Author full names"], **changes))
    assert found.names == [[]] * 5
    assert len(found.ties[0][None]) == 2


def test_given_names_before_the_address(edited, same_as):
    changes = {ITEMS: lambda cell: re.sub(r" (?:[A-Z]\.)+", ", Some Name", cell)}
    same_as("scopus.csv", edited("scopus.csv", **changes))


def test_huge_reference_cells(edited, same_as):
    same_as("scopus.csv", edited("scopus.csv", References=lambda _: 'Roe R., "A title"; ' * 9000))


def test_either_column_of_addresses_may_be_left_out(edited, read):
    assert list(read(edited("scopus.csv", [ITEMS])).ties[0]) == [None]
    ties = read(edited("scopus.csv", ["Affiliations"])).ties[0]
    assert ties[2] == ["Department of Zoology, University of Otago, Dunedin, 9016, New Zealand"]


def test_one_address_inside_another_and_authors_without_any(read):
    text = f"""Authors,Title,Affiliations,{ITEMS}
"Roe R., Jr., Doe J., Poe P., Moe M.",A,"Univ A, Oslo; Lab B, Univ A, Oslo; R&amp;D; Inc, Lyon",\
"Roe, R., Jr., Lab B, Univ A, Oslo; Doe, J.; Poe, P., Univ A, Oslo, R&amp;D; Inc, Lyon; \
Moe, M., Univ A, Oslo"
"""
    assert read(text).ties == [
        {1: ["Lab B, Univ A, Oslo"], 3: ["Univ A, Oslo", "R&D", "Inc, Lyon"], 4: ["Univ A, Oslo"]}
    ]


def test_a_row_out_of_step_is_named(sample, read):
    found = read(sample("scopus.csv").replace('"Hiccups in', '"Hiccups","in'))
    assert len(found.papers) == 4
    assert "row 4: its cells are not under their columns" in found.damage[0]


def test_bibtex_to_2022(sample, same_as):
    text = sample("scopus.bib").replace("\t", "").replace(" = {", "={")
    extra = "funding_details={A},\nfunding_details={B},\nfunding_text 1={C},\naffiliation={"
    same_as("scopus.bib", text.replace("affiliations={", extra))


def test_bibtex_with_a_broken_entity(sample, same_as):
    same_as("scopus.bib", sample("scopus.bib").replace("Electrical &", "Electrical & amp;"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Forty snails", "Forty { snails"),
        ("Forty snails", "Forty } snails"),
        ("{Rice2", '{O"Rice, Jr.2'),
    ],
)
def test_bibtex_that_bibtex_would_refuse(sample, same_as, old, new):
    same_as("scopus.bib", sample("scopus.bib").replace(old, new))


def test_bibtex_accents(sample, same_as):
    text = (
        sample("scopus.bib").replace("ü", r"{\"u}").replace("ã", r"\~{a}").replace("í", r"{\'\i}")
    )
    same_as("scopus.bib", text)


def test_ris_with_several_notes(sample, same_as):
    same_as(
        "scopus.ris", sample("scopus.ris").replace("; Cited By: 0; ", "\nN1  - Cited By :0\nN1  - ")
    )


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("R. Roe; Clinic of Surgery, Hospital B, Oslo, 1 High St, Norway; email: r@b.no", "01 0"),
        ("Roe, R.; Department of Physics, University of OsloNorway; email: r@b.no", "10 0"),
        ("Roe, R.email: r@b.no", "11 0"),
        ("R. Roe; Hospital B; Oslo; email: r@b.no; J.-P. van Doe; email: j@a.no", "01 1"),
    ],
)
def test_the_correspondence_address_marks_the_right_address(field, expected, read):
    first, second = "Department of Physics, University of Oslo, Norway", "Hospital B, Oslo, Norway"
    text = f"""Authors,Title,Affiliations,{ITEMS},Correspondence Address,Cited by
"Roe R.; van Doe J.-P.",A,"{first}; {second}; Inst C",\
"Roe R., {first}, {second}; van Doe J.-P., Inst C","{field}",
"""
    (paper,) = read(text).papers
    found = [[paper.corresponding(each, a) for a in each.addresses] for each in paper.authors]
    assert found == [[mark == "1" for mark in author] for author in expected.split()]
    assert paper.citations == 0


def test_a_correspondence_address_is_never_an_authors_address(edited, read):
    assert read(edited("scopus.csv", ["Affiliations", ITEMS])).ties == [{}] * 5
