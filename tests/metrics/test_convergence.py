import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import brentq
from scipy.spatial.distance import cdist
from scipy.special import softmax
from scipy.stats import entropy

from autodv_exp.metrics.convergence import average_point_distance, epsilon_precision, kn_fn_precision, lda_score
from autodv_exp.metrics.neighbours import recall

X = np.random.default_rng(0).normal(size=(120, 6))
SQUARE = np.array([[1.0, 0], [0, 1], [-1, 0], [0, -1]])


def test_kn_and_fn_precision_of_a_line_worked_by_hand():
    # Nearest: 1, 0, 1, 2 in the data and 1, 2, 1, 2 on the map. Farthest: 3, 3, 3, 0 and 3, 3, 0, 0.
    kn, fn = kn_fn_precision(np.c_[[0, 1, 3, 7]], np.c_[[0, 2, 3, 5]], [1, 3, 4])
    np.testing.assert_allclose([kn, fn], [[0.75, 1, np.nan], [0.75, 1, np.nan]])


def test_fn_precision_is_not_kn_precision():
    kn, fn = kn_fn_precision(np.c_[[0, 1, 10, 11]], np.c_[[1, 0, 11, 10]], [1])
    assert (kn[0], fn[0]) == (1, 0)


def test_kn_precision_is_recall_in_blocks_and_on_sparse_rows(monkeypatch):
    monkeypatch.setattr("autodv_exp.metrics.convergence.DISTANCES_AT_ONCE", 1000)
    kn, _ = kn_fn_precision(sparse.csr_matrix(X), X[:, :2], [5, 20], sample=50)
    assert kn == pytest.approx([recall(X, X[:, :2], k, sample=50) for k in (5, 20)])


@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
def test_epsilon_precision_follows_its_definition_at_any_scale_of_the_data(scale):
    Z, shares = 3 * X[:, :2], {1e-5: [], 0.01: [], 0.1: []}
    for i in range(len(X)):
        in_data, on_map = (np.delete(cdist(space[[i]], space, "sqeuclidean"), i) for space in (X, Z))
        sharpness = brentq(lambda b, d=in_data: entropy(softmax(-b * d)) - np.log(30), 1e-3, 100)
        p, q = softmax(-sharpness * in_data), softmax(-np.log1p(on_map))
        for epsilon, values in shares.items():
            values.append((p[q > epsilon] > epsilon).mean() if (q > epsilon).any() else np.nan)
    precision, alone = epsilon_precision(np.float32(X * scale), Z, list(shares))
    assert precision == pytest.approx([np.nanmean(values) for values in shares.values()], abs=1e-3)
    assert alone == pytest.approx([np.isnan(values).mean() for values in shares.values()])
    assert 0 < alone[-1] < 1


def test_epsilon_precision_is_undefined_where_no_row_has_a_map_neighbour_and_copes_with_copies():
    precision, alone = epsilon_precision(np.ones((50, 3)), np.zeros((50, 2)), [0.01, 0.1])
    np.testing.assert_array_equal([precision, alone], [[1, np.nan], [0, 1]])


def test_lda_score_worked_by_hand():
    Z = np.array([[0, 1], [0, -1], [6, 1], [6, -1]])
    assert lda_score(Z, np.array([0, 0, 1, 1])) == pytest.approx(36 / 4)
    assert np.isnan(lda_score(Z, np.arange(4)))


def test_aligned_distance_ignores_shift_scale_rotation_and_mirroring_and_nothing_else():
    Z = X[:, :2]
    assert average_point_distance(5 * Z @ [[0.6, 0.8], [0.8, -0.6]] + 3, Z) == pytest.approx(0, abs=1e-9)
    assert average_point_distance(X[:, 2:4], Z) > 1


def test_unaligned_distance_is_in_radii_of_the_reference():
    assert average_point_distance(2 * SQUARE + [3, 4], 2 * SQUARE, align=False) == pytest.approx(2.5)
