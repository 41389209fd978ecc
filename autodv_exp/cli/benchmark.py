"""`autodv benchmark`: the shipped model and its peers, side by side in one run."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from autodv_exp._utils.doc_tables import markdown, write_tables
from autodv_exp._utils.storage import atomic

PARTS = ("quality", "ablation", "gallery", "scale")


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="autodv benchmark",
        description="Scores, draws and times the shipped model beside UMAP, PaCMAP and openTSNE, on data of the zoo.",
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to run (default: all)")
    parser.add_argument("--data", type=Path, metavar="DIR", help="a local data folder (default: downloads)")
    parser.add_argument(
        "--fashion-mnist",
        type=Path,
        metavar="DIR",
        help="a data folder with the publisher's 70,000 images in fashion-mnist/, if --data lacks them",
    )
    parser.add_argument("-o", "--output", type=Path, default=Path("results/benchmark"), metavar="DIR")
    parser.add_argument("--docs", action="store_true", help="also write the tables into this checkout's docs")
    args = parser.parse_args(argv[1:])
    for peer in ("umap", "pacmap", "openTSNE"):
        if find_spec(peer) is None:
            raise ModuleNotFoundError(name=peer)

    from autodv_exp.evaluation.benchmark import ablation, gallery, quality, scale
    from autodv_exp.plots.static import save

    for part in args.only:
        if part == "gallery":
            save(gallery.draw(args.data), args.output / "gallery.png", dpi=110)
            continue
        module = {"quality": quality, "ablation": ablation, "scale": scale}[part]
        runs = scale.run(args.data, args.fashion_mnist) if module is scale else module.run(args.data)
        with atomic(args.output / f"{part}.csv") as temporary:
            runs.to_csv(temporary, index=False)
        if module is scale:
            save(scale.plot(runs), args.output / "time.png", dpi=130)
        summary = module.summary(runs)
        print(f"\n{part.capitalize()}\n{summary.to_string(float_format='{:.3f}'.format, na_rep='')}")
        if args.docs:
            shown = module.tables(runs) if hasattr(module, "tables") else {part: summary.reset_index()}
            tables = {f"benchmark/{name}": markdown(table) for name, table in shown.items()}
            print("Docs:", *write_tables(tables) or [f"no page marks {', '.join(tables)}"])
        if module is quality:
            print("Data:", *runs.data.unique(), sep="\n  ")
    print(f"\nResults: {args.output}")
    return 0
