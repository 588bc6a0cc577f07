"""The study's report: one HTML page."""

import pandas as pd

from wildtext.common.pages import render
from wildtext.products.study import plots, tables
from wildtext.products.study.settings import SAMPLE, StudySettings


def summarise(cells: pd.DataFrame) -> str:
    """Tables 2 and 4 as text, for the terminal."""
    mark = " (synthetic titles)" if SAMPLE in set(cells["dataset"]) else ""
    parts = {
        "on clean labels": tables.clean_table(cells),
        "under each noise": tables.noise_table(cells),
    }
    return "\n\n".join(
        f"Macro F1 {name}{mark}\n{table.round(3).to_string(index=False, na_rep='-')}"
        for name, table in parts.items()
        if not table.empty
    )


def write_report(
    cells: pd.DataFrame,
    datasets: pd.DataFrame,
    classes: pd.DataFrame,
    claims: pd.DataFrame,
    settings: StudySettings,
    glove: bool,
) -> str:
    synthetic = SAMPLE in set(cells["dataset"])
    mark = " (synthetic titles)" if synthetic else ""
    noisy = cells[cells["noise"] != "none"]
    figures = {}
    if len(noisy):
        figures = {
            "scores": plots.scores_by_rate(cells, f"Methods under noise{mark}"),
            "classes": plots.noise_by_class_size(classes, f"Which classes the noise hits{mark}"),
        }
    return render(
        "wildtext.products.study",
        "report.html",
        synthetic=synthetic,
        settings=settings,
        glove=glove,
        cells=cells,
        claims=claims,
        rate_error=(cells["wrong_share"] - cells["rate"]).abs().max(),
        datasets=tables.datasets_table(datasets),
        clean=tables.clean_table(cells),
        denoising=tables.denoising_table(cells),
        noises=tables.noise_table(cells),
        improvement=tables.improvement_table(cells),
        means=tables.mean_table(cells, high_rates=False),
        high_rates=tables.mean_table(cells, high_rates=True),
        figures=figures,
    )
