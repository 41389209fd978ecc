"""The shipped model on data whose shape is known."""

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

import zoo
from autodv_exp import AutoDV
from autodv_exp.evaluation.benchmark.quality import false_clusters
from autodv_exp.layout.sketch import MOST_ROWS
from autodv_exp.metrics.clustering import nmi
from autodv_exp.metrics.neighbours import recall


@pytest.mark.parametrize("rows", [500, 6000])
def test_a_circle_stays_closed(rows):
    X = zoo.load("circle", rows=rows).X
    Z = AutoDV().fit_transform(X)
    Z = Z[np.argsort(np.arctan2(X[:, 1], X[:, 0]))] - Z.mean(axis=0)
    radii = np.linalg.norm(Z, axis=1)
    assert np.linalg.norm(Z - np.roll(Z, 1, axis=0), axis=1).max() < 0.3 * radii.mean()
    assert radii.min() > 0.6 * radii.max()


def test_a_swiss_roll_stays_in_one_piece():
    distances = pdist(AutoDV().fit_transform(zoo.load("swiss_roll").X))
    assert minimum_spanning_tree(squareform(distances)).max() < 0.06 * distances.max()


@pytest.mark.parametrize(
    ("name", "rows", "columns", "dims"),
    [
        ("gaussian_noise", 120, 4, 3),
        ("gaussian_noise", 600, 30, 2),
        ("gaussian_noise", 4500, 6, 2),
        ("uniform_noise", 900, 2, 2),
        ("laplace_noise", 500, 8, 2),
    ],
)
def test_noise_gets_no_clusters(name, rows, columns, dims):
    Z = AutoDV(dims).fit_transform(zoo.load(name, rows=rows, dims=columns).X)
    assert false_clusters(Z[:1500]) < 0.52


@pytest.mark.parametrize("dims", [2, 3])
def test_digits_fall_into_their_classes(dims):
    digits = zoo.load("sklearn_digits")
    Z = AutoDV(dims).fit_transform(digits.X)
    assert nmi(Z, digits.labels) > 0.83
    assert recall(digits.X, Z) > 0.45


def test_quality_does_not_jump_where_the_sketch_ends():
    clusters = zoo.load("clusters", rows=MOST_ROWS + 1, dims=10, separation=4)
    scores = []
    for X, labels in ((clusters.X[1:], clusters.labels[1:]), (clusters.X, clusters.labels)):
        Z = AutoDV().fit_transform(X)
        scores.append((nmi(Z, labels), recall(X, Z)))
    np.testing.assert_allclose(*scores, atol=0.06)
