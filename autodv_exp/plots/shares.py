"""The picture of a contrast: each cluster's share in each group."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from autodv_exp.explain.significance import RATE
from autodv_exp.plots.colours import PALETTE, PLAIN
from autodv_exp.plots.names import wrapped

MOST_CLUSTERS = 30  # of more, those that differ most are drawn
MOST_SIDE_BY_SIDE = 4  # groups; more, or a course of three periods, get a panel for each cluster
PANELS_ACROSS = 4
MOST_TICKS = 12


def picture(shares: pd.DataFrame, samples: pd.DataFrame | None, column: str) -> Figure:
    """Shares with their intervals, and a star where one differs from the other groups'. Samples are small dots."""
    spread = shares.groupby("cluster").agg(q=("q", "min"), reach=("share", np.ptp))
    drawn = np.sort(spread.sort_values(["q", "reach"], ascending=[True, False]).index[:MOST_CLUSTERS])
    shares, groups = shares[shares["cluster"].isin(drawn)], list(shares["group"].cat.categories)
    samples = None if samples is None else samples[samples["cluster"].isin(drawn)]
    side_by_side = len(groups) <= (2 if shares["group"].cat.ordered else MOST_SIDE_BY_SIDE)
    figure = _side_by_side(shares, samples, drawn, column) if side_by_side else _panels(shares, samples, groups)
    key = ["Lines: 95% intervals", *(["dots: samples"] * (samples is not None))]
    key += [f"* differs from the other groups (q < {RATE})"] if shares["q"].notna().any() else ["not tested"]
    key += [f"the {len(drawn)} of {len(spread)} clusters that differ most"] * (len(drawn) < len(spread))
    figure.suptitle(f"Share of each cluster, by {column}", parse_math=False)
    figure.supxlabel("; ".join(key), fontsize=8, color="0.35")
    return figure


def _side_by_side(shares: pd.DataFrame, samples: pd.DataFrame | None, drawn: np.ndarray, column: str) -> Figure:
    count = shares["group"].nunique()
    figure = Figure(figsize=(8, 1.4 + len(drawn) * (0.16 + 0.11 * count)), layout="constrained")
    ax = figure.subplots()
    for at, (group, own) in enumerate(shares.groupby("group", observed=True)):
        heights = np.arange(len(drawn)) + 0.7 * ((at + 0.5) / count - 0.5)
        ax.hlines(heights, own["low"], own["high"], color=PALETTE[at], linewidth=1.2)
        ax.scatter(own["share"], heights, 26, PALETTE[at], label=f" {group}".replace("$", r"\$"), zorder=3)
        if samples is not None:
            dots = samples[samples["group"] == group]
            ax.scatter(dots["share"], heights[drawn.searchsorted(dots["cluster"])], 7, PALETTE[at], alpha=0.5)
        _stars(ax, own, own["high"].fillna(own["share"]), heights, (6, -3))
    for row in range(0, len(drawn), 2):
        ax.axhspan(row - 0.5, row + 0.5, color="0.96", zorder=0)
    names = shares.drop_duplicates("cluster")["name"]
    ax.set_yticks(range(len(drawn)), [wrapped(name, 45, 2) for name in names], fontsize=9, parse_math=False)
    ax.set(ylim=(len(drawn) - 0.5, -0.5), xlim=(0, None))
    ax.xaxis.set_major_formatter(_percent)
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(title=column.replace("$", r"\$"), frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _panels(shares: pd.DataFrame, samples: pd.DataFrame | None, groups: list[str]) -> Figure:
    count, places = shares["cluster"].nunique(), np.arange(len(groups))
    across = min(count, PANELS_ACROSS)
    down = -(-count // across)
    figure = Figure(figsize=(max(2.7 * across, 6), 1.5 + 1.7 * down), layout="constrained")
    for at, (cluster, own) in enumerate(shares.groupby("cluster")):
        ax = figure.add_subplot(down, across, at + 1)
        ax.vlines(places, own["low"], own["high"], color=PLAIN, linewidth=1)
        ax.plot(places, own["share"], "o-" if own["group"].cat.ordered else "o", color=PLAIN, markersize=3.5)
        if samples is not None:
            dots = samples[samples["cluster"] == cluster]
            ax.scatter(dots["group"].cat.codes, dots["share"], 6, PLAIN, alpha=0.4)
        _stars(ax, own, places, own["share"], (5, 3))
        ax.set_title(wrapped(own["name"].iloc[0], 34, 2), fontsize=9, parse_math=False)
        step = -(-len(groups) // MOST_TICKS) if own["group"].cat.ordered else 1
        labels = groups[::step] if at >= count - across else []
        ax.set_xticks(places[::step], labels, rotation=90, parse_math=False)
        # A group of a few rows has a vast interval, which would flatten the others.
        ax.set_ylim(0, 1.15 * np.nanmax([own["share"].max(), min(own["high"].max(), 2 * own["high"].median()), 0.01]))
        ax.yaxis.set_major_formatter(_percent)
        ax.tick_params(labelsize=7)
        ax.spines[["top", "right"]].set_visible(False)
    return figure


def _percent(share: float, _: float) -> str:
    return f"{100 * share:g}%"


def _stars(ax: Axes, shares: pd.DataFrame, x: np.ndarray, y: np.ndarray, offset: tuple[int, int]) -> None:
    for across, up in np.c_[x, y][shares["q"] < RATE]:
        ax.annotate("*", (across, up), offset, textcoords="offset points", ha="center", va="center", fontsize=12)
