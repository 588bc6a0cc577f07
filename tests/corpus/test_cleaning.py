import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildtext.corpus.cleaning import ALPHABET, CleaningRules, clean_batch, dropping_rule, rewrite

ALL_OFF = {
    **dict.fromkeys(("to_ascii", "lowercase", "blank_controls", "blank_tags"), False),
    "alphabet": None,
    "collapse_spaces": False,
    "strip": False,
}
MESSY = st.lists(
    st.text(max_size=6) | st.sampled_from(["<b>", "#N#", "&amp;", "&#233;", "  ", "\t", "É", "ab"])
).map("".join)


def cleaned(text, **settings):
    return rewrite(pa.array([text]), CleaningRules(**settings))[0].as_py()


def dropped_by(text, **settings):
    return dropping_rule(pa.array([text]), CleaningRules(**settings))[0].as_py()


@pytest.mark.parametrize(
    ("rule", "text", "expected"),
    [
        ("to_ascii", "Straße École Łódź Øre", "Strasse Ecole Lodz Ore"),
        ("to_ascii", "E\u0301cole d’été – Ａ", "Ecole d'ete - A"),
        ("to_ascii", "Институт", "Institut"),
        ("to_ascii", "Caf&eacute; &#x26; Th&#233; &amp; Co", "Cafe & The & Co"),
        ("to_ascii", "R&D; virology&parasitology;", "R&D; virology&parasitology;"),
        ("to_ascii", "§Oak©Ridge🙂", " Oak Ridge "),
        ("to_ascii", "Istituto «Rosa»", 'Istituto "Rosa"'),
        ("lowercase", "MIT École", "mit école"),
        ("blank_controls", "a\tb\x00c\x7fd\ne", "a b c d e"),
        ("blank_controls", "Elm#N#Hill#R##TAB#Lab #1#", "Elm Hill  Lab #1#"),
        ("blank_tags", '<sup>1</sup>Elm<br/><a href="x">Hill</a><!-- q -->', " 1 Elm  Hill  "),
        ("blank_tags", "age < 5 and > 2 <kim@elm.example>", "age < 5 and > 2 <kim@elm.example>"),
        ("collapse_spaces", " a    b c ", " a b c "),
        ("strip", "  a  b ", "a  b"),
    ],
)
def test_each_rewriting_rule_alone(rule, text, expected):
    assert cleaned(text, **ALL_OFF | {rule: True}) == expected
    assert cleaned(text, **ALL_OFF) == text


def test_rule_5_keeps_table_6_and_blanks_the_rest():
    only = ALL_OFF | {"alphabet": ALPHABET}
    assert len(set(ALPHABET)) == 54
    assert cleaned("az09 \"#&'()*,-.:;@\\_{}", **only) == "az09 \"#&'()*,-.:;@\\_{}"
    assert cleaned("a/b+c[d]e?Fé", **only) == "a b c d e   "


def test_an_alphabet_is_characters_and_not_a_pattern():
    assert cleaned("a-b^c]", alphabet="^a-c]") == "a- ^c]"


def test_the_rules_together():
    text = " <i>Universit&eacute;</i>#N#de  NÎMES/CNRS†, "
    assert cleaned(text) == "universite de nimes cnrs ,"


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("", "min_letters"),
        ("a 1234", "min_letters"),
        ("a 1 b", None),
        ("a" * 254, None),
        ("a" * 255, "max_characters"),
        (" ".join("a" * 63), None),
        (" ".join("a" * 64), "max_words"),
    ],
)
def test_rules_8_and_9_at_their_limits(text, rule):
    assert dropped_by(text) == rule


def test_dropping_rules_can_be_switched_off():
    assert dropped_by("a " * 200, max_characters=None, max_words=None) is None
    assert dropped_by("1", min_letters=0) is None


@given(st.lists(MESSY, max_size=8))
def test_cleaned_text_is_tidy_and_no_row_is_lost(texts):
    batch = clean_batch(pa.record_batch({"text": pa.array(texts, pa.string())}), CleaningRules())
    assert batch["text"].to_pylist() == texts
    for row in batch.to_pylist():
        assert set(row["cleaned"]) <= set(ALPHABET)
        assert row["cleaned"] == " ".join(row["cleaned"].split())
        assert row["cleaned"] == cleaned(row["text"]), "a string's neighbours must not matter"
        assert (row["dropped_by"] == "min_letters") == (sum(map(str.isalpha, row["cleaned"])) < 2)


def test_the_owners_replacements_follow_the_papers_rules_in_the_order_written():
    postcodes = {"pattern": r"\b\d{5}\b", "with": " "}
    short = {"pattern": r"(univ)ersity (\w+)$", "with": r"\2 \1"}
    text = "<b>University</b> 12345 Elm 67890"
    assert cleaned(text, replace={"postcodes": postcodes, "short": short}) == "elm univ"
    assert cleaned(text, replace={"short": short, "postcodes": postcodes}) == "university elm"
    assert cleaned(text, replace={"postcodes": None}) == "university 12345 elm 67890"


def test_a_dropped_string_carries_the_first_rule_that_it_breaks():
    drop = {"off": None, "emails": "@", "schools": "edu$"}
    found = [dropped_by(text, drop=drop) for text in ("a@b.edu", "b.edu", "@", "7", "elm")]
    assert found == ["emails", "schools", "emails", "min_letters", None]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"drop": {"ahead": "(?=a)"}}, "RE2"),
        ({"drop": {"all": ""}}, "at least 1 character"),
        ({"drop": {"no_majority": "a"}}, "name"),
        ({"replace": {"group": {"pattern": "a", "with": r"\1"}}}, "RE2"),
    ],
)
def test_a_bad_rule_is_refused(rules, message):
    with pytest.raises(ValueError, match=message):
        CleaningRules(**rules)
