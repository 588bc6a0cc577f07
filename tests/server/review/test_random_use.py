"""Both pages under a seeded mix of keys, clicks, undos, reloads and two tabs."""

import random
import time

from playwright.sync_api import expect

from wildtext.common.decisions import DecisionLog
from wildtext.matcher.tables.decisions import AffiliationDecision
from wildtext.products.review.decisions import Decision
from wildtext.server.app import create_app

STEPS = 50
KEYS = ["Enter", "n", "1", "2", "Shift+Digit1", "Shift+Digit2", "u", "j", "k"]
SHOWN_AFFILIATIONS = """() => Object.fromEntries(
    [...document.querySelectorAll(".row[data-state=reviewed]")].map((row) => [
        row.querySelector(".text").textContent,
        [...row.querySelectorAll("[aria-pressed=true] .name")].map((n) => n.textContent).sort(),
    ]))"""
SHOWN_PRODUCTS = """() => Object.fromEntries(
    [...document.querySelectorAll(".member")]
        .map((one) => [".text", ".verdict"].map((part) => one.querySelector(part).textContent))
        .filter(([, verdict]) => verdict))"""


def use_at_random(first, stored, shown, search):
    """After each step the page shows what is stored, and only the row acted on has changed."""
    rng, tabs, states = random.Random(19), [first, first.in_another_tab()], [{}]
    made = undone = 0
    for _ in range(STEPS):
        person, step = rng.choice(tabs), rng.random()
        catch_up(person, shown, states[-1])
        row = person.page.locator(".row[aria-current]")
        if 0.4 <= step < 0.65:
            row = person.rows.nth(rng.randrange(person.rows.count()))
        subjects = set(row.locator(".text").all_text_contents())
        if step < 0.4:
            person.press(rng.choice(KEYS))
        elif step < 0.65:
            rng.choice(row.locator("button:enabled, [type=checkbox]:enabled").all()).click()
        elif step < 0.72:
            person.search(*search)
            person.press(rng.choice(["Enter", "Shift+Enter", "Escape"]))
        elif step < 0.8:
            person.page.reload()
            expect(person.rows.first).to_be_visible()
        else:
            person.press("z") if step < 0.92 else person.page.click("#undo")
            undone += len(states) > 1
            states, subjects = states[:-1] or [{}], set()
        person.wait_until_saved()
        now = stored()
        assert {
            key for key in {*now, *states[-1]} if now.get(key) != states[-1].get(key)
        } <= subjects
        assert person.page.evaluate(shown) == now
        if now != states[-1]:
            states.append(now)
            made += 1
    assert made > 10 and undone > 5


def catch_up(person, shown, expected):
    """Coming back to a tab makes it ask for the other's decisions."""
    person.page.evaluate("dispatchEvent(new Event('focus'))")
    deadline = time.monotonic() + 20
    while (found := person.page.evaluate(shown)) != expected:
        assert time.monotonic() < deadline, found
        person.page.wait_for_timeout(10)


def test_the_affiliation_page_always_equals_its_store(person, matcher, serve, tmp_path):
    def stored():
        made = DecisionLog(tmp_path / "log.csv", AffiliationDecision).current().values()
        return {one.text: sorted(one.chosen_names.splitlines()) for one in made}

    with serve(create_app(matcher, tmp_path / "log.csv")) as url:
        person.page.goto(url)
        person.paste("alder? 1", "alder? 2", "alder birch", "unknown", "=birch")
        use_at_random(person, stored, SHOWN_AFFILIATIONS, ("clo", "Closed College"))


def test_the_product_page_always_equals_its_store(person, start_shop, tmp_path):
    def stored():
        made = DecisionLog(tmp_path / "decisions.csv", Decision).current().values()
        return {m.product_title: f"move to {m.new_label}" if m.new_label else "keep" for m in made}

    kettles = [(f"Travel Kettle {size}", "Rugs", "Rugs", "Kettles", 0.9) for size in "SML"]
    rugs = [(f"Wool Rug {size}", "Lamps", "Lamps", "Rugs", 0.8) for size in "SM"]
    with start_shop([*kettles, *rugs, ("Desk Lamp", "Lamps", "Lamps", "Lamps", 0.1)]) as url:
        person.page.goto(url)
        expect(person.rows.first).to_be_visible()
        use_at_random(person, stored, SHOWN_PRODUCTS, ("lam", "Lamps"))
