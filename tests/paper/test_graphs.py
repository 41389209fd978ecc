import numpy as np
import pytest
import torch
from scipy import sparse
from scipy.spatial.distance import cdist

from autodv_exp.paper.graphs import encodings
from autodv_exp.paper.graphs.encodings import KINDS, SIGN_RULES, Encoding, leading_eigenpairs
from autodv_exp.paper.graphs.kernels import gaussian_graph, locally_scaled, require_memory, scaled_distances


def test_graph_equals_its_value_by_hand():
    distances = scaled_distances(np.array([[0.0], [1], [3]]))  # squared: 1, 9 and 4, so the median is 4
    expected = np.exp(-np.array([[0, 1, 9], [1, 0, 4], [9, 4, 0]]) / (0.5 * 4))
    np.testing.assert_allclose(gaussian_graph(distances, 0.5), expected, rtol=1e-6)


def test_locally_scaled_distances_equal_their_value_by_hand():
    distances = torch.from_numpy(scaled_distances(np.array([[0.0], [1], [3], [7]])))
    own = np.array([[0, 0, 1, 48 / 8], [0, 0, 1, 35 / 3], [1, 0, 0, 12 / 5], [33 / 20, 1, 0, 0]])
    np.testing.assert_allclose(locally_scaled(distances, 2), (own + own.T) / 2, rtol=1e-5)


@pytest.mark.parametrize("X", [np.eye(2), np.ones((9, 2)), np.eye(2)[[0] * 20 + [1]]], ids=["few", "same", "copies"])
def test_rows_with_no_scale_of_their_own_get_finite_encodings(X):
    assert np.isfinite(Encoding(size=6, neighbours=15)(scaled_distances(X)).encodings).all()


def test_distances_ignore_scale_shift_and_storage(blobs):
    X = blobs()[0].astype(np.float64)
    same = [scaled_distances(other) for other in (1e200 * X, 1e-200 * X, X + 1e6, sparse.csr_matrix(X))]
    for distances in (*same, scaled_distances(cdist(X, X), precomputed=True)):
        np.testing.assert_allclose(distances, scaled_distances(X), atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("X", [np.eye(3), np.ones((9, 2)), np.eye(2)[[0] * 20 + [1]]], ids=["few", "same", "copies"])
def test_degenerate_sets_get_finite_encodings_of_full_width(kind, X):
    encoding = Encoding(kind, size=6)
    P = encoding(scaled_distances(X)).encodings
    assert P.shape == (5, len(X), encoding.width)
    assert np.isfinite(P).all()


def test_full_svd_encoding_rebuilds_its_graph(blobs):
    distances = scaled_distances(blobs(20)[0])
    P = Encoding(size=24, bandwidths=[0.5])(distances).encodings[0]
    np.testing.assert_allclose(P @ P.T, gaussian_graph(distances, 0.5), atol=1e-4)
    assert not P[:, 20:].any()


def test_a_shared_bandwidth_gives_every_graph_that_graphs_encoding(blobs):
    distances = scaled_distances(blobs(20)[0])
    (own,) = Encoding(size=4, bandwidths=[0.5])(distances).encodings
    shared = Encoding(size=4, bandwidths=[0.02, 3], shared_bandwidth=0.5)(distances).encodings
    np.testing.assert_array_equal(shared, [own, own])


@pytest.mark.parametrize("bad", [{"size": 0}, {"bandwidths": []}, {"bandwidths": [1, 0]}, {"shared_bandwidth": 0}])
def test_impossible_encodings_are_refused(bad):
    with pytest.raises(ValueError, match="all above 0"):
        Encoding(**bad)


def test_truncated_solver_agrees_with_the_full_svd(blobs, monkeypatch):
    monkeypatch.delattr(encodings, "eigh")
    S = gaussian_graph(scaled_distances(blobs(300)[0]), 0.5)
    values, vectors = leading_eigenpairs(S, 8)
    U, singular, _ = np.linalg.svd(S.astype(np.float64))
    np.testing.assert_allclose(values, singular[:8], rtol=1e-4)
    np.testing.assert_allclose(abs(vectors.T @ U[:, :8]), np.eye(8), atol=1e-2)


def test_random_walk_encoding_is_the_chance_to_be_back(blobs):
    distances = scaled_distances(blobs(20)[0])
    S = gaussian_graph(distances, 1)
    step = S / S.sum(axis=1, keepdims=True)
    expected = np.column_stack([np.linalg.matrix_power(step, n).diagonal() for n in (1, 2, 3)])
    np.testing.assert_allclose(Encoding("rrwp", 3, bandwidths=[1])(distances).encodings[0], expected, atol=1e-5)


@pytest.mark.parametrize(("rule", "keeps"), [("l0", True), ("l1", True), ("sum", True), ("l2", False), ("linf", False)])
def test_sign_rules_judge_a_column_as_worked_by_hand(rule, keeps):
    column = np.array([[2.0], [2], [2], [-5]])
    assert (SIGN_RULES[rule](column) > 0) == keeps
    assert (SIGN_RULES[rule](-column) < 0) == keeps


def test_algorithm_1_leaves_most_of_each_column_positive(blobs):
    P = Encoding(size=8)(scaled_distances(blobs()[0])).encodings
    assert ((P > 0).sum(axis=1) >= (P < 0).sum(axis=1)).all()


def test_a_graph_too_big_for_memory_is_refused_with_its_size():
    with pytest.raises(MemoryError, match=r"10,000,000 rows needs 2,400,000\.0 GB.*Way out"):
        require_memory(10**7, 24, "Way out.")
