"""Every metric gives a map of its own neighbours, in any container."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from autodv_exp import AutoDV
from autodv_exp.metrics.clustering import nmi

DIGITS, DIGIT = (part[:600] for part in load_digits(return_X_y=True))


def share_among_nearest(neighbours, distances):
    """Ties count as found."""
    tenth = np.sort(distances)[:, 10:11]
    return (np.take_along_axis(distances, neighbours, 1) <= tenth + 1e-6).mean()


@pytest.mark.parametrize("metric", ["correlation", "manhattan", "hamming", "jaccard"])
def test_the_neighbours_are_those_of_the_metric(metric, rng):
    X = DIGITS[:300] // 4 * (rng.random((300, 64)) < 0.9)
    X = X * rng.uniform(1, 9, (300, 1)) + rng.uniform(0, 9, (300, 1)) if metric == "correlation" else X
    distances = cdist(*[X > 0 if metric == "jaccard" else X] * 2, metric.replace("manhattan", "cityblock"))
    model = AutoDV(metric=metric).fit(X)
    assert share_among_nearest(model.neighbors_, distances) > 0.97
    assert share_among_nearest(AutoDV().fit(X).neighbors_, distances) < 0.92
    np.testing.assert_array_equal(AutoDV(metric=metric).fit_transform(sparse.csr_array(X)), model.embedding_)
    np.testing.assert_allclose(model.transform(X[:20]), model.embedding_[:20], atol=1e-3)


def test_wide_sparse_rows_are_centred_for_their_correlation(rng):
    X = (rng.random((200, 2100)) < rng.uniform(0.01, 0.15, (200, 1))) * rng.uniform(1, 2, (200, 2100))
    model = AutoDV(metric="correlation").fit(sparse.csr_array(X))
    assert share_among_nearest(model.neighbors_, cdist(X, X, "correlation")) > 0.97
    np.testing.assert_allclose(model.transform(X[:20] + 5), model.embedding_[:20], atol=1e-3)


@pytest.mark.parametrize("mode", ["distance", "connectivity"])
def test_a_sparse_neighbour_graph_is_mapped_and_takes_new_rows(mode):
    search = NearestNeighbors(n_neighbors=15).fit(DIGITS[:500])
    model = AutoDV(metric="precomputed").fit(search.kneighbors_graph(mode=mode))
    assert nmi(model.embedding_, DIGIT[:500]) > 0.7
    placed = model.transform(search.kneighbors_graph(DIGITS[500:], mode=mode))
    assert KNeighborsClassifier().fit(model.embedding_, DIGIT[:500]).score(placed, DIGIT[500:]) > 0.8
    with pytest.raises(ValueError, match="same form"):
        model.transform(cdist(DIGITS[500:], DIGITS[:500]))


def test_a_row_of_a_graph_with_no_neighbour_is_named():
    with pytest.raises(ValueError, match=r"Row 2 .* no neighbour"):
        AutoDV(metric="precomputed").fit(sparse.csr_array([[0, 1, 2], [1, 0, 3], [0, 0, 0]]))
