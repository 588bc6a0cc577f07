import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from wildtext.charbert import contrastive
from wildtext.charbert.classifier import Head, drop_words
from wildtext.charbert.contrastive import contrastive_loss, hard_pairs, majority, nearest_anchors
from wildtext.charbert.pretraining import mask_tokens
from wildtext.charbert.resampling import class_probabilities, resample


@pytest.mark.parametrize(
    ("q", "weights"), [(0.5, [1, 2, 0, 4]), (1, [1, 4, 0, 16]), (0, [1, 1, 0, 1])]
)
def test_eq_1_class_probabilities(q, weights):
    found = class_probabilities(np.array([1, 4, 0, 16]), q)
    assert found == pytest.approx(np.array(weights) / sum(weights))


@given(st.integers(0, 1000))
def test_resampling_draws_each_row_within_one_of_its_expected_count(seed):
    labels = np.repeat([0, 1, 2], [1, 4, 16])
    counts = np.bincount(resample(labels, 0.5, np.random.default_rng(seed)), minlength=21)
    # 21 draws, shared 1 : 2 : 4 between the classes, are 3, 6 and 12.
    assert np.abs(counts - np.array([3 / 1, 6 / 4, 12 / 16])[labels]).max() < 1


@given(st.lists(st.integers(0, 5), min_size=1))
def test_without_resampling_an_epoch_has_every_row_once(labels):
    rows = resample(np.array(labels), 1.0, np.random.default_rng(0))
    assert sorted(rows) == list(range(len(labels)))


def test_eq_2_contrastive_loss():
    distance, same = torch.tensor([0.5, 3.0, 0.5, 3.0]), torch.tensor([True, True, False, False])
    assert contrastive_loss(distance, same, margin=2.0).tolist() == [0.25, 9.0, 2.25, 0.0]


def test_hard_pairs_are_the_farthest_positives_and_the_nearest_negatives():
    distance = torch.tensor([0.1, 0.9, 0.5, 0.2, 1.5, 0.7])
    same = torch.tensor([True, True, True, False, False, False])
    assert sorted(hard_pairs(distance, same, 1, 2).tolist()) == [1, 3, 5]
    assert len(hard_pairs(distance, same, 4, 8)) == 6


def test_nearest_anchors_are_found_across_blocks(monkeypatch):
    monkeypatch.setattr(contrastive, "ANCHORS_AT_A_TIME", 2)
    anchors = torch.tensor([[9.0, 0], [3, 4], [0, 7], [8, 8], [0, 1]])
    distances, positions = nearest_anchors(torch.zeros(1, 2), anchors, 3)
    assert (distances.tolist(), positions.tolist()) == ([[1, 5, 7]], [[4, 1, 2]])


def test_neighbours_vote_and_the_nearest_breaks_a_tie():
    assert majority(torch.tensor([[5, 2, 2], [7, 3, 1]])).tolist() == [2, 7]


def test_the_cosine_head_ignores_lengths():
    head = Head(2, 2, cosine_scale=20)
    head.weight.data = torch.tensor([[7.0, 0], [0, -0.1]])
    torch.testing.assert_close(head(torch.tensor([[3.0, 4]])), torch.tensor([[12.0, -16]]))


def test_masking_chooses_15_percent_and_splits_them_80_10_10():
    torch.manual_seed(0)
    ids = torch.full((400, 1000), 7)
    maskable = (torch.arange(1000) >= 500).expand_as(ids)
    masked, chosen = mask_tokens(ids, maskable, 0.15, mask_id=3, ordinary=range(10, 20))
    assert not chosen[~maskable].any() and (masked[~chosen] == 7).all()
    assert chosen[maskable].float().mean() == pytest.approx(0.15, abs=0.005)
    fates = masked[chosen]
    shares = [fate.float().mean() for fate in (fates == 3, fates >= 10, fates == 7)]
    assert shares == pytest.approx([0.8, 0.1, 0.1], abs=0.01)


def test_word_dropout_never_empties_a_string():
    rng = np.random.default_rng(0)
    assert {drop_words("a b", 0.5, rng) for _ in range(50)} == {"a", "b", "a b"}
