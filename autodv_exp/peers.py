"""The one wrapper of other libraries' maps and clusters. Each is at its defaults unless told otherwise."""

import random
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

PERPLEXITY = 30
N_NEIGHBORS = 15
MOST_CLUSTERS = 15  # that are tried where a criterion chooses their number
BARNES_HUT_ROWS = 10_000  # below this, openTSNE's tree is faster than its grid


def tsne(X: Any, n_components: int = 2, *, seed: int = 0, n_jobs: int = 1) -> np.ndarray:
    """openTSNE's map."""
    return np.array(_fitted_tsne(X, n_components, seed, n_jobs), np.float32)


def umap(X: Any, n_components: int = 2, *, seed: int | None = 0, **settings: Any) -> np.ndarray:
    """umap-learn's map. `settings` go to `umap.UMAP`, whose layout is that of its 0.5 series unless they say not."""
    with _umap_model(X.shape[0], n_components, seed, **settings) as model:
        return model.fit_transform(X).astype(np.float32)


def pacmap(X: np.ndarray) -> np.ndarray:
    from pacmap import PaCMAP

    return PaCMAP().fit_transform(X)


def manifolds_rs(X: np.ndarray) -> np.ndarray:
    """UMAP as the Rust library draws it."""
    from manifolds_rs import UMAP

    return UMAP().fit_transform(X)


def pca(X: Any, n_components: int = 2, *, seed: int = 0) -> np.ndarray:
    """The first principal components, with zeros for those that X is too narrow to have."""
    from sklearn.decomposition import PCA

    available = min(n_components, *X.shape)
    Z = PCA(available, random_state=seed).fit_transform(X)
    return np.pad(Z, ((0, 0), (0, n_components - available))).astype(np.float32)


DEFAULTS: dict[str, Callable[..., np.ndarray]] = {
    "UMAP": partial(umap, seed=None),
    "UMAP, new layout": partial(umap, seed=None, compatibility_layout=False),
    "PaCMAP": pacmap,
    "openTSNE": partial(tsne, n_jobs=-1),
    "manifolds-rs": manifolds_rs,
}
"""The peers as a user would call them: with all cores, which UMAP uses only without a seed."""


def umap_hdbscan(X: np.ndarray) -> np.ndarray:
    """HDBSCAN's clusters of UMAP's map in five dimensions."""
    from sklearn.cluster import HDBSCAN
    from umap import UMAP

    return HDBSCAN().fit_predict(UMAP(n_components=5, random_state=0).fit_transform(X))


def leiden(X: np.ndarray) -> np.ndarray:
    """Clusters as scanpy finds them: UMAP's weights on the 15-neighbour graph, and modularity at a resolution of 1."""
    import igraph
    from scipy import sparse
    from sklearn.neighbors import NearestNeighbors
    from umap.umap_ import fuzzy_simplicial_set

    distances, indices = NearestNeighbors(n_neighbors=N_NEIGHBORS).fit(X).kneighbors(X)
    weights = fuzzy_simplicial_set(X, N_NEIGHBORS, None, "euclidean", knn_indices=indices, knn_dists=distances)[0]
    edges = sparse.triu(weights).tocoo()
    graph = igraph.Graph(len(X), np.column_stack([edges.row, edges.col]))
    igraph.set_random_number_generator(random.Random(0))
    return np.array(graph.community_leiden("modularity", edges.data.tolist(), n_iterations=-1).membership)


def evoc(X: np.ndarray) -> np.ndarray:
    """EVoC's clusters."""
    from evoc import EVoC

    return EVoC(random_state=0).fit_predict(X)


def k_means(X: np.ndarray) -> np.ndarray:
    """The k-means clusters whose number gives the best silhouette."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    fits = (KMeans(count, n_init=3, random_state=0).fit_predict(X) for count in range(2, MOST_CLUSTERS + 1))
    return max(fits, key=lambda clusters: silhouette_score(X, clusters))


def gaussian_mixture(X: np.ndarray) -> np.ndarray:
    """The components of the mixture whose number and kind of covariance give the best BIC, as mclust chooses them."""
    from sklearn.mixture import GaussianMixture

    X = X.astype(np.float64)
    fits = (
        # The default floor under a variance rewards a component for each value of a flag.
        GaussianMixture(count, covariance_type=kind, reg_covar=0.01, random_state=0).fit(X)
        for kind in ("spherical", "diag", "tied", "full")
        for count in range(1, MOST_CLUSTERS + 1)
    )
    return min(fits, key=lambda mixture: mixture.bic(X)).predict(X)


def scanpy_components(counts: Any) -> Any:
    """A copy of an AnnData of counts, with the principal components of scanpy's clustering tutorial."""
    import scanpy

    cells = counts.copy()
    scanpy.pp.normalize_total(cells)
    scanpy.pp.log1p(cells)
    scanpy.pp.highly_variable_genes(cells, n_top_genes=2000)
    scanpy.pp.pca(cells)
    return cells


def scanpy_leiden(counts: Any) -> np.ndarray:
    """That tutorial's clusters, at the default resolution."""
    import scanpy

    scanpy.pp.neighbors(cells := scanpy_components(counts))
    scanpy.tl.leiden(cells, flavor="igraph", n_iterations=2)
    return cells.obs["leiden"].cat.codes.to_numpy()


def harmony(X: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """The features as harmonypy corrects them."""
    from harmonypy import run_harmony

    return np.asarray(run_harmony(X, {"batch": batches.astype(str)}, "batch", verbose=False).Z_corr)


def bertopic(texts: list[str], vectors: np.ndarray, reducer: Any = None) -> tuple[list[int], dict[int, list[str]]]:
    """Each text's topic, and each topic's terms, without stop words as its manual advises. `reducer` replaces UMAP."""
    from bertopic import BERTopic
    from sklearn.feature_extraction.text import CountVectorizer

    model = BERTopic(umap_model=reducer, vectorizer_model=CountVectorizer(stop_words="english"))
    topics, _ = model.fit_transform(texts, vectors)
    return topics, {topic: [term for term, _ in terms if term] for topic, terms in model.get_topics().items()}


def tsne_with_new_rows(X: Any, new: Any, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The map of X, and where the library's `transform` places `new` on it."""
    Z = _fitted_tsne(X, 2, seed, n_jobs=1)
    return Z, Z.transform(new, k=min(25, X.shape[0] - 1))


def umap_with_new_rows(X: Any, new: Any, seed: int) -> tuple[np.ndarray, np.ndarray]:
    with _umap_model(X.shape[0], 2, seed) as model:
        return model.fit_transform(X), model.transform(new)


def tsne_of_neighbours(
    model: Any, start: np.ndarray, indices: np.ndarray, distances: np.ndarray, perplexity: float
) -> np.ndarray:
    """The map that a `tsne_model` draws from neighbours that are already known."""
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import PrecomputedNeighbors

    k = int(3 * perplexity)
    neighbours = PrecomputedNeighbors(indices[:, :k].copy(), distances[:, :k].astype(np.float64))
    affinities = PerplexityBasedNN(perplexity=min(perplexity, k / 3), knn_index=neighbours)
    return np.array(model.fit(affinities=affinities, initialization=start.copy()), np.float32)


def umap_graph(X: np.ndarray, indices: np.ndarray, distances: np.ndarray) -> Any:
    """UMAP's fuzzy graph of known neighbours, each row's first being itself."""
    from umap.umap_ import fuzzy_simplicial_set

    return fuzzy_simplicial_set(X, indices.shape[1], None, "euclidean", knn_indices=indices, knn_dists=distances)[0]


def tsne_model(n_rows: int, n_components: int, seed: int, **settings: Any) -> Any:
    """An unfitted `openTSNE.TSNE` with the faster of its two gradients."""
    from openTSNE import TSNE

    method = "bh" if n_rows < BARNES_HUT_ROWS or n_components > 2 else "fft"
    return TSNE(n_components, negative_gradient_method=method, random_state=seed, **settings)


def tsne_start(X: Any, n_components: int, seed: int) -> np.ndarray:
    """openTSNE's default start, also for data with fewer columns than the map has."""
    Z = pca(X, n_components, seed=seed).astype(np.float64)
    return 1e-4 * (Z / (Z[:, 0].std() or 1) + np.random.default_rng(seed).normal(scale=0.01, size=Z.shape))


def _fitted_tsne(X: Any, n_components: int, seed: int, n_jobs: int) -> Any:
    n_rows = X.shape[0]
    model = tsne_model(n_rows, n_components, seed, perplexity=min(PERPLEXITY, (n_rows - 1) / 3), n_jobs=n_jobs)
    model.initialization = tsne_start(X, n_components, seed)
    return model.fit(X)


@contextmanager
def _umap_model(n_rows: int, n_components: int, seed: int | None, **settings: Any) -> Iterator[Any]:
    from umap import UMAP

    settings = {"n_neighbors": min(N_NEIGHBORS, n_rows - 1), "compatibility_layout": True} | settings
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # remarks on seeds, threads and `transform`, at every fit
        yield UMAP(n_components=n_components, random_state=seed, **settings)
