import numpy as np
import pytest
from scipy.spatial.distance import pdist

import zoo


def centres(dataset):
    return np.array([dataset.X[dataset.labels == label].mean(axis=0) for label in np.unique(dataset.labels)])


@pytest.mark.parametrize("name", zoo.names("synthetic"))
def test_the_seed_alone_decides_the_rows(name):
    first, again, other = (zoo.load(name, rows=60, dims=5, seed=seed) for seed in (1, 1, 2))
    assert first.X.shape == (60, 5)
    np.testing.assert_array_equal(first.X, again.X)
    assert not np.allclose(first.X, other.X)


@pytest.mark.parametrize("dims", [2, 1024])
def test_clusters_are_well_apart_in_any_dimension(dims):
    dataset = zoo.load("clusters", rows=450, dims=dims)
    nearest = np.linalg.norm(dataset.X[:, None] - centres(dataset), axis=2).argmin(axis=1)
    np.testing.assert_array_equal(nearest, dataset.labels)


def test_separation_is_the_distance_between_the_closest_centres():
    dataset = zoo.load("clusters", rows=9000, clusters=3, dims=2, separation=2)
    assert pdist(centres(dataset)).min() == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(("kind", "is_local"), [("global_noise", False), ("local_noise", True)])
def test_noise_moves_its_share_of_the_rows_and_no_others(kind, is_local):
    clean, noisy = zoo.load("clusters", rows=200), zoo.load("clusters", rows=200, noise_radius=0.5, **{kind: 0.1})
    moved = np.abs(noisy.X - clean.X).max(axis=1)
    np.testing.assert_array_equal(moved > 0, noisy.labels == noisy.class_names.index("noise"))
    assert (moved > 0).sum() == 20
    assert (moved.max() <= 0.5) == is_local


def test_shapes_keep_their_geometry_in_more_dimensions():
    np.testing.assert_allclose(np.linalg.norm(zoo.load("circle", dims=30).X, axis=1), 1, atol=1e-5)
    line = centres(zoo.load("lineage", rows=4000, clusters=5, dims=10))
    np.testing.assert_allclose(np.linalg.norm(line - line[0], axis=1), [0, 6, 12, 18, 24], atol=0.3)


def test_only_the_swiss_hole_has_a_hole():
    def in_the_middle(name):
        X = zoo.load(name).X
        return ((np.abs(np.hypot(X[:, 0], X[:, 2]) - 3 * np.pi) < 1) & (np.abs(X[:, 1] - 10.5) < 3)).sum()

    assert in_the_middle("swiss_hole") == 0 < in_the_middle("swiss_roll")


@pytest.mark.parametrize(("name", "kurtosis"), [("gaussian_noise", 3), ("uniform_noise", 1.8), ("laplace_noise", 6)])
def test_noise_has_its_distribution(name, kurtosis):
    X = zoo.load(name, rows=50_000).X
    assert [X.mean(), X.var(), (X**4).mean() / kurtosis] == pytest.approx([0, 1, 1], abs=0.05)
