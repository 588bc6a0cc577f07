import pytest
import torch
from transformers import BertConfig, BertModel

from wildtext.baselines.bert import TINY_SHAPE, MaskedWords, WordBert, pretrain_further
from wildtext.baselines.settings import BertSettings, FurtherPretraining
from wildtext.common.errors import WildtextError


@pytest.fixture(scope="module")
def tiny(examples):
    return WordBert.start(BertSettings(encoder=None), examples.texts)


@pytest.fixture
def published(tiny, tmp_path):
    """A two-layer encoder without heads, as sentence encoders are published."""
    shape = TINY_SHAPE | {"num_hidden_layers": 2, "vocab_size": len(tiny.tokenizer)}
    model = BertModel(BertConfig(**shape))
    model.save_pretrained(tmp_path)
    tiny.tokenizer.save_pretrained(tmp_path)
    return model


def test_a_pretrained_encoder_keeps_the_weights_of_its_first_layers(published, tmp_path):
    encoder = WordBert.start(BertSettings(encoder=str(tmp_path), layers=1), None)
    (layer,) = encoder.model.bert.encoder.layer
    torch.testing.assert_close(layer.state_dict(), published.encoder.layer[0].state_dict())


def test_pickled_weights_are_refused(published, tmp_path):
    (tmp_path / "model.safetensors").unlink()
    torch.save(published.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(WildtextError, match="cannot load the encoder"):
        WordBert.start(BertSettings(encoder=str(tmp_path)), None)


def test_missing_weights_are_refused(published, tmp_path):
    published.config.num_hidden_layers = 3
    published.config.save_pretrained(tmp_path)
    with pytest.raises(WildtextError, match=r"no weights for bert\.encoder\.layer\.2"):
        WordBert.start(BertSettings(encoder=str(tmp_path)), None)


def test_another_kind_of_model_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(WildtextError, match="a gpt2 model, not a BERT"):
        WordBert.start(BertSettings(encoder=str(tmp_path)), None)


def test_further_pretraining_improves_a_copy(tiny, examples):
    def loss(encoder):
        torch.manual_seed(0)
        ids = encoder.tokenize(list(examples.texts))
        return MaskedWords(encoder.cpu().eval(), 0.15)({"ids": ids}).item()

    before = loss(tiny)
    settings = FurtherPretraining(schedule={"steps": 30, "learning_rate": 0.01})
    assert loss(pretrain_further(tiny, examples.texts, settings)) < before - 1
    assert loss(tiny) == before
