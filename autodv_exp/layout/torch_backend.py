"""The heavy steps of a map in torch, for a GPU. They follow `forces` and `neighbours`, and tests hold them equal."""

import numpy as np
import torch
from torch import Tensor

from autodv_exp.layout.backend import Backend
from autodv_exp.layout.forces import OPENING, depth_of

BLOCK_CELLS = 2**27  # distances held at once


class TorchBackend(Backend):
    def __init__(self, device: str) -> None:
        self.device = torch.device(device)

    def put(self, array: np.ndarray) -> Tensor:
        return torch.tensor(np.ascontiguousarray(array), device=self.device)

    def get(self, array: Tensor) -> np.ndarray:
        return array.cpu().numpy()

    def nearest(self, queries: np.ndarray, rows: np.ndarray, k: int) -> np.ndarray:
        """Exact at every size."""
        points = self.put(rows)
        offsets = points.square().sum(1) / -2
        blocks = self.put(queries).split(max(1, BLOCK_CELLS // len(rows)))
        return self.get(torch.cat([torch.addmm(offsets, block, points.T).topk(k).indices for block in blocks]).int())

    def meet(self, edges: Tensor, targets: Tensor, at_source: Tensor, at_target: Tensor) -> tuple[Tensor, Tensor]:
        edges = (at_target.index_select(0, targets.ravel()).view_as(edges) + edges + at_source[:, None]).relu()
        return edges, edges.mean(1)

    def sort_tree(self, Z: Tensor, order: Tensor) -> Tensor:
        for level in range(depth_of(len(order))):
            slots, filled = self._nodes(len(order), level)
            members = order[slots]
            points = Z[:, members]
            axes = (points.amax(2) - points.amin(2)).argmax(0)
            keys = points[axes, torch.arange(len(axes), device=self.device)].masked_fill(~filled, torch.inf)
            order = members.gather(1, keys.argsort(dim=1, stable=True))[filled]
        return order

    def push(self, Z: Tensor, order: Tensor) -> tuple[Tensor, Tensor]:
        """Walks the tree a level at a time, for all pairs of a leaf and a node that are still open."""
        n, depth, points = len(order), depth_of(len(order)), Z[:, order].T
        slots, real = self._nodes(n, depth)
        leaves = points[slots]
        low, high = leaves.amin(1), leaves.amax(1)
        sums = Z.new_zeros(*slots.shape, len(Z) + 1)

        def add(leaf: Tensor, node: Tensor, sources: Tensor, masses: Tensor) -> None:
            step = BLOCK_CELLS // (8 * slots.shape[1] * masses.shape[1])
            for a, b in zip(leaf.split(step), node.split(step), strict=True):
                gaps = leaves[a][:, :, None] - sources[b][:, None]
                q = 1 / (1 + gaps.square().sum(3, keepdim=True))
                weighted = masses[b][:, None, :, None] * q
                sums.index_add_(0, a, torch.cat([weighted * q * gaps, weighted], 3).sum(2))

        leaf = torch.arange(len(leaves), device=self.device)
        node = torch.zeros_like(leaf)
        for level in range(depth + 1):
            if level:
                leaf, node = leaf.repeat(2), torch.cat([2 * node, 2 * node + 1])
            inside, filled = self._nodes(n, level)
            members, masses = points[inside], filled.sum(1, keepdim=True)
            centres = (members * filled[..., None]).sum(1) / masses
            diagonals = (members.amax(1) - members.amin(1)).square().sum(1)
            distances = 1 + torch.maximum(low[leaf] - centres[node], centres[node] - high[leaf]).relu().square().sum(1)
            far = diagonals[node] < OPENING * distances
            add(leaf[far], node[far], centres[:, None], masses)
            leaf, node = leaf[~far], node[~far]
        add(leaf, node, leaves, real)
        result = sums[real][order.argsort()]
        return result[:, :-1].T, result[:, -1]

    def pull(
        self, Z: Tensor, starts: Tensor, targets: Tensor, weights: Tensor, springs: Tensor
    ) -> tuple[Tensor, Tensor]:
        sources = torch.repeat_interleave(starts.diff().long())
        gaps = Z[:, targets] - Z[:, sources]
        stiffness = (springs[::2, None] * weights / (1 + springs[1::2, None] * gaps.square().sum(0))).sum(0)
        force = torch.zeros_like(Z).index_add_(1, sources, stiffness * gaps)
        return force, torch.zeros_like(Z[0]).index_add_(0, sources, stiffness)

    def _nodes(self, n: int, level: int) -> tuple[Tensor, Tensor]:
        """The places in the tree's order that each node of a level holds, padded with its last, and which are real."""
        ends = torch.arange(2**level + 1, device=self.device) * n >> level
        slots = ends[:-1, None] + torch.arange(-(-n >> level), device=self.device)
        return torch.minimum(slots, ends[1:, None] - 1), slots < ends[1:, None]
