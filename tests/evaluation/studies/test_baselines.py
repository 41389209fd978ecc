import numpy as np
import pytest
from sklearn.datasets import make_blobs

from autodv_exp.evaluation.studies import baselines, stability
from autodv_exp.evaluation.studies.cases import StudyCase
from autodv_exp.metrics.clustering import nmi
from autodv_exp.peers import pca

TRAINING = baselines.Training(layers=3, width=16, epochs=8, learning_rates=[1e-9, 1e-2])


def subset(seed):
    """Three classes in two columns, among thirty of noise, which an untrained network mixes in."""
    signal, labels = make_blobs(90, centers=[[0, 0], [7, 0], [0, 7]], cluster_std=0.3, random_state=seed)
    X = np.hstack([signal, np.random.default_rng(seed).normal(size=(90, 30))])
    return baselines.TaughtRows(TRAINING.inputs(X), labels, signal, 10)


@pytest.mark.parametrize("kind", [baselines.Autoencoder, baselines.Inductive, baselines.ParametricUmap])
def test_a_baseline_learns_to_map_new_rows_of_its_own_domain(kind):
    weights = baselines.train(kind, TRAINING, [subset(seed) for seed in range(6)], [subset(6)])
    assert weights["learning_rate"] == pytest.approx(1e-2)
    new = subset(7)
    assert nmi(baselines.restore(kind, TRAINING, weights)(new.X), new.labels) > 0.9


def test_sets_of_other_widths_need_the_projection():
    with pytest.raises(ValueError, match="projection"):
        TRAINING.inputs(np.eye(5), columns=32)
    assert baselines.Training(projection=512).inputs(np.eye(5), columns=512).shape == (5, 512)


def test_trained_pca_of_one_subset_is_its_own_pca():
    one = subset(0)
    assert np.abs(one.X @ baselines.principal_axes([one])) == pytest.approx(np.abs(pca(one.X)), abs=1e-3)


def test_a_turned_map_has_moved_but_not_once_aligned():
    case = StudyCase(subset(0).X, None, "blobs", "")
    other, Z = stability.perturbed(case, 0.01), pca(case.X)
    assert np.linalg.norm(other.X - case.X) / np.linalg.norm(case.X) == pytest.approx(0.01, rel=1e-3)
    found = stability.movement(case.X, other.X, Z, -Z)
    assert (found["moved"], found["aligned"]) == pytest.approx((2, 0), abs=1e-5)
