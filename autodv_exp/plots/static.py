"""Maps as PNG, SVG or PDF pictures. Nothing here touches pyplot's global state."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from autodv_exp._utils.storage import atomic
from autodv_exp.plots.colours import GREY, PLAIN, classes
from autodv_exp.prepare.columns import is_continuous

MOST_VECTOR_POINTS = 5000
LEGEND_ROWS = 21
LEGEND_LETTERS = 36


def draw_map(
    ax: Axes,
    Z: np.ndarray,
    labels: Any = None,
    *,
    title: str | None = None,
    class_names: Sequence[str] | None = None,
    size: float | None = None,
    beneath: np.ndarray | None = None,
) -> None:
    """Draws a map with equal axes, coloured by classes or by a quantity, over the grey points of `beneath`.

    A 3-D map needs 3-D axes.
    """
    order = np.random.default_rng(0).permutation(len(Z))  # so that no class hides the others
    points = np.asarray(Z)[order, : 3 if ax.name == "3d" else 2]
    colour: dict[str, Any] = {"color": PLAIN}
    if labels is not None and is_continuous(labels):
        colour = {"c": pd.Series(labels).to_numpy(float, na_value=np.nan)[order], "plotnonfinite": True}
    elif labels is not None:
        codes, _, colours = classes(labels, class_names)
        rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
        colour = {"c": rgb[codes[order]]}
    inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    n_points = len(Z) + (0 if beneath is None else len(beneath))
    size = size or float(np.clip(100 * inches / n_points**0.55, 0.2, 4 * inches + 4))
    style: dict[str, Any] = {"s": size, "linewidths": 0, "rasterized": n_points > MOST_VECTOR_POINTS}
    if ax.name == "3d":
        style["depthshade"] = False  # shades would not match the legend
    dots = ax.scatter(*points.T, **(colour | style), zorder=2)
    dots.set_cmap(dots.get_cmap().with_extremes(bad=GREY))
    if beneath is not None:
        style.update(color=GREY, alpha=0.5, zorder=1)
        ax.scatter(*beneath.T, **style)
        points = np.vstack([points, beneath])

    centre, reach = (points.min(axis=0) + points.max(axis=0)) / 2, 0.53 * np.ptp(points, axis=0).max() or 1
    for axis, middle in zip("xyz", centre, strict=False):
        ax.set(**{f"{axis}lim": (middle - reach, middle + reach), f"{axis}ticks": []})
    ax.set_aspect("equal")
    for spine in ax.spines.values():
        spine.set_color(GREY)
    if title:
        ax.set_title(title, fontsize=10, parse_math=False)


def draw_legend(
    figure: Figure, labels: Any, title: str | None = None, class_names: Sequence[str] | None = None
) -> None:
    """Puts the key to `draw_map`'s colours at the right of a figure."""
    if is_continuous(labels):
        scale = figure.colorbar(figure.axes[0].collections[0], ax=figure.axes, shrink=0.6)
        scale.set_label(title or "", parse_math=False)
        return
    _, names, colours = classes(labels, class_names)
    legend = figure.legend(
        [Line2D([], [], marker="o", linestyle="", markeredgewidth=0, markersize=7, color=c) for c in colours],
        [textwrap.fill(name, LEGEND_LETTERS, max_lines=2, placeholder="…") for name in names],
        title=title,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        ncols=math.ceil(len(names) / LEGEND_ROWS),
        alignment="left",
        frameon=False,
        fontsize=9,
        handletextpad=0.1,
        columnspacing=0.8,
    )
    for text in (*legend.get_texts(), legend.get_title()):
        text.set_parse_math(False)


def grid(rows: int, columns: int, *, inches: float = 2.4, dims: int = 2) -> tuple[Figure, np.ndarray]:
    """A figure with rows x columns square panels, and its axes as an array of that shape."""
    figure = Figure(figsize=(columns * inches, rows * (inches + 0.3)), layout="constrained")
    axes = figure.subplots(rows, columns, squeeze=False, subplot_kw={"projection": "3d"} if dims == 3 else None)
    return figure, axes


def gallery(
    maps: Mapping[str, np.ndarray], labels: Any = None, *, legend: str | None = None, inches: float = 3.2
) -> Figure:
    """Maps of the same rows side by side, each under its title, with one legend."""
    figure, axes = grid(1, len(maps), inches=inches, dims=next(iter(maps.values())).shape[1])
    for ax, (title, Z) in zip(axes.flat, maps.items(), strict=True):
        draw_map(ax, Z, labels, title=title)
    if labels is not None:
        draw_legend(figure, labels, legend)
    return figure


def picture(Z: np.ndarray, labels: Any = None, legend: str | None = None, beneath: np.ndarray | None = None) -> Figure:
    """One map with its legend."""
    figure, axes = grid(1, 1, inches=5, dims=Z.shape[1])
    draw_map(axes[0, 0], Z, labels, beneath=beneath)
    if labels is not None:
        draw_legend(figure, labels, legend)
    return figure


def save(figure: Figure, path: str | Path, *, dpi: int = 200) -> None:
    """Writes a figure in the format that its name ends in, with the TrueType fonts that journals ask for."""
    with atomic(path) as temporary, rc_context({"pdf.fonttype": 42}):
        figure.savefig(temporary, dpi=dpi, bbox_inches="tight")
