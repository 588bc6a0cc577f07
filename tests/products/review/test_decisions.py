import csv
import random
import shutil
from pathlib import Path

import pytest

from wildtext.common.errors import WildtextError
from wildtext.products.catalogue.reading import read_export
from wildtext.products.review.applying import apply_decisions
from wildtext.products.review.decisions import Review, Subjects, read_decisions

NEWER = Path(__file__).with_name("newer_exports")
RELEASED = Path(__file__).parents[2] / "released/6915424/products"


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def write(path, rows, **dialect):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


@pytest.fixture
def moves(tmp_path):
    """Apply, and give the title and new category of each row that differs."""

    def moves(source, decisions):
        apply_decisions(source, decisions, out := tmp_path / "out.csv", whole=True)
        pairs = zip(read_export(source).listings, read_export(out).listings, strict=True)
        return [(new.title, *new.categories) for old, new in pairs if old != new]

    return moves


def settled(source, decisions):
    return Subjects(read_export(source)).settled(read_decisions(decisions))


HEADERS = {
    "no ids": ["colour", "title", "category"],
    "skus": ["sku", "title", "category"],
    "Shopify": ["Handle", "Title", "Type"],
    "Merchant": ["id", "title", "product_type"],
}


@pytest.mark.parametrize("seed", range(16))
def test_apply_changes_the_decided_products_that_still_stand_and_no_other(
    audit, log, tmp_path, seed
):
    chance, header = random.Random(seed), list(HEADERS.values())[seed % len(HEADERS)]
    titles, shelves = ["Mouse", "Gift Box", "Kettle", "Rug", "Lamp"], ["Toys", "Home", "Pets"]

    def product(number):
        return (f"x{number}", chance.choice(titles), chance.choice(shelves))

    before = list(map(product, range(30)))
    audited, names = audit(write(tmp_path / "january.csv", [header, *before]))
    review, states = Review(audited, log), [{}]
    for _ in range(25):
        if chance.random() < 0.25:
            review.log.undo(among=review.products_of)
            states = states[:-1] or [{}]
            continue
        row, new = chance.randrange(len(before)), chance.choice(["", "Garden", *shelves])
        review.log.decide([review.decision(names[row], "change" if new else "reject", new)])
        states.append(states[-1] | {before[row]: new})

    after = [row for row in before if chance.random() > 0.2]
    for at in chance.sample(range(len(after)), 6):
        id, title, shelf = after[at]
        after[at] = chance.choice([(id, title, "Attic"), (id, f"{title} II", shelf)])
    after += [*map(product, range(30, 38)), *chance.choices(after, k=5)]
    chance.shuffle(after)
    source = write(tmp_path / "february.csv", [header, *after])
    apply_decisions(source, log, out := tmp_path / "out.csv", whole=True)
    expected = [[*row[:2], states[-1].get(row) or row[2]] for row in after]
    assert rows_of(out) == [header, *expected]


def test_a_rejection_settles_one_product_and_not_its_namesake(decide, log, saved):
    source = saved("sku,title,category\nA,Mouse,Computers\nB,Mouse,Computers\n")
    decide(source, ("Mouse", "Computers", ""))
    newer = saved("sku,title,category\nB,Mouse,Computers\nA,Mouse,Computers\n")
    assert settled(newer, log) == {("A", "Computers")}


def test_a_product_filed_since_is_named_and_left_alone(decide, log, saved, tmp_path):
    woo = "ID,Type,Name,Categories\n1,simple,Bottle,{}\n2,simple,Kettle,Kitchen\n"
    decide(saved(woo.format("")), ("Bottle", "", "Kitchen"))
    done = apply_decisions(saved(woo.format("Gifts")), log, tmp_path / "out.csv")
    assert not done.moved and [made.product_title for made, _ in done.left_alone] == ["Bottle"]


@pytest.mark.parametrize(
    "header", ["id,title,category", "Handle,Title,Type", "size,title,category"]
)
def test_two_shops_in_one_folder_keep_their_decisions_apart(decide, log, saved, moves, header):
    def shop(name, *titles):
        lines = (
            f"{id},{title},Toys\n" for id, title in enumerate(["Gift Card", "Bag", *titles], 1)
        )
        return saved(f"{header}\n{''.join(lines)}", name)

    first = shop("first.csv", *(f"Kite {n}" for n in range(12)))
    second = shop("second.csv", *(f"Doll {n}" for n in range(12)))
    ours = decide(first, ("Gift Card", "Toys", "Gifts"), ("Bag", "Toys", ""))
    assert (moves(second, log), settled(second, log)) == ([], set())
    theirs = decide(second, ("Gift Card", "Toys", "Vouchers"))
    assert moves(first, log) == [("Gift Card", "Gifts")]
    assert moves(second, log) == [("Gift Card", "Vouchers")]
    assert [made.product_title for made in ours.log.undo(among=ours.products_of)] == ["Bag"]
    assert len(theirs.in_force()) == 1


def test_the_same_skus_on_two_platforms_are_two_shops(decide, log, saved, moves):
    rows = "simple,T,Tee,Bags,\nsimple,B,Bag,Bags,\n"
    decide(saved(f"Type,SKU,Name,Categories,Parent\n{rows}"), ("Tee", "Bags", "Tops"))
    assert moves(saved(f"product_type,sku,name,categories,store_view_code\n{rows}"), log) == []


@pytest.mark.parametrize("kept", [1, 30, 1000])
def test_a_part_of_the_shop_or_a_larger_shop_is_the_same_shop(decide, log, saved, moves, kept):
    def shop(size):
        return saved("sku,title,category\n" + "".join(f"S{n},Kite {n},Toys\n" for n in range(size)))

    decide(shop(200), ("Kite 0", "Toys", "Kites"))
    assert moves(shop(kept), log) == [("Kite 0", "Kites")]


def test_a_product_on_two_rows_is_one_and_moves_on_the_judged_row_alone(decide, log, saved, moves):
    source = saved("title,category\nTee,Bags\nBag,Bags\nTee,Summer\n")
    keys = [listing.key for listing in read_export(source).listings]
    assert keys[0] == keys[2] != keys[1]
    decide(source, ("Tee", "Bags", "Tops"))
    assert moves(source, log) == [("Tee", "Tops")]


def test_a_move_that_was_reversed_is_not_made_again(decide, log, saved, moves):
    shop = "sku,title,category\nT,Tee,{}\nB,Bag,Bags\n"
    decide(saved(shop.format("Tops")), ("Tee", "Tops", "Gym"))
    decide(saved(shop.format("Gym")), ("Tee", "Gym", "Tops"))
    assert moves(saved(shop.format("Gym")), log) == [("Tee", "Tops")]
    assert moves(saved(shop.format("Tops")), log) == []


def test_a_later_audit_shows_a_rejection_of_another_category(decide, saved):
    source = saved('ID,Type,Name,Categories\n1,simple,Tee,"Wear > Tops, Gym"\n2,simple,Bag,Sale\n')
    decide(source, ("Tee", "Gym", ""), ("Bag", "Sale", "Made > Here"))
    review = decide(source)
    assert review.in_force()["id:1", "Tee"][0].categories == "Wear > Tops | Gym"
    assert review.categories() == ["Gym", "Made > Here", "Sale", "Wear", "Wear > Tops"]


def through_a_spreadsheet(path, decided, altered):
    """Sorted, with decisions and notes typed in, and saved with semicolons."""
    header, *rows = rows_of(path)
    at = header.index("product_title")
    rows = [[altered.get(c, c) for c in [*decided.get(r[at], ("", "")), *r, "seen"]] for r in rows]
    header = ["decision", "new_label", *header, "notes"]
    return write(path.with_name("typed.csv"), [header, *sorted(rows)], delimiter=";")


@pytest.mark.parametrize("first", ["sku", "code"])
def test_typed_decisions_survive_what_a_spreadsheet_does_to_cells(audit, saved, moves, first):
    source = saved(f"{first},title,category,day\n007,1/2,Bags,2025-03-01\n7,Cap,Bags,2025-03-01\n")
    altered = {"007": "7", "1/2": "02-Jan", "2025-03-01": "01.03.2025"}
    typed = through_a_spreadsheet(audit(source)[0], {"1/2": ("Change", "Tops")}, altered)
    assert moves(source, typed) == [("1/2", "Tops")]


def test_a_spreadsheet_may_strip_the_zeros_of_category_codes(audit, saved, moves):
    source = saved("sku,title,category\nT,Tee,010\nC,Cap,020\n")
    typed = through_a_spreadsheet(audit(source)[0], {"Tee": ("change", "20")}, {"010": "10"})
    assert moves(source, typed) == [("Tee", "020")]


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ("1,Tee,Bags,maybe,", "line 2: the decision 'maybe'"),
        ("1,Tee,Bags,change,", "needs a category"),
        ("1,Tee,Bags,change,Tops\n1,Tee,Bags,no,", "line 3: 'Tee' is decided in two ways"),
    ],
)
def test_a_typed_decision_that_is_unclear_is_refused(saved, cells, reason):
    with pytest.raises(WildtextError, match=reason):
        read_decisions(saved(f"product_key,product_title,judged_label,decision,new_label\n{cells}"))


def test_a_review_never_writes_over_another_table(audit, saved):
    audited, _ = audit(source := saved("title,category\nTee,Bags\nCap,Bags\n"))
    for other in source, through_a_spreadsheet(audited, {"Tee": ("no", "")}, {}):
        before = other.read_bytes()
        with pytest.raises(WildtextError):
            Review(audited, other)
        assert other.read_bytes() == before


# Decisions that the release 6915424 wrote. Its one file has those of both shops.
MOVED = [("Pellow Travel Kettle", "Bouilloires"), ("Brisk Bedside Lamp", "-50% Soldes")]


@pytest.mark.parametrize("shop", ["woo", "plain"])
def test_a_released_file_of_decisions_applies_and_migrates_whole(log, moves, tmp_path, shop):
    shutil.copy(RELEASED / log.name, log)
    source, old = RELEASED / f"{shop}.csv", log.read_bytes()
    assert moves(source, log) == MOVED and len(settled(source, log)) == 3
    assert log.read_bytes() == old

    review = Review(RELEASED / f"{shop}-audited.csv", log)
    words = [made.decision for own in review.in_force().values() for made in own]
    assert words == ["accept", "reject", "change"] and len(review.log.current()) == 6
    assert (tmp_path / "wildtext-decisions.before-upgrade.csv").read_bytes() == old
    assert moves(RELEASED / "woo.csv", log) == moves(RELEASED / "plain.csv", log) == MOVED
    header, *rows = rows_of(source)
    assert moves(write(tmp_path / "reversed.csv", [header, *rows[::-1]]), log) == MOVED[::-1]


@pytest.mark.parametrize("shop", ["woo", "plain"])
@pytest.mark.parametrize("altered", [{"28.50": "28,5"}, {"2025-03-19": "19.03.2025"}])
def test_a_released_audited_table_with_typed_decisions_applies(moves, tmp_path, shop, altered):
    audited = Path(shutil.copy(RELEASED / f"{shop}-audited.csv", tmp_path))
    decided = {MOVED[0][0]: ("yes", ""), MOVED[1][0]: ("change", MOVED[1][1])}
    typed = through_a_spreadsheet(audited, decided, altered)
    assert moves(RELEASED / f"{shop}.csv", typed) == MOVED
    if "28.50" in altered:
        header, *rows = rows_of(RELEASED / f"{shop}.csv")
        assert moves(write(tmp_path / "reversed.csv", [header, *rows[::-1]]), typed) == MOVED[::-1]


@pytest.mark.parametrize("case", ["gone", "shifted", "filed-since"])
def test_a_released_decision_never_lands_on_a_namesake_or_a_refiled_product(tmp_path, case):
    files = NEWER / f"{case}.csv", NEWER / f"{case}-decisions.csv", tmp_path / "out.csv"
    done = apply_decisions(*files)
    assert not done.moved and len(done.left_alone) == 1


def test_released_row_numbers_serve_while_all_namesakes_are_where_they_were(saved, moves, tmp_path):
    source = saved("sku,title,category\nA,Mouse,Computers\nB,Mouse,Computers\n")
    moves(source, NEWER / "shifted-decisions.csv")
    assert [row[2] for row in rows_of(tmp_path / "out.csv")[1:]] == ["Computers", "Pet toys"]
