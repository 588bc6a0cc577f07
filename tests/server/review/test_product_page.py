import csv

from playwright.sync_api import expect

from wildtext.products.review.applying import apply_decisions
from wildtext.products.review.decisions import read_decisions

MARKUP = '<img src=x onerror="document.title=1"> Lamp'
PRODUCTS = [
    ("Travel Kettle", "Home > Rugs", "Home > Rugs", "Home > Kettles", 0.9),
    ("Travel Kettle Mini", "Home > Rugs", "Home > Rugs", "Home > Kettles", 0.9),
    ("Travel Kettle Rug", "Home > Rugs", "Home > Rugs", "Home > Kettles", 0.8),
    (MARKUP, "Home > Kettles", "Home > Kettles", "Home > Rugs", 0.7),
    ("Wool Rug", "", "", "Home > Rugs", 0),
    ("Desk Lamp", "Home > Lamps", "Home > Lamps", "Home > Lamps", 0.1),
]


def moves(path):
    return {made.product_title: made.new_label for made in read_decisions(path)}


def test_keys_decide_groups_and_the_decisions_reach_the_shops_file(person, start_shop, tmp_path):
    with start_shop(PRODUCTS) as url:
        person.page.goto(url)
        expect(person.summary).to_contain_text("to check 5")
        expect(person.rows.first).to_contain_text("Like “Steel Kettle”, in Kettles")
        expect(person.rows.nth(1).locator(".text")).to_have_text(MARKUP)
        person.press("3", "Enter", "n")
        person.search("lam", "Home > Lamps")
        person.press("Enter")
        person.wait_until_saved()
    with start_shop(PRODUCTS) as url:
        person.page.goto(url)
        expect(person.summary).to_contain_text("to check 1 · reviewed 4")

    with (tmp_path / "shop.csv").open("w", newline="") as file:
        rows = [(f"S{n}", *product[:2]) for n, product in enumerate(PRODUCTS, 1)]
        csv.writer(file).writerows([("sku", "title", "category"), *rows])
    apply_decisions(tmp_path / "shop.csv", tmp_path / "decisions.csv", tmp_path / "fixed.csv")
    with (tmp_path / "fixed.csv").open() as file:
        categories = [row["category"].removeprefix("Home > ") for row in csv.DictReader(file)]
    assert categories == ["Kettles", "Kettles", "Rugs", "Lamps", "", "Lamps"]


def test_the_picker_lists_the_tree_and_keeps_a_new_category(person, start_shop, tmp_path):
    page, listed = person.page, person.page.locator(".result")
    with start_shop(PRODUCTS, "my shop.csv") as url:
        page.set_viewport_size({"width": 375, "height": 700})
        page.goto(url)
        expect(page.locator("code")).to_contain_text("my shop.csv' --out")
        person.rows.first.get_by_role("searchbox").click()
        expect(listed).to_have_text(["Home", "Kettles", "Lamps", "Rugs"])
        heights = page.locator("button:visible").evaluate_all("all => all.map(b => b.offsetHeight)")
        assert min(heights) >= 44
        page.keyboard.type("home>Teapots")
        page.get_by_role("button", name="New category").click()
        page.reload()
        person.rows.first.get_by_role("searchbox").click()
        page.get_by_role("button", name="Teapots").click()
        person.wait_until_saved()
    assert set(moves(tmp_path / "my shop.csv").values()) == {"Home > Teapots"}
    assert len(moves(tmp_path / "my shop.csv")) == 4


def test_a_decision_on_another_of_a_products_categories_shows_and_can_be_cleared(
    person, start_shop, tmp_path
):
    def audit(judged):
        return start_shop([("Kettle", "Rugs, Lamps", judged, "Kettles", 0.9), *PRODUCTS])

    with audit("Rugs") as url:
        person.page.goto(url)
        kettle = person.rows.filter(has_text="Rugs, Lamps")
        kettle.get_by_role("button", name="Reject").click()
        person.wait_until_saved()
    with audit("Lamps") as url:
        person.page.goto(url)
        expect(kettle.locator(".verdict")).to_have_text("earlier: keep in Rugs")
        kettle.get_by_role("button", name="Clear").click()
        person.wait_until_saved()
    assert moves(tmp_path / "decisions.csv") == {}


def test_a_decision_ranks_the_rest_again_and_raises_its_like(person, start_shop):
    def misfiled(title, suspicion):
        return title, "Drives", "Drives", "Cups" if suspicion > 0.5 else "", suspicion

    products = [
        misfiled("Steel Tumbler", 0.9),
        ("Reading Lamp", "Rugs", "Rugs", "Lamps", 0.51),
        ("Wool Rug", "Rugs", "Rugs", "", 0.49),
        misfiled("Large Steel Tumbler", 0.48),
    ]
    with start_shop(products) as url:
        person.page.goto(url)
        expect(person.rows.last).to_contain_text("Large Steel Tumbler")
        expect(person.rows.last.get_by_role("button", name="Accept")).to_be_disabled()
        person.press("Enter")
        expect(person.rows.nth(2)).to_contain_text("Large Steel Tumbler")
        expect(person.rows.nth(2)).to_have_attribute("data-state", "doubtful")


def test_sure_suggestions_are_accepted_and_undone_together(person, start_shop, tmp_path):
    unfiled = [("Rug", "Rugs", 0.99), ("Mat", "Rugs", 0.6), ("Lamp", "Lamps", 0.95), ("Odd", "", 0)]
    unfiled.append(("Runner", "Rugs", 0.98))
    products = [(title, "", "", to, 0, confidence) for title, to, confidence in unfiled]
    with start_shop([*PRODUCTS[:2], *products]) as url:
        person.page.goto(url)
        person.page.get_by_role("button", name="Without a category").click()
        expect(person.rows.last).to_contain_text("nothing fits")
        person.page.get_by_role("checkbox", name="Runner").uncheck()
        person.page.get_by_role("button", name="Accept the 2 sure").click()
        person.wait_until_saved()
        assert moves(tmp_path / "decisions.csv") == {"Rug": "Rugs", "Lamp": "Lamps"}
        person.page.get_by_role("button", name="Suspects").click()
        person.press("z")
        expect(person.page.locator("[aria-current] .text")).to_have_text(["Rug", "Runner"])
    assert moves(tmp_path / "decisions.csv") == {}


def test_a_spot_check_hides_the_audits_opinion_and_ends_with_its_interval(person, start_shop):
    with start_shop(PRODUCTS) as url:
        person.page.goto(f"{url}/#spot")
        expect(person.page.locator("#share")).to_have_text("5 of 5 to go.")
        expect(person.rows.locator(".to")).to_have_text([""] * 5)
        person.press("Enter", "n", "n", "n", "n")
        person.search("teapots", "New category")
        person.press("Enter")
        expect(person.page.locator("#share")).to_have_text(
            "About 20.0% of 5 products were misfiled when audited. The 90% interval is 20.0% to "
            "20.0%. Another 1 could not be judged, or were settled earlier."
        )
