"""Feeding a GPU: large passes of like length, and a host that never waits."""

import pytest
import torch

from wildtext.charbert import pretraining
from wildtext.charbert.classifier import CharBertClassifier, CrossEntropy, Head
from wildtext.charbert.model import CharBert
from wildtext.charbert.pretraining import MaskedCharacters, pretrain
from wildtext.charbert.settings import Classification, Pretraining
from wildtext.common.training.optimizer import Optimizer


@pytest.fixture
def bare(tiny):
    return tiny.model_copy(update={"stem": None, "pooling": "cls"})


@pytest.mark.parametrize("stage", ["pretraining", "classifier"])
def test_batching_leaves_the_gradients_unchanged(stage, bare, examples, monkeypatch):
    def mask_every_third(ids, maskable, rate, mask_id, ordinary):
        chosen = maskable & (torch.arange(ids.shape[1], device=ids.device) % 3 == 0)
        return ids.masked_fill(chosen, mask_id), chosen

    def keep_gradients(optimizer, _):
        used = [weight.grad for weight in optimizer._dense if weight.grad is not None]
        gradients.append(torch.cat([gradient.flatten() for gradient in used]))

    def count_passes(encoder, ids):
        passes[-1] += 1
        return states(encoder, ids)

    gradients, passes, states = [], [], CharBert.states
    monkeypatch.setattr(pretraining, "mask_tokens", mask_every_third)
    monkeypatch.setattr(Optimizer, "step", keep_gradients)
    monkeypatch.setattr(CharBert, "states", count_passes)
    for batching in [
        {"batch_size": 24},
        {"batch_size": 4, "accumulation": 6, "tokens_at_once": 1},
        {"batch_size": 4, "accumulation": 6, "tokens_at_once": 250},
    ]:
        passes.append(0)
        schedule = {"steps": 1, "precision": "fp32", **batching}
        if stage == "pretraining":
            pretrain(examples.texts, bare, Pretraining(schedule=schedule))
        else:
            CharBertClassifier.fit(CharBert(bare), examples, Classification(schedule=schedule))
    assert passes == [1, 24, 3]
    assert gradients[0].norm() > 0.1
    for regrouped in gradients[1:]:
        torch.testing.assert_close(regrouped, gradients[0], atol=1e-5, rtol=1e-4)


def test_the_host_reads_no_value_during_a_pass_of_the_papers_model(bare):
    # A meta tensor has no values, so whatever would wait for a GPU's fails here.
    encoder = CharBert(bare)
    batch = {"ids": encoder.tokenize(["univ avonlea"]), "labels": torch.tensor([0])}
    for objective in MaskedCharacters(encoder, 0.15), CrossEntropy(encoder, Head(32, 2, None)):
        objective.to("meta")({name: part.to("meta") for name, part in batch.items()}).backward()
        assert all(weight.grad.is_meta for weight in objective.parameters())
