import numpy as np
import pytest
import torch

from autodv_exp.layout.network import shipped
from autodv_exp.pretraining import rewards, validation
from autodv_exp.pretraining.cases import Case, Mixture
from autodv_exp.pretraining.prior import OUTLIER

SQUARE = np.random.default_rng(0).random((500, 2), np.float32)
CUT = SQUARE + np.float32([1, 0]) * (SQUARE[:, :1] > 0.5)
ONE_PIECE = np.zeros(500, int)


def scores(case, Z):
    return {
        name: v.item() for name, v in rewards.Scorer(case, np.random.default_rng(0)).scores(torch.tensor(Z)).items()
    }


def test_the_differentiable_scores_follow_the_reported_ones():
    case = Mixture({}).case("sklearn_digits", (600, 600), np.random.default_rng(0))
    Z = shipped().embed(case.X, 2).embedding
    estimated = scores(case, Z)
    for name, reported in validation.measure(case, Z).items():
        assert estimated[name] == pytest.approx(reported, abs=0.06), name


@pytest.mark.parametrize(
    ("kind", "score"), [("noise", "false_clusters"), ("continuum", "false_gap"), ("continuum", "tears")]
)
def test_a_cut_through_one_piece_costs(kind, score):
    case = Case("square", kind, SQUARE, ONE_PIECE, SQUARE)
    assert scores(case, CUT)[score] > scores(case, SQUARE)[score] + 0.1


def test_flinging_outliers_far_out_hides_no_gap_and_costs():
    case = Case("square", "continuum", SQUARE, np.r_[OUTLIER, ONE_PIECE[1:]])
    near, far = (scores(case, np.vstack([np.float32([[-distance, 0]]), CUT[1:]])) for distance in (0.12, 5))
    assert far["false_gap"] == pytest.approx(near["false_gap"], abs=0.01)
    assert far["outliers_apart"] < 0 < near["outliers_apart"]


def test_an_island_pays_only_where_it_stands_clear():
    case = Case("halves", "continuum", CUT, (SQUARE[:, 0] > 0.5).astype(int))
    assert scores(case, CUT)["true_gap"] > 0.25
    assert scores(case, SQUARE)["true_gap"] < 0.15
