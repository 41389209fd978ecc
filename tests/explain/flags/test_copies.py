import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.neighbors import NearestNeighbors

from autodv_exp.explain.flags.copies import find_copies


def groups_of(X):
    distances, neighbours = NearestNeighbors(n_neighbors=10).fit(X).kneighbors()
    return find_copies(X.astype(np.float32), neighbours, distances).groups


@pytest.mark.parametrize("count", [3, 12, 60, 500])
@pytest.mark.parametrize("spreads", [1, [0.1, 1, 1]])
def test_any_number_of_near_copies_is_traced_to_the_original(count, spreads):
    X, blobs = make_blobs(600, 30, cluster_std=spreads, random_state=0)
    originals = np.repeat([np.argmax(blobs == 0), np.argmax(blobs == 1)], count)
    groups = groups_of(np.vstack([X, X[originals] + np.random.default_rng(0).normal(0, 0.002, (2 * count, 30))]))
    assert (groups[600:] == groups[originals]).all()
    assert len(set(groups[:600])) == 600


@pytest.mark.parametrize(
    "X",
    [
        np.random.default_rng(0).random((1000, 1)),
        np.exp(2 * np.random.default_rng(0).normal(size=(1000, 3))),
        make_blobs(900, 2, cluster_std=[0.01, 0.2, 3], random_state=0)[0],
        make_blobs(1000, 50, centers=50, cluster_std=0.1, random_state=0)[0],
        make_blobs([400, 400, 6], 50, cluster_std=0.1, random_state=0)[0],
    ],
    ids=["line", "skewed", "uneven", "tight blobs", "a small far group"],
)
def test_dense_regions_and_tight_clusters_are_no_copies(X):
    assert len(set(groups_of(X))) >= 0.995 * len(X)
