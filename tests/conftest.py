import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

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
