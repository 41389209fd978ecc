import numpy as np
import pytest
import torch

from autodv_exp.pretraining.gradients import DifferentiableBackend


def dense_forces(Z, targets, weights, springs):
    """Both forces and their sums as written in their docstrings, for autograd."""
    differences = Z[:, None, :] - Z[:, :, None]
    squares = differences.square().sum(0)
    matrix = torch.zeros(2, *squares.shape).scatter_add(2, torch.tensor(targets).long().expand(2, -1, -1), weights)
    w = ((matrix + matrix.mT) / 2 * springs[::2, None, None] / (1 + springs[1::2, None, None] * squares)).sum(0)
    q = 1 / (1 + squares)
    return (w * differences).sum(2), w.sum(1), -(q * q * differences).sum(2), q.sum(1)


def compiled_forces(Z, targets, weights, springs):
    backend = DifferentiableBackend()
    attraction = backend.attraction(Z, backend.put(targets), weights, springs)
    return *attraction, *backend.repulsion(Z, torch.arange(Z.shape[1], dtype=torch.int32))


@pytest.mark.parametrize("dims", [2, 3])
def test_the_compiled_gradients_are_autograds(dims):
    rng = np.random.default_rng(0)
    targets = np.int32((np.arange(60)[:, None] + rng.integers(1, 60, (60, 7))) % 60)
    values = 2 * rng.normal(size=(dims, 60)), rng.random((2, 60, 7)), [1, 0.5, 0.3, 2]
    Z, weights, springs = inputs = [torch.tensor(v, dtype=torch.float32, requires_grad=True) for v in values]
    directions = [torch.tensor(rng.normal(size=size), dtype=torch.float32) for size in [(dims, 60), 60] * 2]
    expected, found = (
        torch.autograd.grad(forces(Z, targets, weights, springs), inputs, directions)
        for forces in (dense_forces, compiled_forces)
    )
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-3)
