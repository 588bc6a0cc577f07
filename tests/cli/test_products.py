import csv
import io
from pathlib import Path

import pandas as pd
import pytest

from wildtext.common.storage import write_manifest
from wildtext.products.catalogue.listings import AUDIT_COLUMNS
from wildtext.products.catalogue.reading import read_export
from wildtext.products.review.decisions import Review
from wildtext.products.study.sample import generate_products

COLUMNS = ["--text", "what", "--label", "where"]
EXPORTS = Path(__file__).parents[1] / "products/shops/exports"
WRONG = "<script>alert(1)</script> cotton slim fit polo shirt"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


@pytest.fixture
def catalogue(tmp_path):
    titles, categories = generate_products(600, seed=0)
    rows = [
        (title, f"Shop > {category}") for title, category in zip(titles, categories, strict=True)
    ]
    rows += [(WRONG, "Shop > Fridges"), (WRONG, "Shop > Shirts"), ("dome tent", ""), ("", "Shop")]
    with (tmp_path / "shop.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["sku", "what", "where"])
        writer.writerows((f"{number:05}", *row) for number, row in enumerate(rows, start=1))
    return "shop.csv"


def test_audit_keeps_every_row_most_suspect_first(wildtext, catalogue):
    run = wildtext("products", "audit", catalogue, *COLUMNS, "--fast", "--out", "found.csv")
    rows = rows_of(Path("found.csv").read_text())
    assert (run.status, run.out) == (0, "")
    assert "no category says what they are: 1. Suggestions: 1" in run.err
    assert "want of a title: 1" in run.err
    assert list(rows[0]) == ["sku", "what", "where", *AUDIT_COLUMNS]
    assert sorted(row["sku"] for row in rows) == [f"{number:05}" for number in range(1, 605)]
    assert all(int(row["sku"]) == int(row["row"]) for row in rows)
    suspicion = [float(row["suspicion"]) for row in rows]
    assert suspicion == sorted(suspicion, reverse=True)
    assert (rows[0]["row"], rows[0]["suggested_label"]) == ("601", "Shop > Shirts")
    assert [row["suggested_label"] for row in rows[-2:]] == ["Shop > Tents", ""]
    page = Path("found.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page.partition("Identical titles")[2].partition("<h2>")[0]


def test_numeric_labels_stay_as_written(wildtext):
    table = "title,category\n" + "".join(f"kettle {n},007\ntent {n},1.50\n" for n in range(9))
    run = wildtext("products", "audit", "-", "--fast", stdin=table)
    assert {row["suggested_label"] for row in rows_of(run.out)} == {"007", "1.50"}


def test_train_then_classify(wildtext, catalogue):
    assert wildtext("products", "train", catalogue, *COLUMNS, "--fast", "--out", "m").status == 0
    new = "id,title\n1,steel cordless kettle\n2,\n"
    first, second = rows_of(wildtext("products", "classify", "-", "--model", "m", stdin=new).out)
    assert first["predicted_label"] == "Shop > Kettles"
    assert 0.5 < float(first["confidence"]) <= 1
    assert (second["id"], second["predicted_label"]) == ("2", "")


@pytest.mark.parametrize("command", ["audit", "train"])
@pytest.mark.parametrize("named", [[], ["--encoder", "mine"]])
def test_without_its_encoder_a_command_stops(wildtext, catalogue, monkeypatch, command, named):
    def offline(*arguments, **options):
        raise OSError("no connection")

    for loader in (
        "transformers.AutoTokenizer.from_pretrained",
        "sentence_transformers.SentenceTransformer",
    ):
        monkeypatch.setattr(loader, offline)
    run = wildtext("products", command, catalogue, *COLUMNS, *named, "--out", "made.csv")
    assert run.failed_with("no connection; --fast")
    assert not Path("made.csv").exists()


def test_typed_decisions_are_not_wiped(wildtext, catalogue):
    command = "products", "audit", catalogue, *COLUMNS, "--fast", "--out", "found.csv"
    wildtext(*command)
    header, first, *others = Path("found.csv").read_text().splitlines()
    for word, status in ("", 0), ("accept", 1):
        typed = "\n".join([f"{header},decision", f"{first},{word}", *(f"{x}," for x in others)])
        Path("found.csv").write_text(typed)
        assert wildtext(*command).status == status
    assert Path("found.csv").read_text() == typed


def test_a_model_of_another_kind_is_not_replaced(wildtext, catalogue):
    Path("m").mkdir()
    write_manifest(Path("m"), "matcher", 2)
    run = wildtext("products", "train", catalogue, *COLUMNS, "--fast", "--out", "m")
    assert run.failed_with("another kind, matcher")
    write_manifest(Path("m"), "product_classifier", 1)
    assert wildtext("index", catalogue, "--out", "m").failed_with("another kind, product")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["audit", *COLUMNS, "--depth", "1"], "single class"),
        (["audit", "--text", "what", "--label", "aisle"], "aisle"),
        (["audit", "--text", "what", "--label", "what"], "same column"),
        (["audit", *COLUMNS, "--out", "shop.csv"], "also an input"),
        (["audit", *COLUMNS, "--summary", "shop.csv"], "also an input"),
        (["audit", *COLUMNS, "--fast", "--encoder", "x"], "--fast uses no encoder"),
        (["train", *COLUMNS, "--out", "."], "other files"),
        (["classify", "--model", "."], "not a wildtext model"),
    ],
)
def test_a_mistake_is_one_line(wildtext, catalogue, arguments, cause):
    assert wildtext("products", *arguments, catalogue).failed_with(cause)


def test_the_summary_replaces_only_an_earlier_summary(wildtext, catalogue):
    Path("found.html").write_text("mine")
    for _ in range(2):
        wildtext("products", "audit", catalogue, *COLUMNS, "--fast", "--out", "found.csv")
    assert Path("found.html").read_text() == "mine"
    assert sorted(path.name for path in Path().glob("*.html")) == ["found-2.html", "found.html"]


def audited(wildtext, source, *options, stdin=""):
    """Each product's first row."""
    run = wildtext("products", "audit", str(source), "--fast", *options, stdin=stdin)
    assert run.status == 0, run.err
    return list({row["product_key"]: row for row in reversed(rows_of(run.out))}.values())[::-1]


def flagged(rows):
    return [row["product_title"] for row in rows if row["flagged"].lower() == "true"]


@pytest.mark.parametrize("name", ["shopify.csv", "woocommerce.csv", "magento.csv", "merchant.tsv"])
def test_products_misfiled_with_all_their_variants_come_first(wildtext, name):
    expected = rows_of((EXPORTS / "expected.csv").read_text(encoding="utf-8"))
    moves = {
        row["title"]: row for row in expected if row["given_category"] != row["right_category"]
    }
    rows = audited(wildtext, EXPORTS / name)
    changes = [row for row in rows if row["suggested_label"] != row["judged_label"]]
    assert len(rows) == 60
    assert 3 <= len(flagged(rows)) <= 5
    for row in [*rows[:3], *(row for row in changes if not row["judged_label"])]:
        move = moves.pop(row["product_title"].split(" - ")[0])
        assert row["judged_label"] == move["given_category"]
        assert row["suggested_label"] == move["right_category"]
        assert f"[{move['right_category']}] | " in row["similar_products"]
    assert not moves


@pytest.mark.parametrize("path", sorted((EXPORTS / "forms").iterdir()), ids=lambda path: path.name)
def test_the_misfiled_kettle_is_all_that_is_flagged(wildtext, path):
    expected = [] if "one-product" in path.name else ["Pellow Travel Kettle"]
    assert flagged(audited(wildtext, path)) == expected


def test_a_column_that_follows_the_label_does_not_vouch_for_it(wildtext):
    rows = audited(wildtext, EXPORTS / "merchant.tsv", "--also", "google_product_category")
    assert {row["product_title"].split()[0] for row in rows[:3]} == {"Bracken", "Summit", "Dunmore"}


def test_products_under_a_bare_parent_hide_no_mistake(wildtext):
    table = pd.read_csv(EXPORTS / "shopify.csv", dtype=str, keep_default_na=False)
    moved = table["Title"].str.match("Keld .*Henley|Norland .*Parka|Tarn .*Shirt")
    table.loc[moved, "Product Category"] = "Clothing"
    table.to_csv("shop.csv", index=False)
    found = {row["product_title"].split()[0] for row in audited(wildtext, "shop.csv")[:3]}
    assert (moved.sum(), found) == (3, {"Bracken", "Summit", "Dunmore"})


def test_a_placeholder_is_a_missing_label(wildtext):
    table = "title,category\nred kettle,Kettles\nblue kettle,Uncategorized\ntin kettle,-\n"
    rows = audited(wildtext, "-", stdin=table + "red shirt,Shirts\nblue shirt,Shirts\n")
    assert not flagged(rows)
    assert [row["suggested_label"] for row in rows if not row["judged_label"]] == ["Kettles"] * 2


@pytest.mark.parametrize("mark", [" > ", " >> ", "|", " / ", "/", ">"])
def test_paths_are_cut_however_they_are_written(wildtext, mark):
    paths = ["Men/Tops/Tees", "Men/Tops/Polos", "Men/Shoes/Boots", "Men/Shoes/Clogs"]
    lines = [f"{path[-5:]},{path.replace('/', mark)}\n" for path in paths]
    rows = audited(wildtext, "-", "--depth", "2", stdin="title,category\n" + "".join(lines))
    assert {row["judged_label"] for row in rows} == {"Men > Tops", "Men > Shoes"}


def test_the_cut_can_be_moved(wildtext):
    assert not flagged(audited(wildtext, EXPORTS / "shopify.csv", "--flag-above", "1"))
    assert len(flagged(audited(wildtext, EXPORTS / "shopify.csv", "--flag-above", "0.001"))) > 5


def review_of(wildtext, source):
    wildtext("products", "audit", str(source), "--fast", "--out", "audited.csv")
    return Review(Path("audited.csv"), Path("wildtext-decisions.csv"))


def name_of(row):
    return row["product_key"], row["product_title"]


def test_a_rejected_suggestion_is_not_made_again(wildtext):
    source = EXPORTS / "forms/woo-french.csv"
    before = [r for r in audited(wildtext, source) if r["suggested_label"] != r["judged_label"]]
    review = review_of(wildtext, source)
    review.log.decide(review.decision(name_of(row), "reject") for row in before[:2])
    after = [r for r in audited(wildtext, source) if r["suggested_label"] != r["judged_label"]]
    assert len(before) == 4
    assert after == before[2:]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "# Version: 1\n12 - Kettles\n13 - Lamps\n14 - Mats, Rugs & Carpets\n"),
        ("list.csv", 'id,category\n1,Kettles\n2,Lamps\n3,"Mats, Rugs & Carpets"\n'),
        ("list.csv", "Kettles\nLamps\nMats, Rugs & Carpets\n"),
    ],
)
def test_only_allowed_categories_are_suggested(wildtext, name, text):
    Path(name).write_text(text)
    rows = audited(wildtext, EXPORTS / "forms/shopify-type-only.csv", "--categories", name)
    rugs = {row["suggested_label"] for row in rows if row["product_title"].endswith("Rug")}
    assert rugs == {"Mats, Rugs & Carpets"}
    assert {row["suggested_label"] for row in rows} == {"Kettles", "Lamps", *rugs}


@pytest.mark.parametrize(
    "name",
    [
        "woo-spanish-blank-lines-catch-all.csv",
        "merchant-rss.xml",
        "prestashop.csv",
        "bigcommerce.csv",
    ],
)
def test_classify_reads_what_audit_reads_and_variants_follow_their_product(wildtext, name):
    wildtext("products", "train", str(EXPORTS / "forms/woo-french.csv"), "--fast", "--out", "m")
    source, export = str(EXPORTS / "forms" / name), read_export(EXPORTS / "forms" / name)
    rows = rows_of(wildtext("products", "classify", source, "--model", "m").out)
    kettles = {one.key for one in export.listings if "Kettle" in one.title}
    assert [row["predicted_label"] == "Bouilloires" for row in rows] == [
        one.key in kettles for one in export.listings
    ]


def test_apply_names_what_is_left_to_do_in_magento(wildtext):
    review = review_of(wildtext, source := EXPORTS / "forms/magento-store-views.csv")
    review.log.decide(
        [review.decision(("M19", "Pellow Travel Kettle"), "change", "Home > Kettles")]
    )
    options = "--decisions", "wildtext-decisions.csv", "--out", "import.csv"
    said = wildtext("products", "apply", str(source), *options).err
    assert (
        "Add/Update" in said and "'Pellow Travel Kettle' (M19): remove from 'Home > Rugs'" in said
    )
    assert "moves" not in said.lower() and "moved" not in said.lower()


def test_classify_finds_the_columns_that_train_was_given(wildtext):
    kinds = [("Tea", "Leafy"), ("Soap", "Sudsy"), ("Rice", "Grainy")] * 40
    lines = [f"model {n},{label},{maker}\n" for n, (label, maker) in enumerate(kinds)]
    Path("shop.csv").write_text("title,category,made by\n" + "".join(lines))
    wildtext("products", "train", "shop.csv", "--fast", "--brand", "made by", "--out", "m")
    new = "Made By,title\nSudsy,model x\nGrainy,model x\n"
    rows = rows_of(wildtext("products", "classify", "-", "--model", "m", stdin=new).out)
    assert [row["predicted_label"] for row in rows] == ["Soap", "Rice"]


@pytest.mark.parametrize("name", ["shopify.csv", "woocommerce.csv", "magento.csv", "merchant.tsv"])
def test_once_its_suggestions_are_applied_the_shop_is_right(wildtext, name):
    review = review_of(wildtext, EXPORTS / name)
    review.log.decide(
        review.decision(name_of(row), "accept", row["suggested_label"])
        for row in rows_of(Path("audited.csv").read_text(encoding="utf-8"))
        if row["suggested_label"] != row["judged_label"]
    )
    options = "--decisions", "wildtext-decisions.csv", "--out", name, "--whole"
    wildtext("products", "apply", str(EXPORTS / name), *options)
    rows = audited(wildtext, name)
    expected = rows_of((EXPORTS / "expected.csv").read_text(encoding="utf-8"))
    assert not flagged(rows)
    assert {row["product_title"].split(" - ")[0]: row["judged_label"] for row in rows} == {
        row["title"]: row["right_category"] for row in expected
    }
