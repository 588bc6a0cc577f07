import numpy as np
import pytest
from sklearn.feature_extraction.text import HashingVectorizer

from wildtext.products import embeddings
from wildtext.products.data import Products
from wildtext.products.study.sample import generate_products


@pytest.fixture(scope="session")
def shop():
    return Products.prepare(*generate_products(1400, seed=0), min_rows=10)


@pytest.fixture(scope="session")
def products(shop):
    return shop.take(np.arange(1400) < 1000)


@pytest.fixture(scope="session")
def unseen(shop):
    return shop.take(np.arange(1400) >= 1000)


@pytest.fixture
def scramble():
    def scramble(products, rate):
        random = np.random.default_rng(0)
        wrong = random.random(len(products.labels)) < rate
        shift = random.integers(1, products.classes, len(wrong))
        return products.relabelled((products.labels + wrong * shift) % products.classes), wrong

    return scramble


@pytest.fixture
def encoder(monkeypatch):
    """The name of a stand-in for a sentence-transformers model, which needs no download."""

    class Hashed:
        def get_embedding_dimension(self):
            return 256

        def encode(self, texts, **_):
            return HashingVectorizer(n_features=256).transform(texts).toarray()

    monkeypatch.setattr(embeddings, "load_encoder", lambda name: Hashed())
    return "hashed"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="export.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
