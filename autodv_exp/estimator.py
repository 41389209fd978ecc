"""`AutoDV`, the scikit-learn transformer."""

import sys
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from autodv_exp.fitted import NOVEL, FittedMap, Placed
from autodv_exp.validation import METRICS as METRICS
from autodv_exp.validation import check_settings, check_size, unmasked


class AutoDV(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Draws a map of high-dimensional rows with a pretrained network. No argument changes the map's quality.

    Args:
        n_components: 2 or 3 for a picture; up to 50, as for clustering.
        model: The path of a checkpoint from `fit` or of exported weights. None is the layout network.
        metric: "euclidean", "cosine", "correlation", "manhattan", "hamming", "jaccard", or "precomputed" for a dense
            matrix of distances or a sparse neighbour graph.
        device: "cpu", "cuda", or "auto", which takes a GPU from 100,000 rows on, and the CPU if that fails.
        n_jobs: The number of threads. None and -1 mean all cores, -2 all but one.
        random_state: Accepted so that code written for other methods runs. The map needs no seed, and ignores it.
        verbose: Whether long fits show a progress bar.

    Attributes:
        embedding_: The map, a float32 row for each input row.
        neighbors_: For each input row, the indices of its 10 nearest distinct rows, nearest first.
        graph_: The edge weights between input rows, a symmetric sparse matrix. Like `neighbors_`, it is None for a
            paper checkpoint and after `load`.
        extras_: After `load`, what `save` was given to keep beside the map.
    """

    NOVEL = NOVEL
    _map: FittedMap

    def __init__(
        self,
        n_components: int = 2,
        *,
        model: str | Path | None = None,
        metric: str = "euclidean",
        device: str = "auto",
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.model = model
        self.metric = metric
        self.device = device
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Maps X: an array, sparse matrix, DataFrame, tensor, or AnnData of normalised values. `y` is ignored."""
        metric = check_settings(self.n_components, self.metric)
        if len(getattr(X, "shape", ())) == 2:
            check_size(X, self.n_components, metric)  # before X is converted, which may copy it
        settings = self.get_params()
        del settings["random_state"]
        self._map = FittedMap.fit(self._validated(X, fitting=True), **settings)
        self._map.feature_names = getattr(self, "feature_names_in_", None)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X).embedding_.copy()

    def transform(self, X: Any) -> np.ndarray:
        """Places rows on the fitted map, which stays as it is. Precomputed distances run to the fitted rows."""
        return self._place(X).embedding

    def inverse_transform(self, X: Any) -> np.ndarray:
        """For each place on the map, the weighted mean of the fitted rows around it."""
        check_is_fitted(self)
        X = check_array(X, dtype=np.float32)
        if X.shape[1] != self._n_features_out:
            raise ValueError(f"X has {X.shape[1]} columns, but the map has {self._n_features_out}.")
        return self._map.inverse(X, self.n_jobs)

    def novelty(self, X: Any) -> np.ndarray:
        """For each row, the share of the fitted rows that are less isolated. Above `NOVEL`, it is of an unseen kind."""
        return self._place(X).novelty

    def score(self, X: Any, y: Any = None) -> float:
        """The share of each row's 10 nearest rows in X that are also its nearest on the map. Needs no labels."""
        from autodv_exp.metrics.neighbours import recall

        placed = self._place(X)
        if len(placed.rows) < 2:
            raise ValueError("A score needs at least 2 rows.")
        return recall(placed.rows, placed.embedding, k=min(10, len(placed.rows) - 1))

    def save(self, path: str | Path, extras: Mapping[str, np.ndarray | str] | None = None) -> None:
        """Writes the fitted map as safetensors. It holds the rows' coordinates, so treat it as you do the data."""
        check_is_fitted(self)
        settings = self.get_params() | {"model": self.model and str(self.model), "device": str(self.device)}
        if not isinstance(self.random_state, Integral):
            del settings["random_state"]
        self._map.parameters = settings
        self._map.save(path, extras)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Reads what `save` wrote. The model that drew the map is not needed."""
        return cls.of(FittedMap.load(path))

    @classmethod
    def of(cls, fitted: FittedMap) -> Self:
        self = cls(**fitted.parameters)
        self._map, self.n_features_in_ = fitted, fitted.n_features
        if fitted.feature_names is not None:
            self.feature_names_in_ = fitted.feature_names
        return self

    @property
    def embedding_(self) -> np.ndarray:
        return self._map.embedding

    @embedding_.setter
    def embedding_(self, Z: np.ndarray) -> None:
        self._map.embedding = Z

    @property
    def neighbors_(self) -> np.ndarray | None:
        return self._map.neighbours

    @property
    def graph_(self) -> sparse.csr_array | None:
        return self._map.graph

    @property
    def extras_(self) -> dict[str, Any]:
        return self._map.extras

    def _place(self, X: Any) -> Placed:
        check_is_fitted(self)
        return self._map.place(self._validated(X, fitting=False), n_jobs=self.n_jobs)

    def _validated(self, X: Any, *, fitting: bool) -> Any:
        return validate_data(self, _unwrapped(X), reset=fitting, accept_sparse="csr", ensure_all_finite=False)

    @property
    def _n_features_out(self) -> int:
        return self.embedding_.shape[1]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_map")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _unwrapped(X: Any) -> Any:
    """The numbers in a container that scikit-learn would misread. Whoever made one has imported its library."""
    torch, anndata = sys.modules.get("torch"), sys.modules.get("anndata")
    if torch and isinstance(X, torch.Tensor):
        X = X.detach().cpu().to(torch.promote_types(X.dtype, torch.float32))
        if X.layout != torch.strided:
            X = X.to_sparse_coo().coalesce()
            X = sparse.coo_array((X.values().numpy(), X.indices().numpy()), shape=X.shape)
    elif anndata and isinstance(X, anndata.AnnData):
        X = None if X.isbacked else X.X
        values = np.zeros(1) if X is None else X[:1000].data if sparse.issparse(X) else X[:1000]
        if (values >= 0).all() and (values % 1 == 0).all():
            raise ValueError(
                "This AnnData holds raw counts, or no matrix in memory. Call autodv_exp.explore(adata), which "
                "prepares them, or pass a matrix such as adata.obsm['X_pca']."
            )
    return unmasked(X)
