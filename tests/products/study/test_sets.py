import gzip
import json

import pytest

from wildtext.common.errors import WildtextError
from wildtext.products.data import Products, kl_to_uniform
from wildtext.products.study.sets import read_product_set

OFFERS = '1,acme 32" tv,7,1,Acme 32" TV,26,TVs\n2,"smart" kettle 2l,7,2,Kettle,27,Kettles\n'
UCI = "Product ID,Product Title, Merchant ID, Cluster ID, Cluster Label, Category ID, "
UCI += "Category Label\n"
LAYOUTS = [
    ("pricerunner", OFFERS),
    ("pricerunner", UCI + OFFERS),
    ("skroutz", OFFERS),
    ("shopmania", '1,acme 32" tv,26,TVs\n2,smart kettle 2l,27,Kettles\n'),
    (
        "retail",
        "ImgId,title,description,categories\na,acme 32 tv,x,TVs\nb,smart kettle 2l,,Kettles\n",
    ),
    ("mwpd", "id,title,lvl1,lvl2\n1,acme 32 tv,TVs,x\n2,smart kettle 2l,Kettles,y\n"),
    ("table", "sku;Product name;Category\n1;acme 32 tv;TVs\n2;smart kettle 2l;Kettles\n"),
    (
        "flipkart",
        'product_name,product_category_tree\nacme 32 tv,"[""TVs >> Small >> Acme""]"\n'
        'smart kettle 2l,"[""Kettles""]"\n',
    ),
]


@pytest.mark.parametrize(("name", "content"), LAYOUTS)
def test_each_publishers_layout(tmp_path, name, content):
    (tmp_path / "set.csv").write_text(content)
    titles, categories = read_product_set(name, tmp_path / "set.csv")
    assert [title.replace('"', "") for title in titles] == ["acme 32 tv", "smart kettle 2l"]
    assert [category.strip() for category in categories] == ["TVs", "Kettles"]


def test_wdc_takes_the_offers_name_or_else_its_parents(tmp_path):
    def offer(category, own, parent):
        properties = {"schema.org_properties": own, "parent_schema.org_properties": parent}
        return {"categoryLabel": category, **properties}

    offers = [
        offer("Toys", [{"/title": "[ shop ]"}, {"/name": "[ null ,  red kite ]"}], []),
        offer("Books", [{"/brand": "[ acme ]"}], [{"/title": "[ an atlas ]"}]),
        offer("not found", [{"/title": "[ thing ]"}], None),
    ]
    (tmp_path / "wdc.json.gz").write_bytes(gzip.compress(json.dumps(offers).encode()))
    assert read_product_set("wdc", tmp_path / "wdc.json.gz") == (
        ["red kite", "an atlas", "thing"],
        ["Toys", "Books", ""],
    )


def test_a_table_without_the_usual_columns_names_the_parameter(tmp_path):
    (tmp_path / "set.csv").write_text("what,where\nkite,Toys\n")
    assert read_product_set("table", tmp_path / "set.csv", "what", "where") == (["kite"], ["Toys"])
    with pytest.raises(WildtextError, match=r"product_data\.text_column"):
        read_product_set("table", tmp_path / "set.csv")


@pytest.mark.parametrize(
    ("name", "file", "rows", "classes", "kl"),
    [
        ("pricerunner", "pricerunner_aggregate.csv", 35_311, 10, 0.033),
        ("flipkart", "flipkart.csv", 19_668, 28, 0.915),
    ],
)
def test_the_real_sets(real_data, name, file, rows, classes, kl):
    products = Products.prepare(*read_product_set(name, real_data / "products" / file), 10)
    assert (len(products.titles), products.classes) == (rows, classes)
    assert kl_to_uniform(products.labels) == pytest.approx(kl, abs=0.001)
