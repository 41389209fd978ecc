"""The picture of a profile: a heat map of the clusters' columns, or a dot plot of their genes."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from autodv_exp.plots.names import wrapped

REACH = 1.5  # standard deviations, at the ends of the heat map's scale
LARGEST_DOT = 130


def heat_map(clusters: pd.DataFrame, values: pd.DataFrame, standing: pd.DataFrame, shares: Collection[str]) -> Figure:
    """Each value written out, on a colour that says how far the cluster stands above or below all rows."""
    figure, ax = _grid(clusters, list(values), inches=0.56)
    colours = standing.fillna(0).to_numpy()
    image = ax.imshow(colours, cmap="RdBu_r", vmin=-REACH, vmax=REACH, aspect="auto")
    for (row, column), value in np.ndenumerate(values.to_numpy(float)):
        text = "" if np.isnan(value) else f"{value:.0%}" if values.columns[column] in shares else _short(value)
        ink = "white" if abs(colours[row, column]) > 0.65 * REACH else "black"
        ax.text(column, row, text, ha="center", va="center", fontsize=7.5, color=ink)
    figure.colorbar(image, ax=ax, label="Against all rows (SD)", extend="both", fraction=0.04, pad=0.01)
    ax.set_title("Medians, and shares of each cluster's rows", fontsize=10)
    return figure


def dot_plot(clusters: pd.DataFrame, means: pd.DataFrame, expressed: pd.DataFrame) -> Figure:
    """A dot's area is the share of the cluster's cells that express the gene, and its colour their mean level."""
    figure, ax = _grid(clusters, list(means), inches=0.22)
    rows, columns = np.indices(means.shape).reshape(2, -1)
    levels = ((means - means.min()) / (means.max() - means.min())).fillna(0).to_numpy().ravel()
    dots = ax.scatter(
        columns, rows, LARGEST_DOT * expressed.to_numpy().ravel(), levels, cmap="Reds", edgecolors="0.4", linewidths=0.3
    )
    figure.colorbar(dots, ax=ax, label="Mean, scaled for each gene", fraction=0.04, pad=0.01)
    handles = [ax.scatter([], [], LARGEST_DOT * share, "0.5", label=f"{share:.0%}") for share in (0.25, 0.5, 1)]
    figure.legend(handles=handles, title="Cells that express it", loc="outside upper center", ncols=3, frameon=False)
    return figure


def _grid(clusters: pd.DataFrame, features: list[str], inches: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(4.5 + inches * len(features), 2.4 + 0.34 * len(clusters)), layout="constrained")
    ax = figure.subplots()
    names = [f"{wrapped(row.name, 45, 2)} ({row.size:,})" for row in clusters.itertuples()]
    ax.set_yticks(range(len(names)), names, fontsize=9, parse_math=False)
    slanted: dict[str, Any] = {
        "rotation": 50,
        "ha": "right",
        "rotation_mode": "anchor",
        "fontsize": 8,
        "parse_math": False,
    }
    ax.set_xticks(range(len(features)), [wrapped(name, 40, 1) for name in features], **slanted)
    ax.set(xlim=(-0.5, len(features) - 0.5), ylim=(len(names) - 0.5, -0.5))
    return figure, ax


def _short(value: float) -> str:
    if 1e4 <= abs(value) < 1e6:
        return f"{value:,.0f}"
    return f"{value:.0f}" if 100 <= abs(value) < 1e4 else f"{value:.3g}"  # a year gets no comma
