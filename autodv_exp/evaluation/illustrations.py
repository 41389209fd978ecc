"""Renews the pictures of the docs, and the outputs of the tutorial.

Run it in a checkout, as `python -m autodv_exp.evaluation.illustrations`.
"""

import argparse
import io
import re
import shutil
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.decomposition import PCA

import zoo
from autodv_exp._utils.storage import write_text
from autodv_exp.atlas import explore
from autodv_exp.plots.static import save

CODE_AND_OUTPUT = re.compile(r"(```python\n(.*?)```)(?:\n\n```text\n.*?```)?", re.DOTALL)


def tutorial(docs: Path) -> None:
    """Runs the page's code. What a block prints goes below it, and the pictures that it shows go to images/."""
    page, names = (docs / "tutorial.md").read_text("utf-8"), dict[str, Any]()

    def with_output(block: re.Match[str]) -> str:
        with redirect_stdout(io.StringIO()) as printed:
            exec(block[2], names)
        output = "".join(f"{line.rstrip()}\n" for line in printed.getvalue().splitlines())
        return f"{block[1]}\n\n```text\n{output}```" if output else block[1]

    with TemporaryDirectory() as folder:
        shutil.copytree(docs / "data", folder, dirs_exist_ok=True)
        with chdir(folder):
            page = CODE_AND_OUTPUT.sub(with_output, page)
        for picture in re.findall(r"\(images/(.*?)\)", page):
            shutil.copyfile(Path(folder, picture), docs / "images" / picture)
    write_text(docs / "tutorial.md", page)


def fashion_map(path: Path, data: Path | None) -> None:
    """All of Fashion-MNIST, as its pixels at 50 principal components."""
    images = zoo.load("fashion_mnist_pixels", data=data, download=True, split="all")
    classes = np.array(images.class_names)[images.labels]
    atlas = explore(PCA(50, random_state=0).fit_transform(images.X), classes, clusters=False)
    save(atlas.plot(), path, dpi=110)


def cells_page(path: Path) -> None:
    """The page of the tutorial's blood cells in Chromium, with the B cells' cluster selected."""
    import scanpy
    from playwright.sync_api import sync_playwright

    cells = scanpy.datasets.pbmc68k_reduced().raw.to_adata()
    cells.obs = cells.obs[["bulk_labels", "n_counts"]].rename(columns={"bulk_labels": "cell_type"})
    atlas = explore(cells, "cell_type")
    name = atlas.table.loc[atlas.table["cell_type"] == "CD19+ B", "cluster_name"].mode()[0]
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        atlas.page(file := Path(folder, "cells.html"))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1280, "height": 760})
        tab.goto(file.as_uri())
        tab.locator("#clusters").get_by_role("button", name=name).click()
        tab.locator("#apart").wait_for()
        tab.screenshot(path=path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=("tutorial", "map", "page"), help="by default all three")
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="a data folder with fashion-mnist/ (default: download)"
    )
    args, docs = parser.parse_args(), Path("docs").resolve()
    if not (docs / "tutorial.md").is_file():
        parser.error("run this in the root of a checkout")
    jobs = {
        "tutorial": lambda: tutorial(docs),
        "map": lambda: fashion_map(docs / "images/map.png", args.data),
        "page": lambda: cells_page(docs / "images/page.png"),
    }
    for name in args.only or jobs:
        jobs[name]()


if __name__ == "__main__":
    main()
