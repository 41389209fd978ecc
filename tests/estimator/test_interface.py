import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from autodv_exp import AutoDV
from autodv_exp.metrics.neighbours import nearest, recall


def waived(estimator):
    reason = "it passes rows, not distances, to transform, where the wrong width is reported first"
    return {"check_estimators_nan_inf": reason} if estimator.metric == "precomputed" else {}


@parametrize_with_checks(
    [AutoDV(), AutoDV(metric="cosine"), AutoDV(metric="precomputed")], expected_failed_checks=waived
)
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


def test_a_pipeline_returns_a_data_frame(blobs):
    frame = pd.DataFrame(blobs, index=[f"cell{i}" for i in range(300)]).add_prefix("gene")
    out = make_pipeline(StandardScaler(), AutoDV(3)).set_output(transform="pandas").fit_transform(frame)
    assert list(out.columns) == ["autodv0", "autodv1", "autodv2"]
    assert out.index.equals(frame.index)


def test_importing_the_package_loads_nothing_heavy():
    heavy = {"numba", "safetensors", "torch", "umap", "openTSNE", "wandb"}
    script = f"import sys, autodv_exp; sys.exit(', '.join({heavy} & sys.modules.keys()) or None)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_fit_neither_prints_nor_seeds(blobs, capsys):
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    AutoDV().fit(blobs)
    np.testing.assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"n_components": 51}, "n_components"),
        ({"metric": "chebyshev"}, "euclidean, cosine, correlation, manhattan"),
        ({"device": "tpu"}, "device must be"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"model": "absent.ckpt"}, "no model at absent.ckpt"),
        ({"model": __file__}, "no checkpoint"),
    ],
)
def test_bad_settings_are_named(setting, cause, blobs):
    with pytest.raises((ValueError, FileNotFoundError), match=cause):
        AutoDV(**setting).fit(blobs)


def test_neighbours_are_the_nearest_rows(blobs):
    np.testing.assert_array_equal(AutoDV().fit(blobs).neighbors_, nearest(blobs, 10, np.arange(300)))


def test_the_score_tells_a_map_from_its_shuffle(blobs, rng):
    model = AutoDV().fit(blobs)
    assert model.score(blobs) == pytest.approx(recall(blobs, model.embedding_), abs=0.01)
    assert model.score(blobs) > 0.35
    model.embedding_ = rng.permutation(model.embedding_)
    assert model.score(blobs) < 0.06  # chance is 10 / 299


def test_code_written_for_umap_runs(blobs, labels):
    reducer = AutoDV(n_components=3, metric="l2", random_state=np.random.RandomState(42), n_jobs=-1)
    Z = reducer.fit(blobs, y=labels).embedding_
    np.testing.assert_array_equal(Z, AutoDV(3).fit_transform(blobs, y=labels))
    np.testing.assert_allclose(reducer.inverse_transform(Z), blobs, atol=1e-4)


def test_the_inverse_of_a_map_of_reduced_rows_restores_their_mean(blobs, rng):
    X = blobs @ rng.normal(size=(10, 2100)) + 50 * rng.normal(size=2100)
    model = AutoDV().fit(X)
    np.testing.assert_allclose(model.inverse_transform(model.embedding_), X, atol=1e-2)


def test_the_graph_joins_input_rows_of_a_class_and_copies_to_their_original(blobs, labels):
    graph = AutoDV().fit(np.vstack([blobs, blobs[7]])).graph_
    assert graph.shape == (301, 301)
    assert abs(graph - graph.T).max() < 1e-6
    assert list(graph[[300]].indices) == [7]
    assert graph[:300, :300].toarray()[labels[:, None] == labels].sum() > 0.95 * graph[:300, :300].sum()


def test_anndata_is_mapped_or_told_what_to_call(blobs):
    np.testing.assert_array_equal(AutoDV().fit_transform(AnnData(blobs)), AutoDV().fit_transform(blobs))
    for cells in (AnnData(sparse.csr_matrix(np.abs(blobs).round())), AnnData(shape=(5, 3))):
        with pytest.raises(ValueError, match="explore"):
            AutoDV().fit(cells)
