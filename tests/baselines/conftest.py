import itertools

import pytest

from wildtext.common.training.examples import Examples, Validation

TOWNS = ["".join(parts) for parts in itertools.product(["ald", "bry", "cor"], ["mouth", "wick"])]
FORMS = [
    "university of {}",
    "{} university, norway",
    "dept. of physics, {} univ.",
    "{} medical school, chile",
    "institute of optics, {}",
    "faculty of law, {} campus",
]


@pytest.fixture(scope="session")
def examples():
    return Examples((form.format(town), f"id of {town}") for town in TOWNS for form in FORMS)


@pytest.fixture(scope="session")
def validation():
    texts = [f"school of physics, {town} university" for town in TOWNS]
    return Validation(texts, [f"id of {town}" for town in TOWNS])
