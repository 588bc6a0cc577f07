"""The study's two plots: macro F1 by noise rate, and each noise's share by class size."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

_COLOURS = {
    "base": "0.45",
    "den": "tab:orange",
    "seal": "tab:green",
    "plc": "tab:purple",
    "ctp": "tab:red",
    "robust": "tab:blue",
}


def scores_by_rate(cells: pd.DataFrame, title: str) -> Figure:
    """Macro F1 against the noise rate, for the classifier and split with the most cells."""
    classifier, split = cells[["classifier", "split"]].value_counts().index[0]
    cells = cells[(cells["classifier"] == classifier) & (cells["split"] == split)]
    figure, panels = _panels(
        cells, f"{title}: {classifier}, {split} split", "Noise rate", "macro F1"
    )
    owners = [method for method in cells["method"].unique() if "." in method]
    own = {method: f"C{5 + number % 5}" for number, method in enumerate(owners)}
    for (dataset, noise), axes in panels.items():
        shown = cells[(cells["dataset"] == dataset) & cells["noise"].isin([noise, "none"])]
        for method, colour in (_COLOURS | own).items():
            curve = shown[shown["method"] == method].groupby("rate")["macro_f1"].mean()
            if len(curve):
                width = 2.2 if method == "robust" else 1.1
                axes.plot(curve, "o-", color=colour, label=method, markersize=3, linewidth=width)
    _legend(figure)
    return figure


def noise_by_class_size(classes: pd.DataFrame, title: str) -> Figure:
    """A dot for each class: its size, and the share of its rows that were given a wrong label."""
    figure, panels = _panels(classes, title, "Training rows in the class", "share made wrong")
    for (dataset, noise), axes in panels.items():
        shown = classes[(classes["dataset"] == dataset) & (classes["noise"] == noise)]
        for rate, dots in shown.groupby("rate"):
            axes.semilogx(
                dots["rows"],
                dots["wrong_share"],
                "o",
                markersize=4,
                alpha=0.7,
                label=f"rate {rate}",
            )
        axes.set_xlim(classes["rows"].min() / 1.5, classes["rows"].max() * 1.5)
        axes.tick_params(which="minor", labelbottom=False)
    _legend(figure)
    return figure


def _panels(
    table: pd.DataFrame, title: str, across: str, up: str
) -> tuple[Figure, dict[tuple[str, str], Axes]]:
    """A row of panels for each data set, and a column for each noise."""
    datasets = list(table["dataset"].unique())
    noises = sorted(set(table["noise"]) - {"none"})
    figure = Figure((1.6 + 2.4 * len(noises), 0.8 + 2.2 * len(datasets)), layout="constrained")
    figure.suptitle(title)
    grid = figure.subplots(len(datasets), len(noises), sharex=True, sharey="row", squeeze=False)
    panels = {}
    for row, dataset in zip(grid, datasets, strict=True):
        row[0].set_ylabel(f"{dataset}\n{up}", parse_math=False)
        for axes, noise in zip(row, noises, strict=True):
            axes.grid(alpha=0.25)
            panels[dataset, noise] = axes
    for top, bottom, noise in zip(grid[0], grid[-1], noises, strict=True):
        top.set_title(noise.replace("_", "-"), fontsize=10)
        bottom.set_xlabel(across)
    return figure, panels


def _legend(figure: Figure) -> None:
    lines = {line.get_label(): line for axes in figure.axes for line in axes.get_lines()}
    figure.legend(handles=list(lines.values()), loc="outside right center", frameon=False)
