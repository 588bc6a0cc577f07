import csv
import io

import pytest
import xlsxwriter

from wildtext import WildtextError

RAW = "Authors (Raw Affiliation)"


def test_the_first_line_removed(sample, same_as):
    same_as("dimensions.csv", sample("dimensions.csv").partition("\n")[2])


def test_xlsx(sample, same_as):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(csv.reader(sample("dimensions.csv").splitlines(True))):
            sheet.write_row(number, 0, row)
    same_as("dimensions.csv", file.getvalue(), name=".xlsx")


def test_without_the_list_of_authors(edited, same_as):
    same_as("dimensions.csv", edited("dimensions.csv", ["Authors"]))


def test_parentheses_that_do_not_balance(read):
    raw = "Roe, Rae (Ray) (1) Univ A; Lab (B; C)); Doe, Jo (); Poe, Pat (Univ D (Oslo; Univ E)"
    found = read(f'Title,Authors,{RAW}\nA,"Roe, Rae (Ray); Doe, Jo; Poe, Pat","{raw}"\n')
    assert found.ties == [{1: ["1) Univ A", "Lab (B; C)"], 3: ["Univ D (Oslo", "Univ E"]}]


def test_a_paper_with_too_many_authors_to_list(edited, read):
    assert (
        read(edited("dimensions.csv", **dict.fromkeys(["Authors", RAW], lambda _: ""))).ties
        == [{}] * 5
    )


def test_years_that_a_spreadsheet_formatted_as_numbers(edited, same_as):
    same_as("dimensions.csv", edited("dimensions.csv", PubYear=lambda year: f"{int(year):,}"))


def test_an_export_of_no_records_says_so(sample, read):
    with pytest.raises(WildtextError, match="holds no records"):
        read("\n".join(sample("dimensions.csv").splitlines()[:2]))
