import pandas as pd
import pytest

from wildtext.papers import match_papers, write_report
from wildtext.papers.hierarchy import read_tops

MARKUP = '</text></svg><img src="x" onerror="document.title=1"><script>document.title=1</script>'


@pytest.fixture(scope="module")
def papers(exports, matcher):
    return match_papers(exports / "scopus.csv", matcher)


def test_the_page_in_a_browser(papers, tmp_path, browser):
    papers = papers.replace({"University of Otago": MARKUP})
    papers.loc[
        papers["match_name"] == "Aarhus University Hospital", ["affiliation", "match_id"]
    ] = MARKUP, ""
    write_report(papers, tmp_path / "report.html", damage=[MARKUP])
    page, requests = browser.new_page(viewport={"width": 420, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())

    assert requests == [page.url]
    assert page.title() == "Who wrote these 5 papers"
    assert page.locator("img, script").count() == 0
    assert page.locator("#institutions tbody tr").count() == 8
    assert MARKUP in page.locator("#institutions").inner_text()
    assert "New Zealand" in page.locator("#countries").inner_text()
    assert page.locator("#coverage td:nth-child(2)").all_inner_texts() == ["3", "1", "0", "1"]
    assert (page.locator("#ring circle").count(), page.locator("#ring path").count()) == (8, 4)
    assert page.locator("rect title").all_text_contents() == ["2024: 5"]
    assert page.locator("#unmatched ~ .scroll td").last.inner_text() == MARKUP
    assert page.evaluate("document.documentElement.scrollWidth") <= 420


def test_papers_without_years_or_addresses(papers, tmp_path):
    write_report(papers[papers["status"] == "empty"].assign(year=""), tmp_path / "report.html")
    assert "No address was matched" in (tmp_path / "report.html").read_text()


def test_the_units_of_a_leading_institution_and_the_tops_made_from_them(tmp_path, browser, matcher):
    rows = [
        ("1", "elm", "Elm", "elm", ""),
        ("1", "ward", MARKUP, "elm", "elm"),
        ("2", "lab", "=Lab", "elm", ""),
        ("3", "ward", MARKUP, "ward", "elm"),
        ("4", "ward", MARKUP, "ward", "elm"),
        ("4", "apart", MARKUP, "apart", ""),
    ]
    papers = pd.DataFrame(rows, columns=["paper", "match_id", "match_name", "top_id", "related_id"])
    papers = papers.assign(
        year="", affiliation="A", match_country="NO", top_name="", ror_release="v2.9"
    )
    papers.loc[5, "wildtext_answer"] = "matched text=0 confidence=1 ids=apart top_source=corrected"
    write_report(papers, tmp_path / "report.html")
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())

    assert "ROR v2.9" in page.inner_text("body")
    assert page.locator(".members td").all_inner_texts() == [
        *(MARKUP, "ward", "1", "2"),
        *("=Lab", "lab", "1", "0"),
    ]
    with page.expect_download() as download:
        page.click("#save-tops")
    tops = download.value.path()
    assert read_tops(tops, matcher) == {"apart": "apart"}
    text = tops.read_text("utf-8").replace("ward,auto", "ward,elm").replace("auto,'=Lab", ",Lab")
    tops.write_text(text, "utf-8")
    assert read_tops(tops, matcher) == {"apart": "apart", "lab": "lab", "ward": "elm"}


def test_the_report_names_merges_and_skipped_files_and_an_address_once(exports, matcher, tmp_path):
    (tmp_path / "notes.txt").write_text("Ask Bo")
    papers = match_papers([exports / "scopus.csv", exports / "wos.ris", tmp_path], matcher)
    papers.loc[papers["status"] == "empty", "affiliation"] = "Garden Shed"
    papers.loc[len(papers)] = papers.iloc[-1].to_dict() | {"affiliation": "GARDEN  SHED"}
    write_report(papers, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "5 record(s) were taken for a paper" in page
    assert "notes.txt" in page
    assert page.lower().count("garden") == 1
