"""The shipped model on data whose shape is known."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import single
from scipy.spatial.distance import cdist, pdist, squareform

import zoo
from autodv_exp import AutoDV
from autodv_exp.layout.landmarks import MOST_ROWS
from autodv_exp.metrics.clustering import nmi
from autodv_exp.metrics.gaps import false_clusters, false_gap, true_gap
from autodv_exp.metrics.neighbours import recall


@pytest.mark.parametrize("rows", [500, 4000, 6000])
def test_a_circle_stays_closed(rows):
    X = zoo.load("circle", rows=rows).X
    Z = AutoDV().fit_transform(X)
    Z = Z[np.argsort(np.arctan2(X[:, 1], X[:, 0]))] - Z.mean(axis=0)
    radii = np.linalg.norm(Z, axis=1)
    assert np.linalg.norm(Z - np.roll(Z, 1, axis=0), axis=1).max() < 0.3 * radii.mean()
    assert radii.min() > 0.6 * radii.max()


def test_a_swiss_roll_is_seldom_torn():
    """About one draw in 25 is."""
    torn = 0
    for seed in range(8):
        distances = pdist(AutoDV().fit_transform(zoo.load("swiss_roll", seed=seed).X))
        torn += single(distances)[-1, 2] > 0.06 * distances.max()
    assert torn <= 1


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


@pytest.mark.parametrize("dims", [2, 3, 10, 50])
def test_digits_fall_into_their_classes(dims):
    digits = zoo.load("sklearn_digits")
    Z = AutoDV(dims).fit_transform(digits.X)
    assert nmi(Z, digits.labels) > 0.83
    assert recall(digits.X, Z) > 0.45


def test_the_map_does_not_jump_where_the_refinement_begins():
    clusters = zoo.load("clusters", rows=MOST_ROWS + 1, dims=10, separation=4)
    scores = []
    for X, labels in ((clusters.X[1:], clusters.labels[1:]), (clusters.X, clusters.labels)):
        Z = AutoDV().fit_transform(X)
        scores.append((nmi(Z, labels), recall(X, Z)))
    np.testing.assert_allclose(*scores, atol=0.02)


@pytest.mark.parametrize("rows", [1200, 6000])
def test_an_uneven_trajectory_stays_whole_and_an_island_beside_it_stands_clear(rows):
    rng = np.random.default_rng(0)
    time = np.where(rng.random(rows) < 0.5, rng.random(rows), rng.beta(0.3, 0.3, rows))
    X = np.c_[12 * time, 4 * np.sin(4 * time), np.zeros((rows, 18))]
    island = np.arange(rows) < rows // 12
    X[island] = 8 * np.eye(20)[2]
    Z = AutoDV().fit_transform(X + 0.4 * rng.normal(size=X.shape))
    assert false_gap(Z, ~island) < 0.06
    assert true_gap(Z, ~island, island) > 0.12


def test_blobs_in_a_row_do_not_touch():
    labels = np.arange(900) % 6
    Z = AutoDV().fit_transform(np.random.default_rng(0).normal(size=(900, 8)) + 10 * labels[:, None] * np.eye(8)[0])
    assert min(true_gap(Z, labels != label, labels == label) for label in range(6)) > 0.04


@pytest.mark.parametrize("rows", [1500, 9000])
def test_twenty_blobs_six_standard_deviations_apart_do_not_touch(rows):
    labels = np.arange(rows) % 20
    Z = AutoDV().fit_transform(np.random.default_rng(0).normal(size=(rows, 50)) + 6 / 2**0.5 * np.eye(50)[labels])
    centres = np.array([np.median(Z[labels == label], axis=0) for label in range(20)])
    radii = np.array([np.quantile(cdist(Z[labels == label], centres[[label]]), 0.8) for label in range(20)])
    assert (pdist(centres) > 1.5 * squareform(radii + radii[:, None], checks=False)).all()


def test_a_class_of_two_in_a_thousand_rows_gets_an_island():
    X = zoo.load("clusters", rows=12000, dims=20, separation=5).X.copy()
    rng, rare = np.random.default_rng(0), np.arange(len(X)) % 500 == 0
    X[rare] = X[0] + rng.normal(size=(rare.sum(), 20)) + 2 * rng.choice([-1, 1], 20)
    assert true_gap(AutoDV().fit_transform(X), ~rare, rare) > 0.025


def test_scattered_outliers_are_drawn_apart_and_do_not_shrink_the_rest():
    X = zoo.load("clusters", rows=900, dims=20, separation=6).X.copy()
    X[:10] += 5 * np.random.default_rng(0).normal(size=(10, 20))
    Z = AutoDV().fit_transform(X)
    nearest = squareform(pdist(Z))[:, 10:]
    nearest.sort(axis=1)
    assert np.median(nearest[:10, 0]) > 5 * np.median(nearest[10:, 1])
    assert np.ptp(Z[10:], axis=0).max() > 0.7 * np.ptp(Z, axis=0).max()


def test_very_tight_clusters_keep_their_neighbours():
    draws = np.random.default_rng(0).normal(size=(6, 300, 10))  # one map's recall moves by 0.02
    loose, tight = (
        np.mean([recall(X, AutoDV().fit_transform(X)) for X in np.eye(10)[np.arange(300) % 3] + spread * draws])
        for spread in (1e-2, 1e-4)
    )
    assert tight > loose - 0.03
