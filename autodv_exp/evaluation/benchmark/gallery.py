"""Shapes that are known in advance, as AutoDV, UMAP and t-SNE draw them."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from tqdm import tqdm

import zoo
from autodv_exp.evaluation.benchmark.methods import METHODS, result
from autodv_exp.plots.static import draw_map, grid

SHAPES: dict[str, tuple[str, dict[str, Any]]] = {
    "Digits": ("sklearn_digits", {}),
    "Clusters": ("clusters", {}),
    "Circle": ("circle", {"dims": 10, "noise": 0.02}),
    "Line of blobs": ("lineage", {}),
    "Swiss roll": ("swiss_roll", {}),
    "Mammoth": ("mammoth", {}),
    "Gaussian noise": ("gaussian_noise", {"dims": 20}),
    "Uniform noise": ("uniform_noise", {"rows": 2000}),
}
SHOWN = ("AutoDV", "UMAP", "openTSNE")


def draw(data: Path | None) -> Figure:
    figure, axes = grid(len(SHOWN), len(SHAPES), inches=1.9)
    for column, (title, (name, settings)) in enumerate(tqdm(SHAPES.items(), desc="Gallery", disable=None)):
        dataset = zoo.load(name, data=data, download=True, **settings)
        colours = dataset.X[:, 1] if dataset.labels is None else dataset.labels
        for row, method in enumerate(SHOWN):
            draw_map(
                axes[row, column], result(method, METHODS[method], dataset.X), colours, title=None if row else title
            )
            axes[row, 0].set_ylabel(method)
    return figure
