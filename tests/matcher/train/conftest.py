import random

import pandas as pd
import pytest

import wildtext

BRANDS = ["Norvo", "Quillex", "Tarn", "Velora", "Brisk", "Omnia"]
NOISE = ["black", "silver", "unlocked", "new", "smartphone", "sim free", "blue", "handset"]


def invent_phones(brands=BRANDS, each=4, seed=0):
    """Shops' titles for phones that differ only in a number, a sign or a size."""
    draw = random.Random(seed)
    rows = [
        (f"{brand} {spelt} {size}{draw.choice(['gb', ' gb'])} {' '.join(draw.sample(NOISE, 2))}",
         f"{brand} {model}{plus} {size}GB")
        for brand in brands
        for model in ("S8", "S9", "X2")
        for plus in ("", "+")
        for size in (64, 128)
        for spelt in [model + draw.choice(["+", " plus"]) * bool(plus) for _ in range(each)]
    ]  # fmt: skip
    return pd.DataFrame([(text.lower(), label) for text, label in rows], columns=["text", "label"])


@pytest.fixture(scope="session")
def phones():
    return invent_phones


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A training on the phones, and its folder."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    return wildtext.train(invent_phones(), folder, report=folder.with_suffix(".html")), folder
