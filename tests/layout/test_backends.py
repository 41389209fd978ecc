"""The compiled steps against their definitions, and the GPU's code, run on CPU tensors, against the compiled steps."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr

from autodv_exp.layout import graph, growth, neighbours, sketch
from autodv_exp.layout.backend import CPU
from autodv_exp.layout.network import shipped
from autodv_exp.layout.torch_backend import TorchBackend
from autodv_exp.metrics.neighbours import recall

TORCH = TorchBackend("cpu")
BOTH = pytest.mark.parametrize("backend", [CPU, TORCH], ids=["compiled", "torch"])


def clusters(rows, columns=12):
    rng = np.random.default_rng(0)
    X = 3 * rng.normal(size=(5, columns))[rng.integers(5, size=rows)] + rng.normal(size=(rows, columns))
    return (X - X.mean(axis=0)).astype(np.float32)


def pushed(backend, Z):
    points = backend.put(np.ascontiguousarray(Z.T))
    order = backend.sort_tree(points, backend.put(np.arange(len(Z), dtype=np.int32)))
    return [backend.get(part) for part in backend.push(points, order)]


@BOTH
@pytest.mark.parametrize("rows", [2, 33, 700])
def test_neighbours_are_exact(backend, rows):
    X = clusters(rows)
    squares = cdist(X, X, "sqeuclidean")
    found, gaps = backend.neighbours(X, 32)
    np.testing.assert_allclose(gaps, np.sort(squares)[:, 1:33], rtol=1e-3)
    np.testing.assert_allclose(gaps, np.take_along_axis(squares, found, 1), rtol=1e-4)


def test_the_index_finds_most_neighbours():
    X = clusters(20_000)
    found, true = neighbours.approximate(X[:500], X, 13), neighbours.exact(X[:500], X, 13)
    assert (found[:, :, None] == true[:, None]).any(axis=2).mean() > 0.85


@pytest.mark.parametrize("dims", [2, 3])
def test_the_tree_comes_close_to_all_pairs(dims):
    Z = 4 * clusters(1500, dims)
    gaps = Z[:, None] - Z
    q = 1 / (1 + np.square(gaps).sum(axis=2))
    exact = np.einsum("ij,ijd->di", q * q, gaps)
    force, closeness = pushed(CPU, Z)
    assert np.linalg.norm(force - exact) < 0.05 * np.linalg.norm(exact)
    np.testing.assert_allclose(closeness, q.sum(axis=1), rtol=0.05)


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("rows", [5, 1001])
def test_torch_pushes_like_the_compiled_tree(rows, dims):
    Z = 4 * clusters(rows, dims)
    for ours, theirs in zip(pushed(CPU, Z), pushed(TORCH, Z), strict=True):
        np.testing.assert_allclose(theirs, ours, rtol=1e-3, atol=1e-4)


@BOTH
def test_the_pull_of_one_edge_is_as_worked_by_hand(backend):
    Z, weights = np.array([[0, 3], [0, 4]], np.float32), np.array([[1, 1], [2, 2]], np.float32)
    edges = np.array([0, 1, 2], np.int32), np.array([1, 0], np.int32)
    springs = np.array([2, 0.04, 3, 0.2], np.float32)  # 1 * 2 / (1 + 1) + 2 * 3 / (1 + 5) = 2
    force, stiffness = map(backend.get, backend.pull(*map(backend.put, (Z, *edges, weights, springs))))
    np.testing.assert_allclose(force, [[6, -6], [8, -8]], rtol=1e-5)
    np.testing.assert_allclose(stiffness, [2, 2], rtol=1e-5)


def test_the_edge_network_that_trains_is_the_one_that_runs():
    of = graph.build(clusters(300))
    ours, theirs = (sketch.read(shipped().weights, of, backend) for backend in (CPU, TORCH))
    np.testing.assert_allclose(theirs.cues, ours.cues, atol=1e-3)
    np.testing.assert_allclose(theirs.context, ours.context, atol=1e-3)


@pytest.mark.parametrize(("rows", "dims"), [(300, 2), (300, 3), (900, 2)])
def test_torch_draws_the_compiled_map(rows, dims, monkeypatch):
    monkeypatch.setattr(sketch, "MOST_ROWS", 400)  # so that 900 rows take the way of large data
    monkeypatch.setattr(growth, "LAYERS", 24)
    X = clusters(rows)
    ours, theirs = (shipped().embed(X, dims, backend)[0] for backend in (CPU, TORCH))
    assert spearmanr(pdist(ours), pdist(theirs)).statistic > 0.98
    assert recall(X, theirs) == pytest.approx(recall(X, ours), abs=0.02)
