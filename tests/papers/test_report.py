import pytest

from wildtext.papers import match_papers, write_report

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
    assert page.locator("td").last.inner_text() == MARKUP
    assert page.evaluate("document.documentElement.scrollWidth") <= 420


def test_papers_without_years_or_addresses(papers, tmp_path):
    write_report(papers[papers["status"] == "empty"].assign(year=""), tmp_path / "report.html")
    assert "No address was matched" in (tmp_path / "report.html").read_text()
