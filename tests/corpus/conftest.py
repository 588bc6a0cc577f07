import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

from wildtext.corpus.engines.local import LocalEngine


@pytest.fixture(scope="session")
def new_engine(tmp_path_factory):
    return lambda: LocalEngine(tmp_path_factory.mktemp("engine"), workers=1)


@pytest.fixture
def engine(new_engine):
    return new_engine()


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """Rows as a Parquet data set, given the columns' names and the rows as tuples."""

    def store(columns, rows):
        path = tmp_path_factory.mktemp("stored") / "rows.parquet"
        pq.write_table(pa.table(list(zip(*rows, strict=True)), names=columns.split()), path)
        return ds.dataset(path)

    return store


@pytest.fixture(scope="session")
def rows():
    """A table's rows as sorted tuples of the named columns."""

    def read(table, columns):
        table = table if isinstance(table, pa.Table) else table.to_table()
        found = zip(*table.select(columns.split()).to_pydict().values(), strict=True)
        return sorted(found, key=repr)

    return read
