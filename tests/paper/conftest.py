import socket

import pytest
import torch

from autodv_exp.paper.data.samples import TaughtGraph
from autodv_exp.paper.graphs.encodings import Encoding
from autodv_exp.paper.graphs.kernels import scaled_distances


@pytest.fixture(autouse=True)
def seeded(own_folders):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        yield


@pytest.fixture
def sample(blobs):
    """Makes a training sample whose target is two of the data's columns."""

    def make(n_rows=61, seed=0, encoding=None):
        X, labels = blobs(n_rows, seed)
        graph = (encoding or Encoding(size=4))(scaled_distances(X))
        return TaughtGraph(
            str(seed), *map(torch.from_numpy, (*graph, X[:, :2].copy(), labels)), setting=5, teacher_nmi=0.5
        )

    return make


@pytest.fixture
def own_port():
    """A loopback socket of the test's own, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held
