import csv
import io
from collections import defaultdict
from pathlib import Path

import pytest

from wildtext.common.errors import WildtextError
from wildtext.products.catalogue.labels import is_placeholder
from wildtext.products.catalogue.reading import Choices, read_export

FORMS = sorted(Path(__file__).with_name("exports").glob("forms/*"))
SHOPS = {
    "shopify": "Shopify",
    "woo": "WooCommerce",
    "magento": "Magento",
    "merchant": "Google Merchant",
    "prestashop": "PrestaShop",
    "bigcommerce": "BigCommerce",
}


def products(export):
    """Each product's categories, by its title."""
    rows = defaultdict(list)
    for listing in export.listings:
        rows[listing.key].append(listing)
    found = {
        min(own, key=lambda one: one.variant).title: {c for one in own for c in one.categories}
        for own in rows.values()
    }
    assert len(found) == len(rows)
    return found


@pytest.mark.parametrize(
    ("name", "rows"),
    [("shopify.csv", 263), ("woocommerce.csv", 308), ("magento.csv", 308), ("merchant.tsv", 259)],
)
def test_four_layouts_give_the_same_shop(exports, name, rows):
    export = read_export(exports / name)
    with (exports / "expected.csv").open() as file:
        expected = {row["title"]: {row["given_category"]} - {""} for row in csv.DictReader(file)}
    found = products(export)
    assert {title: {c for c in own if " > " in c} for title, own in found.items()} == expected
    assert len(export.rows) == len(export.listings) == rows
    assert all(one.brand and one.details for one in export.listings if not one.variant)


@pytest.mark.parametrize("path", FORMS, ids=lambda path: path.name)
def test_each_form_is_recognised_with_all_its_products(path):
    export = read_export(path)
    assert export.shop == SHOPS[path.stem.partition("-")[0]]
    found = products(export)
    filed = [own for own in found.values() if not all(map(is_placeholder, own))]
    if "one-product" in path.name:
        assert len(filed) == 24
    else:
        assert len(filed) == 19
        assert found["Pellow Travel Kettle"] & found["Tesk Wool Rug"]
        assert not found["Pellow Travel Kettle"] >= found["Tesk Electric Kettle"]


def as_csv(*rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def woo_in_an_unknown_language():
    def row(id, type, sku, name, category="", parent=""):
        image = "https://shop.example/a.jpg"
        return [id, type, sku, name, 1, *[""] * 21, category, "", "", image, "", "", parent, ""]

    header = ["ID", *(f"Ա{'բ' * number}" for number in range(33))]
    rows = row(1, "variable", "K", "Kettle", "Pots"), row(2, "variation", "K2", "Big", "", "K")
    return as_csv(header, *rows, row(3, "simple", "R", "Rug", "Rugs, Sale"))


KETTLE_AND_RUG = {
    "a WooCommerce file in an unknown language": (
        woo_in_an_unknown_language(),
        [{"Pots"}, {"Rugs", "Sale"}],
    ),
    "a Russian WooCommerce file with few columns": (
        "\n\tID,Тип,Артикул,Имя,Опубликован,Категории,Родительский\n"
        "7,variation,,Big,1,,id:1\n1,variable,,Kettle,'-1,Кухня > Чайники,\n"
        "2,simple,,Rug,1,Ковры,\n",
        [{"Кухня > Чайники"}, {"Ковры"}],
    ),
    "WooCommerce translations that share a SKU": (
        "ID,Type,SKU,Name,Categories,Parent\n1,variable,A,Kettle,Pots\\, Pans &amp; Urns,\n"
        "2,variation,A1,Big,,A\n3,simple,A,Rug,Rugs,\n",
        [{"Pots, Pans & Urns"}, {"Rugs"}],
    ),
    "Magento with a comma in a name, another root and a pipe": (
        as_csv(
            ["sku", "store_view_code", "name", "categories"],
            ["K", "", "Kettle", "Shop/Pots, Pans/1,5 l|Shop/Sale"],
            ["R", "", "Rug", "Shop,Shop/Rugs \\/ Mats"],
        ),
        [{"Pots, Pans > 1,5 l", "Sale"}, {"Rugs / Mats"}],
    ),
    "Magento 1": (
        "sku,_store,_type,_category,_root_category,name,_super_products_sku\n"
        "K1,,simple,,,Big,\nK,,configurable,Home/Pots,Shop,Kettle,K1\n,,,Sale,Shop,,\n"
        "R,,simple,Rugs,Shop,Rug,\n,de,,,,Teppich,\n",
        [{"Home > Pots", "Sale"}, {"Rugs"}],
    ),
    "an old Shopify file": (
        'Handle,Title,Vendor,Type,Tags\nk,Kettle,A,"Pots, Pans",\nk,,,,\nr,Rug,A,Rugs/Mats,\n',
        [{"Pots, Pans"}, {"Rugs/Mats"}],
    ),
    "a Merchant feed with spaces in its header and a list": (
        "id\ttitle\tproduct type\titem group id\n1\tKettle - S\tFood, Drink > Tea,Sale\tk\n"
        "2\tKettle - L\tFood, Drink > Tea\tk\n3\tRug\tRugs\t\n",
        [{"Food, Drink > Tea", "Sale"}, {"Rugs"}],
    ),
    "an RSS feed with CDATA, repeated and nested elements, after a blank line": (
        '\n<?xml version="1.0"?><rss><channel><title>Shop</title><item><g:id>1</g:id>'
        "<g:title><![CDATA[Kettle]]></g:title><g:product_type><![CDATA[Home &gt; Pots]]>"
        "</g:product_type><g:product_type>Sale</g:product_type><g:shipping><g:title>Post</g:title>"
        "</g:shipping></item><item><g:id>2</g:id><title>Rug</title>"
        "<g:product_type>Rugs</g:product_type></item></channel></rss>",
        [{"Home > Pots", "Sale"}, {"Rugs"}],
    ),
    "PrestaShop's import layout in French": (
        "ID;Actif (0/1);Nom *;Catégories (x,y,z...)\n"
        "1;1;Kettle;Accueil/Pots,Soldes\n2;0;Rug;Tapis\n",
        [{"Accueil > Pots", "Soldes"}, {"Tapis"}],
    ),
    "PrestaShop's back office": (
        '"Product ID";Image;Name;Reference;Category\n1;;Kettle;K;"Pots, Pans"\n2;;Rug;R;Rugs\n',
        [{"Pots, Pans"}, {"Rugs"}],
    ),
    "Wix's newer layout": (
        "handle,fieldType,name,categorySlugs\nk,PRODUCT,Kettle,pots;sale\nk,MEDIA,,\n"
        "r,PRODUCT,Rug,rugs\n",
        [{"pots", "sale"}, {"rugs"}],
    ),
    "WooCommerce's guard against formulas": (
        'ID,Type,Name,Categories\n1,simple,Kettle,"\'-50% Sale, Pots"\n'
        '2,simple,Rug,"Rugs, -50% Sale"\n',
        [{"-50% Sale", "Pots"}, {"Rugs", "-50% Sale"}],
    ),
    "BigCommerce's newer layout": (
        "Item,ID,Name,SKU,Categories\nProduct,1,Kettle,K,18;23\nVariant,2,,K1,\nImage,9,,,\n"
        "Product,2,Rug,R,19\n",
        [{"18", "23"}, {"19"}],
    ),
    "BigCommerce's default template": (
        'Product ID,Code,Name,Category Details\n1,K,Kettle,"Category Name: Pots, Category Path: '
        'Home/Pots|Category Name: Sale, Category Path: Sale"\n'
        '2,R,Rug,"Category Name: Rugs, Category Path: Rugs"\n',
        [{"Home > Pots", "Sale"}, {"Rugs"}],
    ),
}


@pytest.mark.parametrize("case", KETTLE_AND_RUG)
def test_other_forms(saved, case):
    content, categories = KETTLE_AND_RUG[case]
    export = read_export(saved(content))
    assert export.shop and products(export) == dict(zip(["Kettle", "Rug"], categories, strict=True))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["A > B, C", "C, A > B", "A > B"], ("A > B", "C")),
        (["Food, Drink > Tea", "Food, Drink > Jam", "Toys"], ("Food, Drink > Tea",)),
        (["Pens, Pencils", "Pencils", "Bath, Body", "Tea, Coffee"], ("Pens, Pencils",)),
        (["Shop/Men/Tops", "Shop/Men/Hats", "Shop"], ("Shop > Men > Tops",)),
        (["Hats/Caps", "Shirts", "Socks"], ("Hats/Caps",)),
        (["A|B", "A|C", "D|E"], ("A > B",)),
        (['["A >> B, C"]', '["A >> D"]'], ("A > B, C",)),
    ],
)
def test_a_plain_tables_lists_and_paths_are_told_from_names(saved, cells, expected):
    export = read_export(saved(as_csv(["title", "category"], *(["x", cell] for cell in cells))))
    assert (export.shop, export.listings[0].categories) == ("", expected)


def test_a_wix_export_has_a_product_for_each_handle(exports):
    found = products(read_export(exports / "wix.csv"))
    assert len(found) == 49 and found["Alder wool socks"] == {"Socks", "Sale"}


@pytest.mark.parametrize(
    ("rows", "same"),
    [
        ("sku,title,category\nA,Tee,Tops\nB,Tee,Tops\nA,Tee,Gym\n", [0, 1, 0]),
        ("id,title,category\n7,Tee,Tops\n7,Cap,Hats\nN/A,Bag,Bags\n", [0, 1, 2]),
        ("title,price,category\nTee,1.50,Tops\nTee,2,Tops\nTee,1.5,Gym\n", [0, 1, 0]),
        ("title,category\nTee,Tops\nTee,Tops\nTee,Gym\n", [0, 0, 2]),
    ],
)
def test_which_rows_of_a_plain_table_are_one_product(saved, rows, same):
    keys = [listing.key for listing in read_export(saved(rows)).listings]
    assert list(map(keys.index, keys)) == same


def test_the_apostrophe_that_guards_a_cell_is_no_part_of_it(saved):
    (listing,) = read_export(saved("title,category\n'+Plus Tee,'-A1\n")).listings
    assert (listing.title, listing.categories) == ("+Plus Tee", ("-A1",))


def test_options_override_single_columns_of_a_shop(exports):
    export = read_export(exports / "shopify.csv", Choices(label="type", also=["Option1 Name"]))
    assert export.read_with == "--text Title --label Type"
    assert products(export)["Alder Leather Chelsea Boots"] == {"Boots"}
    assert export.listings[0].details[0] == "Size"


def test_archived_products_are_marked_on_all_their_rows(exports):
    listings = read_export(exports / "forms/shopify-type-only.csv").listings
    assert [one.archived for one in listings if one.key == "orvane-whistling-kettle"] == [True] * 2
    assert not listings[0].archived


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ('<?xml version="1.0"?><!DOCTYPE r [<!ENTITY a "b">]><rss><item>&a;</item></rss>', "entit"),
        ("<rss><item><title>Cut", "damaged"),
        ("<rss>" + "<a>" * 100, "32 levels"),
        ('<?xml version="1.0"?><urlset/>', "no Google Merchant feed"),
        ("Handle,Title\nk,Kettle\n", "--label"),
    ],
)
def test_a_file_that_cannot_be_audited_is_refused_with_the_reason(saved, content, reason):
    with pytest.raises(WildtextError, match=reason):
        read_export(saved(content))


@pytest.mark.parametrize("name", ["woocommerce.csv", "forms/woo-french.csv", "magento.csv"])
def test_the_order_of_columns_does_not_matter(exports, tmp_path, name):
    with (exports / name).open(encoding="utf-8-sig", newline="") as file:
        rows = [row[::-1] for row in csv.reader(file)]
    with (tmp_path / "reversed.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    assert read_export(tmp_path / "reversed.csv").listings == read_export(exports / name).listings
