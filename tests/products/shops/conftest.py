from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def exports():
    """One invented shop in four layouts, and in `forms`, other forms that genuine files take."""
    return Path(__file__).with_name("exports")
