"""The same rows give the same map, whatever holds them and in whatever order."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from sklearn.metrics import pairwise_distances, silhouette_score

from autodv_exp import AutoDV


def draw(X, **settings):
    return AutoDV(**settings).fit_transform(X)


@pytest.mark.parametrize("rows", [500, 5000])
def test_sparse_rows_give_the_dense_map(rows, rng):
    X = sparse.random_array((rows, 1000), density=0.01, rng=rng)
    dense = draw(X.toarray())
    for form in ("csr", "csc", "coo") if rows < 1000 else ["csc"]:
        np.testing.assert_array_equal(draw(X.asformat(form)), dense)


@pytest.mark.parametrize("convert", [lambda X: X.astype(np.float16), lambda X: X.round().astype(int), lambda X: X > 0])
def test_other_number_types_give_the_float64_map(convert, blobs):
    np.testing.assert_array_equal(draw(convert(blobs)), draw(convert(blobs).astype(np.float64)))


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        pd.DataFrame,
        np.ndarray.tolist,
        lambda X: torch.tensor(X, requires_grad=True),
        lambda X: torch.tensor(X).to_sparse(),
    ],
)
def test_other_containers_give_the_array_map(convert, blobs):
    np.testing.assert_array_equal(draw(convert(blobs)), draw(blobs))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_the_input_is_never_written_to(metric, blobs, tmp_path):
    np.save(tmp_path / "blobs.npy", blobs)
    read_only = np.load(tmp_path / "blobs.npy", mmap_mode="r")
    np.testing.assert_array_equal(draw(read_only, metric=metric), draw(blobs, metric=metric))
    np.testing.assert_array_equal(blobs, read_only)


@pytest.mark.parametrize("rows", [300, 4500])
def test_row_order_changes_no_bit(rows, rng):
    X = rng.random((rows, 50)) < rng.random((3, 50)).repeat(rows // 3, axis=0)
    order = rng.permutation(rows)
    np.testing.assert_array_equal(draw(X[order]), draw(X)[order])


def test_cosine_ignores_the_lengths_of_rows(blobs, likeness, rng):
    stretched = blobs * np.exp(2 * rng.normal(size=(300, 1)))
    assert likeness(draw(stretched, metric="cosine"), draw(blobs, metric="cosine")) >= 0.98
    assert likeness(draw(stretched), draw(blobs)) < 0.9


def test_precomputed_distances_give_the_map_of_their_rows(blobs, labels, likeness):
    model = AutoDV(metric="precomputed").fit(pairwise_distances(blobs[:270]))
    assert likeness(model.embedding_, draw(blobs[:270])) >= 0.98
    assert silhouette_score(model.transform(pairwise_distances(blobs[270:], blobs[:270])), labels[270:]) > 0.5


def test_precomputed_rows_in_any_order_give_the_same_map(blobs, rng):
    distances, order = pairwise_distances(blobs, metric="manhattan"), rng.permutation(300)
    shuffled = draw(distances[np.ix_(order, order)], metric="precomputed")
    np.testing.assert_array_equal(shuffled, draw(distances, metric="precomputed")[order])


@pytest.mark.parametrize(
    ("X", "cause"), [(np.ones((5, 4)), "square"), (np.eye(5) - 1, "Negative"), (np.eye(5), "similarities")]
)
def test_what_is_no_distance_matrix_is_refused(X, cause):
    with pytest.raises(ValueError, match=cause):
        AutoDV(metric="precomputed").fit(X)
