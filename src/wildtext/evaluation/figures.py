"""Figures 3 and 6 of the LoT-insts paper, for the corpus at hand."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from wildtext.evaluation.comparison import Results
from wildtext.evaluation.methods import ABLATIONS, BASELINES, method
from wildtext.evaluation.scoring import OPEN_SUBSETS

_BINS = 500


def long_tail(class_sizes: ArrayLike, synthetic: bool) -> Figure:
    """Figure 3: how many classes have each size, and the classes ranked by size."""
    sizes = np.sort(np.asarray(class_sizes))[::-1]
    figure = _figure("Class sizes in the filtered corpus", synthetic, height=3.9)
    by_size, by_rank = figure.subplots(1, 2)

    # As in the paper, sizes are merged into at most 500 bins of equal width.
    width = -(-int(sizes[0]) // _BINS)
    bins, classes = np.unique((sizes - 1) // width, return_counts=True)
    by_size.loglog(bins * width + (width + 1) / 2, classes, "o", markersize=3.5, alpha=0.7)
    unit = "" if width == 1 else f" (bins of {width:,})"
    _label(by_size, f"Strings in a class{unit}", "Classes")

    by_rank.loglog(np.arange(1, len(sizes) + 1), sizes)
    _label(by_rank, "Classes, largest first", "Strings in the class")
    return figure


def open_set_roc(results: Results) -> Figure:
    """Figure 6: telling strings of unseen classes from the rest, by subset."""
    figure = _figure("Open-set classification", not results.sources, height=8.4)
    drawn = [model for model in results.scores if method(model).group != ABLATIONS]
    drawn = [model for model in drawn if results.scores[model].roc]
    # The project's own models take the strong colours, whether or not the baselines have run.
    by_colour = sorted(drawn, key=lambda model: method(model).group == BASELINES)
    for subset, axes in zip(OPEN_SUBSETS, figure.subplots(2, 2).flat, strict=True):
        axes.plot([0, 1], [0, 1], color="0.8", linewidth=1)
        for model in drawn:
            if area := results.find(model, "osc", "auc", subset):
                axes.plot(
                    *results.scores[model].roc[subset],
                    label=f"{method(model).title} ({area.value:.3f})",
                    color=colormaps["tab10"](by_colour.index(model) % 10),
                    linestyle="--" if method(model).group == BASELINES else "-",
                    linewidth=1.4,
                )
        if axes.get_legend_handles_labels()[0]:
            axes.legend(title="AUC", loc="lower right", fontsize=8, title_fontsize=8)
        else:
            axes.text(0.5, 0.7, "No open and closed strings to compare", ha="center")
        axes.set(title=subset.capitalize(), xlim=(0, 1), ylim=(0, 1.01))
        _label(axes, "Known strings called unseen", "Unseen strings found")
    return figure


def _figure(title: str, synthetic: bool, height: float) -> Figure:
    figure = Figure(figsize=(10, height), layout="constrained")
    figure.suptitle(title + (" (synthetic data)" if synthetic else ""))
    return figure


def _label(axes: Axes, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.grid(color="0.92")
    axes.spines[["top", "right"]].set_visible(False)
