"""`autodv demo`: `autodv embed` on data that needs no download."""

import argparse
import shlex
from pathlib import Path

from autodv_exp.cli import embed

ABOUT = (
    "178 Italian wines and their chemistry (Forina et al.; UCI), from scikit-learn. "
    "The map is not told their three cultivars, and the layout network was not trained on them."
)


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="autodv demo", description=f"Maps {ABOUT}")
    parser.add_argument("-o", "--output", type=Path, default=Path("results/demo"), metavar="DIR")
    folder = parser.parse_args(argv[1:]).output

    from sklearn.datasets import load_wine

    from autodv_exp.files.write import write_table

    wines, cultivars = load_wine(return_X_y=True, as_frame=True)
    wines = wines.rename(columns={"od280/od315_of_diluted_wines": "OD280/OD315"})
    write_table(folder / "wines.csv", wines.assign(cultivar=cultivars.map(dict(enumerate("ABC")))))
    file, picture, page = (str(folder / f"wines.{ending}") for ending in ("csv", "png", "html"))
    command = ["embed", file, "--label", "cultivar", "--plot", picture, "--html", page]
    print(f"{ABOUT}\nautodv {shlex.join(command)}", flush=True)
    return embed.main(command)
