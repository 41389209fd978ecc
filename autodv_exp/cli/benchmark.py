"""`autodv benchmark`: the shipped model and its peers, side by side in one run."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from autodv_exp._utils.doc_tables import markdown, write_tables
from autodv_exp._utils.storage import atomic

PARTS = (
    *("quality", "gaps", "ablation", "gallery", "clusters", "stability", "raw", "novelty", "audit"),
    *("contrast", "new_groups", "lasting", "transfer", "batches", "topics", "scale", "latency", "stages"),
)
ON_REQUEST = ("sources", "speedup")  # one trains, and the other needs --against
PEERS = ("umap", "pacmap", "openTSNE", "manifolds_rs")
MORE_PEERS = {
    "clusters": ("igraph", "evoc"),
    "raw": ("igraph", "scanpy"),
    "batches": ("harmonypy",),
    "topics": ("bertopic",),
}


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="autodv benchmark",
        description="Scores, draws and times the shipped model beside its peers, on data of the zoo.",
    )
    parser.add_argument(
        "--only", nargs="+", choices=PARTS + ON_REQUEST, default=PARTS, help="the parts (default: all but the last two)"
    )
    parser.add_argument(
        "--cases", nargs="+", metavar="CASE", help="of the timed parts, such as million or first-map (default: all)"
    )
    parser.add_argument("--fast-peers", action="store_true", help="leave out the peers that are never the fastest")
    parser.add_argument("--against", type=Path, metavar="DIR", help="for speedup: another checkout of AutoDV")
    parser.add_argument("--data", type=Path, metavar="DIR", help="a local data folder (default: downloads)")
    parser.add_argument(
        "--fashion-mnist",
        type=Path,
        metavar="DIR",
        help="a data folder with the publisher's 70,000 images in fashion-mnist/, if --data lacks them",
    )
    parser.add_argument("--labelled", type=Path, metavar="DIR", help="for clusters: .npz files, each with X and labels")
    parser.add_argument("-o", "--output", type=Path, default=Path("results/benchmark"), metavar="DIR")
    parser.add_argument("--docs", action="store_true", help="also write the tables into this checkout's docs")
    args = parser.parse_args(argv[1:])
    if ("speedup" in args.only) != bool(args.against):
        parser.error("--only speedup and --against go together")
    if args.against and not (args.against / "autodv_exp" / "__init__.py").is_file():
        parser.error(f"{args.against} is no checkout of AutoDV")
    for peer in (*PEERS, *(peer for part in args.only for peer in MORE_PEERS.get(part, ()))):
        if find_spec(peer) is None:
            raise ModuleNotFoundError(name=peer)

    from autodv_exp.evaluation.benchmark import (
        ablation,
        audit,
        batches,
        clusters,
        contrast,
        gallery,
        gaps,
        lasting,
        latency,
        new_groups,
        novelty,
        quality,
        raw,
        scale,
        sources,
        speedup,
        stability,
        stages,
        topics,
        transfer,
    )
    from autodv_exp.plots.static import save

    known = [*scale.CASES, *latency.CASES]
    cases = args.cases or known
    if unknown := set(cases) - set(known):
        parser.error(f"there is no case {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    modules = {
        "quality": (quality, [args.data]),
        "gaps": (gaps, [args.data]),
        "sources": (sources, [args.data]),
        "ablation": (ablation, [args.data]),
        "clusters": (clusters, [args.data, args.labelled]),
        "stability": (stability, [args.data]),
        "raw": (raw, [args.data]),
        "novelty": (novelty, [args.data]),
        "audit": (audit, [args.data]),
        "contrast": (contrast, [args.data]),
        "new_groups": (new_groups, [args.data]),
        "lasting": (lasting, [args.data]),
        "transfer": (transfer, [args.data]),
        "batches": (batches, [args.data]),
        "topics": (topics, [args.data]),
        "scale": (scale, [args.data, args.fashion_mnist, cases, args.fast_peers]),
        "latency": (latency, [cases, args.fast_peers]),
        "speedup": (speedup, [args.against, args.data, args.fashion_mnist, cases, args.output]),
        "stages": (stages, []),
    }
    for part in args.only:
        if part == "gallery":
            save(gallery.draw(args.data), args.output / "gallery.png", dpi=110)
            continue
        module, arguments = modules[part]
        runs = module.run(*arguments)
        if runs.empty:
            continue
        with atomic(args.output / f"{part}.csv") as temporary:
            runs.to_csv(temporary, index=False)
        if module is scale and (runs.data == scale.MIXTURE).any():
            save(scale.plot(runs), args.output / "time.png", dpi=130)
        if module is sources:
            save(sources.plot(runs), args.output / "sources.png", dpi=110)
        summary = module.summary(runs)
        print(f"\n{part.capitalize()}\n{summary.to_string(float_format='{:.3f}'.format, na_rep='')}")
        if args.docs:
            shown = module.tables(runs) if hasattr(module, "tables") else {part: summary.reset_index()}
            tables = {f"benchmark/{name}": markdown(table) for name, table in shown.items()}
            print("Docs:", ", ".join(map(str, write_tables(tables))) or f"no page marks {', '.join(tables)}")
        if module is quality:
            print("Data:", *runs.data.unique(), sep="\n  ")
    print(f"\nResults: {args.output}")
    return 0
