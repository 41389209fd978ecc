"""The layouts and pictures of a summary: a frame with the columns cases, method, metric, mean and std."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from autodv_exp.plots.static import draw_map, grid


class Strip(NamedTuple):
    """One row of a gallery."""

    title: str
    colours: np.ndarray
    maps: dict[str, np.ndarray]


def side_by_side(
    summary: pd.DataFrame,
    methods: Sequence[str],
    published: Mapping[str, Mapping[str, str | float]],
    marks: Mapping[tuple[str, str], str],
) -> pd.DataFrame:
    """Methods across and measures down, as the paper has them, with its figure under each of ours.

    `marks` holds a sign to put after the figures of some (cases, method).
    """
    rows = []
    for (cases, metric), found in summary.groupby(["cases", "metric"], sort=False):
        label = f"{cases} {metric}" if summary["cases"].nunique() > 1 else metric
        cells = zip(found["method"], found["mean"], found["std"], strict=True)
        texts = {method: _cell(mean, std) + marks.get((cases, method), "") for method, mean, std in cells}
        rows.append({"measure": label, **texts})
        if label in published:
            theirs = {
                str(name): cell if isinstance(cell, str) else f"{cell:.2f}" for name, cell in published[label].items()
            }
            rows.append({"measure": "(paper)", **theirs})
    return pd.DataFrame(rows, columns=["measure", *methods]).fillna("-")


def with_errors(
    errors: pd.DataFrame, published: Mapping[str, Mapping[str, str | float]], marks: Mapping[tuple[str, str], str]
) -> pd.DataFrame:
    """Methods down and measures across, as the mean and its standard error, with the paper's mean beside ours."""
    columns = {}
    for (cases, metric), found in errors.groupby(["cases", "metric"], sort=False):
        label = f"{cases} {metric}" if errors["cases"].nunique() > 1 else metric
        cells = map(_cell, found["mean"], found["standard_error"])
        own = zip(found["method"], cells, strict=True)
        columns[f"{label} ± SE"] = {method: cell + marks.get((str(cases), method), "") for method, cell in own}
        if theirs := published.get(label):
            columns[f"{label} (paper)"] = {str(name): str(cell).partition(" ±")[0] for name, cell in theirs.items()}
    return pd.DataFrame(columns, index=pd.Index(errors["method"].unique(), name="method")).reset_index()


def _cell(mean: float, std: float) -> str:
    return "failed" if np.isnan(mean) else f"{mean:.1f}" if np.isnan(std) else f"{mean:.1f} ± {std:.1f}"


def chart(summary: pd.DataFrame, methods: Sequence[str]) -> Figure:
    """A panel for each measure: bars for one set of cases, a heat map for several."""
    metrics, n_groups = summary["metric"].unique(), summary["cases"].nunique()
    across = min(len(metrics), 4 if n_groups == 1 else 2)
    down = -(-len(metrics) // across)
    size = (across * (3.4 + 0.55 * (n_groups - 1)), down * (1.4 + 0.3 * len(methods)))
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots(down, across, squeeze=False, sharey=True).ravel()
    for ax, metric in zip(axes, metrics, strict=False):
        found = summary[summary["metric"] == metric]
        (_bars if n_groups == 1 else _heat_map)(ax, found, methods)
        ax.set(title=f"{metric} (%)", yticks=range(len(methods)), yticklabels=methods, ylim=(len(methods) - 0.5, -0.5))
    for ax in axes[len(metrics) :]:
        ax.set_visible(False)
    return figure


def _bars(ax: Axes, found: pd.DataFrame, methods: Sequence[str]) -> None:
    found = found.set_index("method").reindex(methods)
    ax.barh(range(len(methods)), found["mean"], xerr=found["std"].fillna(0), ecolor="0.3")


def _heat_map(ax: Axes, found: pd.DataFrame, methods: Sequence[str]) -> None:
    means = found.pivot(index="method", columns="cases", values="mean").reindex(methods)[found["cases"].unique()]
    ax.imshow(means, cmap="Blues", vmin=0, vmax=160, aspect="auto")
    ax.set_xticks(range(means.shape[1]), means.columns, rotation=30, ha="right")
    for (row, column), mean in np.ndenumerate(means.to_numpy(float)):
        ax.text(column, row, "-" if np.isnan(mean) else f"{mean:.0f}", ha="center", va="center")


def curve(errors: pd.DataFrame, across: str, up: str) -> Figure:
    """A line through the methods for each set of cases, with standard errors."""
    figure = Figure(figsize=(5, 3.4), layout="constrained")
    ax = figure.subplots()
    for cases, found in errors.groupby("cases", sort=False):
        ax.errorbar(found["method"], found["mean"], found["standard_error"], marker="o", capsize=3, label=cases)
    ax.set(xlabel=across, ylabel=up)
    if errors["cases"].nunique() > 1:
        ax.legend()
    return figure


def gallery(strips: Sequence[Strip], methods: Sequence[str]) -> Figure:
    """Methods across and cases down. A method that failed leaves its panel empty."""
    figure, axes = grid(len(strips), len(methods), inches=1.4 if len(methods) > 8 else 1.9)
    for row, strip in zip(axes, strips, strict=True):
        for ax, method in zip(row, methods, strict=True):
            ax.set(xticks=[], yticks=[])
            if method in strip.maps:
                draw_map(ax, strip.maps[method][:, :2], strip.colours)
        row[0].set_ylabel(textwrap.fill(strip.title, 20), fontsize=9)
    for ax, method in zip(axes[0], methods, strict=True):
        ax.set_title(textwrap.fill(method, 14 if len(methods) > 8 else 20), fontsize=10)
    return figure
