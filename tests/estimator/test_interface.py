import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.numpy import save_file
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from autodv_exp import AutoDV
from autodv_exp.layout.network import SHIPPED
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
        ({"n_components": 4}, "n_components"),
        ({"metric": "manhattan"}, "euclidean, cosine, precomputed"),
        ({"device": "tpu"}, "device must be"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"model": "absent.ckpt"}, "no model at absent.ckpt"),
        ({"model": __file__}, "not a checkpoint"),
    ],
)
def test_bad_settings_are_named(setting, cause, blobs):
    with pytest.raises((ValueError, FileNotFoundError), match=cause):
        AutoDV(**setting).fit(blobs)


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_missing_gpu_is_no_silent_fallback(blobs):
    with pytest.raises(ValueError, match="no CUDA GPU"):
        AutoDV(device="cuda").fit(blobs)


def test_neighbours_are_the_nearest_rows(blobs):
    np.testing.assert_array_equal(AutoDV().fit(blobs).neighbors_, nearest(blobs, 10, np.arange(300)))


def test_the_score_tells_a_map_from_its_shuffle(blobs, rng):
    model = AutoDV().fit(blobs)
    assert model.score(blobs) == pytest.approx(recall(blobs, model.embedding_), abs=0.01)
    assert model.score(blobs) > 0.35
    model.embedding_ = rng.permutation(model.embedding_)
    assert model.score(blobs) < 0.06  # chance is 10 / 299


class TestNewRows:
    @pytest.fixture
    def placed(self, rng):
        labels = np.arange(700) % 3
        X = 2 * rng.normal(size=(3, 100))[labels] + rng.normal(size=(700, 100))
        return AutoDV().fit(X[:600]), X, labels

    def test_fall_inside_their_clusters(self, placed):
        model, X, labels = placed
        before = model.embedding_.copy()
        centres = np.array([before[labels[:600] == label].mean(axis=0) for label in range(3)])
        new = np.linalg.norm(model.transform(X[600:]) - centres[labels[600:]], axis=1)
        old = np.linalg.norm(before - centres[labels[:600]], axis=1)
        assert new.max() <= old.max()
        assert 0.6 < new.mean() / old.mean() < 1.2
        np.testing.assert_array_equal(model.embedding_, before)

    def test_do_not_depend_on_their_batch(self, placed):
        model, X, _ = placed
        for count in (10, 1):
            np.testing.assert_allclose(model.transform(X[600 : 600 + count]), model.transform(X[600:])[:count], 1e-5)

    def test_that_were_fitted_keep_their_place(self, placed):
        model, X, _ = placed
        np.testing.assert_allclose(model.transform(X[:600]), model.embedding_, atol=1e-5)


class TestSavedMaps:
    @pytest.mark.parametrize("metric", ["euclidean", "cosine"])
    def test_open_whole(self, metric, blobs, tmp_path):
        frame = pd.DataFrame(blobs).add_prefix("größe")
        model = AutoDV(3, metric=metric).fit(frame[:250])
        model.save(tmp_path / "map", extras={"note": "text", "ids": np.array(["a", "b"]), "sizes": np.arange(3)})
        loaded = AutoDV.load(tmp_path / "map")
        assert loaded.get_params() == model.get_params()
        np.testing.assert_equal(loaded.extras_, {"note": "text", "ids": ["a", "b"], "sizes": [0, 1, 2]})
        np.testing.assert_array_equal(loaded.embedding_, model.embedding_)
        np.testing.assert_array_equal(loaded.transform(frame[250:]), model.transform(frame[250:]))

    def test_of_a_later_format_name_both_versions(self, tmp_path):
        save_file({}, tmp_path / "map", {"autodv": json.dumps({"kind": "AutoDV map", "format_version": 99})})
        with pytest.raises(ValueError, match="version 99, and this release reads 1"):
            AutoDV.load(tmp_path / "map")

    def test_that_are_cut_off_or_foreign_say_so(self, blobs, tmp_path):
        AutoDV().fit(blobs).save(tmp_path / "map")
        (tmp_path / "cut").write_bytes((tmp_path / "map").read_bytes()[:-100])
        with pytest.raises(ValueError, match="damaged"):
            AutoDV.load(tmp_path / "cut")
        with pytest.raises(ValueError, match="not an AutoDV map, but an AutoDV layout network"):
            AutoDV.load(SHIPPED)
