"""Read the sets of titles, and choose their test rows."""

import logging
from collections.abc import Iterator
from typing import get_args

import pyarrow as pa
from pyarrow.dataset import Dataset, field
from pydantic import NonNegativeInt

from wildtext.common.errors import WildtextError
from wildtext.products.arrays import Mask
from wildtext.products.data import Products, SplitName, choose_test_rows
from wildtext.products.study.sample import generate_products
from wildtext.products.study.sets import read_product_set
from wildtext.products.study.settings import SAMPLE, DataSettings, Share

logger = logging.getLogger(__name__)

SPLITS: tuple[SplitName, ...] = get_args(SplitName)


def read_sets(files: dict[str, str | None], settings: DataSettings) -> pa.Table:
    columns = settings.text_column, settings.label_column
    sets = {name: read_product_set(name, path, *columns) for name, path in files.items() if path}
    tables = []
    for name, rows in (sets or {SAMPLE: generate_products(settings.sample_rows, seed=0)}).items():
        try:
            products = Products.prepare(*rows, settings.min_class_rows)
        except WildtextError as error:
            raise WildtextError(f"{name}: {error}") from error
        kept = len(products.titles)
        logger.info(
            "%s: %d rows kept, %d left out for an empty title, no category or a small class",
            *(name, kept, len(rows[0]) - kept),
        )
        categories = [products.categories[label] for label in products.labels]
        tables.append(
            pa.table({"dataset": [name] * kept, "title": products.titles, "category": categories})
        )
    return pa.concat_tables(tables)


def split_sets(titles: Dataset, test_share: Share, seed: NonNegativeInt) -> pa.Table:
    """The titles, and for each split a column that marks its test rows."""
    tables = []
    for _, products, rows in _each_set(titles):
        for split in SPLITS:
            test = choose_test_rows(products, split, test_share, seed)
            rows = rows.append_column(f"{split}_test", pa.array(test))
        tables.append(rows)
    return pa.concat_tables(tables)


def read_splits(splits: Dataset) -> dict[str, tuple[Products, dict[SplitName, Mask]]]:
    return {
        name: (products, {split: rows[f"{split}_test"].to_numpy() for split in SPLITS})
        for name, products, rows in _each_set(splits)
    }


def _each_set(titles: Dataset) -> Iterator[tuple[str, Products, pa.Table]]:
    for name in titles.to_table(["dataset"])["dataset"].unique().to_pylist():
        rows = titles.to_table(filter=field("dataset") == name)
        columns = rows["title"].to_pylist(), rows["category"].to_pylist()
        yield name, Products.prepare(*columns, min_rows=1), rows
