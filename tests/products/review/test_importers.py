"""Each shop's importer is played here by its documented rules, on a small invented store.

The store sells and reprices after its export, so any cell that goes back shows as a change.
"""

import csv
import html
import re
from copy import deepcopy

import pytest

from wildtext.products.catalogue.reading import Choices
from wildtext.products.review.applying import apply_decisions


def read(path, delimiter=","):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def paths(cell, between_paths, between_names, escaped=""):
    """The categories of a cell, as tuples of names."""

    def pieces(text, mark):
        return [piece.strip() for piece in re.split(rf"(?<!\\){re.escape(mark)}", text)]

    return {
        tuple(name.replace(f"\\{escaped}", escaped) for name in pieces(path, between_names))
        for path in pieces(cell, between_paths)
        if path
    }


def overwrite(product, row, *but):
    product.update({column: cell for column, cell in row.items() if column not in but})


SHOPIFY = """\
Handle,Title,Product Category,Type,Option1 Name,Option1 Value,Option1 Linked To,Variant Price,\
Image Src,Color (product.metafields.shopify.color-pattern)
tee,Tee,Luggage & Bags > Backpacks,Bags,Size,S,,10,a.jpg,red
tee,,,,,L,,12,,
tee,,,,,,,,b.jpg,
bag,Bag,Luggage & Bags > Backpacks,Bags,Color,red,product.metafields.shopify.color-pattern,30,,red
top,Top,Apparel & Accessories > Clothing,Tops,Title,Default Title,,20,,
"""
TAXONOMY = {"Luggage & Bags", "Apparel & Accessories > Clothing", "Toys & Games"}


def shopify_import(store, rows):
    for handle in {row["Handle"] for row in rows}:
        own, product = [row for row in rows if row["Handle"] == handle], store[handle]
        assert own[0]["Title"], "an update needs the title"
        for column, cell in own[0].items():
            is_ignored = column == "Product Category" and cell not in TAXONOMY
            if not (column == "Handle" or column.startswith(("Option", "Variant")) or is_ignored):
                product[column] = cell
        # The strictest reading: a variant that the file does not list is deleted.
        listed = {row.get("Option1 Value", "Default Title"): row for row in own}
        product["variants"] = {
            option: row.get("Variant Price", product["variants"].get(option))
            for option, row in listed.items()
        }


@pytest.mark.parametrize(
    ("column", "old", "new"),
    [
        ("Type", "Bags", "Tees, Vests"),
        ("Product Category", "Luggage & Bags > Backpacks", "Apparel & Accessories > Clothing"),
        ("Product Category", "Luggage & Bags > Backpacks", "Luggage & Bags"),
        ("Product Category", "Luggage & Bags > Backpacks", "Toys & Games"),
    ],
)
def test_shopify_changes_the_category_and_nothing_else(applied, saved, column, old, new):
    options = {"choices": Choices(label=column), "allowed": ["Toys & Games"], "whole": False}
    out, done = applied(saved(SHOPIFY), ("Tee", old, new), **options)
    store = {
        "tee": {"Title": "Tee", column: old, "Image Src": "c.jpg", "variants": {"S": 8, "L": 9}},
        "bag": {"Title": "Big Bag", column: old, "variants": {"red": 25}},
    }
    expected = deepcopy(store)
    expected["tee"][column] = new
    shopify_import(store, read(out))
    assert store == expected and len(done.moved) == 1
    assert "Overwrite products with matching handles" in " ".join(done.steps)


def test_shopify_cannot_move_a_product_whose_options_belong_to_its_category(applied, saved):
    move = "Bag", "Luggage & Bags > Backpacks", "Luggage & Bags"
    out, done = applied(saved(SHOPIFY), move, whole=False)
    assert (read(out), done.moved, len(done.by_hand)) == ([], [], 1)


WOOCOMMERCE = """\
ID,Type,SKU,Name,Stock,Regular price,Categories,Parent
1,variable,T,Tee,,,"'-50% Sale, Gear > Bags",
2,variation,T-S,Tee - S,5,10,,T
3,simple,B,Bag,7,30,Gear > Bags,
4,simple,{},Tasche,7,30,Gear > Bags,
"""


def woocommerce_import(store, rows):
    for row in rows:
        owners = [id for id, product in store.items() if product["SKU"] == row.get("SKU")]
        id = row.get("ID") or owners[0]
        assert owners in ([], [id]), "a SKU that another product has fails the row"
        overwrite(store[id], row, "ID", "Categories")
        store[id]["Categories"] = paths(html.unescape(row["Categories"]), ",", ">", ",")


@pytest.mark.parametrize(("has_ids", "other_sku"), [(True, "B2"), (True, "T"), (False, "B2")])
def test_woocommerce_changes_the_category_and_nothing_else(applied, saved, has_ids, other_sku):
    export = WOOCOMMERCE.format(other_sku)
    export = export if has_ids else re.sub(r"(?m)^\w+,", "", export)
    out, done = applied(saved(export), ("Tee", "Gear > Bags", "Pots, Pans & Co"), whole=False)
    bags = {("Gear", "Bags")}
    store = {
        "1": {"SKU": "T", "Categories": {("-50% Sale",), *bags}},
        "2": {"SKU": "T-S", "Stock": "0", "Categories": set()},
        "3": {"SKU": "B", "Stock": "2", "Categories": bags},
        "4": {"SKU": other_sku, "Stock": "2", "Categories": bags},
    }
    expected = deepcopy(store)
    expected["1"]["Categories"] = {("-50% Sale",), ("Pots, Pans & Co",)}
    woocommerce_import(store, read(out))
    assert store == expected and "Update existing products" in " ".join(done.steps)


MAGENTO = """\
sku,store_view_code,name,categories,qty,configurable_variations
T1,,Tee-S,Default Category/Bags,5,
T,,Tee,"Default Category/Bags,Default Category/Gifts, Cards",0,sku=T1
T,de,Hemd,,,
C,,Cap,,4,
B,,Bag,Default Category/Bags,7,
"""


def test_magento_adds_the_category_and_the_removal_is_left_to_do(applied, saved):
    moves = ("Tee", "Bags", "Tops/Tees"), ("Cap", "", "Wear > Hats")
    out, done = applied(saved(MAGENTO), *moves, whole=False)
    root = "Default Category"
    listed = {"T1": ["Bags"], "T": ["Bags", "Gifts, Cards"], "C": [], "B": ["Bags"]}
    store = {
        sku: {"qty": 1, "categories": {(root, name) for name in names}}
        for sku, names in listed.items()
    }
    expected = deepcopy(store)
    for sku, names in ("T1", ["Tops/Tees"]), ("T", ["Tops/Tees"]), ("C", ["Wear", "Hats"]):
        expected[sku]["categories"].add((root, *names))
    for row in read(out):
        overwrite(store[row["sku"]], row, "sku", "categories")
        store[row["sku"]]["categories"] |= paths(row["categories"], ",", "/", "/")
    assert store == expected
    assert [made.product_key for made in done.moved] == ["C"]
    assert [(made.product_key, old) for made, old in done.added] == [("T", ["Bags"])]


def test_magento_is_reminded_of_a_product_that_stands_in_both(decide, log, saved, tmp_path):
    shop = 'sku,store_view_code,name,categories\nT,,Tee,"Default Category/Bags{}"\n'
    decide(saved(shop.format("")), ("Tee", "Bags", "Tops"))
    done = apply_decisions(saved(shop.format(",Default Category/Tops")), log, tmp_path / "out.csv")
    assert [reason for _, reason in done.by_hand] == ["it is now in both categories"]


PRESTASHOP = """\
Product ID;Active (0/1);Name *;Categories (x,y,z...);Quantity
1;1;Tee;Gear/Bags,Sale;5
2;1;Bag;Gear/Bags;7
"""


def test_prestashop_changes_the_category_and_nothing_else(applied, saved):
    out, done = applied(saved(PRESTASHOP), ("Tee", "Gear > Bags", "Wear > Tops"), whole=False)
    store = {
        "1": {"Quantity": 0, "default": "Gear/Bags", "categories": {("Gear", "Bags"), ("Sale",)}},
        "2": {"Quantity": 1, "default": "Gear/Bags", "categories": {("Gear", "Bags")}},
    }
    expected = deepcopy(store)
    expected["1"] |= {"default": "Wear/Tops", "categories": {("Wear", "Tops"), ("Sale",)}}
    for row in read(out, ";"):
        product, cell = store[row.pop("Product ID")], row.pop("Categories (x,y,z...)")
        product |= row | {"default": cell.split(",")[0], "categories": paths(cell, ",", "/")}
    assert store == expected and "Force all ID numbers" in " ".join(done.steps)


def test_prestashops_list_of_products_cannot_be_imported(applied, saved):
    listed = saved("Product ID;Image;Name;Reference;Category\n1;;Tee;T;Bags\n2;;Bag;B;Bags\n")
    out, done = applied(listed, ("Tee", "Bags", "Tops"), whole=False)
    assert (read(out, ";"), done.moved, done.steps, len(done.by_hand)) == ([], [], [], 1)


BULK_EDIT = """\
Item Type,Product ID,Product Name,Category,Price
Product,1,Tee,Gear/Bags;Sale,10
SKU,,[S]Size=S,,
Product,2,Bag,Gear/Bags,30
"""
DEFAULT_TEMPLATE = """\
Product ID,Name,Price,Category Details
1,Tee,10,"Category Name: Bags, Category Path: Gear/Bags|Category Name: Sale, Category Path: Sale"
2,Bag,30,"Category Name: Bags, Category Path: Gear/Bags"
"""
MODERN = (
    "Item,ID,Name,Categories,Price\nProduct,1,Tee,18;23,10\nVariant,1,,,9\nProduct,2,Bag,18,30\n"
)


@pytest.mark.parametrize("export", [BULK_EDIT, DEFAULT_TEMPLATE])
def test_bigcommerce_changes_the_category_and_nothing_else(applied, saved, export):
    out, _ = applied(saved(export), ("Tee", "Gear > Bags", "Wear > Tops/Tees"), whole=False)
    store = {
        "1": {"Product Name": "Tee", "Price": 8, "Category": {("Gear", "Bags"), ("Sale",)}},
        "2": {"Product Name": "Bag", "Price": 9, "Category": {("Gear", "Bags")}},
    }
    expected = deepcopy(store)
    expected["1"]["Category"] = {("Wear", "Tops/Tees"), ("Sale",)}
    for row in read(out):
        assert row["Product Name"] and row.get("Item Type", "Product") == "Product"
        overwrite(store[row["Product ID"]], row, "Item Type", "Product ID")
        store[row["Product ID"]]["Category"] = paths(row["Category"], ";", "/", "/")
    assert store == expected


def test_bigcommerces_modern_import_is_given_ids(applied, saved):
    out, _ = applied(saved(MODERN), ("Tee", "23", "40"), whole=False)
    assert read(out) == [{"Item": "Product", "ID": "1", "Name": "Tee", "Categories": "18;40"}]


FEED = "id,title,{}\n1,Tee,Bags\n2,Bag,Bags\n3,Top,Tops\n"


def test_a_feed_is_written_whole(applied, saved):
    out, _ = applied(
        saved(feed := FEED.format("product_type")), ("Tee", "Bags", "A > B"), whole=False
    )
    assert out.read_text() == feed.replace("Tee,Bags", "Tee,A > B")


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(
    ("export", "old", "new"),
    [
        (SHOPIFY, "Luggage & Bags > Backpacks", "Luggage & Bags > Our Bags"),
        (MAGENTO, "Bags", "Pots, Pans"),
        (PRESTASHOP, "Sale", "Pots, Pans"),
        (PRESTASHOP, "Sale", "Tops/Tees"),
        (PRESTASHOP, "Sale", "2026"),
        (PRESTASHOP, "Sale", "No #1"),
        (BULK_EDIT, "Sale", "Pots; Pans"),
        (MODERN, "23", "Tops"),
        (FEED.format("product_type"), "Bags", "Pots, Pans"),
        (FEED.format("google_product_category"), "Bags", "Our Tops"),
        ("handleId,fieldType,name,collection\nt,Product,Tee,Bags\n", "Bags", "Pots; Pans"),
        ("title,category\nTee,Bags\n", "Bags", "=1+1"),
    ],
)
def test_a_category_that_the_shop_would_misread_is_refused(applied, saved, export, old, new, whole):
    out, done = applied(saved(export), ("Tee", old, new), whole=whole)
    assert (done.moved, done.added, len(done.refused)) == ([], [], 1)
    assert out.read_text() == export or (not whole and read(out) == [])


def test_a_product_without_an_id_is_left_to_be_moved_by_hand(applied, saved):
    export = saved("Type,SKU,Name,Categories\nsimple,,Tee,Bags\nsimple,B,Bag,Bags\n")
    out, done = applied(export, ("Tee", "Bags", "Tops"), whole=False)
    assert (read(out), done.moved, len(done.by_hand)) == ([], [], 1)
