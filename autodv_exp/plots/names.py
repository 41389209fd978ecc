"""Clusters' names on a picture: each on its own cluster, or nearby with a line to it. See web/src/map/placing.ts."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from mpl_toolkits.mplot3d import proj3d

LETTERS, LINES = 26, 4
MOST_NAMES = 60
MOST_DOTS = 6000
INK = "#1d2430"
PADDING = 1.5  # this and all other lengths are in points
MOST_CELLS, CANDIDATES, NEARLY = 32, 100, 0.8
OWN, MOST_HIDDEN = 0.8, 0.45  # on its cluster, this share of the dots at a name are its own, and it hides no more
CLEARANCE = 4  # a dot this near to a name or a line seems to belong to it
SHIFTS = np.array([(0, 0), (0, 0.3), (0, -0.3)])
GAPS, HOURS = (10, 18, 30, 46, 66, 90, 120), (0, 6, 3, 9, 1, 11, 5, 7, 2, 10, 4, 8)
PER_DOT, CROSSED = 14, 0.15  # a place costs its gap, and the root of the dots it touches. Its line's count little
ALONG = np.linspace(0, 1, 16)[:, None]


class ClusterNames(Artist):
    """Writes the names of the largest clusters, and places them anew whenever the axes change their size or view."""

    def __init__(self, ax: Axes, Z: np.ndarray, codes: np.ndarray, names: Sequence[str]) -> None:
        super().__init__()
        sizes = np.bincount(codes, minlength=len(names))
        present = [code for code in np.argsort(-sizes, kind="stable") if names[code] and sizes[code]]
        self._ax, self._wanted, self._named = ax, len(present), present[:MOST_NAMES]
        self._anchors = Z[_anchors(Z, codes, self._named)]
        sample = np.random.default_rng(0).permutation(len(Z))[:MOST_DOTS]
        self._dots, self._codes, self._placed_for = Z[sample], codes[sample], b""

        shared: dict[str, Any] = {"xy": (0, 0), "xytext": (0, 0), "textcoords": "offset points"}
        size = 6.5 if len(present) > 25 or ax.bbox.width < 4 * ax.figure.dpi else 8
        text: dict[str, Any] = {"ha": "center", "va": "center", "size": size, "color": INK, "path_effects": _halo(2.5)}
        line = {
            "arrowstyle": "-",
            "linewidth": 0.6,
            "color": INK,
            "shrinkA": 0,
            "shrinkB": 0,
            "path_effects": _halo(1.6),
        }
        short = (wrapped(names[code], LETTERS, LINES) for code in self._named)
        self._texts = [ax.annotate(name, parse_math=False, zorder=1e4, **text, **shared) for name in short]
        self._lines = [ax.annotate("", arrowprops=line, zorder=9e3, **shared) for _ in self._named]
        for artist in (self, *self._texts, *self._lines):
            artist.set_in_layout(False)
        ax.add_artist(self)
        self.place()

    @property
    def left_out(self) -> int:
        return self._wanted - sum(text.get_visible() for text in self._texts)

    def draw(self, renderer: Any) -> None:
        self.place()  # before the texts are drawn, since they lie higher

    def place(self) -> None:
        ax, points = self._ax, 72 / self._ax.figure.dpi
        ax.apply_aspect()
        anchors, dots = self._anchors, self._dots
        if ax.name == "3d":
            view = ax.get_proj()  # type: ignore[attr-defined]
            anchors, dots = (np.column_stack(proj3d.proj_transform(*Z.T, view)[:2]) for Z in (anchors, dots))
        spots, dots = ((ax.transData.transform(Z) - ax.bbox.p0) * points for Z in (anchors, dots))
        if self._placed_for == (state := spots.round(1).tobytes()):
            return
        self._placed_for = state
        placer = Placer(np.multiply(ax.bbox.size, points), dots, self._codes, spots)
        for at, (text, line) in enumerate(zip(self._texts, self._lines, strict=True)):
            text.xy = line.xy = tuple(anchors[at])
            text.set(visible=True, annotation_clip=False)
            half = np.multiply(text.get_window_extent().size, points / 2) + PADDING
            centre, start = placer.place(at, self._named[at], half)
            for artist, position in ((text, centre), (line, start)):
                artist.set_visible(position is not None)
                if position is not None:
                    artist.set_position(tuple(position - spots[at]))


class Placer:
    """Places names one after another, clear of each other, of each other's lines and of the other clusters' anchors."""

    def __init__(self, size: np.ndarray, dots: np.ndarray, codes: np.ndarray, anchors: np.ndarray) -> None:
        self._size, self._dots, self._codes, self._reserved = size, dots, codes, anchors
        self._centres, self._halves = np.zeros((0, 2)), np.zeros((0, 2))

    def place(self, number: int, code: int, half: np.ndarray) -> tuple[np.ndarray | None, np.ndarray | None]:
        """For the name at this anchor: its centre if there is room, and where its line starts if it needs one."""
        anchor = self._reserved[number]
        if (anchor < 0).any() or (anchor > self._size).any():
            return None, None
        gaps, turns = np.repeat(GAPS, len(HOURS)), np.tile(HOURS, len(GAPS)) * np.pi / 6
        ways = np.column_stack([np.sin(turns), np.cos(turns)])
        around = ways * (gaps[:, None] + half / np.abs(ways).max(axis=1, keepdims=True))
        centres = np.clip(anchor + np.vstack([2 * half * SHIFTS, around]), half, self._size - half)
        gaps, rays = np.append(np.zeros(len(SHIFTS)), gaps), anchor - centres
        starts = centres + rays / np.maximum(1, np.abs(rays / half).max(axis=1, keepdims=True))

        near = _within(anchor[None], 2 * half + max(GAPS), self._dots)[0]
        own, others = (self._dots[near & side] for side in (self._codes == code, self._codes != code))
        hidden = _within(centres, half, own).sum(axis=1)
        touched = _within(centres, half + CLEARANCE, others).sum(axis=1)
        on_it = (hidden >= np.maximum(1, OWN * (hidden + touched))) & (hidden <= MOST_HIDDEN * len(own))
        lines = starts[:, None] + ALONG * (anchor - starts[:, None])
        crossed = _within(self._centres, self._halves[:, None] + CLEARANCE, lines.reshape(-1, 2)).any(axis=0)
        beside = (np.hypot(*(starts - anchor).T) >= 0.7 * gaps) & ~crossed.reshape(len(lines), -1).any(axis=1)
        free = ~_within(centres, half + self._halves, self._centres).any(axis=1)
        free &= ~_within(centres, half + CLEARANCE, np.delete(self._reserved, number, axis=0)).any(axis=1)
        covered = hidden + touched + CROSSED * _at_lines(starts, anchor, others).sum(axis=1)
        costs = np.where(gaps > 0, gaps + PER_DOT * np.sqrt(covered), 0)
        costs[~(free & np.where(gaps > 0, beside, on_it))] = np.inf
        if np.isinf(costs[best := costs.argmin()]):
            return None, None
        self._centres, self._halves = np.vstack([self._centres, centres[best]]), np.vstack([self._halves, half])
        if not gaps[best]:
            return centres[best], None
        self._reserved = np.vstack([self._reserved, lines[best]])
        return centres[best], starts[best]


def _halo(width: float) -> list[withStroke]:
    return [withStroke(linewidth=width, foreground="white", alpha=0.9)]


def _within(centres: np.ndarray, half: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Boxes x points: whether the box holds the point."""
    across, up = (np.abs(centres[:, axis, None] - points[:, axis]) <= half[..., axis] for axis in (0, 1))
    return across & up


def _at_lines(starts: np.ndarray, end: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Lines x points: whether the line runs over the point."""
    lengths = np.hypot(*(starts - end).T)[:, None]
    ways = (starts - end) / np.maximum(lengths, 1e-9)
    along, aside = ways @ (points - end).T, (ways[:, ::-1] * [1, -1]) @ (points - end).T
    return (along > 0) & (along < lengths) & (np.abs(aside) < CLEARANCE / 2)


def _anchors(Z: np.ndarray, codes: np.ndarray, wanted: Sequence[int]) -> list[int]:
    """For each cluster a row in its middle, among those where the dots around are its own."""
    across = min(MOST_CELLS, math.ceil(len(Z) ** (1 / Z.shape[1])))  # so that a cell holds several rows
    places = np.rint((Z - Z.min(axis=0)) * (across - 1) / (np.ptp(Z, axis=0).max() or 1)).astype(int)
    cells = np.ravel_multi_index(tuple(places.T), (across,) * Z.shape[1])
    totals, anchors = np.bincount(cells), []
    for code in wanted:
        rows = np.flatnonzero(codes == code)
        sample = rows[:: len(rows) // CANDIDATES + 1]
        shares = np.bincount(cells[rows])[cells[sample]] / (totals[cells[sample]] + 0.5)
        sums = np.linalg.norm(Z[sample, None] - Z[sample], axis=2).sum(axis=1)
        anchors.append(sample[np.where(shares < NEARLY * shares.max(), np.inf, sums).argmin()])
    return anchors


def wrapped(name: str, letters: int, lines: int) -> str:
    """Breaks a name between its terms rather than inside one.

    A long name loses whole terms, since one without its "low" or "not" is false. Then the last loses its middle.
    """
    terms = ", ".join(
        term.replace(" ", "\N{NBSP}") if len(term) < letters else term.replace("_", "_\t")  # a tab is a place to break
        for term in " ".join(name.split()).split(", ")
    )
    wrap = textwrap.TextWrapper(letters, expand_tabs=False, replace_whitespace=False).wrap
    parts = wrap(terms)
    if len(parts) > lines:
        if fewer := name.removesuffix(", …").split(", ")[:-1]:
            return wrapped(", ".join([*fewer, "…"]), letters, lines)
        parts[lines - 1 :] = ["…" + wrap(terms[::-1])[0][::-1]]
    return "\n".join(parts).replace("\N{NBSP}", " ").replace("\t", "")
