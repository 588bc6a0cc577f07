import shutil

import pytest

from wildtext.common.tables import open_table
from wildtext.matcher.tables.columns import read_corrections

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

MARKUP = '<img src=x onerror="document.title=1"><b>marked</b> marked'


@pytest.fixture(scope="module")
def browser():
    installed = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    if (program := next(installed, None)) is None:
        pytest.skip("no Chromium or Chrome is installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, url):
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(url)
    yield page
    page.close()
    assert errors == []
    assert all(request.removeprefix("blob:").startswith(url) for request in requests)


def paste(page, *lines):
    page.fill("#strings", "\n".join(lines))
    page.get_by_role("button", name="Match", exact=True).click()


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return started.value.path()


def rows_in(path):
    with open_table(path) as table:
        return [dict(zip(table.columns, row, strict=True)) for row in table]


def test_doubtful_rows_come_first_and_choices_reach_both_downloads(page, records):
    alder, birch = records["alder"]["id"], records["birch"]["id"]
    paste(page, "at alder", "=who knows", "alder? é", "at alder", "closed?")
    rows = page.locator(".row")
    expect(rows.locator(".text")).to_have_text(["alder? é", "closed?", "=who knows", "at alder"])
    expect(rows.last.locator("mark")).to_have_text("alder")
    expect(rows.first.locator(".confidence")).to_have_text(["51%", "30%"])
    expect(rows.last.locator(".country")).to_have_text("Oslo, Norway")

    rows.first.get_by_label("Alder University").uncheck()
    rows.first.get_by_label("Birch Institute").check()
    rows.nth(1).get_by_role("button", name="None").click()
    rows.nth(2).get_by_role("searchbox").fill("ald")
    rows.nth(2).get_by_role("button", name="Alder University (Oslo, Norway)").click()
    rows.last.get_by_role("button", name="None").click()
    rows.last.get_by_role("button", name="Undo").click()
    expect(page.locator("#summary")).to_have_text("Rows 5 · to check 0 · reviewed 3")

    for button in ("Result as CSV", "Result as xlsx"):
        found = [row["match_id"] for row in rows_in(download(page, button))]
        assert found == [alder, alder, birch, alder, ""]
    corrections = read_corrections(download(page, "Corrections"))
    expected = {"alder? é": [birch], "closed?": [], "=who knows": [alder]}
    assert corrections.items() >= expected.items() and "at alder" not in corrections


def test_markup_in_strings_and_names_is_shown_as_text(page):
    paste(page, MARKUP)
    expect(page.locator(".text")).to_have_text(MARKUP)
    expect(page.locator(".name")).to_have_text("<img src=x onerror=alert(1)> Lab")
    assert page.locator("#rows img, #rows b").count() == 0


def test_a_dropped_file_keeps_its_columns_and_asks_which_to_match(page):
    content = "id;<b>who</b>;where\r\n007;Ann Lee;École alder\r\n".encode("cp1252")
    dropped = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "staff.csv"));
            return transfer;
        }""",
        list(content),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.get_by_role("status")).to_contain_text("Choose the column")
    page.select_option("#column", label="where")
    expect(page.locator(".text")).to_have_text("École alder")
    (row,) = rows_in(download(page, "Result as CSV"))
    assert (row["id"], row["<b>who</b>"], row["status"]) == ("007", "Ann Lee", "matched")


def test_a_long_file_is_sent_in_batches_and_a_bad_one_is_explained(page):
    def choose(name, content):
        page.set_input_files("#file", {"name": name, "mimeType": "", "buffer": content})

    choose("a.pdf", b"%PDF-1.7")
    expect(page.get_by_role("status")).to_contain_text("a.pdf: this is a document")
    choose("a.txt", "".join(f"alder {number}\n" for number in range(1100)).encode())
    expect(page.locator("#summary")).to_contain_text("Rows 1,100", timeout=30_000)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".row")).to_have_count(200)
