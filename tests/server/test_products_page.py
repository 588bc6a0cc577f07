import csv

import pytest
from playwright.sync_api import expect

from wildtext.products.review.applying import apply_decisions
from wildtext.products.review.decisions import Review, read_decisions
from wildtext.products.review.suspects import read_audited
from wildtext.server.catalogue import create_app

MARKUP = '<img src=x onerror="document.title=1"> Lamp'
PRODUCTS = [
    ("Travel Kettle", "Rugs", "Kettles", 0.9, True),
    ("Kettle Rug", "Rugs", "Kettles", 0.8, True),
    (MARKUP, "Rugs", "Kettles", 0.7, True),
    ("Wool Rug", "", "Rugs", 0, False),
    ("Desk Lamp", "Lamps", "Lamps", 0.1, False),
]


def write(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


@pytest.fixture
def start(serve, tmp_path):
    header = "title category product_key product_title judged_label suggested_label suspicion"
    rows = [[*header.split(), "flagged", "similar_products", "read_with"]]
    for key, (title, category, *verdict) in enumerate(PRODUCTS, 1):
        evidence = "Steel Kettle [Kettles]", "--text title --label category"
        rows.append([title, category, key, title, category, *verdict, *evidence])
    write(tmp_path / "audited.csv", rows)
    audited = read_audited(tmp_path / "audited.csv")
    files = tmp_path / "audited.csv", tmp_path / "decisions.csv"
    return lambda: serve(create_app(audited, "audited.csv", Review(*files)))


def decide(page, *keys):
    for key in keys:
        with page.expect_response("**/page/decision"):
            page.keyboard.press(key)


def test_keys_decide_and_the_decisions_reach_the_shops_file(page, start, tmp_path):
    with start() as url:
        page.goto(url)
        expect(page.locator("#summary")).to_contain_text("to check 4")
        expect(page.locator(".row").first).to_contain_text("Like “Steel Kettle”, in Kettles")
        expect(page.locator(".row .text").nth(2)).to_have_text(MARKUP)
        decide(page, "Enter", "n")
        page.keyboard.press("/")
        page.keyboard.type("lam")
        expect(page.locator(".found").nth(2)).to_contain_text("Lamps")
        decide(page, "Enter", "Enter")
    with start() as url:
        page.goto(url)
        expect(page.locator("#summary")).to_contain_text("to check 0 · reviewed 4")

    write(tmp_path / "shop.csv", [("title", "category"), *(row[:2] for row in PRODUCTS)])
    apply_decisions(tmp_path / "shop.csv", tmp_path / "decisions.csv", tmp_path / "fixed.csv")
    with (tmp_path / "fixed.csv").open() as file:
        categories = [row["category"] for row in csv.DictReader(file)]
    assert categories == ["Kettles", "Rugs", "Lamps", "Rugs", "Lamps"]


def test_a_decision_can_be_taken_back(page, start, tmp_path):
    with start() as url:
        page.goto(url)
        expect(page.locator("#summary")).to_contain_text("to check 4")
        decide(page, "Enter", "n", "z")
        expect(page.locator("#summary")).to_contain_text("to check 3")
    (kept,) = read_decisions(tmp_path / "decisions.csv")
    assert (kept.product_title, kept.new_label) == ("Travel Kettle", "Kettles")
