"""`AutoDV`, the scikit-learn transformer."""

import warnings
from collections.abc import Mapping
from dataclasses import asdict
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from autodv_exp._utils.tensor_files import read_tensors, write_tensors
from autodv_exp._utils.threads import limit_threads
from autodv_exp.layout.network import LayoutNetwork
from autodv_exp.layout.placement import place
from autodv_exp.layout.space import Space, fit_space
from autodv_exp.models import backend_for, choose_device, load_model
from autodv_exp.validation import as_matrix

KIND, FORMAT_VERSION = "AutoDV map", 1
METRICS = ("euclidean", "cosine", "precomputed")


class AutoDV(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Draws a map of high-dimensional rows with a pretrained network. No argument changes the map's quality.

    Parameters
    ----------
    n_components : 2 or 3 (1 works, but no model is trained for it).
    model : The path of a checkpoint from `fit` or of exported weights. None is the shipped model.
    metric : "euclidean", "cosine" or "precomputed".
    device : "cpu", "cuda", or "auto", which takes a GPU from 100,000 rows on if torch finds one.
    n_jobs : The number of threads. None and -1 mean all cores, -2 all but one.
    verbose : Whether long fits show a progress bar.

    Attributes
    ----------
    embedding_ : The map, a float32 row for each input row.
    neighbors_ : For each input row, the indices of its 10 nearest distinct rows, nearest first.
        None for a paper checkpoint and after `load`.
    extras_ : After `load`, what `save` was given to keep beside the map.
    """

    embedding_: np.ndarray
    neighbors_: np.ndarray | None
    extras_: dict[str, Any]
    _space: Space
    _rows: np.ndarray  # the distinct rows' coordinates
    _first: np.ndarray  # an input row for each of them

    def __init__(
        self,
        n_components: int = 2,
        *,
        model: str | Path | None = None,
        metric: str = "euclidean",
        device: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.model = model
        self.metric = metric
        self.device = device
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Maps X: an array, sparse matrix, DataFrame or tensor. `y` is ignored."""
        dims = self.n_components
        if not isinstance(dims, Integral) or not 1 <= dims <= 3:
            raise ValueError(f"n_components must be 1, 2 or 3, not {dims!r}.")
        if self.metric not in METRICS:
            raise ValueError(f"metric must be one of {', '.join(METRICS)}, not {self.metric!r}.")
        network = load_model(self.model)
        if not isinstance(network, LayoutNetwork) and network.n_components != dims:
            raise ValueError(f"{self.model} draws in {network.n_components} dimensions, but n_components={dims}.")
        X = as_matrix(self, X, self.metric, fitting=True)
        if X.shape[0] < dims:
            raise ValueError(f"A map in {dims} dimensions needs at least {dims} rows, but n_samples={X.shape[0]}.")
        device = choose_device(str(self.device), X.shape[0])

        with limit_threads(self.n_jobs):
            space, rows, first, places = fit_space(X, self.metric)
            if (rows[-1] == rows[0]).all() and not np.ptp(rows, axis=0).any():
                warnings.warn("All rows are the same, so the map is a single point.", stacklevel=2)
                Z, near = np.zeros((len(rows), dims)), None
            elif isinstance(network, LayoutNetwork):
                Z, near, _ = network.embed(rows, dims, backend_for(device), self.verbose)
            else:
                Z, near = network.embed(rows, device=device), None
        self._space, self._rows, self._first = space, rows, first
        self.embedding_ = Z.astype(np.float32)[places]
        self.neighbors_ = None if near is None else first[near[places]]
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X).embedding_.copy()

    def transform(self, X: Any) -> np.ndarray:
        """Places rows on the fitted map, which stays as it is. Precomputed distances run to the fitted rows."""
        return self._place(X)[1]

    def score(self, X: Any, y: Any = None) -> float:
        """The share of each row's 10 nearest rows in X that are also its nearest on the map. Needs no labels."""
        from autodv_exp.metrics.neighbours import recall

        rows, Z = self._place(X)
        if len(rows) < 2:
            raise ValueError("A score needs at least 2 rows.")
        return recall(rows, Z, k=min(10, len(rows) - 1))

    def save(self, path: str | Path, extras: Mapping[str, np.ndarray | str] | None = None) -> None:
        """Writes the fitted map as safetensors. It holds the rows' coordinates, so treat it as you do the data."""
        check_is_fitted(self)
        space = asdict(self._space)
        facts = {
            "parameters": self.get_params() | {"model": self.model and str(self.model), "device": str(self.device)},
            "metric": space.pop("metric"),
            "n_features": self.n_features_in_,
            "feature_names": getattr(self, "feature_names_in_", None),
        }
        values: dict[str, Any] = {"embedding": self.embedding_, "rows": self._rows, "first": self._first}
        values |= {f"space.{name}": value for name, value in space.items()}
        values |= {f"extras.{name}": value for name, value in (extras or getattr(self, "extras_", {})).items()}
        write_tensors(path, KIND, FORMAT_VERSION, values, facts)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Reads what `save` wrote. The model that drew the map is not needed."""
        values, facts = read_tensors(path, KIND, FORMAT_VERSION)

        def under(prefix: str) -> dict[str, Any]:
            return {name.removeprefix(prefix): value for name, value in values.items() if name.startswith(prefix)}

        self = cls(**facts["parameters"])
        self._space = Space(facts["metric"], **under("space."))
        self.embedding_, self._rows, self._first = values["embedding"], values["rows"], values["first"]
        self.n_features_in_, self.neighbors_, self.extras_ = facts["n_features"], None, under("extras.")
        if facts["feature_names"] is not None:
            self.feature_names_in_ = np.array(facts["feature_names"], dtype=object)
        return self

    def _place(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self, "embedding_")
        X = as_matrix(self, X, self._space.metric, fitting=False)
        with limit_threads(self.n_jobs):
            rows = self._space.coordinates(X)
            return rows, place(rows, self._rows, self.embedding_[self._first])

    @property
    def _n_features_out(self) -> int:
        return self.embedding_.shape[1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.sparse = self.metric != "precomputed"
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
