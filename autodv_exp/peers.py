"""t-SNE, UMAP and PCA at their libraries' default settings. None needs labels."""

import warnings
from typing import Any

import numpy as np
from sklearn.decomposition import PCA

PERPLEXITY = 30
N_NEIGHBORS = 15
BARNES_HUT_ROWS = 10_000  # below this, openTSNE's tree is faster than its grid


def tsne(X: Any, n_components: int = 2, *, seed: int = 0, n_jobs: int = 1) -> np.ndarray:
    """openTSNE's map."""
    n_rows = X.shape[0]
    model = tsne_model(n_rows, n_components, seed, perplexity=min(PERPLEXITY, (n_rows - 1) / 3), n_jobs=n_jobs)
    model.initialization = tsne_start(X, n_components, seed)
    return np.array(model.fit(X), np.float32)


def umap(X: Any, n_components: int = 2, *, seed: int | None = 0, **settings: Any) -> np.ndarray:
    """umap-learn's map. `settings` go to `umap.UMAP`, whose layout is that of its 0.5 series unless they say not."""
    from umap import UMAP

    settings = {"n_neighbors": min(N_NEIGHBORS, X.shape[0] - 1), "compatibility_layout": True} | settings
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # remarks on seeds, threads and `transform`, at every fit
        return UMAP(n_components=n_components, random_state=seed, **settings).fit_transform(X).astype(np.float32)


def pca(X: Any, n_components: int = 2, *, seed: int = 0) -> np.ndarray:
    """The first principal components, with zeros for those that X is too narrow to have."""
    available = min(n_components, *X.shape)
    Z = PCA(available, random_state=seed).fit_transform(X)
    return np.pad(Z, ((0, 0), (0, n_components - available))).astype(np.float32)


def tsne_model(n_rows: int, n_components: int, seed: int, **settings: Any) -> Any:
    """An unfitted `openTSNE.TSNE` with the faster of its two gradients."""
    from openTSNE import TSNE

    method = "bh" if n_rows < BARNES_HUT_ROWS or n_components > 2 else "fft"
    return TSNE(n_components, negative_gradient_method=method, random_state=seed, **settings)


def tsne_start(X: Any, n_components: int, seed: int) -> np.ndarray:
    """openTSNE's default start, also for data with fewer columns than the map has."""
    Z = pca(X, n_components, seed=seed).astype(np.float64)
    return 1e-4 * (Z / (Z[:, 0].std() or 1) + np.random.default_rng(seed).normal(scale=0.01, size=Z.shape))
