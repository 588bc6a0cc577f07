import os
import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, settings

from wildtext import Matcher
from wildtext.registry import registry_table
from wildtext.registry.shapes import new_record

os.environ["WILDTEXT_NO_ENCODER"] = "1"  # so that no test downloads one

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real public data in WILDTEXT_DATA; without one, the test is skipped."""
    folder = os.environ.get("WILDTEXT_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("WILDTEXT_DATA names no folder of real data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def two_record_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matcher")
    names = {"elm": "Elmsworth University", "oak": "Oakhaven Marine Laboratory"}
    Matcher.build(registry_table(new_record(*pair) for pair in names.items()), None).save(folder)
    return folder


@pytest.fixture(scope="session")
def affiliations():
    texts = ["Physics, Elmsworth University", None, "Oakhaven Marine Laboratory", "at home", ""] * 2
    return pa.table({"row": range(len(texts)), "affiliation": texts})


def installed(*programs):
    """The first of these programs on the path. Without one a test is skipped, but fails in CI."""
    found = next(filter(None, map(shutil.which, programs)), None)
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{programs[0]} is not installed")
    return found


@pytest.fixture(scope="session")
def java():
    return installed("java")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = installed("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=["--disable-gpu"])
