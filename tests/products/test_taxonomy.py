"""Faults of the taxonomy are listed by themselves, and do not fill the list of suspects."""

import numpy as np
import pytest

from wildtext.common.errors import WildtextError
from wildtext.products import audit
from wildtext.products.auditing.audit import audit_products, judge
from wildtext.products.catalogue.catalogue import Catalogue
from wildtext.products.catalogue.listings import Listing

SHIRT = "cotton slim fit polo shirt"


@pytest.fixture
def rows(products):
    return list(products.titles), [products.categories[label] for label in products.labels]


def faults(found):
    return {(fault.kind, fault.category) for fault in found.faults}


def test_a_list_of_categories_is_split():
    catalogue = Catalogue.check(list("abcd"), ["A > B", "A > B", "A > B, C", "C, A > B"])
    assert catalogue.classes == ["A > B", "C"]


def test_each_of_a_product_s_categories_is_judged(rows):
    titles, labels = rows
    labels = [label + ", Staff Picks" * (row % 5 == 0) for row, label in enumerate(labels)]
    found = audit([*titles, SHIRT], [*labels, "Shirts, Fridges, Staff Picks"], encoder=None)
    assert (found.ranking[0], found.judged_labels[-1]) == (len(titles), "Fridges")
    assert ("collection", "Staff Picks") in faults(found)
    assert found.flagged.sum() <= 5


def test_a_bare_department_is_no_mistake_unless_it_is_the_wrong_one(rows):
    titles, labels = rows
    tops = ["Wear" if label in ("Shirts", "Shoes") else "Gear" for label in labels]
    paths = [f"{top} > {label}" for top, label in zip(tops, labels, strict=True)]
    paths[:100] = tops[:100]
    found = audit([*titles, SHIRT], [*paths, "Gear"], encoder=None)
    assert found.flagged[:100].sum() <= 1
    assert found.suggested_labels[-1] == "Wear > Shirts"


@pytest.mark.parametrize(("name", "every"), [("Tops", 2), ("Tops", 8), ("shirt", 40)])
def test_only_two_spellings_of_a_name_are_to_be_merged(rows, name, every):
    titles, labels = rows
    shirts = np.flatnonzero(np.array(labels) == "Shirts")
    for row in shirts[::every]:
        labels[row] = name
    found = audit(titles, labels, encoder=None)
    pairs = [(one.kind, {one.category, one.other}) for one in found.faults]
    assert pairs == [("duplicate" if name == "shirt" else "overlap", {name, "Shirts"})]
    assert not found.flagged[shirts].any()


@pytest.mark.parametrize("name", ["Misc", "Bits and bobs"])
def test_a_catch_all_s_products_get_suggestions_and_no_flags(rows, name):
    titles, labels = rows
    found = audit(titles, [name] * 40 + labels[40:], encoder=None)
    assert ("catch-all", name) in faults(found)
    assert not found.flagged[:40].any()
    assert np.mean(np.array(found.suggested_labels[:40]) == labels[:40]) > 0.85


def test_brands_and_product_names_are_no_kinds(rows):
    titles, labels = rows
    added = {SHIRT: "Cotton slim fit po...", "dome tent": "Tesk", "cordless kettle": "Tesk"}
    brands = [""] * (len(titles) + 1) + ["TESK"] * 2
    found = audit([*titles, *added], [*labels, *added.values()], brand=brands, encoder=None)
    assert faults(found) == {("product name", "Cotton slim fit po..."), ("brand", "Tesk")}
    assert found.suggested_labels[-3:] == ["Shirts", "Tents", "Kettles"]
    assert not found.flagged[-3:].any()


def test_a_misfiled_product_line_does_not_vouch_for_itself(rows):
    titles, labels = rows
    kinds = ["polo", "oxford", "flannel", "denim", "linen", "dress", "check", "poplin"]
    misfiled = [f"Quorvath Heritage cotton {kind} shirt" for kind in kinds]
    found = audit(titles + misfiled, labels + ["Shoes"] * 8, encoder=None)
    assert set(range(len(titles), len(titles) + 8)) <= set(found.ranking[:50])
    assert {label for similar in found.similar[-8:] for _, label in similar} == {"Shirts"}


def test_rows_of_a_group_are_one_product(rows):
    titles, labels = rows
    group = [*[None] * len(titles), "p", "p"]
    found = audit([*titles, SHIRT, "XL"], [*labels, "Fridges", None], group=group, encoder=None)
    assert found.suggested_labels[-2:] == ["Shirts"] * 2
    assert found.suspicion[-1] == found.suspicion[-2] > 0.5


def test_an_archived_product_does_not_crowd_out_a_live_one(rows):
    pairs = [(SHIRT, "Fridges"), ("dome tent", "Fridges"), *zip(*rows, strict=True)]
    listings = [
        Listing(str(row), title, (label,), archived=row == 0)
        for row, (title, label) in enumerate(pairs)
    ]
    catalogue = Catalogue.of_listings(listings, {})
    found = audit_products(catalogue, judge(catalogue, None, True, 0))
    assert found.flagged[:2].tolist() == [False, True]
    assert found.suspicion[0] > 0.4


def test_one_name_under_two_parents_is_neither_a_fault_nor_a_mistake(rows):
    titles, labels = rows
    found = audit(
        titles, [f"{'MW'[row % 2]} > {one}" for row, one in enumerate(labels)], encoder=None
    )
    assert not found.faults
    assert found.flagged.sum() <= 5


@pytest.mark.parametrize("seed", range(12))
def test_any_small_catalogue_is_audited_or_refused_with_a_reason(seed):
    random = np.random.default_rng(seed)
    size = random.integers(3, 30)

    def column(*values):
        return random.choice(random.choice(values, random.integers(2, 9)), size).tolist()

    titles = column("", "1", "red kettle", "Red kettle XL", "tent", "Tesk dome tent", "茶", "a b c")
    labels = column(
        "", "-", "A", "A > B", "A > B, Sale", "Other", "Tesk", "a b c", "C, A", "7", ">"
    )
    brand, group = column("", "Tesk", "n/a"), column("", "", "", "", "p", "q")
    try:
        found = audit(titles, labels, brand=brand, also=[labels], group=group, encoder=None)
    except WildtextError:
        return
    assert ((found.suspicion >= 0) & (found.suspicion <= 1)).all()
    assert found.wrong_share_range[0] <= found.wrong_share <= found.wrong_share_range[1]
    suggested = [one is not None for one in found.suggested_labels]
    assert (found.suggestion_confidence > 0).tolist() == suggested


def test_a_product_is_not_sent_to_a_category_that_it_is_also_in(rows):
    titles, labels = rows
    group = [*[None] * len(titles), "p", "p"]
    found = audit([*titles, SHIRT, SHIRT], [*labels, "Shirts", "Shoes"], group=group, encoder=None)
    assert not found.flagged[-2:].any()
    assert SHIRT not in dict(found.similar[-1])


def test_a_parent_s_own_products_do_not_hide_a_mistake_under_it(rows):
    titles, labels = rows
    paths = [f"Wear > {one}" if one in ("Shirts", "Shoes") else one for one in labels]
    for row in np.flatnonzero(np.array(labels) == "Shirts")[::4]:
        paths[row] = "Wear"
    found = audit([*titles, SHIRT], [*paths, "Wear > Shoes"], encoder=None)
    assert (found.ranking[0], found.suggested_labels[-1]) == (len(titles), "Wear > Shirts")
