import pytest
from playwright.sync_api import expect

from wildtext.common.tables import open_table
from wildtext.server.app import create_app
from wildtext.server.decisions import Decision, Decisions

MARKUP = '<img src=x onerror="document.title=1"><b>marked</b> marked'


@pytest.fixture
def start(matcher, serve, tmp_path):
    """Start a server, again if need be, on one file of decisions."""
    return lambda port=0, **options: serve(create_app(matcher, tmp_path / "kept", **options), port)


@pytest.fixture
def opened(page, start):
    with start() as url:
        page.goto(url)
        yield page


@pytest.fixture(scope="module")
def alder(records):
    return records["alder"]["id"]


@pytest.fixture(scope="module")
def birch(records):
    return records["birch"]["id"]


def paste(page, *lines):
    page.fill("#strings", "\n".join(lines))
    with page.expect_response("**/page/items"):
        page.get_by_role("button", name="Match", exact=True).click()
    expect(page.locator("#review")).to_be_visible()


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    with open_table(started.value.path(), header=True) as table:
        return [dict(zip(table.columns, row, strict=True)) for row in table]


def corrections(page):
    return {row["text"].lstrip("'"): row["ids"] for row in download(page, "Corrections")}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_one_key_makes_a_decision_and_it_reaches_every_download(opened, alder, birch):
    page = opened
    paste(page, "at alder", "=who knows", "alder? é", "at alder", "closed?", "alder? 2", "alder? 3")
    rows = page.locator(".row")
    order = ["alder? é", "closed?", "alder? 2", "alder? 3", "=who knows", "at alder"]
    expect(rows.locator(".text")).to_have_text(order)
    expect(rows.last.locator("mark")).to_have_text("alder")
    expect(rows.first.locator(".confidence")).to_have_text(["51%", "30%"])
    expect(rows.last.locator(".place")).to_have_text("Oslo, Norway")

    press(page, "2", "n", "n", "z", "Enter", "Shift+Digit2", "Enter", "/", "a", "l", "Enter")
    expect(page.locator("#summary")).to_have_text("Rows 7 · to check 0 · reviewed 5")

    both = f"{alder}|{birch}"
    for button in ("Result as CSV", "Result as xlsx"):
        result = download(page, button)
        assert [row["match_id"] for row in result] == [alder, alder, birch, alder, "", alder, both]
        assert [float(row["confidence"]) for row in result] == [0.999, 1, 1, 0.999, 1, 1, 1]
    assert corrections(page) == dict(zip(order, [birch, "none", alder, both, alder], strict=False))


def test_a_runner_up_replaces_the_match_and_a_double_click_decides_once(opened, alder, birch):
    paste(opened, "alder? 1", "alder? 2")
    rows = opened.locator(".row")
    rows.first.get_by_role("button", name="Confirm").dblclick()
    rows.last.get_by_role("button", name="Birch Institute").dblclick()
    assert corrections(opened) == {"alder? 1": alder, "alder? 2": birch}


def test_strings_that_one_correction_covers_are_one_row(opened):
    paste(opened, "Alder?", "ALDER?", "alder?  ")
    expect(opened.locator(".where")).to_have_text(["row 1 and 2 more"])
    press(opened, "n")
    assert [row["status"] for row in download(opened, "Result as CSV")] == ["none"] * 3


def test_a_review_survives_a_reload_a_restart_and_a_server_that_is_away(page, start, alder, birch):
    summary, message = page.locator("#summary"), page.get_by_role("status")
    with start() as url:
        page.goto(url)
        paste(page, *(f"alder? {number}" for number in range(30)))
        with page.expect_response("**/page/decision"):
            press(page, "2")
        page.reload()
        expect(summary).to_have_text("Rows 30 · to check 29 · reviewed 1")
    press(page, *["j"] * 25, "Enter")
    expect(message).to_contain_text("not saved yet: 1")
    expect(message).to_be_in_viewport(ratio=1)
    with start(int(url.rpartition(":")[2])):
        assert corrections(page) == {"alder? 0": birch, "alder? 26": alder}
        page.reload()
        expect(summary).to_have_text("Rows 30 · to check 28 · reviewed 2")


def test_the_next_review_asks_only_what_is_new_or_changed_and_adds_to_the_corrections(
    page, start, tmp_path, alder, birch
):
    earlier = Decisions(tmp_path / "kept", {})
    earlier.add(Decision(text="alder? same", ids=[birch], matched=[alder]))
    earlier.add(Decision(text="alder? now found", ids=[], matched=[]))
    earlier.add(Decision(text="alder? gone", ids=["lost"], matched=[alder]))
    with start(corrections={"alder? served": [], "elsewhere": [birch]}) as url:
        page.goto(url)
        paste(page, "alder? same", "alder? served", "alder? now found", "alder? gone", "alder? new")
        to_check = page.locator("[data-state=doubtful] .text")
        expect(to_check).to_have_text(["alder? gone", "alder? new", "alder? now found"])
        press(page, "Enter", "Enter", "1")
        assert corrections(page) == {
            "alder? served": "none",
            "elsewhere": birch,
            "alder? same": birch,
            **dict.fromkeys(["alder? gone", "alder? new", "alder? now found"], alder),
        }


def test_the_readers_notes_are_shown(opened):
    paste(opened, "affiliation,year", "alder,2020", "", "birch,2021")
    expect(opened.locator("#notes")).to_contain_text("blank row")


def test_markup_in_strings_and_names_is_shown_as_text(opened):
    page = opened
    paste(page, MARKUP)
    expect(page.locator(".text")).to_have_text(MARKUP)
    expect(page.locator(".name")).to_have_text("<img src=x onerror=alert(1)> Lab")
    assert page.locator("#rows img, #rows b").count() == 0


def test_a_dropped_file_keeps_its_columns_and_asks_which_to_match(opened):
    page = opened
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
    (row,) = download(page, "Result as CSV")
    assert (row["id"], row["<b>who</b>"], row["status"]) == ("007", "Ann Lee", "matched")


def test_a_long_file_is_sent_in_batches_and_a_bad_one_is_explained(opened):
    page = opened

    def choose(name, content):
        page.set_input_files("#file", {"name": name, "mimeType": "", "buffer": content})

    choose("a.pdf", b"%PDF-1.7")
    expect(page.get_by_role("status")).to_contain_text("a.pdf: this is a document")
    choose("a.txt", "".join(f"alder {number}\n" for number in range(1100)).encode())
    expect(page.locator("#summary")).to_contain_text("Rows 1,100", timeout=30_000)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".row")).to_have_count(200)
