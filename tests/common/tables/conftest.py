import pytest

from wildtext.common.tables import Column, open_table
from wildtext.registry.labelled import AFFILIATION_NAMES

TEXT = Column("text", usual=AFFILIATION_NAMES, option="--column", guess=True)


@pytest.fixture
def read(tmp_path):
    """Save the content under `name`, and return its columns, its rows and the wanted cells."""

    def read(content, name="table.csv", wanted=(TEXT,), **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with open_table(path, *wanted, **options) as table:
            table.rows = list(table)
        table.texts = [row[table.position["text"]] for row in table.rows if wanted]
        return table

    return read
