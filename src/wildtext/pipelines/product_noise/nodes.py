"""Every `kedro` command imports this file, so the slow imports wait inside the nodes."""

import logging
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow.dataset import Dataset, field

from wildtext.common.errors import WildtextError
from wildtext.products.data import Products
from wildtext.products.study.sample import generate_products
from wildtext.products.study.sets import read_product_set
from wildtext.products.study.settings import SAMPLE, DataSettings, Grid, StudySettings

logger = logging.getLogger(__name__)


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


def run_cells(
    titles: Dataset, glove: str | None, folder: Path, grid: Grid, settings: StudySettings
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    from wildtext.products.study.bench import Bench
    from wildtext.products.study.grid import describe_dataset, noise_by_class, run_grid
    from wildtext.products.study.store import Store

    benches = {}
    for name in titles.to_table(["dataset"])["dataset"].unique().to_pylist():
        rows = titles.to_table(filter=field("dataset") == name).to_pydict()
        products = Products.prepare(rows["title"], rows["category"], min_rows=1)
        benches[name] = Bench(products, settings, Store(folder), Path(glove) if glove else None)
    cells = run_grid(grid, benches)
    sets = [{"dataset": name, **describe_dataset(bench)} for name, bench in benches.items()]
    return cells, pd.DataFrame(sets), noise_by_class(cells, benches)


def report(
    cells: pd.DataFrame,
    sets: pd.DataFrame,
    classes: pd.DataFrame,
    glove: str | None,
    settings: StudySettings,
) -> tuple[pd.DataFrame, str, str]:
    from wildtext.products.study.grid import RESULT_COLUMNS
    from wildtext.products.study.report import summarise, write_report

    page = write_report(cells, sets, classes, settings, glove is not None)
    return cells[RESULT_COLUMNS].round({"macro_f1": 4, "seconds": 2}), summarise(cells), page
