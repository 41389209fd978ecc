"""The convergence study's plots. Each takes a summary with a mean and a standard deviation for each point."""

import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

COLOURS = {"t-SNE": "#0072b2", "UMAP": "#d55e00", "AutoDV": "#009e73"}
LINES = {"random": "-", "stratified": "--"}
CURVES = {
    ("apd_full", 0): "Point distance to the full map",
    ("apd_previous", 0): "Point distance to the previous map",
    ("apd_seeds", 0): "Point distance between seeds",
    ("lda", 0): "LDA score",
    ("apd_full_unaligned", 0): "To the full map, unaligned",
    ("apd_previous_unaligned", 0): "To the previous map, unaligned",
    ("kn", 10): "KN precision, k = 10",
    ("fn", 10): "FN precision, k = 10",
}
COLUMNS, INCHES = 4, 3.0


def curves(summary: pd.DataFrame, title: str, tolerance: float | None = None) -> Figure:
    """Every measure against the rows mapped; then, for each method, a line for each fraction over ε and over k."""
    methods = summary["method"].unique()
    lower = min(len(methods), 2)
    figure = Figure(figsize=(COLUMNS * INCHES, (2 + lower) * 0.85 * INCHES + 0.8), layout="constrained")
    figure.suptitle(title, parse_math=False)
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=[2, lower]).flat
    _growth(top, summary, tolerance)
    panels = bottom.subplots(lower, 2 * len(methods) // lower).reshape(2, -1).T
    first_sampling = summary[summary["sampling"] == summary["sampling"].iloc[0]]
    for method, (over_epsilon, over_k) in zip(methods, panels, strict=True):
        _fractions(over_epsilon, over_k, first_sampling[first_sampling["method"] == method], method)
    handles, names = bottom.axes[0].get_legend_handles_labels()
    bottom.legend(handles, names, loc="outside lower center", ncols=len(names), frameon=False, title="Rows mapped")
    for ax in figure.axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.title.set_fontsize(10)
    return figure


def _growth(figure: SubFigure, summary: pd.DataFrame, tolerance: float | None) -> None:
    axes = figure.subplots(2, COLUMNS).ravel()
    for ax, ((measure, at), title) in zip(axes, CURVES.items(), strict=True):
        points = summary[(summary["measure"] == measure) & (summary["at"] == at)]
        for (method, sampling), line in points.groupby(["method", "sampling"], sort=False):
            _band(ax, line["rows"], line, COLOURS[method], f"{method}, {sampling}", LINES[sampling])
        if points.empty:
            ax.set_axis_off()
        else:
            ax.set(title=title, xlabel="Rows mapped", ylim=(0, None))
    if tolerance is not None:
        axes[0].axhline(tolerance, color="grey", linestyle=":", label="Tolerance")
        axes[0].set_ylim(top=max(axes[0].get_ylim()[1], 1.1 * tolerance))
    handles, names = axes[0].get_legend_handles_labels()
    figure.legend(handles, names, loc="outside lower center", ncols=len(names), frameon=False)


def _fractions(over_epsilon: Axes, over_k: Axes, summary: pd.DataFrame, method: str) -> None:
    for (fraction, rows), points in summary.groupby(["fraction", "rows"]):
        colour = colormaps["viridis_r"](0.1 + 0.9 * fraction)
        epsilon, kn, fn = (points[points["measure"] == name] for name in ("epsilon", "kn", "fn"))
        _band(over_epsilon, epsilon["at"], epsilon, colour, f"{rows:,}")
        spreads = {"xerr": kn["std"].fillna(0), "yerr": fn["std"].fillna(0)}  # no band: KN need not grow with k
        over_k.errorbar(kn["mean"], fn["mean"], **spreads, color=colour, marker=".", linewidth=1.2, elinewidth=0.4)
    over_epsilon.set(title=f"{method}: ε-precision", xlabel="ε", xscale="log", ylim=(0, 1.02))
    over_k.set(title=f"{method}: FN precision, k = {kn['at'].min():g} to {kn['at'].max():g}", xlabel="KN precision")


def _band(ax: Axes, x: pd.Series, points: pd.DataFrame, colour: object, label: str, style: str = "-") -> None:
    mean, std = points["mean"].to_numpy(), points["std"].fillna(0).to_numpy()
    ax.plot(x.to_numpy(), mean, style, color=colour, label=label, marker=".", linewidth=1.2)
    ax.fill_between(x.to_numpy(), mean - std, mean + std, color=colour, alpha=0.13, linewidth=0)
