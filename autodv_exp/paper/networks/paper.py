"""Eq. 4: a GIN for each Gaussian graph, a transformer over all rows, and an MLP head."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from autodv_exp.paper.graphs.encodings import Encoding
from autodv_exp.paper.networks.base import Architecture, Network
from autodv_exp.paper.networks.gin import DenseGIN, DglGIN, SignNet, dense_layer, edge_weights


class TransformerLayer(nn.Module):
    """Pre-norm self-attention among the rows of each graph. The fused kernel never holds an N x N matrix."""

    def __init__(self, width: int, heads: int, feedforward: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.feedforward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, feedforward), nn.SELU(), nn.Linear(feedforward, width)
        )

    def forward(self, h: Tensor, sizes: list[int]) -> Tensor:
        h = h + self.merge(torch.cat([self._attend(graph) for graph in self.project(h).split(sizes)]))
        return h + self.feedforward(h)

    def _attend(self, projected: Tensor) -> Tensor:
        query, key, value = projected.view(1, len(projected), 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        return scaled_dot_product_attention(query, key, value)[0].transpose(0, 1).flatten(1)


class PaperNetwork(Network):
    """Maps each graph of a batch on its own."""

    def __init__(self, architecture: Architecture, encoding: Encoding, n_components: int = 2) -> None:
        super().__init__(architecture, encoding, n_components)
        shape, graphs = architecture, range(len(encoding.bandwidths))
        joined = shape.gin_width * len(graphs)
        width = shape.width or joined
        if min(shape.gin_layers, shape.gin_width, shape.heads, width) < 1 or width % shape.heads:
            raise ValueError(f"The network needs sizes of 1 or more, and heads that divide its width {width}: {shape}")
        gin = DglGIN if shape.backend == "dgl" else DenseGIN
        self.sign_nets = nn.ModuleList(SignNet(encoding.size) for _ in graphs if encoding.kind == "signnet")
        eps = -1.0 if shape.aggregation == "mean" else 0.0  # a mean would be drowned by the row's own features
        self.gins = nn.ModuleList(gin(encoding.width, shape.gin_width, shape.gin_layers, eps) for _ in graphs)
        self.join = nn.Identity() if width == joined else nn.Linear(joined, width)
        self.layers = nn.ModuleList(
            TransformerLayer(width, shape.heads, shape.feedforward) for _ in range(shape.layers)
        )
        self.head = nn.Sequential(nn.LayerNorm(width), dense_layer(width, width), nn.Linear(width, n_components))

    def forward(self, distances: Sequence[Tensor], encodings: Sequence[Tensor]) -> list[Tensor]:
        sizes = [len(matrix) for matrix in distances]
        distances = [self.encoding.scaled(matrix) for matrix in distances]
        if self.architecture.scale_inputs:
            encodings = [P / P.square().mean(dim=(1, 2), keepdim=True).sqrt().clamp(min=1e-12) for P in encodings]
        features = [self._features(j, P, distances) for j, P in enumerate(torch.cat(list(encodings), dim=1))]
        h = self.join(torch.cat(features, dim=1))
        for layer in self.layers:
            h = layer(h, sizes)
        with torch.autocast(h.device.type, enabled=False):  # bfloat16 would put the points on a coarse grid
            return list(self.head(h.to(encodings[0].dtype)).split(sizes))

    def _features(self, j: int, P: Tensor, distances: Sequence[Tensor]) -> Tensor:
        bandwidth, aggregation = self.encoding.bandwidths[j], self.architecture.aggregation
        weights = [edge_weights(matrix, bandwidth, aggregation) for matrix in distances]
        return self.gins[j](self.sign_nets[j](P, weights) if self.sign_nets else P, weights)
