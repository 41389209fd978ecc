"""The other forms in which a source's rows reach the merge network. Each has a texture of its own."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from anndata import AnnData
from scipy import sparse

import zoo
from autodv_exp._utils.pca import principal_components
from autodv_exp.files.options import InputOptions
from autodv_exp.files.read import read
from autodv_exp.prepare.counts import N_COMPONENTS, N_VARIABLE
from autodv_exp.prepare.pipeline import Pipeline
from zoo.tables import Table, as_classes

FEWEST_CELLS, MOST_DEVIATIONS = 5, 10  # that a variable gene is seen in; at which its scaled values are cut


def as_explored(data: Any) -> np.ndarray:
    """The features that `explore` makes of a raw table or of counts."""
    return np.asarray(Pipeline.fit(read(data, InputOptions.of({})))[1].X)


def other_forms(name: str, loaded: zoo.Dataset, data: Path | None) -> list[zoo.Dataset]:
    """A table or counts as `explore` prepares them, and counts also as scanpy's users do."""
    source = zoo.source(name)
    if isinstance(source, Table) and source.label:
        frame = source.read(zoo.Store(data, True))
        labelled = as_classes(frame.pop(source.label)).codes >= 0
        return [replace(loaded, X=as_explored(frame[labelled]))]
    if source.domain == "gene":
        cells = zoo.load(name, data=data, download=True, min_share=0)
        return [replace(cells, X=X) for X in (as_explored(AnnData(cells.X)), _scaled_components(cells.X))]
    return []


def _scaled_components(counts: Any) -> np.ndarray:
    """Of the most dispersed genes, each at unit variance. Rare types are then sparse, and hard to tell apart."""
    X = sparse.csr_array(counts, dtype=np.float32)
    X = (X * (1e4 / X.sum(axis=1))[:, None]).tocsc().log1p()
    means = X.mean(axis=0) + 1e-9
    dispersions = ((X * X).mean(axis=0) / means - means) * (np.diff(X.indptr) >= FEWEST_CELLS)
    kept = X[:, np.argsort(-dispersions)[:N_VARIABLE]].toarray()
    scaled = (kept - kept.mean(axis=0)) / (kept.std(axis=0) + 1e-9)
    return principal_components(scaled.clip(max=MOST_DEVIATIONS), N_COMPONENTS)[0]
