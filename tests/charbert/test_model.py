from pathlib import Path

import pytest
import torch
import yaml

from wildtext.charbert import tokenizer
from wildtext.charbert.model import CharBert, InputEmbedding
from wildtext.charbert.settings import Architecture
from wildtext.charbert.stem import hash_ngrams, window_means
from wildtext.charbert.tokenizer import CLS, EOS, PAD, SPACE, tokenize, word_positions
from wildtext.corpus.cleaning import ALPHABET

A, B = SPACE + 1, SPACE + 2


def test_there_are_58_symbols_for_the_alphabet_that_cleaning_keeps():
    assert tokenizer.SYMBOLS == 58
    assert sorted(tokenizer.CHARACTERS) == sorted(ALPHABET)


def test_a_string_stands_between_cls_and_eos():
    assert tokenize(["a b", "Á", "?"]).tolist() == [
        [CLS, A, SPACE, B, EOS],
        [CLS, A, EOS, PAD, PAD],
        [CLS, EOS, PAD, PAD, PAD],
    ]


def test_cls_is_word_0_and_a_space_belongs_to_the_word_before():
    assert word_positions(tokenize(["ab c d"])).tolist() == [[0, 1, 1, 1, 2, 2, 3, 3]]


@pytest.mark.parametrize("stride", [None, 4, 7])
def test_any_string_can_be_encoded(tiny, stride):
    stem = stride and tiny.stem.model_copy(update={"stride": stride})
    model = CharBert(tiny.model_copy(update={"stem": stem}))
    assert model.encode(["", "a " * 5000, "北京大学", "\x00\ud800"]).isfinite().all()


def test_figure_4_adds_character_position_and_word_position(tiny):
    embedding = InputEmbedding(tiny.model_copy(update={"stem": None}))
    vectors, _ = embedding(tokenize(["a b"]))
    parts = embedding.characters.weight[B], embedding.positions.weight[3], embedding.words.weight[2]
    torch.testing.assert_close(vectors[0, 3], sum(parts))


def test_an_ngram_hashes_alike_wherever_it_ends():
    hashes = hash_ngrams(tokenize(["abcxabc"]), 3, 65_536)[0].tolist()
    assert hashes[3] == hashes[7]
    assert len(set(hashes)) == len(hashes) - 1


def test_the_hash_is_the_one_that_stored_models_use():
    first = (2 + 1) * 1_103_515_245 % (2**31 - 1)
    second = (first + 5) * 1_103_515_245 % (2**31 - 1)
    assert hash_ngrams(torch.tensor([[1, 5]]), 2, 1000)[0, 1] == second % 1000


def test_windows_average_only_present_positions():
    table = torch.tensor([[1.0], [10.0], [100.0]])
    ids = torch.tensor([[[0, 1], [1, 1], [2, 0], [2, 2]]])
    present = torch.tensor([[True, True, True, False]])
    assert window_means(table, ids, present, 2).tolist() == [[[15.5], [101.0]]]


@pytest.mark.parametrize("changes", [{}, {"stem": None}, {"stem": None, "pooling": "cls"}])
def test_padding_does_not_change_a_strings_features(tiny, changes):
    model = CharBert(tiny.model_copy(update=changes))
    alone, padded = model.encode(["eskerby univ"]), model.encode(["eskerby univ", "x" * 90])
    torch.testing.assert_close(alone[0], padded[0], atol=1e-5, rtol=0)


def test_the_paper_environment_has_bert_base_over_58_symbols():
    conf = Path(__file__).parents[2] / "conf" / "paper" / "parameters_pretrain.yml"
    with torch.device("meta"):
        model = CharBert(Architecture(**yaml.safe_load(conf.read_text())["char_bert"]))
    bert_base_layers, embeddings, norm = 85_054_464, (58 + 256 + 64) * 768, 2 * 768
    assert sum(p.numel() for p in model.parameters()) == bert_base_layers + embeddings + norm
