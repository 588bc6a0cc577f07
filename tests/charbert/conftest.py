import pytest

from wildtext.charbert.settings import Architecture, Stem
from wildtext.common.training.examples import Examples

TOWNS = ["avonlea", "brightmoor", "caldwyn", "dunmarsh", "eskerby", "fjordvik"]


@pytest.fixture(scope="session")
def tiny():
    stem = Stem(buckets=1024)
    return Architecture(
        layers=1, width=32, heads=2, feed_forward=32, dropout=0, stem=stem, pooling="mean"
    )


@pytest.fixture(scope="session")
def examples():
    forms = ["university of {}", "{} university", "dept. of physics, {} univ.", "univ {}, box 7"]
    return Examples((form.format(town), town) for town in TOWNS for form in forms)


@pytest.fixture(scope="session")
def unseen():
    return {f"dept. of physics, university of {town}": town for town in TOWNS}
