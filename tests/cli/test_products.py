import csv
import io
from pathlib import Path

import pytest

from wildtext.common.errors import WildtextError
from wildtext.products.study.sample import generate_products

COLUMNS = ["--text", "what", "--label", "where"]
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
    assert "want of a title or a category: 2" in run.err
    assert list(rows[0]) == [
        "sku",
        "what",
        "where",
        "row",
        "suspicion",
        "flagged",
        "suggested_label",
    ]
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


def test_only_the_default_encoder_may_be_missing(wildtext, catalogue, monkeypatch):
    def offline(name):
        raise WildtextError(f"cannot load the encoder {name}")

    monkeypatch.setattr("wildtext.products.embeddings.load_encoder", offline)
    run = wildtext("products", "audit", catalogue, *COLUMNS)
    assert (run.status, len(rows_of(run.out))) == (0, 604)
    assert "as with --fast" in run.err
    named = wildtext("products", "audit", catalogue, *COLUMNS, "--encoder", "mine")
    assert named.failed_with("cannot load the encoder mine")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["audit", *COLUMNS, "--depth", "1"], "single class"),
        (["audit", "--text", "what", "--label", "aisle"], "aisle"),
        (["audit", "--text", "what", "--label", "what"], "same column"),
        (["audit", *COLUMNS, "--out", "shop.csv"], "also an input"),
        (["audit", *COLUMNS, "--summary", "shop.csv"], "would replace"),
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
