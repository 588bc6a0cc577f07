import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from transformers import BertConfig, BertModel, BertTokenizer

from wildtext.common.errors import WildtextError
from wildtext.common.training.schedule import Schedule
from wildtext.products.arrays import one_hot
from wildtext.products.features import Ngrams
from wildtext.products.study.classifiers.glove import read_glove
from wildtext.products.study.classifiers.interface import Supervisor
from wildtext.products.study.classifiers.lstm_cnn import (
    CharacterCnn,
    LstmCnn,
    LstmCnnClassifier,
    Vocabulary,
)
from wildtext.products.study.classifiers.ngram import NgramClassifier
from wildtext.products.study.classifiers.settings import (
    LstmCnnSettings,
    NgramSettings,
    TransformerSettings,
)
from wildtext.products.study.classifiers.transformer import TransformerClassifier

SCHEDULE = Schedule(epochs=6, batch_size=8, learning_rate=0.02)
SMALL = LstmCnnSettings(word_size=8, character_size=4, filters=2, hidden_size=8, schedule=SCHEDULE)
TITLES = ["red kettle", "kettle", "big blue kettle", "red tent", "tent", "big blue tent"] * 8
LABELS = np.array([0, 0, 0, 1, 1, 1] * 8)


@pytest.fixture(params=["ngram", "lstm_cnn", "transformer"])
def classifier(request, tmp_path):
    if request.param == "ngram":
        return NgramClassifier(NgramSettings(epochs=6, batch_size=8))
    if request.param == "lstm_cnn":
        return LstmCnnClassifier(SMALL)
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "red", "big", "blue", "kettle", "tent"]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=10, num_hidden_layers=1, **sizes)).save_pretrained(tmp_path)
    BertTokenizer(vocab={token: n for n, token in enumerate(tokens)}).save_pretrained(tmp_path)
    return TransformerClassifier(TransformerSettings(model=str(tmp_path), schedule=SCHEDULE))


class Contrary(Supervisor):
    """Teaches the second network the opposite, and hides the tents from it."""

    networks = 2

    def __init__(self):
        super().__init__(one_hot(LABELS, 2))
        self.seen = []

    def batch_targets(self, rows, log_probabilities):
        assert log_probabilities.shape == (2, len(rows), 2)
        targets = self.targets[rows]
        return np.stack([targets, targets[:, ::-1] * targets[:, :1]])

    def after_epoch(self, predict):
        self.seen.append(predict())


def test_every_classifier_follows_its_supervisor_and_its_seed(classifier):
    supervisor = Contrary()
    model = classifier.train(TITLES, supervisor, seed=0)
    assert model(["blue kettle", "big red tent"]).argmax(axis=1).tolist() == [0, 1]
    assert len(supervisor.seen) == 6
    assert np.allclose(supervisor.seen[-1], model(TITLES), atol=1e-5)
    assert np.allclose(model(["", "never seen"]).sum(axis=1), 1)
    assert np.array_equal(classifier.train(TITLES, Contrary(), seed=0)(TITLES), model(TITLES))


def test_the_ngram_classifier_reaches_scikit_learns_regularised_optimum(products):
    settings = NgramSettings(epochs=40, batch_size=32, learning_rate=0.5, l2=0.5)
    supervisor = Supervisor(one_hot(products.labels, products.classes))
    ours = NgramClassifier(settings).train(products.titles, supervisor, seed=0)(products.titles)
    features = Ngrams.fit(products.titles)[1]
    exact = LogisticRegression(C=2, fit_intercept=False).fit(features, products.labels)
    assert np.abs(ours - exact.predict_proba(features)).max() < 0.02


def test_the_two_lstms_are_one_bidirectional_lstm_whatever_the_padding():
    vocabulary = Vocabulary(TITLES, SMALL)
    network = LstmCnn(vocabulary, {}, 2, SMALL).eval()
    both = torch.nn.LSTM(14, 8, batch_first=True, bidirectional=True)
    backwards = {f"{name}_reverse": w for name, w in network.backwards.state_dict().items()}
    both.load_state_dict(network.forwards.state_dict() | backwards)
    tokens = vocabulary.tokenize(["red kettle", "big blue red tent"])
    alone = tokens.collate(np.array([0]))
    vectors = torch.cat([network.words(alone["words"]), network.spelling(alone["characters"])], 1)
    last_states = both(vectors[alone["places"]])[1][0]
    padded = network(tokens.collate(np.array([0, 1])))[0]
    assert torch.allclose(padded, network.head(last_states.flatten()), atol=1e-5)


@pytest.mark.parametrize("sizes", [(2, 3, 4), (5, 1)])
def test_the_character_cnn_has_the_values_and_gradients_of_max_pooled_convolutions(sizes):
    torch.manual_seed(0)
    cnn = CharacterCnn(9, SMALL.model_copy(update={"filter_sizes": sizes}))
    spellings = torch.randint(1, 10, (7, 16)) * (torch.arange(16) < torch.arange(7)[:, None])
    embedded = cnn.embedding(spellings).transpose(1, 2)
    expected = torch.cat([head(embedded).amax(dim=2) for head in cnn.heads], dim=1).tanh()
    found = cnn(spellings)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(each.sum(), list(cnn.parameters())) for each in (found, expected))
    )


def test_glove_vectors_start_the_words_that_it_has(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("3 2\nthe 9 9\nred @x.com 7 7\nred 0.5 -1\r\n")
    vectors = read_glove(path, {"red", "the"})
    vocabulary = Vocabulary(TITLES, SMALL, vectors)
    network = LstmCnn(vocabulary, vectors, 2, SMALL)
    batch = vocabulary.tokenize(["the red"]).collate(np.array([0]))
    words = batch["words"][batch["places"]]
    assert network.words(words).tolist() == [[[9, 9], [0.5, -1]]], "no training title has 'the'"


@pytest.mark.parametrize(
    ("content", "message"), [("a 1 2\nred 1 x\n", "line 2"), ("id,name\n1,red\n", "no word")]
)
def test_a_bad_glove_file_is_named(tmp_path, content, message):
    (tmp_path / "bad.txt").write_text(content)
    with pytest.raises(WildtextError, match=message):
        read_glove(tmp_path / "bad.txt", {"red"})
