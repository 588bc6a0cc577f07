import csv
import io
import re

import pytest
import xlsxwriter


def record(*lines):
    return "\n".join(["FN Thomson Reuters Web of Science™", "VR 1.0", "PT J", *lines, "ER", "EF"])


@pytest.fixture
def tab_rows(sample):
    return [line.split("\t") for line in sample("wos_tab.txt").splitlines()]


def test_59_columns_with_one_more_tab_on_each_record(tab_rows, same_as):
    dropped = {"C3", "FP", "DL", "D2", "EA", "WE", "PM", "OA", "HC", "HP", "U1", "U2"}
    kept = [index for index, tag in enumerate(tab_rows[0]) if tag not in dropped]
    header, *lines = ("\t".join(row[index] for index in kept) for row in tab_rows)
    assert len(kept) == 59
    text = "\ufeff" + header + "\r\n" + "".join(f"{line}\t\r\n" for line in lines)
    same_as("wos_tab.txt", text.encode("utf-16-le"))


def test_a_quote_is_an_ordinary_character(sample, read):
    found = read(sample("wos_tab.txt").replace("Moonlight", '"Moonlight').replace("ENGLAND", 'X"'))
    assert len(found.papers) == 5
    assert found.papers[0].title.startswith('"Moonlight')


@pytest.mark.parametrize("options", [{"delimiter": "\t"}, {"delimiter": "\t", "quoting": 1}, {}])
def test_saved_again_by_a_spreadsheet(tab_rows, same_as, options):
    csv.writer(text := io.StringIO(), **options).writerows(tab_rows)
    same_as("wos_tab.txt", text.getvalue())


def test_the_excel_export(tab_rows, same_as):
    names = {"AU": "Authors", "AF": "Author Full Names", "TI": "Article Title", "C1": "Addresses"}
    names |= {
        "C3": "Affiliations",
        "PY": "Publication Year",
        "DI": "DOI",
        "UT": "UT (Unique WOS ID)",
    }
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(
            [[names.get(t, f"Other {t}") for t in tab_rows[0]], *tab_rows[1:]]
        ):
            sheet.write_row(number, 0, row)
    same_as("wos_tab.txt", file.getvalue())


@pytest.mark.parametrize("layout", ["wos_plain.txt", "wos_tab.txt", "wos.bib"])
def test_reprint_author(layout, sample, same_as):
    same_as(
        layout,
        sample(layout).replace("corresponding", "reprint").replace("Corresponding", "Reprint"),
    )


@pytest.mark.parametrize("layout", ["wos_plain.txt", "wos_tab.txt"])
def test_older_papers_have_no_brackets(layout, sample, read):
    found = read(re.sub(r"\[.*?\] ", "", sample(layout)))
    assert found.ties == read(sample("wos.ris")).ties


def test_a_reprint_address_counts_only_where_the_list_lacks_it(read):
    names = ["AU ROE, R", "   DOE, J"]
    alone = record(*names, "RP DOE, J (reprint author), UNIV A,DEPT B,OSLO,NORWAY.", "UT 1")
    unmarked = record(
        *names, "C1 Univ C, Lyon, France.", "RP Roe, R, Univ A, Oslo, Norway.", "UT 2"
    )
    repeated = record(
        *names,
        "C1 Univ A, Oslo, Norway.",
        "RP Roe, R; Doe, J (corresponding author), Univ A, 1 High St, Oslo, Norway.",
    )
    assert read(alone, unmarked, repeated).ties == [
        {2: ["UNIV A,DEPT B,OSLO,NORWAY"]},
        {None: ["Univ C, Lyon, France"], 1: ["Univ A, Oslo, Norway"]},
        {None: ["Univ A, Oslo, Norway"]},
    ]


def test_names_spelled_otherwise_in_the_brackets_and_wrapped_lines(read):
    text = record(
        "AF Mueller, Jo A.",
        "   Roe, Rae",
        "C1 [Müller, Jo A; Roe,",
        "   R.] Univ A, Dept",
        "   B, Oslo, Norway.",
        "   [Nobody, N.] Univ C, Lyon, France.",
    )
    both = ["Univ A, Dept B, Oslo, Norway"]
    assert read(text).ties == [{None: ["Univ C, Lyon, France"], 1: both, 2: both}]


def test_older_bibtex_with_double_braces_and_no_names(read):
    text = r"""@article{ ISI:0001,
Author = {Roe, Jr., Rae and Doe, Jo},
Title = {{An {[}old] one}},
Year = {{1999}},
Affiliation = {{Roe, Rae, Jr., Texas A\&M Univ, College Stn, TX USA.
   Univ C, Dept D, Lyon, France.}},
DOI = {{10.5555/a\_b}},
}"""
    found = read(text)
    assert found.ties == [
        {None: ["Univ C, Dept D, Lyon, France"], 1: ["Texas A&M Univ, College Stn, TX USA"]}
    ]
    assert (found.papers[0].title, found.papers[0].doi) == ("An [old] one", "10.5555/a_b")


def marks(paper):
    return [[paper.corresponding(author, a) for a in author.addresses] for author in paper.authors]


@pytest.mark.parametrize(
    ("reprint", "expected"),
    [
        ("Wang, Y (corresponding author), Univ A, Hosp 2, 9 Low Rd, Oslo.", "010 0 0"),
        ("Wang, Y (corresponding author), Univ C, Lyon, France.", "000 1 0"),
        ("Wang, Y (corresponding author), Hosp B, 1 High St, Oslo, Norway.", "001 0 0"),
        ("Wang, Y; Roe, R (corresponding\n   author), Univ C, Lyon, France.", "000 1 1"),
        ("Roe, R (corresponding author), Inst D, Rome, Italy.", "000 0 01"),
        ("Roe, R (corresponding author), Univ A, Hosp 1, Oslo, Norway.", "000 0 01"),
        ("Rowe, R (corresponding author), Univ A, Hosp 1, Oslo, Norway.", "100 0 0"),
    ],
)
def test_the_reprint_address_marks_the_right_author_and_address(reprint, expected, read):
    text = record(
        "AU Wang, Y\n   Wang, Y\n   Roe, R",
        "AF Wang, Yi\n   Wang, Yan\n   Roe, Rae",
        "C1 [Wang, Yi] Univ A, Hosp 1, Oslo, Norway.",
        "   [Wang, Yi] Univ A, Hosp 2, Oslo, Norway.",
        "   [Wang, Yi] Med Sch, Hosp B, Oslo, Norway.",
        "   [Wang, Yan; Roe, Rae] Univ C, Dept E, Lyon, France.",
        f"RP {reprint}",
    )
    (paper,) = read(text).papers
    assert marks(paper) == [[mark == "1" for mark in author] for author in expected.split()]


def test_the_early_access_date_stands_in_for_the_year(read):
    assert read(record("TI A", "EA DEC 2025")).papers[0].year == "2025"


def test_reprint_addresses_past_the_limit_are_named(read):
    reprints = "; ".join(f"Roe, R (corresponding author), Univ {n}, Oslo." for n in range(201))
    found = read(record("AU Roe, R", f"RP {reprints}"))
    assert len(found.papers[0].correspondence) == 200
    assert "only 200 correspondence addresses are read" in found.damage[0]


def test_ris_from_a_reference_manager_that_kept_the_names(read):
    text = """TY  - JOUR
AD  - [Roe, Rae; Doe, Jo] Univ A, Oslo, Norway.
[Doe, Jo] Univ C, Lyon, France.
Doe, J (corresponding author), Univ C, 1 Rue Haute, Lyon, France.
AN  - WOS:1
AU  - Roe, R.
AU  - Doe, J.
ER  -
"""
    assert marks(read(text).papers[0]) == [[False], [False, True]]
