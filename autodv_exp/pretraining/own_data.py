"""A user's folder of labelled .npz and .h5ad files, as sources to train on and sources to hold back."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import zoo
from autodv_exp.files.column_types import USUAL_LABELS
from autodv_exp.files.options import InputOptions
from autodv_exp.files.read import read
from autodv_exp.neighbors.space import fit_space
from autodv_exp.prepare.pipeline import Pipeline

ENDINGS = (".npz", ".h5ad")
HELD_BACK = 4  # one file in so many, or one row in so many of a single file
FEWEST_ROWS = 40

Datasets = dict[str, zoo.Dataset]


def labelled_files(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if path.suffix.lower() in ENDINGS and path.name[0] != ".")


def split(files: Sequence[Path], folder: Path, label: str | None) -> tuple[Datasets, Datasets]:
    """The sets to train on and those held back, by their paths in the folder."""
    sets = [_read(path, path.relative_to(folder).as_posix(), label) for path in files]
    if len(sets) == 1:
        whole = sets[0]
        held = np.random.default_rng(0).permutation(len(whole.X)) % HELD_BACK == 0
        parts = {f"{whole.name}, rows held back": held, whole.name: ~held}
        sets = [
            replace(whole, name=name, X=whole.X[m], labels=np.asarray(whole.labels)[m]) for name, m in parts.items()
        ]
    held_back = {dataset.name: dataset for dataset in sets[::HELD_BACK]}
    return {dataset.name: dataset for dataset in sets if dataset.name not in held_back}, held_back


def _read(path: Path, name: str, label: str | None) -> zoo.Dataset:
    """The rows as `autodv embed` would map them, without those that have no label."""
    data = read(path, InputOptions(label=label))
    data = read(path, InputOptions(label="y")) if label is None and "y" in data.frame else data
    if data.labels is None:
        usual = ", ".join((*USUAL_LABELS, "y"))
        raise ValueError(f"{path} has no labels under a usual name ({usual}). Give yours with --data.label=NAME.")
    labels, names = pd.factorize(data.labels)
    X, known = Pipeline.fit(data)[1].X, labels >= 0
    if sparse.issparse(X):
        X = fit_space(sparse.csr_array(X), "euclidean")[0].coordinates(sparse.csr_array(X))
    if not np.isfinite(X).all():
        raise ValueError(f"{path} has NaN or infinite values. Fill them in or leave those rows out.")
    if known.sum() < FEWEST_ROWS or not 2 <= len(names) <= known.sum() / 4:
        raise ValueError(
            f"{path} has {known.sum():,} labelled rows in {len(names):,} classes. Training needs {FEWEST_ROWS} rows, "
            "two classes, and four rows to a class on average."
        )
    return zoo.Dataset(name, np.asarray(X[known], np.float32), labels[known], tuple(map(str, names)), "own", name, name)
