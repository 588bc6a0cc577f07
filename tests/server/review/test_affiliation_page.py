import datetime
import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from wildtext import Matcher
from wildtext.cli.app import app as command_line
from wildtext.common.tables import Column, open_table, read_columns, table_writer
from wildtext.common.tables.grid import typed
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record
from wildtext.server.app import create_app

ALDER, BIRCH, CLOSED = (f"https://ror.org/0aaaaa{end}" for end in ("a01", "b02", "c03"))
MARKUP = '<img src=x onerror="document.title=1"><b>marked</b> marked'
PAPERS = Path(__file__).parents[2] / "papers"


@pytest.fixture
def start(matcher, serve, tmp_path):
    """Start a server, again if need be, on one file of decisions."""

    def running(port=0, model=matcher, **options):
        return serve(create_app(model, tmp_path / "kept.csv", **options), port)

    return running


@pytest.fixture
def user(person, start):
    with start() as url:
        person.page.goto(url)
        yield person


def crossref(*addresses):
    """An export with a paper for each (text, the publisher's id or None)."""
    works = [
        {
            "DOI": f"10.5555/{number}",
            "title": [f"Paper {number}"],
            "author": [
                {"family": "Lee", "affiliation": [{"name": text, "id": [{"id": id}] * bool(id)}]}
            ],
        }
        for number, (text, id) in enumerate(addresses)
    ]
    return json.dumps({"message-type": "work-list", "message": {"items": works}}).encode()


def test_one_key_makes_a_decision_and_it_reaches_every_download(user):
    user.paste("at alder", "=who knows", "alder? é", "at alder", "closed?", "alder? 2", "alder? 3")
    order = ["alder? é", "closed?", "alder? 2", "alder? 3", "=who knows", "at alder"]
    expect(user.rows.locator(".text")).to_have_text(order)
    expect(user.rows.last.locator("mark")).to_have_text("alder")
    expect(user.rows.first.locator(".confidence")).to_have_text(["51%", "30%"])
    expect(user.rows.last.locator(".place")).to_have_text("Oslo, Norway")

    user.press("2", "n", "n", "z", "Enter", "Shift+Digit2", "Enter")
    expect(user.summary).to_have_text("Rows 7 · to check 1 · reviewed 4")
    user.search("al", "Alder University")
    user.press("Enter")
    expect(user.summary).to_have_text("Rows 7 · to check 0 · reviewed 5")

    both = f"{ALDER}|{BIRCH}"
    for button in ("Result as CSV", "Result as xlsx"):
        result = user.download(button)
        assert [row["match_id"] for row in result] == [ALDER, ALDER, BIRCH, ALDER, "", ALDER, both]
    assert user.corrections() == dict(zip(order, [BIRCH, "none", ALDER, both, ALDER], strict=False))


def test_every_decision_can_be_made_by_mouse_and_a_double_click_decides_once(user):
    user.paste("alder? 1", "alder? 2", "alder? 3", "alder? 4")
    user.rows.nth(0).get_by_role("button", name="Confirm").dblclick()
    user.rows.nth(1).get_by_role("button", name="Birch Institute").dblclick()
    user.rows.nth(2).get_by_role("button", name="Add").dblclick()
    user.rows.nth(3).get_by_role("button", name="None").click()
    user.rows.nth(0).get_by_role("button", name="Clear").click()
    user.rows.nth(3).get_by_role("searchbox").fill("clo")
    user.page.get_by_role("button", name="Closed College").click()
    user.page.get_by_role("button", name="Undo").click()
    assert user.corrections() == {
        "alder? 2": BIRCH,
        "alder? 3": f"{ALDER}|{BIRCH}",
        "alder? 4": "none",
    }


def test_a_search_adds_or_replaces_one_institution(user):
    user.paste("alder 1", "alder 2", "alder birch", "birch alder")
    user.page.select_option("#order", "input")
    for keys in (["Enter"], ["Shift+Enter", "j"], ["Enter", "j"], ["Tab", "Tab", "Enter"]):
        user.search("clo", "Closed College")
        user.press(*keys)
    assert {text: set(ids.split("|")) for text, ids in user.corrections().items()} == {
        "alder 1": {CLOSED},
        "alder 2": {ALDER, CLOSED},
        "alder birch": {ALDER, BIRCH, CLOSED},
        "birch alder": {CLOSED},
    }


def test_a_search_saves_no_result_that_is_not_on_screen(user):
    user.paste("unknown 1", "unknown 2")
    user.search("al", "Alder University")
    user.page.route("**/suggest/entity*", lambda route: None)  # the next answers never come
    user.page.keyboard.type(" or another")
    user.press("Enter", "n")
    user.page.unroute_all()
    user.press("x")
    expect(user.rows.first).to_contain_text("Nothing found")
    user.press("Enter", "Escape")
    assert user.corrections() == {}


def test_strings_that_one_correction_covers_are_one_row(user):
    user.paste("Alder?,Oslo", "ALDER?,OSLO", "alder?,oslo  ")
    expect(user.rows.locator(".where")).to_have_text(["row 1 and 2 more"])
    expect(user.rows.locator(".text")).to_have_text(["Alder?,Oslo"])
    user.press("n")
    assert [row["status"] for row in user.download("Result as CSV")] == ["none"] * 3


def test_a_review_survives_a_reload_a_restart_and_a_server_that_is_away(person, start):
    page, message = person.page, person.page.get_by_role("status")
    with start() as url:
        page.goto(url)
        person.paste(*(f"alder? {number}" for number in range(30)))
        person.press("2")
        page.reload()
        expect(person.summary).to_have_text("Rows 30 · to check 29 · reviewed 1")
    person.press(*["j"] * 25, "Enter", "z")
    expect(message).to_contain_text("not saved yet: 1")
    expect(message).to_be_in_viewport(ratio=1)
    with start(int(url.rpartition(":")[2])):
        assert person.corrections() == {"alder? 0": BIRCH, "alder? 26": ALDER}
        page.get_by_role("button", name="Close", exact=True).click()
        assert len(person.corrections()) == 2


def test_a_tab_left_open_cannot_decide_for_another_registry(person, start):
    def model(name):
        return Matcher.build(registry_table([new_record("1", name)]))

    with start(model=model("Elmsworth University")) as url:
        person.page.goto(url)
        person.paste("Elmsworth University", "Elmsworth University, Oslo")
        person.press("1")
        person.wait_until_saved()
    with start(int(url.rpartition(":")[2]), model("Oakhaven Clinic")):
        person.press("1")
        expect(person.page.get_by_role("status")).to_contain_text("Reload this page")
        person.page.reload()
        changed = person.rows.filter(has_text="changed since its review")
        expect(changed.locator(".note")).to_contain_text(["registry: Elmsworth University"])
        assert person.corrections() == {}


def test_the_next_review_asks_only_what_is_new_or_changed(person, start, matcher, monkeypatch):
    with start() as url, monkeypatch.context() as earlier:
        earlier.setattr(matcher, "_result", lambda text, now=matcher._result: now(text[:6]))
        person.page.goto(url)
        person.paste("alder? same", "alder? and now birch")
        person.press("Enter", "Enter")
        person.wait_until_saved()
    with start(corrections={"alder? served": [], "elsewhere": [BIRCH]}) as url:
        person.page.goto(url)
        person.paste("alder? same", "alder? served", "alder? and now birch", "alder? new")
        to_check = person.page.locator("[data-state=doubtful] .text")
        expect(to_check).to_have_text(["alder? new", "alder? and now birch"])
        person.press("Enter", "Enter")
        assert person.corrections() == {
            "alder? served": "none",
            "elsewhere": BIRCH,
            **dict.fromkeys(["alder? same", "alder? and now birch", "alder? new"], ALDER),
        }


def test_markup_in_strings_and_names_is_shown_as_text(user):
    user.paste(MARKUP)
    expect(user.rows.locator(".text")).to_have_text(MARKUP)
    expect(user.rows.locator(".name")).to_have_text("<img src=x onerror=alert(1)> Lab")
    assert user.page.locator("#rows img, #rows b").count() == 0


def test_dropped_tables_keep_their_columns_and_the_page_asks_which_to_match(user):
    header = "id;<b>who</b>;where\r\n"
    first = f"{header}007;Ann Lee;École alder\r\n\r\n008;Bo Li;at birch\r\n"
    user.drop({"a.csv": first.encode("utf-16"), "b.csv": f"{header}009;Cy Ng;at home".encode()})
    expect(user.page.get_by_role("status")).to_contain_text("Choose the column")
    user.page.select_option("#column", label="where")
    expect(user.rows.locator(".text")).to_have_text(["at home", "École alder", "at birch"])
    expect(user.page.locator("#notes")).to_have_text("a.csv: skipped 1 blank row(s)")
    result = [(r["id"], r["<b>who</b>"], r["source_file"]) for r in user.download("Result as CSV")]
    assert result == [
        ("007", "Ann Lee", "a.csv"),
        ("008", "Bo Li", "a.csv"),
        ("009", "Cy Ng", "b.csv"),
    ]


def test_a_workbook_keeps_its_types_and_gets_another_tabs_decisions(user, tmp_path):
    day = datetime.date(2024, 3, 1)
    with table_writer(tmp_path / "staff.xlsx", ["affiliation", "since", "pay"]) as write:
        write([["alder?", typed(day), 1.5]])
    user.drop({"staff.xlsx": (tmp_path / "staff.xlsx").read_bytes()})
    expect(user.rows).to_have_count(1)
    other = user.in_another_tab()
    other.press("2")
    other.wait_until_saved()
    (row,) = user.download("Result as xlsx")
    assert (row["since"].value, row["pay"].value, row["match_id"]) == (day, 1.5, BIRCH)


def test_a_long_file_is_listed_in_parts_and_a_bad_one_is_explained(user):
    def choose(name, content):
        user.page.set_input_files("#file", {"name": name, "mimeType": "", "buffer": content})

    choose("a.pdf", b"%PDF-1.7")
    expect(user.page.get_by_role("status")).to_contain_text("a.pdf: this is a document")
    choose("b.csv", (PAPERS / "dialects" / "openalex-2026.csv").read_bytes())
    expect(user.page.get_by_role("status")).to_contain_text(re.compile("b.csv: .*OpenAlex"))
    choose("a.txt", "".join(f"alder {number}\n" for number in range(450)).encode())
    expect(user.summary).to_contain_text("Rows 450")
    user.page.get_by_role("button", name="Show more").click()
    expect(user.rows).to_have_count(200)


def test_publishers_ids_are_shown_and_confirming_removes_none(user):
    addresses = [("Medicine", ALDER), ("Physics", ALDER), ("Physics", BIRCH)]
    user.drop({"works.json": crossref(*addresses)})
    expect(user.rows.locator(".badge")).to_have_text(["sure", "differs by paper"])
    user.press("Enter", "Enter")
    assert user.corrections() == {"Medicine": ALDER}
    assert [row["match_id"] for row in user.download("Result as CSV")] == [ALDER, ALDER, BIRCH]


def test_a_table_of_papers_shows_its_own_ids_and_comes_back_with_new_names_and_tops(user):
    addresses = [("Medicine", BIRCH), ("alder?", None), ("unknown", None)]
    user.drop({"works.json": crossref(*addresses)})
    expect(user.summary).to_contain_text("Papers 3")
    with user.page.expect_response("**/page/answers"):
        user.drop({"papers.csv": user.save("Result as CSV").read_bytes()})
    expect(user.rows.last).to_contain_text("Birch Institute as in the table")
    user.press("Shift+Digit2")
    result = [(row["match_name"], row["top_id"]) for row in user.download("Result as CSV")]
    birch = "Birch Institute", BIRCH
    assert result == [birch, ("Alder University", ALDER), birch, ("", "")]


def test_in_every_layout_a_decision_changes_that_address_in_papers(person, start, tmp_path):
    matcher = Matcher.build(registry_table([new_record("elm", "Elmsworth University")]))
    matcher.save(tmp_path / "model")
    samples = [*PAPERS.glob("exports/[!.]*"), *PAPERS.glob("dialects/[!.]*")]
    layouts = [path for path in samples if path.stem not in ("expected", "openalex-2026")]
    with (
        open_table(PAPERS / "exports" / "wos_tab.txt", header=True) as table,
        table_writer(tmp_path / "wos.xlsx", table.columns) as write,
    ):
        write(table)
    with start(model=matcher) as url:
        person.page.goto(url)
        for layout in sorted([*layouts, tmp_path / "wos.xlsx"]):
            files = sorted(layout.iterdir()) if layout.is_dir() else [layout]
            with person.page.expect_response("**/page/answers"):
                person.drop({file.name: file.read_bytes() for file in files})
            expect(person.summary).to_contain_text("Papers")
            expect(person.rows.first).to_be_visible()
            listed = person.rows.locator(".text").all_text_contents()
            person.search("elm", "Elmsworth")
            person.press("Enter")
            options = ["--model", tmp_path / "model", "--corrections", person.save("Corrections")]
            arguments = ["papers", layout, *options, "--out", tmp_path / "papers.csv"]
            assert CliRunner().invoke(command_line, list(map(str, arguments))).exit_code == 0
            wanted = [Column(name, name) for name in ("affiliation", "match_id")]
            rows = read_columns(tmp_path / "papers.csv", *wanted).to_pylist()
            assert {row["affiliation"] for row in rows if row["match_id"]} == {listed[0]}, layout
            assert {row["affiliation"] for row in rows} >= set(listed), layout
            person.press("z")
            expect(person.summary).to_contain_text("reviewed 0")
