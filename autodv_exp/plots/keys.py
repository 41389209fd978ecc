"""A picture's colours, and the legend or the bar that is their key."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba_array
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import ScalarFormatter

from autodv_exp.plots.colours import GREY, PALETTE, SCALE, Classes, Scale
from autodv_exp.plots.names import wrapped

LEGEND_ROWS = 26
LEGEND_LETTERS = 36
DAY = 86_400
TAIL = 0.01
VIRIDIS = LinearSegmentedColormap.from_list("viridis", SCALE).with_extremes(bad=GREY)


@dataclass(frozen=True)
class Bar:
    """Quantities in matplotlib's units, NaN for those that are grey, and the two ends of their scale."""

    numbers: np.ndarray
    low: float
    high: float
    dates: bool = False


def as_bar(scale: Scale, low: Any = None, high: Any = None) -> Bar:
    """The scale of web/src/colouring.ts, but for the ends that are given. Outliers would leave the rest one colour."""
    numbers = np.where(np.isfinite(scale.numbers), scale.numbers / (DAY if scale.dates else 1), np.nan)
    known = np.zeros(1) if np.isnan(numbers).all() else numbers[~np.isnan(numbers)]
    ends = np.quantile(known, [TAIL, 1 - TAIL], method="nearest")
    if not 0 < 1.5 * np.ptp(ends) <= np.ptp(known):
        ends = np.array([known.min(), known.max()])
    try:
        for at, end in enumerate((low, high)):
            if end is not None:
                ends[at] = pd.Timestamp(str(end)).timestamp() / DAY if scale.dates else end
    except (TypeError, ValueError):
        raise ValueError(f"vmin and vmax must be {'dates' if scale.dates else 'numbers'}, not {end!r}") from None
    if (low, high) != (None, None) and not ends[0] < ends[1]:
        raise ValueError(f"vmin must lie below vmax, and the scale would run from {ends[0]:g} to {ends[1]:g}")
    return Bar(numbers, ends[0], ends[1], scale.dates)


def rgba(colouring: Classes | Bar) -> np.ndarray:
    if isinstance(colouring, Classes):
        return to_rgba_array(colouring.colours)[colouring.codes]
    return VIRIDIS(Normalize(colouring.low, colouring.high)(np.ma.masked_invalid(colouring.numbers)))


def draw_key(beside: Axes | Figure, colouring: Classes | Bar, title: str | None) -> None:
    """Puts the key at the right of a map, or of a figure of several."""
    if isinstance(colouring, Classes):
        _draw_legend(beside, colouring, title)
    elif isinstance(beside, Axes):
        _draw_bar(beside.inset_axes((1.03, 0.2, 0.035, 0.6)), colouring, title)
    else:
        _draw_bar(beside.add_axes((1.03, 0.2, 0.2 / beside.get_figwidth(), 0.6)), colouring, title)


def _draw_bar(ax: Axes, bar: Bar, title: str | None) -> None:
    beyond = (bar.numbers < bar.low).any() + 2 * (bar.numbers > bar.high).any()
    mappable = ScalarMappable(Normalize(bar.low, bar.high), VIRIDIS)
    drawn = ax.figure.colorbar(mappable, cax=ax, extend=("neither", "min", "max", "both")[beyond])
    drawn.set_label(title or "", parse_math=False)
    if bar.dates:
        drawn.locator = AutoDateLocator()
    drawn.formatter = ConciseDateFormatter(drawn.locator) if bar.dates else ScalarFormatter(useOffset=False)


def _draw_legend(beside: Axes | Figure, classes: Classes, title: str | None) -> None:
    shown = np.sort(np.argsort(-np.bincount(classes.codes), kind="stable")[: len(PALETTE)])
    entries = [(classes.names[code] or "(none)", classes.colours[code]) for code in shown]
    if len(shown) < len(classes.names):
        entries.append((f"and {len(classes.names) - len(shown):,} smaller classes", "none"))
    legend = beside.legend(
        [Line2D([], [], marker="o", linestyle="", markeredgewidth=0, markersize=7, color=c) for _, c in entries],
        [wrapped(name, LEGEND_LETTERS, 2) for name, _ in entries],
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
