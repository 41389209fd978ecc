"""Rows that the fit never saw: their places and their novelty."""

import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

from autodv_exp import AutoDV
from autodv_exp.metrics.neighbours import recall
from autodv_exp.neighbors import search


@pytest.fixture(scope="module")
def placed():
    rng, labels = np.random.default_rng(0), np.arange(700) % 3
    X = 2 * rng.normal(size=(3, 100))[labels] + rng.normal(size=(700, 100))
    return AutoDV().fit(X[:600]), X, labels


@pytest.fixture(scope="module")
def large():
    X, labels = make_blobs(search.EXACT_ROWS + 1100, 8, centers=6, random_state=0)
    return AutoDV().fit(X[1000:]), X, labels


def test_new_rows_fall_inside_their_clusters(placed):
    model, X, labels = placed
    before = model.embedding_.copy()
    centres = np.array([before[labels[:600] == label].mean(axis=0) for label in range(3)])
    new = np.linalg.norm(model.transform(X[600:]) - centres[labels[600:]], axis=1)
    old = np.linalg.norm(before - centres[labels[:600]], axis=1)
    assert new.max() <= old.max()
    assert 0.6 < new.mean() / old.mean() < 1.2
    np.testing.assert_array_equal(model.embedding_, before)


def test_new_rows_lie_between_the_fitted_points(placed):
    model, X, _ = placed
    usual = np.median(np.sort(cdist(model.embedding_, model.embedding_))[:, 1])
    # Piled on fitted points they would score 0, and strewn among evenly spaced ones about 0.4.
    assert 0.4 < np.median(cdist(model.transform(X[600:]), model.embedding_).min(axis=1)) / usual < 1.3


@pytest.mark.parametrize("case", ["placed", "large"])
def test_a_row_does_not_depend_on_its_batch(case, request):
    model, X, _ = request.getfixturevalue(case)
    for method in (model.transform, model.novelty):
        for count in (10, 1):
            np.testing.assert_allclose(method(X[600 : 600 + count]), method(X[600:700])[:count], atol=1e-4)


def test_fitted_rows_keep_their_place(placed):
    model, X, _ = placed
    np.testing.assert_allclose(model.transform(X[:600]), model.embedding_, atol=1e-5)


def test_new_rows_follow_a_map_that_was_moved(placed):
    model, X = pickle.loads(pickle.dumps(placed[0])), placed[1]
    before = model.transform(X[600:])
    model.embedding_ = -model.embedding_
    np.testing.assert_allclose(model.transform(X[600:]), -before, atol=1e-4)


def test_a_map_past_the_exact_search_keeps_neighbours_and_places_rows(large):
    model, X, labels = large
    assert recall(X[1000:], model.embedding_, sample=300) > 0.25
    assert (labels[1000:][cdist(model.transform(X[:300]), model.embedding_).argmin(axis=1)] == labels[:300]).all()


def test_the_index_is_built_once_and_survives_storage(large, monkeypatch, tmp_path):
    model, X, _ = large
    expected = model.transform(X[:50])
    model.save(tmp_path / "map")
    np.testing.assert_array_equal(AutoDV.load(tmp_path / "map").transform(X[:50]), expected)
    monkeypatch.delattr(search, "cell_centres")
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).transform(X[:50]), expected)


def test_few_ordinary_rows_are_novel_and_all_that_are_ten_times_too_large(large):
    model, X, _ = large
    novelty = model.novelty(X[:1000])
    assert 0.01 < (novelty > AutoDV.NOVEL).mean() <= 0.05
    assert novelty.mean() == pytest.approx(0.5, abs=0.04)
    assert (model.novelty(10 * X[:50]) > AutoDV.NOVEL).all()


def test_a_far_row_is_novel_even_on_a_map_of_ten(blobs):
    assert AutoDV.NOVEL < AutoDV().fit(blobs[:10]).novelty(10 * blobs[:1])[0] <= 1
