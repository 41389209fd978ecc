"""GIN on complete weighted graphs, as one matrix product or through DGL."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor, nn

from autodv_exp.paper.graphs.kernels import SMALLEST_EXPONENT


def edge_weights(distances: Tensor, bandwidth: float, aggregation: str) -> Tensor:
    """Eq. 2's S for the sum. Otherwise each row is divided by its degree, which for the mean leaves out the diagonal.

    On a wide graph the plain sum S h is nearly one large vector for all rows, which drowns what tells them apart.
    """
    S = (distances * (-1 / bandwidth)).clamp_(min=SMALLEST_EXPONENT).exp_()
    if aggregation == "mean":
        S.fill_diagonal_(0)
    if aggregation != "sum":
        S /= S.sum(dim=1, keepdim=True).clamp_(min=torch.finfo(S.dtype).tiny)
    return S


def dense_layer(n_in: int, n_out: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(n_in, n_out), nn.LayerNorm(n_out), nn.SELU())


class DenseGIN(nn.Module):
    """Layers of h <- MLP((1 + eps) h + S h). The rows of several graphs follow each other in h."""

    def __init__(self, n_in: int, width: int, layers: int, eps: float = 0.0) -> None:
        super().__init__()
        self.eps = nn.Parameter(torch.full((layers,), eps))
        self.mlps = nn.ModuleList(
            nn.Sequential(dense_layer(width if layer else n_in, width), dense_layer(width, width))
            for layer in range(layers)
        )
        for module in self.mlps.modules():
            if isinstance(module, nn.Linear):  # so that a deep GIN starts out keeping the encoding's geometry
                nn.init.orthogonal_(module.weight)
                nn.init.zeros_(module.bias)

    def forward(self, h: Tensor, weights: Sequence[Tensor]) -> Tensor:
        graph = self.connect(weights)
        for eps, mlp in zip(self.eps, self.mlps, strict=True):
            h = mlp(eps * h + self.gather(h, graph))
        return h

    def connect(self, weights: Sequence[Tensor]) -> Any:
        """The graphs in the form that `gather` takes."""
        return weights

    def gather(self, h: Tensor, graph: Any) -> Tensor:
        """h + S h."""
        parts = h.split([len(S) for S in graph])
        return h + torch.cat([S @ part.flatten(1) for S, part in zip(graph, parts, strict=True)]).view_as(h)


class DglGIN(DenseGIN):
    """The same function of the same weights, with messages passed by DGL's GINConv."""

    def __init__(self, n_in: int, width: int, layers: int, eps: float = 0.0) -> None:
        super().__init__(n_in, width, layers, eps)
        os.environ.setdefault("DGLBACKEND", "pytorch")
        if not find_spec("dgl"):
            raise ValueError(
                "backend: dgl needs DGL 1.1.3, which has wheels only for Python 3.11 on Linux and macOS. "
                "backend: dense computes the same, and shares its checkpoints."
            )
        from dgl.nn import GINConv

        self.convolve = GINConv(aggregator_type="sum")
        del self.convolve.eps  # as a buffer it would be saved, and checkpoints serve both back ends
        self.convolve.eps = 0.0

    def connect(self, weights: Sequence[Tensor]) -> Any:
        import dgl

        nodes = [torch.arange(len(S), device=S.device) for S in weights]
        graphs = [dgl.graph((ids.repeat(len(ids)), ids.repeat_interleave(len(ids)))) for ids in nodes]
        return dgl.batch(graphs), torch.cat([S.flatten() for S in weights])

    def gather(self, h: Tensor, graph: Any) -> Tensor:
        edges, weights = graph
        with torch.autocast(h.device.type, enabled=False):
            return self.convolve(edges, h.to(weights.dtype), edge_weight=weights)


class SignNet(nn.Module):
    """Features of eigenvectors that ignore their signs: rho([phi(v) + phi(-v) for each v]), phi being a GIN."""

    WIDTH = 8

    def __init__(self, size: int) -> None:
        super().__init__()
        self.phi = DenseGIN(1, self.WIDTH, layers=2)
        self.rho = nn.Sequential(dense_layer(size * self.WIDTH, size), nn.Linear(size, size))

    def forward(self, P: Tensor, weights: Sequence[Tensor]) -> Tensor:
        vectors = P[:, :, None]
        return self.rho((self.phi(vectors, weights) + self.phi(-vectors, weights)).flatten(1))
