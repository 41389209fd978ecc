"""Values and shapes that break other tools."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.neighbors import kneighbors_graph

from autodv_exp import AutoDV


def draw(X, **settings):
    Z = AutoDV(**settings).fit_transform(X)
    assert Z.shape == (X.shape[0], settings.get("n_components", 2))
    assert np.isfinite(Z).all()
    return Z


def agreement(Z, labels):
    return adjusted_rand_score(labels, KMeans(labels.max() + 1, n_init=10, random_state=0).fit_predict(Z))


def test_copies_share_one_place_in_every_run(rng):
    X = rng.normal(size=(300, 10))
    X = np.vstack([X, X[[0] * 200]])
    Z = draw(X)
    assert (Z[300:] == Z[0]).all()
    assert len(np.unique(Z, axis=0)) == 300
    np.testing.assert_array_equal(draw(X), Z)


def test_tiny_noise_on_one_vector_is_not_grouped_by_row_number(rng):
    Z = draw(rng.normal(size=16) + 1e-9 * rng.normal(size=(600, 16)))
    rows, neighbours = kneighbors_graph(Z, 5).nonzero()
    assert abs(np.corrcoef(rows, neighbours)[0, 1]) < 0.15


def test_equal_rows_give_one_point_and_a_warning():
    with pytest.warns(UserWarning, match="All rows are the same"):
        assert np.ptp(draw(np.ones((100, 5))), axis=0).max() == 0


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("rows", [3, 8, 20])
def test_a_few_wide_rows_are_kept_apart(rows, dims, rng):
    assert len(np.unique(draw(rng.normal(size=(rows, 300)), n_components=dims), axis=0)) == rows


def test_more_dimensions_than_rows_states_the_limit(rng):
    with pytest.raises(ValueError, match="needs at least 3 rows"):
        AutoDV(3).fit(rng.normal(size=(2, 300)))


@pytest.mark.parametrize("container", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_bad_values_are_counted_and_located(value, container, blobs):
    blobs[17, 4] = blobs[90, 1] = value
    with pytest.raises(ValueError, match=r"2 NaN or infinite values, the first in row 17, column 4"):
        AutoDV().fit(container(blobs))


@pytest.mark.parametrize("scale", [255, 1e20, 1e-20, 1e300])
def test_scale_leaves_the_map_alone(scale, blobs, likeness):
    assert likeness(draw(blobs * scale), draw(blobs)) >= 0.98


def test_shift_rotation_and_empty_columns_leave_the_map_alone(blobs, likeness, rng):
    turned = np.pad(blobs, ((0, 0), (0, 5))) @ np.linalg.qr(rng.normal(size=(15, 15)))[0]
    assert likeness(draw(turned + 1e6), draw(blobs)) >= 0.98


@pytest.mark.parametrize("distance", [1e6, 1e30])
def test_a_far_outlier_leaves_the_clusters_distinct(distance, blobs, labels):
    Z = draw(np.vstack([blobs, np.full(10, distance)]))[:-1]
    assert agreement(Z, labels) == 1
    assert silhouette_score(Z, labels) > 0.5


def test_far_apart_clusters_stay_distinct(rng):
    labels = np.arange(320) % 8
    assert agreement(draw(1000 * rng.normal(size=(8, 10))[labels] + rng.normal(size=(320, 10))), labels) == 1


def test_what_a_mask_hides_is_missing(blobs):
    blobs[17, 4] = 1e9
    with pytest.raises(ValueError, match="1 NaN or infinite value, the first in row 17, column 4"):
        AutoDV().fit(np.ma.masked_greater(blobs, 1e8))
    np.testing.assert_array_equal(draw(np.ma.masked_greater(blobs[20:], 1e8)), draw(blobs[20:]))


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("code", [-99999, -999, 99999])
def test_a_missing_value_code_is_named_with_its_column(code, container, blobs):
    blobs[:9, 6] = code
    with pytest.warns(UserWarning, match=f"Column 6 .* holds {code} in 3.0% of the rows"):
        draw(container(blobs))


def test_a_dominant_column_is_named(blobs):
    blobs[:, 2] *= 1000
    with pytest.warns(UserWarning, match="Column 2 .* of the variance"):
        draw(blobs)


@pytest.mark.filterwarnings("error")
def test_ordinary_data_gets_no_warning(blobs, rng):
    for X in (
        blobs,
        blobs[:, :1],
        blobs > 8,
        rng.poisson(np.exp(rng.normal(-2, 2, size=(200, 80))))[:, :50].clip(0, 20),
    ):
        draw(X)


def test_clusters_far_tighter_than_their_spacing_keep_their_neighbours(labels, rng):
    X = np.eye(10)[labels] + 1e-4 * rng.normal(size=(300, 10))
    assert (AutoDV().fit(X).neighbors_ == cdist(X, X).argsort()[:, 1:11]).mean() > 0.98


def test_a_size_past_the_memory_is_refused_with_the_need():
    with pytest.raises(MemoryError, match=r"needs about [\d,.]+ GB"):
        AutoDV().fit(np.broadcast_to(np.float32(1), (10**9, 50)))


@pytest.mark.filterwarnings("ignore:All rows are the same", "ignore:Column")
@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    arrays(np.float64, st.tuples(st.integers(2, 40), st.integers(1, 5)), elements=st.floats(-1e100, 1e100)),
    st.sampled_from(["euclidean", "cosine"]),
)
def test_any_finite_matrix_gives_a_valid_map(X, metric):
    Z = draw(X, metric=metric)
    _, first, places = np.unique(X, axis=0, return_index=True, return_inverse=True)
    np.testing.assert_array_equal(Z[first][places], Z)
