import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from sklearn import manifold
from sklearn.datasets import make_blobs
from sklearn.metrics import silhouette_score
from sklearn.neighbors import KNeighborsClassifier

from autodv_exp.metrics.clustering import knn_accuracy, nmi, silhouette
from autodv_exp.metrics.distances import rank_correlation, triplet_accuracy
from autodv_exp.metrics.neighbours import (
    continuity,
    jaccard,
    nearest,
    point_recall,
    recall,
    seen_recall,
    trustworthiness,
)

LABEL_FREE = [recall, seen_recall, jaccard, trustworthiness, continuity, rank_correlation, triplet_accuracy]
X, LABELS = make_blobs(200, 8, centers=4, cluster_std=4, random_state=0)
Z = X[:, :2]


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_many_rows_have_the_same_nearest_in_single_precision(scale):
    many, rows = (scale * np.random.default_rng(0).normal(5, size=(17_000, 9))).astype(np.float32), np.arange(0, 500, 7)
    np.testing.assert_array_equal(nearest(many, 10, rows), nearest(many.astype(float), 10, rows))


@pytest.mark.parametrize("k", [1, 10, 50])
def test_ranks_and_votes_agree_with_scikit_learn(k):
    assert trustworthiness(X, Z, k) == pytest.approx(manifold.trustworthiness(X, Z, n_neighbors=k))
    assert continuity(X, Z, k) == pytest.approx(manifold.trustworthiness(Z, X, n_neighbors=k))
    assert knn_accuracy(Z, LABELS, k) == pytest.approx(KNeighborsClassifier(k).fit(Z, LABELS).score(None, LABELS))


def test_rank_correlation_is_close_to_that_of_all_pairs():
    assert rank_correlation(X, Z) == pytest.approx(spearmanr(pdist(X), pdist(Z)).statistic, abs=0.01)


def test_overlap_and_jaccard_match_a_case_worked_by_hand():
    line, swapped = np.array([[0.0], [1], [3], [7]]), np.array([[0.0], [1], [7], [3]])
    assert point_recall(line, swapped, k=2).tolist() == [0.5, 0.5, 0.5, 0.5]
    assert jaccard(line, swapped, k=2) == pytest.approx(1 / 3)


def test_separate_classes_are_found_whatever_their_names():
    blobs, labels = make_blobs(90, centers=[[0, 0], [30, 0], [0, 30]], random_state=0)
    names = np.array(["c", "a", "b"])[labels]
    assert nmi(blobs, names) == pytest.approx(1)
    assert silhouette(blobs, names) == pytest.approx(silhouette_score(blobs, labels))


@pytest.mark.parametrize("measure", [measure for measure in LABEL_FREE if measure is not seen_recall])
def test_a_turned_copy_is_perfect_and_a_collapsed_map_is_poor(measure):
    assert measure(Z, 3 * Z[:, ::-1] + 1) == pytest.approx(1)
    assert measure(X, np.zeros_like(Z)) < 0.6


def test_a_collapsed_map_shows_no_classes():
    assert nmi(np.zeros_like(Z), LABELS) == silhouette(np.zeros_like(Z), LABELS) == 0


def test_seen_recall_does_not_reward_clusters_shrunk_to_dots():
    dots = Z + 1e4 * LABELS[:, None]
    assert recall(dots, dots) == 1
    assert seen_recall(dots, dots) < 0.4


@pytest.mark.parametrize("measure", LABEL_FREE)
def test_sparse_rows_and_their_distances_score_as_dense_rows_do(measure):
    assert measure(sparse.csr_array(X), Z) == pytest.approx(measure(X, Z))
    assert measure(squareform(pdist(X)), Z, metric="precomputed") == pytest.approx(measure(X, Z))


@pytest.mark.parametrize("measure", LABEL_FREE)
def test_a_sample_of_rows_estimates_the_whole(measure):
    assert measure(X, Z, sample=120) == pytest.approx(measure(X, Z), abs=0.04)


@pytest.mark.parametrize("measure", LABEL_FREE)
def test_a_map_of_other_rows_is_refused(measure):
    with pytest.raises(ValueError, match="199 rows"):
        measure(X, Z[1:])


def test_a_row_is_never_its_own_neighbour_among_copies():
    rows = np.arange(30)
    assert (nearest(np.ones((30, 2)), 5, rows) != rows[:, None]).all()


def test_memory_is_far_below_that_of_all_pairs():
    rows = np.random.default_rng(0).normal(size=(30_000, 4))
    tracemalloc.start()
    for measure in LABEL_FREE:
        measure(rows, rows[:, :2], sample=50)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
