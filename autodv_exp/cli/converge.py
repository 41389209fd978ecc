"""`autodv converge`: from how many rows on the map of a file stops changing."""

from __future__ import annotations

import argparse
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from autodv_exp.cli import options, outputs

if TYPE_CHECKING:
    import pandas as pd

METHODS = {"autodv": ("AutoDV", "autodv_exp"), "tsne": ("t-SNE", "openTSNE"), "umap": ("UMAP", "umap")}
"""Each method's name, and the package that it needs."""
FRACTIONS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
FEWEST_MAPPED = 30
FEWEST_ROWS = 100


def main(argv: list[str]) -> int:
    args = _parse(argv)
    data, X = options.load(args)

    import pandas as pd
    from scipy import sparse

    from autodv_exp._utils.storage import atomic
    from autodv_exp.evaluation.studies.convergence_plots import curves
    from autodv_exp.evaluation.studies.convergence_runs import Growth, summarise
    from autodv_exp.plots import static

    n_rows = X.shape[0]
    if n_rows < FEWEST_ROWS:
        raise ValueError(f"{args.file} has {n_rows} rows, and {FEWEST_ROWS} are needed to see a map settle")
    if args.stratified and data.classes is None:
        raise ValueError("--stratified needs classes: name their column with --label")
    labels = None if data.classes is None else pd.factorize(data.classes)[0]
    X = X.tocsr() if sparse.issparse(X) else X
    growth = Growth(X, labels, FRACTIONS, args.seeds, args.rows)
    held_out, pool = map(len, growth.split)
    growth.fractions = [fraction for fraction in FRACTIONS if fraction * pool >= FEWEST_MAPPED]
    if n_rows > args.rows:
        options.say(f"Using a random {args.rows:,} of the {n_rows:,} rows (see --rows).")
    options.say(
        f"Placing {held_out:,} held-out rows on maps of {round(growth.fractions[0] * pool):,} to {pool:,} others. "
        f"Distances are in radii of the map, and {args.tolerance:g} or less counts as unchanged."
    )
    summaries = []
    for method in dict.fromkeys(args.methods):
        with options.stoppable():
            runs = growth.measure(METHODS[method][0], "stratified" if args.stratified else "random")
        summaries.append(summarise(runs))
        options.say(f"{METHODS[method][0]}: {_verdict(summaries[-1], pool, args.tolerance)}")

    summary = pd.concat(summaries, ignore_index=True)
    with atomic(args.output) as temporary:
        summary.to_csv(temporary, index=False, float_format="%.6g")
    static.save(curves(summary, args.file.resolve().name, args.tolerance), args.plot, dpi=130)
    options.say(f"Curves: {args.plot}")
    options.say(f"Figures: {args.output}")
    return 0


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="autodv converge",
        usage="%(prog)s FILE [--label COLUMN] [--methods autodv tsne umap] [options]",
        description="Maps a growing share of a file, and says from how many rows on the map stops changing.",
    )
    options.add_input_options(parser)
    add = parser.add_argument
    add("--methods", nargs="+", choices=METHODS, default=["autodv"], help="default autodv; the others need [compare]")
    add("--seeds", type=int, default=3, metavar="N", help="samples of each size (default 3)")
    add("--rows", type=int, default=20_000, metavar="N", help="the most rows to use (default 20,000)")
    add("--stratified", action="store_true", help="give every sample the file's shares of the classes")
    add(
        "--tolerance", type=float, default=0.2, metavar="RADII", help="the largest move that is no change (default 0.2)"
    )
    add("--plot", type=Path, metavar="PATH", help="the curves (default FILE_converge.png, beside FILE)")
    add("-o", "--output", type=Path, metavar="PATH", help="their figures (default FILE_converge.csv, beside FILE)")
    args = parser.parse_args(argv[1:])
    if args.seeds < 1 or args.rows < FEWEST_ROWS or not 0 < args.tolerance < 1:
        parser.error(f"--seeds must be 1 or more, --rows {FEWEST_ROWS} or more, and --tolerance between 0 and 1")
    args.output = args.output or outputs.beside(args.file, "_converge.csv")
    args.plot = args.plot or outputs.beside(args.file, "_converge.png")
    outputs.check_ending("--plot", args.plot, outputs.PICTURES)
    outputs.check_ending("-o", args.output, (".csv",))
    outputs.check_paths([args.plot, args.output], [args.file, args.annotations])
    for _, package in map(METHODS.__getitem__, args.methods):
        if find_spec(package) is None:
            raise ModuleNotFoundError(name=package)
    return args


def _verdict(summary: pd.DataFrame, pool: int, tolerance: float) -> str:
    from autodv_exp.evaluation.studies.convergence_runs import settled_rows

    means = summary[summary["at"] == 0].pivot(index="rows", columns="measure", values="mean")
    distances = means["apd_full"].dropna()
    if (rows := settled_rows(distances, pool, tolerance)) is not None:
        return (
            f"the map stops changing from {rows:,} rows on. "
            f"From there, held-out rows lie on average at most {distances.loc[rows:].max():.2f} "
            f"from their places on the map of {pool:,}."
        )
    half = distances.loc[: (pool + 1) // 2].index[-1]
    worst = distances.loc[half:].idxmax()
    verdict = (
        f"the map has not settled by {pool:,} rows. "
        f"From {worst:,} rows to {pool:,}, held-out rows still move by {distances[worst]:.2f} on average."
    )
    if "apd_seeds" in means and (noise := means["apd_seeds"].iloc[-1]) > tolerance:
        verdict += f" Two runs on the same rows differ by {noise:.2f}, so part of that is the method's own chance."
    return verdict
