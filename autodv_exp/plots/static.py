"""Maps as PNG, SVG or PDF pictures. Nothing here touches pyplot's global state."""

import math
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba_array
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import ScalarFormatter
from scipy import sparse

from autodv_exp._utils.storage import atomic
from autodv_exp.columns.names import find_column
from autodv_exp.plots.colours import GREY, PALETTE, PLAIN, SCALE, Classes, Scale, as_steps, label_colouring
from autodv_exp.plots.content import MapContent
from autodv_exp.plots.names import draw_names
from autodv_exp.plots.points import Points

MOST_VECTOR_POINTS = 5000
LEGEND_ROWS = 26
LEGEND_LETTERS = 36
PICTURE_INCHES = 6
FITTED_ALPHA = 0.18
DAY = 86_400


def draw_map(
    ax: Axes, Z: np.ndarray, labels: Any = None, *, title: str | None = None, size: float | None = None
) -> None:
    """Draws a map with equal axes, coloured by classes or by a quantity. A 3-D map needs 3-D axes."""
    points = np.asarray(Z)[:, : 3 if ax.name == "3d" else 2]
    colours = _rgba(None if labels is None else label_colouring(labels), len(points))
    _dots(ax, points, colours, s=size or _dot_area(ax, len(points)))
    _frame(ax, points)
    if title:
        ax.set_title(title, fontsize=10, parse_math=False)


def draw_legend(figure: Figure, labels: Any, title: str | None = None) -> None:
    """Puts the key to `draw_map`'s colours at the right of a figure."""
    _key(figure, label_colouring(labels), title)


def picture(content: MapContent, colour: str | None = None) -> Figure:
    """One map with its legend and its clusters' names. `colour` names a column or a gene."""
    points = Points(content)
    Z = points.coordinates[:, :3]
    figure = Figure(figsize=(PICTURE_INCHES, PICTURE_INCHES))
    ax = figure.add_axes((0, 0, 1, 1), projection="3d" if Z.shape[1] == 3 else None)
    title = points.default_colour if colour is None else colour
    title, colouring = (None, None) if title is None else _colouring(points, content, title)
    colours, area, new = _rgba(colouring, len(Z)), _dot_area(ax, len(Z)), slice(points.n_fitted, None)
    if points.n_fitted:
        _dots(ax, Z[: points.n_fitted], colours[: points.n_fitted], s=area, alpha=FITTED_ALPHA)
        area = min(_dot_area(ax, len(Z[new])), 2 * area)
    _dots(ax, Z[new], colours[new], s=area)
    if "novel" in points.table and (novel := points.table["novel"].fillna(False).to_numpy(bool)).any():
        _dots(ax, Z[novel], np.zeros((novel.sum(), 4)), s=2 * area + 8, edgecolors="black", linewidths=0.6)
    _frame(ax, Z)
    if points.n_fitted:
        caption = "Pale: the fitted rows." + (" Ringed: novel rows." if "novel" in points.table else "")
        figure.text(0, -0.01, caption, va="top", fontsize=9, color="#596273")
    unnamed = 0
    if points.default_level:
        clusters = points.named_clusters(points.default_level)
        unnamed = draw_names(ax, Z[clusters["anchor"].to_numpy(int)], list(clusters["radius"]), list(clusters["name"]))
    if colouring and (title != points.default_level or unnamed):
        _key(figure, colouring, title)
    return figure


def _colouring(points: Points, content: MapContent, name: str) -> tuple[str, Classes | Scale]:
    genes = [*content.genes.markers, *content.genes.others] if content.genes else []
    name = find_column(name, dict.fromkeys([*points.table, *genes]))
    if content.genes and name not in points.table:
        values = sparse.csc_array(content.genes.read([name])).toarray()[:, 0]
        return name, Scale(np.concatenate([np.full(points.n_fitted, np.nan), values]))
    colouring = points.colouring(name)
    return name, (name in points.own and isinstance(colouring, Scale) and as_steps(colouring)) or colouring


def _rgba(colouring: Classes | Scale | None, n: int) -> np.ndarray:
    if isinstance(colouring, Scale):
        return _mappable(colouring).to_rgba(np.ma.masked_invalid(_in_units(colouring)))
    return to_rgba_array(colouring.colours)[colouring.codes] if colouring else np.tile(to_rgba_array(PLAIN), (n, 1))


def _in_units(scale: Scale) -> np.ndarray:
    return scale.numbers / DAY if scale.dates else scale.numbers


def _mappable(scale: Scale) -> ScalarMappable:
    numbers = _in_units(scale)[np.isfinite(scale.numbers)]
    colours = LinearSegmentedColormap.from_list("viridis", SCALE).with_extremes(bad=GREY)
    return ScalarMappable(Normalize(*((numbers.min(), numbers.max()) if len(numbers) else (0, 1))), colours)


def _dot_area(ax: Axes, n: int) -> float:
    inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    return float(np.clip(100 * inches / n**0.55, 0.2, 4 * inches + 4))


def _dots(ax: Axes, points: np.ndarray, colours: np.ndarray, **style: Any) -> None:
    order = np.random.default_rng(0).permutation(len(points))  # so that no class hides the others
    if ax.name == "3d":
        style["depthshade"] = False  # shades would not match the legend
    style = {"c": colours[order], "linewidths": 0, "rasterized": len(points) > MOST_VECTOR_POINTS, **style}
    ax.scatter(*points[order].T, **style)


def _frame(ax: Axes, points: np.ndarray) -> None:
    centre, reach = (points.min(axis=0) + points.max(axis=0)) / 2, 0.53 * np.ptp(points, axis=0).max() or 1
    for axis, middle in zip("xyz", centre, strict=False):
        ax.set(**{f"{axis}lim": (middle - reach, middle + reach), f"{axis}ticks": []})
    ax.set_aspect("equal")
    for spine in ax.spines.values():
        spine.set_color(GREY)


def _key(figure: Figure, colouring: Classes | Scale, title: str | None) -> None:
    if isinstance(colouring, Scale):
        bar = figure.colorbar(_mappable(colouring), cax=figure.add_axes((1.03, 0.2, 0.2 / figure.get_figwidth(), 0.6)))
        bar.set_label(title or "", parse_math=False)
        if colouring.dates:
            bar.locator = AutoDateLocator()
        bar.formatter = ConciseDateFormatter(bar.locator) if colouring.dates else ScalarFormatter(useOffset=False)
        return
    shown = np.sort(np.argsort(-np.bincount(colouring.codes), kind="stable")[: len(PALETTE)])
    entries = [(colouring.names[code] or "(none)", colouring.colours[code]) for code in shown]
    if len(shown) < len(colouring.names):
        entries.append((f"and {len(colouring.names) - len(shown):,} smaller classes", "none"))
    legend = figure.legend(
        [Line2D([], [], marker="o", linestyle="", markeredgewidth=0, markersize=7, color=c) for _, c in entries],
        [textwrap.fill(name, LEGEND_LETTERS, max_lines=2, placeholder="…") for name, _ in entries],
        title=title,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        ncols=math.ceil(len(entries) / LEGEND_ROWS),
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


def save(figure: Figure, path: str | Path, *, dpi: int = 200) -> None:
    """Writes a figure in the format that its name ends in, with the TrueType fonts that journals ask for."""
    with atomic(path) as temporary, rc_context({"pdf.fonttype": 42}):
        figure.savefig(temporary, dpi=dpi, bbox_inches="tight")
