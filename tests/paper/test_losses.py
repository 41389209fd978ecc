from math import log

import pytest
import torch

from autodv_exp.paper.losses import BCE, KL, MSE, Bregman, Global, Local, Umap
from autodv_exp.paper.module import neighbours, standardised

# Squared distances of the pairs 01, 02 and 12. Each pair counts twice in a loss.
TARGET = torch.tensor([[0.0, 0], [1, 0], [0, 2]]).double()  # 1, 4, 5: similarities 1/2, 1/5, 1/6
PREDICTION = torch.tensor([[0.0, 0], [2, 0], [3, 0]]).double()  # 4, 9, 1: similarities 1/5, 1/10, 1/2
NEAR = torch.tensor([[1, 1, 0], [1, 1, 0], [0, 0, 1]]).bool()  # the pair 01
ERRORS = 0.3**2, 0.1**2, (1 / 3) ** 2
# Normalised over the six ordered pairs, the target is (15, 6, 5) / 52 and the prediction (2, 1, 5) / 16.
KL_BY_HAND = 2 * (15 / 52 * log(30 / 13) + 6 / 52 * log(24 / 13) + 5 / 52 * log(4 / 13))
INVARIANT = [Bregman(), Bregman("entropy"), Bregman("burg"), KL(), Umap(), Local(), Global(), BCE()]


@pytest.mark.parametrize(
    ("loss", "by_hand"),
    [
        (Bregman("square"), 2 * sum(ERRORS)),
        (Bregman("entropy"), 2 * (log(5 / 2) / 2 + log(2) / 5 + log(1 / 3) / 6 - 13 / 15 + 4 / 5)),
        (Bregman("burg"), 2 * (5 / 2 + 2 + 1 / 3 - log(5 / 2 * 2 / 3) - 3)),
        (Bregman("entropy", normalise=True), KL_BY_HAND),  # appendix C: the terms y - x cancel
        (KL(), KL_BY_HAND),
        (Umap(1, 1), 2 * (ERRORS[0] + 0.25 * (ERRORS[1] + ERRORS[2]))),
        (Local(1, 1), 2 * ERRORS[0]),
        (Local(), 2 * (1 / 2.93 - 1 / (1 + 1.93 * 4**0.79)) ** 2),
        (Global(1, 1), 2 * (ERRORS[1] + ERRORS[2])),
        (BCE(1, 1), -2 * (log(0.2) / 2 + log(0.8) / 2 + log(0.1) / 5 + 4 * log(0.9) / 5 + log(0.5))),
        (MSE(), (1 + 9 + 4) / 6),
    ],
)
def test_each_loss_equals_its_value_by_hand(loss, by_hand):
    assert loss(PREDICTION, TARGET, NEAR, 0.25).item() == pytest.approx(by_hand)


@pytest.mark.parametrize("loss", INVARIANT)
@pytest.mark.parametrize("dimensions", [2, 3])
def test_losses_ignore_rotation_reflection_shift_and_row_order(loss, dimensions):
    prediction, target = torch.randn(2, 20, dimensions).double()
    near, order = torch.rand(20, 20) < 0.3, torch.randperm(20)
    rotation = torch.linalg.qr(torch.randn(dimensions, dimensions).double()).Q
    rotation *= torch.tensor([rotation.det().sign(), *[1] * (dimensions - 1)])
    expected = pytest.approx(loss(prediction, target, near, 0.5).item())
    for move in (lambda Z: Z @ rotation, lambda Z: Z.flip(1), lambda Z: Z + 7):
        assert loss(move(prediction), target, near, 0.5).item() == expected
        assert loss(prediction, move(target), near, 0.5).item() == expected
    assert loss(prediction[order], target[order], near[order][:, order], 0.5).item() == expected
    assert loss(2 * prediction, target, near, 0.5).item() != expected


@pytest.mark.parametrize("loss", INVARIANT)
def test_points_on_one_spot_have_finite_gradients(loss):
    prediction = torch.zeros(3, 2, requires_grad=True)
    loss(prediction, TARGET.float(), NEAR).backward()
    assert prediction.grad.isfinite().all()


def test_z_score_is_by_axis_or_shared():
    Z = torch.tensor([[4.0, -7], [6, 7]])
    assert standardised(Z).tolist() == [[-1, -1], [1, 1]]
    torch.testing.assert_close(standardised(Z, shared_scale=True), torch.tensor([[-0.2, -1.4], [0.2, 1.4]]))


def test_neighbours_count_the_row_itself():
    line = torch.tensor([0.0, 1, 3, 7])
    assert neighbours((line[:, None] - line) ** 2, 2).int().tolist() == [
        [1, 1, 0, 0],
        [1, 1, 0, 0],
        [0, 1, 1, 0],
        [0, 0, 1, 1],
    ]
