import numpy as np
from sklearn.datasets import make_blobs

from autodv_exp.metrics.neighbours import nearest
from autodv_exp.metrics.trust import reliability, score_map

RNG = np.random.default_rng(0)
Z, GROUPS = make_blobs(300, 2, centers=[[0, 0], [20, 0], [0, 30]], random_state=0)
X = Z @ np.linalg.qr(RNG.normal(size=(10, 2)))[0].T


def test_a_true_map_scores_high_and_its_shuffle_near_chance():
    shuffled = RNG.permutation(Z)
    np.testing.assert_allclose(list(score_map(X, Z, GROUPS).values()), 1, atol=1e-6)
    np.testing.assert_allclose(list(score_map(X, shuffled, GROUPS).values()), [10 / 299, 0.5, 0, 0], atol=0.05)
    assert reliability(X, shuffled).mean() < 0.1


def test_a_misplaced_point_is_the_unreliable_one():
    moved = Z.copy()
    moved[7] = Z[GROUPS[7] != GROUPS][0]
    assert list(np.flatnonzero(reliability(X, moved) < 0.5)) == [7]


def test_copies_and_rows_without_a_label_cost_a_true_map_nothing():
    rows = np.repeat(np.arange(40), 25)
    labels = np.where(RNG.random(1000) < 0.3, np.nan, GROUPS[rows])
    np.testing.assert_allclose(list(score_map(X[rows], Z[rows], labels).values()), 1, atol=1e-6)
    assert reliability(X[rows], Z[rows]).min() == 1
    distinct_neighbours = 25 * nearest(X[:40], 10, np.arange(40))[rows]
    assert reliability(X[rows], Z[rows], distinct_neighbours).min() == 1
