"""Maps as PNG, SVG or PDF pictures. Nothing here touches pyplot's global state."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.figure import Figure

from autodv_exp._utils.storage import atomic
from autodv_exp.columns.names import find_column
from autodv_exp.plots.colours import GREY, PLAIN, Classes, Scale, as_steps, label_colouring
from autodv_exp.plots.content import MapContent
from autodv_exp.plots.genes import JoinedGenes
from autodv_exp.plots.keys import Bar, as_bar, draw_key, rgba
from autodv_exp.plots.names import ClusterNames
from autodv_exp.plots.points import Points

MOST_VECTOR_POINTS = 5000
PICTURE_INCHES, PANEL_INCHES, MARGIN_INCHES = 6, 4.5, 0.1
PANELS_ACROSS = 3
FITTED_ALPHA = 0.18
SHARES = ("reliability", "novelty", "confidence")  # results whose scale runs from 0 to 1


def draw_map(
    ax: Axes, Z: np.ndarray, labels: Any = None, *, title: str | None = None, size: float | None = None
) -> None:
    """Draws a map with equal axes, coloured by classes or by a quantity. A 3-D map needs 3-D axes."""
    points = np.asarray(Z)[:, : 3 if ax.name == "3d" else 2]
    colours = _rgba(None if labels is None else _of_label(labels), len(points))
    _dots(ax, points, colours, s=size or _dot_area(ax, len(points)))
    _frame(ax, points)
    if title:
        ax.set_title(title, fontsize=10, parse_math=False)


def draw_legend(figure: Figure, labels: Any, title: str | None = None) -> None:
    """Puts the key to `draw_map`'s colours at the right of a figure."""
    draw_key(figure, _of_label(labels), title)


def _of_label(labels: Any) -> Classes | Bar:
    return as_bar(colouring) if isinstance(colouring := label_colouring(labels), Scale) else colouring


def picture(
    content: MapContent,
    colour: str | Sequence[str] | None = None,
    *,
    ax: Axes | Sequence[Axes] | None = None,
    title: str | Sequence[str] | None = None,
    vmin: Any = None,
    vmax: Any = None,
    names: bool = True,
) -> Figure:
    """A map for each colour, with its key and its clusters' names. `Atlas.plot` says what the arguments are."""
    points = Points(content)
    asked = [points.default_colour] if colour is None else np.ravel(colour).tolist()
    panels = [_colouring(points, name, vmin, vmax) for name in asked]
    if not panels:
        raise ValueError("the list of colours is empty")
    if (vmin, vmax) != (None, None) and not any(isinstance(colouring, Bar) for _, colouring in panels):
        raise ValueError(f"vmin and vmax are the ends of a scale, and {panels[0][0] or 'this map'} has none")
    heading = title if isinstance(title, str) and len(panels) > 1 else None
    by_default = [name if len(panels) > 1 else None for name, _ in panels]
    titles = by_default if title is None or heading else np.ravel(title).tolist()
    projection = "3d" if points.coordinates.shape[1] > 2 else None
    axes = _new_axes(len(panels), projection) if ax is None else list(np.ravel(np.array(ax, object)))
    for what, given in (("axes", axes), ("titles", titles)):
        if len(given) != len(panels):
            raise ValueError(f"give as many {what} as colours: there are {len(given)} for {len(panels)}")
    if any((own.name == "3d") != bool(projection) for own in axes):
        raise ValueError(f"this map needs axes with projection={projection!r}")

    for own, (name, colouring), above in zip(axes, panels, titles, strict=True):
        if not _draw_panel(own, points, name, colouring, names) and colouring:
            draw_key(own, colouring, None if above == name else name)
        own.set_title(above or own.get_title(), parse_math=False)
    figure = axes[0].figure.figure  # axes may lie in a subfigure
    if ax is None:
        _arrange(figure, axes, room_above=0.4 if heading else 0)
    if heading:
        axes[0].figure.suptitle(heading, fontsize="x-large", parse_math=False)
    return figure


def _colouring(points: Points, name: str | None, low: Any, high: Any) -> tuple[str | None, Classes | Bar | None]:
    if name is None:
        return None, None
    genes = JoinedGenes(points.parts)
    name = find_column(str(name), dict.fromkeys([*points.table, *genes.names]))
    if name not in points.table:  # cells with none of a gene are grey, and its scale starts there
        levels = genes.values(name)
        low = 0 if low is None and not (levels < 0).any() and (levels > 0).any() else low
        return name, as_bar(Scale(np.where(levels == 0, np.nan, levels)), low, high)
    colouring = points.colouring(name)
    if isinstance(colouring, Classes):
        return name, colouring
    if name in points.own and (low, high) == (None, None):
        return name, as_steps(colouring) or as_bar(colouring)
    if name in SHARES and name not in points.own:
        low, high = 0 if low is None else low, 1 if high is None else high
    return name, as_bar(colouring, low, high)


def _draw_panel(ax: Axes, points: Points, name: str | None, colouring: Classes | Bar | None, names: bool) -> bool:
    """Returns whether the names that it has written are a whole key to its colours."""
    Z = points.coordinates[:, :3]
    colours, area, new = _rgba(colouring, len(Z)), _dot_area(ax, len(Z)), slice(points.n_fitted, None)
    if points.n_fitted:
        _dots(ax, Z[: points.n_fitted], colours[: points.n_fitted], s=area, alpha=FITTED_ALPHA)
        area = min(_dot_area(ax, len(Z[new])), 2 * area)
        caption = "Pale: the fitted rows." + (" Ringed: novel rows." if "novel" in points.table else "")
        ax.annotate(caption, (0, -0.01), xycoords="axes fraction", va="top", fontsize=9, color="#596273")
    if "novel" in points.table and (novel := points.table["novel"].fillna(False).to_numpy(bool)).any():
        _dots(ax, Z[novel], np.zeros((novel.sum(), 4)), s=2 * area + 8, edgecolors="black", linewidths=0.6)
    _dots(ax, Z[new], colours[new], s=area)  # over the rings, which would blot out a crowd of novel rows
    _frame(ax, Z)
    level = name if name in points.clusters else points.default_level
    if not (names and level and isinstance(clusters := points.colouring(level), Classes)):
        return False
    return not ClusterNames(ax, Z, clusters.codes, clusters.names).left_out and name == level


def _new_axes(panels: int, projection: str | None) -> list[Axes]:
    """Axes of their final size that lie on each other, until `_arrange` knows how much room their keys take."""
    figure = Figure(figsize=(PICTURE_INCHES if panels == 1 else PANEL_INCHES,) * 2)
    return [figure.add_axes((0, 0, 1, 1), projection=projection) for _ in range(panels)]


def _arrange(figure: Figure, axes: list[Axes], room_above: float) -> None:
    """Sets the panels in rows, and makes the figure just large enough for them and their keys."""
    side, across = figure.get_figwidth(), math.ceil(len(axes) / math.ceil(len(axes) / PANELS_ACROSS))
    extents = np.array([(ax.get_tightbbox() or ax.bbox).padded(MARGIN_INCHES * figure.dpi).extents for ax in axes])
    left, bottom, _, _ = extents.min(axis=0) / figure.dpi
    widths = [extents[column::across, 2].max() / figure.dpi - left for column in range(across)]
    height = extents[:, 3].max() / figure.dpi - bottom
    rows = math.ceil(len(axes) / across)
    figure.set_size_inches(size := (sum(widths), rows * height + room_above))
    for at, ax in enumerate(axes):
        corner = sum(widths[: at % across]) - left, (rows - 1 - at // across) * height - bottom
        ax.set_position(tuple(np.divide([*corner, side, side], 2 * size)))
        ax.set_in_layout(True)  # which setting a position has switched off


def _rgba(colouring: Classes | Bar | None, n: int) -> np.ndarray:
    return rgba(colouring) if colouring else np.tile(to_rgba_array(PLAIN), (n, 1))


def _dot_area(ax: Axes, n: int) -> float:
    inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    return float(np.clip(100 * inches / n**0.55, 0.2, 4 * inches + 4))


def _dots(ax: Axes, points: np.ndarray, colours: np.ndarray, **style: Any) -> None:
    order = np.random.default_rng(0).permutation(len(points))  # so that no class hides the others
    order = order[np.argsort((colours[order] != to_rgba(GREY)).any(axis=1), kind="stable")]  # grey lies beneath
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
