import gzip
import os
import random
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import pytest

from wildtext.common.errors import WildtextError
from wildtext.common.tables import table_writer
from wildtext.products.catalogue.reading import Choices, read_export
from wildtext.products.review.applying import apply_decisions

EXPORTS = Path(__file__).parents[1] / "shops/exports"
FORMS = sorted(EXPORTS.glob("forms/*"))
LAYOUTS = [path for path in sorted(EXPORTS.glob("*.?sv")) if path.stem not in ("expected", "wix")]


def categories(export):
    found = defaultdict(set)
    for listing in export.listings:
        found[listing.key].update(listing.categories)
    return found


@pytest.mark.parametrize("source", [*LAYOUTS, *FORMS], ids=lambda path: path.name)
def test_only_the_accepted_cells_change_and_moving_back_restores_every_byte(applied, source):
    before = read_export(source)
    filed = [one for one in before.listings if len(one.categories) == 1 and not one.variant]
    moved, new = filed[-1], "Odds & Ends > Cups / Mugs"
    (old,) = moved.categories
    if before.shop == "PrestaShop":
        new = "Odds & Ends > Cups"
    if "product category" in before.read_with.lower().replace("_", " "):
        uses = Counter(one.categories[0] for one in filed)
        (old, _), (new, _) = uses.most_common(2)
        moved = next(one for one in filed if one.categories == (old,))
    out, _ = applied(source, (moved.title, old, new), (filed[1].title, "Anything", ""))
    after = read_export(out)
    assert categories(after) == categories(before) | {moved.key: categories(after)[moved.key]}
    assert new in categories(after)[moved.key] and old not in categories(after)[moved.key]
    cells = [
        pair
        for a, b in zip(before.rows, after.rows, strict=True)
        for pair in zip(a, b, strict=True)
    ]
    assert 0 < sum(a != b for a, b in cells) <= sum(one.key == moved.key for one in before.listings)
    back, _ = applied(out, (moved.title, new, old), out=f"back{source.suffix}")
    assert back.read_bytes() == source.read_bytes()


WOO = "ID,Type,Name,Categories\r\n2,simple,Bag,Gear > Bags\r\n1,simple,Tee,{}\r\n"
MAGENTO = (
    "sku,store_view_code,name,categories,configurable_variations\n"
    "T1,,Tee-S,{0},\nT,,Tee,{0},sku=T1\nT,de,Hemd,,\n"
    "B1,,Bag-S,Shop/Bags,\nC1,,Bag-L,Shop/Bags,\nB,,Bag,Shop/Bags,sku=B1|sku=C1\n"
)
RSS = (
    "<rss><item><title>Tee</title>{}</item>"
    "<item><title>Bag</title><g:id>2</g:id><g:product_type>Bags</g:product_type></item></rss>"
)


@pytest.mark.parametrize(
    ("layout", "cell", "old", "new", "expected"),
    [
        (
            WOO,
            '"Wear, Wear > Tops, Sale"',
            "Wear > Tops",
            "Gear > Bags",
            '"Gear, Gear > Bags, Sale"',
        ),
        (WOO, '"Wear, Wear > Tops"', "wear > tops", "Wear > Hats", '"Wear, Wear > Hats"'),
        (WOO, '"Tops, Gear > Bags"', "Tops", "Gear > Bags", '"Gear > Bags"'),
        (WOO, "Wear > Tops > Tees", "Wear", "Gear", "Gear"),
        (WOO, "Wear > Tops", "Wear > Tops", "Wear", "Wear"),
        (WOO, '"Wear, Wear > Tops, Sale"', "Wear > Tops", "Wear", '"Wear, Sale"'),
        (WOO, '"Wear, Wear > Tops"', "Wear", "Gear", '"Gear"'),
        (WOO, "Uncategorized", "", "Cups, Mugs & Co", '"Cups\\, Mugs &amp; Co"'),
        (WOO, "Sale", "", "Tops", '"Sale, Tops"'),
        (WOO[:-5] + "{}", "", "", "Tops", ",Tops"),
        (MAGENTO, "", "", "Tops/Tees", "Shop/Tops\\/Tees"),
        (MAGENTO, "Shop", "", "Tops", "Shop/Tops"),
        (RSS, "", "", "A > B", "<g:product_type>A &gt; B</g:product_type>"),
        (RSS, "<g:product_type />", "", "Bags", "<g:product_type>Bags</g:product_type>"),
        ("title;category\nBag;A >> B\nTee;{}\n", "A >> C", "A >> C", "A >> B", "A >> B"),
    ],
)
def test_the_new_category_is_written_as_the_shop_would(
    applied, saved, layout, cell, old, new, expected
):
    out, _ = applied(saved(layout.format(cell)), ("Tee", old, new))
    assert out.read_bytes().decode() == layout.format(expected)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_and_other_cells_stay_as_they_are(applied, saved, encoding):
    note = '"=1+1\r\nUne théière émaillée, à poser près de la cuisinière; très légère"'
    text = f'sep=;\r\ntitle;note;category\r\n"Théière";{note};Café\r\n\r\nTee;007;{{}}\r\n'
    out, _ = applied(saved(text.format("Café").encode(encoding)), ("Tee", "Café", "Vêtements"))
    assert out.read_bytes() == text.format("Vêtements").encode(encoding)


def test_the_audits_columns_are_remembered_and_other_formats_work(applied, tmp_path):
    source = tmp_path / "shop.xlsx"
    with table_writer(source, ["what", "category", "shelf", "model"]) as write:
        write([["Tee S", "x", "Bags", "t"], ["Tee L", "x", "Bags", "t"], ["Bag", "y", "Bags", "b"]])
    choices = Choices("what", "shelf", group="model")
    out, _ = applied(source, ("Tee S", "Bags", "Tops"), choices=choices)
    assert [row[1:3] for row in read_export(out, choices).rows] == [["x", "Tops"]] * 2 + [
        ["y", "Bags"]
    ]


def test_next_months_export_takes_the_decisions_that_still_hold(decide, log, saved, tmp_path):
    january = saved("title,category\nTee,Bags\nCap,Bags\nMug,Bags\nPen,Bags\nBag,Bags\n")
    decide(january, *((title, "Bags", "Other") for title in ("Tee", "Cap", "Mug", "Pen")))
    february = saved(gzip.compress(b"title,category\nBag,Bags\nMug,Cups\nTee,Bags\nCap,Other\n"))
    done = apply_decisions(february, log, out := tmp_path / "new.csv")
    assert out.read_text() == "title,category\nBag,Bags\nMug,Cups\nTee,Other\nCap,Other\n"
    assert [made.product_title for made in done.done_before] == ["Cap"]
    assert [made.product_title for made, _ in done.left_alone] == ["Mug", "Pen"]


def test_a_change_of_format_alters_no_other_cell(applied, saved, tmp_path):
    with table_writer(book := tmp_path / "shop.xlsx", ["title", "category", "size"]) as write:
        write([["Tee", "Bags", "-A1"], ["Bag, red", "Bags", "+44 1"]])
    out, _ = applied(book, ("Tee", "Bags", "Tops"), out="shop.csv")
    assert out.read_text() == 'title,category,size\nTee,Tops,-A1\n"Bag, red",Bags,+44 1\n'
    out, _ = applied(out, ("Tee", "Tops", "Gym"), out="shop.tsv")
    assert out.read_text() == "title\tcategory\tsize\nTee\tGym\t-A1\nBag, red\tBags\t+44 1\n"


def test_headers_may_change_their_case_and_order(decide, log, saved, tmp_path):
    decide(
        saved("Title,Shelf\nTee,Bags\n"), ("Tee", "Bags", "Tops"), choices=Choices(label="Shelf")
    )
    apply_decisions(saved("SHELF,title\nBags,Tee\n"), log, out := tmp_path / "out.csv")
    assert out.read_text() == "SHELF,title\nTops,Tee\n"


def test_no_input_is_written_over(decide, log, saved):
    decide(source := saved("title,category\nTee,Bags\nCap,Bags\n"), ("Tee", "Bags", "Tops"))
    for input in source, log:
        with pytest.raises(WildtextError, match="also an input"):
            apply_decisions(source, log, input)


def test_a_row_whose_cells_are_in_doubt_is_refused_and_the_last_output_stays(applied, saved):
    out = saved("the last good output", "out.csv")
    with pytest.raises(WildtextError, match="line 3"):
        applied(saved("title,category\nBag,Bags\nTee, red,Bags\n"), ("Tee, red", "Bags", "Tops"))
    assert out.read_text() == "the last good output"


DAMAGE = [
    *map(str.encode, ',;|"\\/<>&\n\r\t\0é'),
    b"&#" + b"9" * 5000 + b";",
    b"id:1",
    b"sku=",
    b"\xff",
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("WILDTEXT_FUZZ_CASES", 40))))
def test_a_damaged_export_is_refused_or_keeps_every_other_cell(applied, saved, seed):
    chance = random.Random(seed)
    form = chance.choice(FORMS)
    content = bytearray(form.read_bytes())
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(content))
        content[at : at + chance.choice([0, 0, 1, 30])] = chance.choice([b"", *DAMAGE])
    source = saved(bytes(content), form.name)
    with suppress(WildtextError):
        before = read_export(source)
        assert len(before.listings) == len(before.rows) and all(one.key for one in before.listings)
        filed = [one for one in before.listings if one.categories and one.title]
        moved = chance.choice([one for one in filed if not one.variant] or before.listings)
        out, _ = applied(source, (moved.title, (*moved.categories, "")[0], "New"))
        rows = zip(before.listings, before.rows, read_export(out).rows, strict=True)
        for listing, old, new in rows:
            differing = sum(a != b for a, b in zip(old, new, strict=True))
            assert differing <= (listing.title == moved.title or listing.key == moved.key)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Shop > bags", "Shop/Bags"),
        ("Shop/Home/Tea", "Shop/Home/Tea"),
        ("Bags/Small", "Shop/Bags/Small"),
        ("Cups/Mugs", r"Shop/Cups\/Mugs"),
    ],
)
def test_a_path_may_be_typed_as_the_export_spells_it(applied, saved, typed, expected):
    out, _ = applied(saved(MAGENTO.format("Shop/Tops")), ("Tee", "Tops", typed))
    assert out.read_text() == MAGENTO.format(expected)


def test_a_typed_list_of_categories_does_not_become_a_new_one(applied, saved):
    out, done = applied(saved(WOO.format("Tops")), ("Tee", "Tops", "Gear > Bags, Tops"))
    assert "a list of categories" in done.refused[0][1]
    assert read_export(out).listings[1].categories == ("Tops",)
