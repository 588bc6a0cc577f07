import pytest
from hypothesis import given
from hypothesis import strategies as st

from wildtext.matcher.text import lexicon
from wildtext.matcher.text.repair import repair
from wildtext.matcher.text.tokens import COMMA, NEW_STRING, NO_BREAK, WEAK_BREAK, tokenize


def terms(text):
    tokens = tokenize([text])
    return " ".join(lexicon.term_of(tokens.words[word]) for word in tokens.rows["word"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Università degli Studi di Udine", "university udine"),
        ("King's Coll.", "king college"),
        ("M.I.T., Texas A&M", "mit texa am"),
        ("Forschungszentrum", "research center"),
        ("ChinaDepartment aUniversity", "china department a university"),
        ("Paris XII, Lille I", "pari 12 lille 1"),
        ("universityofotago", "university otago"),
        ("Lafayette, IN", "lafayette in"),
        ("國立臺灣大學", "national 台 湾 university"),
        ("of the", ""),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


def test_a_letter_before_a_long_number_is_part_of_a_code():
    assert tokenize(["U1028", "Yale U"]).rows["role"].tolist().count(lexicon.Role.HEAD) == 1


def test_dropped_words_leave_their_marks_on_the_next_token():
    rows = tokenize(["School of Art and Design, The Hague", "x"]).rows
    assert rows["gap"].tolist() == [NEW_STRING, NO_BREAK, WEAK_BREAK, COMMA, NEW_STRING]
    assert rows["linked"].tolist() == [False, True, False, True, False]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("R&amp;amp;D", "R&D"),
        ("<sup>1</sup><i>Lab</i>", "Lab"),
        ("Universit´e Universit\ufffdt", "Universite Universitt"),
        ("SÃO PAULO", "SÃO PAULO"),
        ("SÃ£o Paulo", "São Paulo"),
        ("[Lee, Ann; Diaz, Cy] Univ Leeds", "; Univ Leeds"),
        ("Lab &#" + "1" * 4301 + ";", "Lab"),
        ("see https://example.org/mit", "see ;"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_repair(text, expected):
    assert repair(text).strip() == expected


@given(st.lists(st.text(max_size=30), max_size=5))
def test_a_batch_tokenizes_as_its_strings_do_alone(texts):
    def described(tokens, string):
        rows = tokens.rows[tokens.offsets[string] : tokens.offsets[string + 1]]
        words = [tokens.words[word] for word in rows["word"]]
        return words, rows[["start", "end", "gap", "linked", "role"]].tolist()

    batch = tokenize(texts)
    for number, text in enumerate(texts):
        assert described(batch, number) == described(tokenize([text]), 0)


def test_a_term_is_its_own_term():
    assert [term for term in lexicon.TERMS.values() if lexicon.term_of(term) != term] == []
