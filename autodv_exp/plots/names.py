"""Clusters' names on a picture, each as near to its cluster as it can stand without covering another."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox
from mpl_toolkits.mplot3d import proj3d

LETTERS = 26
SMALL = 16  # a name would hide a cluster whose radius is fewer points than this, so it stands above or below
MOST_NAMES = 60
INK = "#1d2430"
# Where to try a name, in points from its anchor: on it, and then around ever wider rings.
OFFSETS = [(0.0, 0.0)] + [
    (radius * np.sin(angle), radius * np.cos(angle))
    for radius in (10, 20, 32, 46, 62, 80)
    for angle in np.linspace(0, 2 * np.pi, 12, endpoint=False)
]
LEADER_FROM = 15  # a name farther from its anchor than this is joined to it by a line


def draw_names(ax: Axes, anchors: np.ndarray, radii: Sequence[float], names: Sequence[str]) -> int:
    """Writes names in the order given, and returns how many found no room. The axes must have their final size."""
    ax.apply_aspect()
    points_per_unit = ax.bbox.width / np.ptp(ax.get_xlim()) * 72 / ax.figure.dpi
    if ax.name == "3d":
        anchors = np.column_stack(proj3d.proj_transform(*anchors.T, ax.get_proj())[:2])  # type: ignore[attr-defined]
    pixels = ax.figure.dpi / 72
    taken: list[Bbox] = []
    style: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": 8 if len(names) <= 25 else 6.5, "color": INK}
    for anchor, radius, name in zip(anchors[:MOST_NAMES], radii, names, strict=False):
        wrapped = _wrap(name)
        text = ax.annotate(wrapped, anchor, (0, 0), textcoords="offset points", parse_math=False, zorder=1e4, **style)
        text.set_path_effects([withStroke(linewidth=2.5, foreground="white", alpha=0.9)])
        extent = text.get_window_extent().padded(2 * pixels)
        size = radius * points_per_unit
        clear = size + extent.height / pixels / 2
        beside = [(0.0, clear), (0.0, -clear)] if size < SMALL else []
        for offset in beside + OFFSETS:
            box = extent.translated(*np.multiply(offset, pixels))
            if ax.bbox.count_contains(box.corners()) == 4 and not box.count_overlaps(taken):
                text.set_position(offset)
                taken.append(box)
                if offset not in beside and np.hypot(*offset) > LEADER_FROM:
                    line = {"arrowstyle": "-", "linewidth": 0.5, "color": INK, "shrinkA": 5, "shrinkB": 0}
                    ax.annotate("", anchor, offset, textcoords="offset points", arrowprops=line)
                break
        else:
            text.remove()
    return len(names) - len(taken)


def _wrap(name: str) -> str:
    """Breaks a name between its terms rather than inside one."""
    terms = ", ".join(term.replace(" ", "\N{NBSP}") if len(term) < LETTERS else term for term in name.split(", "))
    return textwrap.fill(terms, LETTERS, max_lines=3, placeholder="…").replace("\N{NBSP}", " ")
