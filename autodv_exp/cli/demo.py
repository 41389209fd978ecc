"""`autodv demo`: `autodv embed` on data that needs no download."""

import argparse
import shlex
from pathlib import Path

from autodv_exp._utils.storage import atomic
from autodv_exp.cli import embed


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="autodv demo", description="Maps scikit-learn's 1,797 handwritten digits.")
    parser.add_argument("-o", "--output", type=Path, default=Path("results/demo"), metavar="DIR")
    folder = parser.parse_args(argv[1:]).output

    import numpy as np
    from sklearn.datasets import load_digits

    X, labels = load_digits(return_X_y=True)
    with atomic(folder / "digits.npz") as temporary:
        np.savez(temporary, X=X, labels=labels)
    file, picture, page = (str(folder / f"digits.{ending}") for ending in ("npz", "png", "html"))
    command = ["embed", file, "--plot", picture, "--html", page]
    print(f"autodv {shlex.join(command)}", flush=True)
    return embed.main(command)
