"""`autodv compare`: one file as AutoDV, UMAP, t-SNE and PCA draw it, with scores and times."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from autodv_exp.cli import options, outputs

WARM_UP_ROWS = 100
UMAP_INDEX_ROWS = 4096  # from here on, UMAP compiles a neighbour index too


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="autodv compare",
        usage="%(prog)s FILE [--label COLUMN] [--plot maps.png] [-o scores.csv] [options]",
        description="Draws a file with AutoDV, and with UMAP, t-SNE and PCA at their defaults, from the same features.",
    )
    options.add_input_options(parser)
    options.add_model_options(parser)
    parser.add_argument("--plot", type=Path, metavar="PATH", help="the picture (default FILE_compare.png, beside FILE)")
    parser.add_argument("-o", "--output", type=Path, metavar="PATH", help="the scores, as .csv")
    args = parser.parse_args(argv[1:])
    args.plot = args.plot or outputs.beside(args.file, "_compare.png")
    outputs.check_ending("--plot", args.plot, outputs.PICTURES)
    outputs.check_ending("-o", args.output, (".csv",))
    outputs.check_paths([args.plot, args.output], [args.file, args.annotations, args.model])
    for peer in ("umap", "openTSNE"):
        if find_spec(peer) is None:
            raise ModuleNotFoundError(name=peer)
    data, X = options.load(args)

    import pandas as pd
    from scipy import sparse
    from tqdm import tqdm

    from autodv_exp import peers
    from autodv_exp._utils.storage import atomic
    from autodv_exp.metrics.trust import score_map
    from autodv_exp.plots import static

    X = X.toarray() if sparse.issparse(X) else X
    methods: dict[str, Callable[..., Any]] = {  # each may use all cores, which UMAP does only without a seed
        "AutoDV": options.make_mapper(args).fit_transform,
        "UMAP": partial(peers.umap, n_components=args.dims, seed=None),
        "t-SNE": partial(peers.tsne, n_components=args.dims, n_jobs=-1),
        "PCA": partial(peers.pca, n_components=args.dims),
    }
    maps, rows = {}, {}
    for name in (progress := tqdm(methods, leave=False, disable=None)):
        progress.set_description(name)
        warm_up = UMAP_INDEX_ROWS if name == "UMAP" and len(X) >= UMAP_INDEX_ROWS else WARM_UP_ROWS
        with options.stoppable():
            methods[name](X[:: max(1, len(X) // warm_up)])  # imports and compiling are not timed
            start = time.perf_counter()
            Z = methods[name](X)
            seconds = time.perf_counter() - start
            scores = score_map(X, Z, data.classes)
        rows[name] = scores | {"Seconds": seconds}
        shown = [f"{key.split()[-1]} {scores[key]:.2f}" for key in ("Neighbour recall", "NMI") if key in scores]
        maps[f"{name}\n{', '.join([*shown, f'{seconds:.2f} s'])}"] = Z

    table = pd.DataFrame.from_dict(rows, orient="index")
    print(table.to_string(float_format="{:.3f}".format))
    static.save(static.gallery(maps, data.labels, legend=data.label), args.plot)
    options.say(f"Picture: {args.plot}")
    if args.output:
        with atomic(args.output) as temporary:
            table.to_csv(temporary, index_label="Method")
        options.say(f"Scores: {args.output}")
    return 0
