from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def exports():
    """One invented shop in four layouts, and in `forms`, other forms that genuine files take."""
    return Path(__file__).with_name("exports")


@pytest.fixture
def saved(tmp_path):
    def save(content, name="export.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
