"""The compiled steps against their definitions, and the GPU's code, run on CPU tensors, against the compiled steps."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr

from autodv_exp.layout import edge_network, graph, landmarks, refinement, views
from autodv_exp.layout.kernels import attraction, mesh, torch_backend
from autodv_exp.layout.kernels.backend import CPU
from autodv_exp.layout.kernels.edges import nearest_in_two_steps
from autodv_exp.layout.kernels.torch_backend import TorchBackend
from autodv_exp.layout.network import shipped
from autodv_exp.metrics.neighbours import recall
from autodv_exp.neighbors import search

TORCH = TorchBackend("cpu")
BOTH = pytest.mark.parametrize("backend", [CPU, TORCH], ids=["compiled", "torch"])


def clusters(rows, columns=12):
    rng = np.random.default_rng(0)
    X = 3 * rng.normal(size=(5, columns))[rng.integers(5, size=rows)] + rng.normal(size=(rows, columns))
    return (X - X.mean(axis=0)).astype(np.float32)


def repelled(backend, Z):
    points = backend.put(np.ascontiguousarray(Z.T))
    order = backend.sort_tree(points, backend.put(np.arange(len(Z), dtype=np.int32)))
    return [backend.get(part) for part in backend.repulsion(points, order)]


@BOTH
@pytest.mark.parametrize("rows", [2, 33, 700])
def test_neighbours_are_exact(backend, rows):
    X = clusters(rows)
    squares = cdist(X, X, "sqeuclidean")
    found, gaps = backend.neighbours(X, 32)
    np.testing.assert_allclose(gaps, np.sort(squares)[:, 1:33], rtol=1e-3)
    np.testing.assert_allclose(gaps, np.take_along_axis(squares, found, 1), rtol=1e-4)


@BOTH
@pytest.mark.parametrize("spread", [1, 1e-4])
@pytest.mark.parametrize("exact_rows", [16_384, 1000], ids=["exact", "index"])
def test_the_search_finds_the_neighbours_however_tight_the_clusters(backend, spread, exact_rows, monkeypatch):
    for module in (search, torch_backend):
        monkeypatch.setattr(module, "EXACT_ROWS", exact_rows)
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(60, 8))[rng.integers(60, size=5200)] + spread * rng.normal(size=(5200, 8))).astype(np.float32)
    found, squares = backend.search(X[5000:], X[:5000], 13)
    true = cdist(X[5000:], X[:5000], "sqeuclidean")
    np.testing.assert_allclose(squares, np.take_along_axis(true, found, 1), rtol=1e-2)
    assert (found == true.argsort()[:, :13]).mean() > (0.995 if exact_rows > 5000 else 0.9)


@pytest.mark.parametrize(("rows", "columns", "k"), [(1, 1, 1), (7, 3, 7), (203, 2, 8), (204, 17, 9), (2100, 70, 33)])
def test_the_exact_search_breaks_ties_alike_for_any_batch_of_queries(rows, columns, k):
    X = np.random.default_rng(0).integers(3, size=(rows + 37, columns)).astype(np.float32)
    found, squares = search.search(X[:37], X[37:], k)
    true = cdist(X[:37], X[37:], "sqeuclidean")
    np.testing.assert_array_equal(squares, np.sort(true)[:, :k])
    np.testing.assert_array_equal(squares, np.take_along_axis(true, found, 1))
    assert np.diff(np.sort(found)).all()
    np.testing.assert_array_equal(search.search(X[20:21], X[37:], k)[0], found[20:21])


def test_queries_of_another_width_are_refused():
    with pytest.raises(ValueError, match="2 columns"):
        search.search(np.zeros((3, 2)), np.zeros((3, 5)), 1)


def test_very_many_queries_find_nearly_all_of_their_nearest_landmarks():
    X = clusters(36_000, 6)
    found, true = CPU.nearest(X[3000:], X[:3000], 8)[:300], cdist(X[3000:3300], X[:3000]).argsort()[:, :8]
    assert (found[:, :, None] == true[:, None]).any(axis=2).mean() > 0.9


@BOTH
def test_the_index_fills_lists_that_its_cells_cannot(backend, monkeypatch):
    for module in (search, torch_backend):
        monkeypatch.setattr(module, "EXACT_ROWS", 100)
    monkeypatch.setattr(search, "CANDIDATES", 1)
    X = clusters(700)
    np.testing.assert_array_equal(np.sort(backend.search(X[:5], X, 700)[0]), np.tile(np.arange(700), (5, 1)))


@pytest.mark.parametrize(
    ("rows", "dims", "error"),
    [
        (300, 2, 1e-5),
        (300, 3, 1e-5),
        (300, 50, 1e-5),
        (1500, 1, 0.05),
        (1500, 2, 0.1),
        (1500, 3, 0.05),
        (1500, 10, 0.2),
    ],
)
def test_the_repulsion_comes_close_to_that_of_all_pairs(rows, dims, error):
    Z = 4 * clusters(rows, dims)
    q = 1 / (1 + cdist(Z, Z, "sqeuclidean"))
    exact = Z.T * (q * q).sum(axis=1) - Z.T @ (q * q)
    force, closeness = repelled(CPU, Z)
    assert np.linalg.norm(force - exact) < error * np.linalg.norm(exact)
    np.testing.assert_allclose(closeness, q.sum(axis=1), rtol=error)


@pytest.mark.parametrize("dims", [2, 3, 5])
@pytest.mark.parametrize("rows", [5, 1101])
def test_torch_repels_like_the_compiled_tree(rows, dims):
    Z = 4 * clusters(rows, dims)
    for ours, theirs in zip(repelled(CPU, Z), repelled(TORCH, Z), strict=True):
        np.testing.assert_allclose(theirs, ours, rtol=1e-3, atol=1e-4)


def sampled_sums(Z, count=300):
    """The exact repulsion and similarity of the first points."""
    q = 1 / (1 + cdist(Z[:count], Z, "sqeuclidean"))
    return Z[:count].T * (q * q).sum(axis=1) - ((q * q) @ Z).T, q.sum(axis=1)


@BOTH
@pytest.mark.parametrize(
    ("scale", "error"), [((0.01, 0.01), 0.01), ((1, 1), 0.01), ((10, 10), 0.2), ((30, 0), 0.3)], ids=str
)
def test_the_mesh_comes_close_to_the_repulsion_of_all_pairs(backend, scale, error):
    """A wide map has the coarsest mesh, which smooths the force between close points."""
    Z = np.float32(scale) * clusters(9000, 2)
    for found, exact in zip(repelled(backend, Z), sampled_sums(Z), strict=True):
        assert np.linalg.norm(found[..., :300] - exact) < error * np.linalg.norm(exact)


@BOTH
@pytest.mark.parametrize("scale", [0, 1e5])
def test_the_mesh_stays_small_and_counts_each_point_itself(backend, scale):
    Z = np.float32(scale) * clusters(9000, 2)
    assert np.prod(mesh.Mesh.over(Z.min(axis=0), Z.max(axis=0), len(Z)).periods) < 50 * len(Z)
    force, similarity = repelled(backend, Z)
    assert np.isfinite(force).all()
    assert similarity.min() >= 1


@BOTH
@pytest.mark.parametrize("dims", [1, 2, 3, 7])
def test_an_edge_attracts_both_its_ends(backend, dims, monkeypatch):
    monkeypatch.setattr(attraction, "FEWEST_ROWS", 70)  # three parts, of two blocks each
    rng, Z = np.random.default_rng(0), clusters(190, dims)
    targets = rng.integers(190, size=(190, 6), dtype=np.int32)  # with loops and repeated edges
    weights, springs = rng.random((2, 190, 6), np.float32), rng.random(4, np.float32)
    w = 0
    for own, (strength, fade) in zip(weights, springs.reshape(2, 2), strict=True):
        directed = views.adjacency(targets, own).toarray()
        w += (directed + directed.T) / 2 * strength / (1 + fade * cdist(Z, Z, "sqeuclidean"))
    given = map(backend.put, (np.ascontiguousarray(Z.T), targets, weights, springs))
    force, stiffness = map(backend.get, backend.attraction(*given))
    np.testing.assert_allclose(force, (w @ Z).T - w.sum(axis=1) * Z.T, atol=1e-5)
    np.testing.assert_allclose(stiffness, w.sum(axis=1), rtol=1e-5)


def test_two_steps_find_the_nearest_rows_that_are_not_yet_targets():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(60, 4)).astype(np.float32)
    targets = CPU.neighbours(rng.normal(size=(60, 9)), 6)[0]
    for i, found in enumerate(nearest_in_two_steps(rows, targets, 5, 3)):
        new = set(targets[targets[i, :5], :5].ravel()) - {i, *targets[i]}
        assert found.tolist() == sorted(new, key=lambda j: np.linalg.norm(rows[i] - rows[j]))[:3]


def test_in_a_clique_two_steps_find_its_own_rows():
    rows = np.arange(4, dtype=np.float32)[:, None] ** 2
    targets = CPU.neighbours(rows, 3)[0]
    np.testing.assert_array_equal(nearest_in_two_steps(rows, targets, 3, 2), targets[:, :2])


@BOTH
def test_the_attraction_of_one_edge_is_as_worked_by_hand(backend):
    Z, weights = np.array([[0, 3], [0, 4]], np.float32), np.array([[[1], [1]], [[2], [2]]], np.float32)
    targets = np.array([[1], [0]], np.int32)
    springs = np.array([2, 0.04, 3, 0.2], np.float32)  # 1 * 2 / (1 + 1) + 2 * 3 / (1 + 5) = 2
    force, stiffness = map(backend.get, backend.attraction(*map(backend.put, (Z, targets, weights, springs))))
    np.testing.assert_allclose(force, [[6, -6], [8, -8]], rtol=1e-5)
    np.testing.assert_allclose(stiffness, [2, 2], rtol=1e-5)


def test_the_edge_network_that_trains_is_the_one_that_runs():
    of = graph.build(clusters(300))
    ours = edge_network.predict(shipped().weights, of, CPU)
    theirs = edge_network.predict({name: TORCH.put(value) for name, value in shipped().weights.items()}, of, TORCH)
    np.testing.assert_allclose(theirs.same_class, ours.same_class, atol=1e-3)
    np.testing.assert_allclose(theirs.regimes, ours.regimes, atol=1e-3)


@pytest.mark.parametrize(("rows", "dims"), [(300, 2), (300, 3), (900, 2)])
def test_torch_draws_the_compiled_map(rows, dims, monkeypatch):
    monkeypatch.setattr(landmarks, "MOST_ROWS", 400)  # so that 900 rows take the way of large data
    monkeypatch.setattr(refinement, "LAYERS", 24)
    X = clusters(rows)
    ours, theirs = (shipped().embed(X, dims, backend).embedding for backend in (CPU, TORCH))
    assert spearmanr(pdist(ours), pdist(theirs)).statistic > 0.98
    assert recall(X, theirs) == pytest.approx(recall(X, ours), abs=0.02)
