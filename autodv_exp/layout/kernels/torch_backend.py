"""The heavy steps of a map in torch, for a GPU. They follow the compiled kernels, and tests hold them equal."""

import numpy as np
import torch
from torch import Tensor

from autodv_exp.layout.kernels import mesh
from autodv_exp.layout.kernels.backend import Backend
from autodv_exp.layout.kernels.repulsion import BEAM, EXACT_POINTS, OPENING
from autodv_exp.layout.kernels.tree import depth_of
from autodv_exp.neighbors.search import EXACT_ROWS, Found, cell_centres, probes_for

BLOCK_CELLS = 2**27  # distances held at once


class TorchBackend(Backend):
    xp = torch

    def __init__(self, device: str) -> None:
        self.device = torch.device(device)

    def put(self, array: np.ndarray) -> Tensor:
        return torch.tensor(np.ascontiguousarray(array), device=self.device)

    def get(self, array: Tensor) -> np.ndarray:
        return array.cpu().numpy()

    def search(self, queries: np.ndarray, rows: np.ndarray, k: int) -> Found:
        if len(rows) <= EXACT_ROWS:
            return self._exact(queries, rows, k)
        centres, points = self.put(cell_centres(rows, self._exact)), self.put(rows)
        asking = points if queries is rows else self.put(queries)
        probes = min(2 * probes_for(len(rows)), len(centres))  # twice the CPU's: products are cheap here
        probed = _nearest(asking, centres, probes)[0]
        homes = (probed if queries is rows else _nearest(points, centres, 1)[0])[:, 0]
        found = torch.full((probed.numel(), k), -1, dtype=torch.int32, device=self.device)
        squares = torch.full(found.shape, torch.inf, device=self.device)
        groups = (
            cells.argsort().split(cells.bincount(minlength=len(centres)).tolist()) for cells in (homes, probed.ravel())
        )
        for centre, members, pairs in zip(centres, *groups, strict=True):
            if len(members) and len(pairs):
                places, values = _nearest(
                    asking[pairs // probes] - centre, points[members] - centre, min(k, len(members))
                )
                found[pairs, : places.shape[1]], squares[pairs, : places.shape[1]] = members[places].int(), values
        squares, places = squares.view(len(asking), -1).topk(k, largest=False)
        found = found.view(len(asking), -1).gather(1, places)
        short = found[:, -1] < 0
        if short.any():
            places, squares[short] = _nearest(asking[short], points, k)
            found[short] = places.int()
        return self.get(found), self.get(squares)

    def _exact(self, queries: np.ndarray, rows: np.ndarray, k: int) -> Found:
        found, squares = _nearest(self.put(queries), self.put(rows), k)
        return self.get(found.int()), self.get(squares)

    def pass_messages(
        self, values: Tensor, weights: Tensor, targets: Tensor, at_source: Tensor, at_target: Tensor
    ) -> tuple[Tensor, Tensor]:
        values = (values.flatten(0, 1) @ weights).view(*targets.shape, -1)
        values = (at_target.index_select(0, targets.ravel()).view_as(values) + values + at_source[:, None]).relu()
        return values, values.mean(1)

    def sort_tree(self, Z: Tensor, order: Tensor) -> Tensor:
        for level in range(depth_of(len(order))):
            positions, filled = self._nodes(len(order), level)
            members = order[positions]
            points = Z[:, members]
            axes = (points.amax(2) - points.amin(2)).argmax(0)
            keys = points[axes, torch.arange(len(axes), device=self.device)].masked_fill(~filled, torch.inf)
            order = members.gather(1, keys.argsort(dim=1, stable=True))[filled]
        return order

    def repulsion(self, Z: Tensor, order: Tensor) -> tuple[Tensor, Tensor]:
        return self._on_mesh(Z) if mesh.suits(*Z.shape) else self._by_tree(Z, order)

    def _on_mesh(self, Z: Tensor) -> tuple[Tensor, Tensor]:
        grid = mesh.Mesh.over(self.get(Z.amin(1)), self.get(Z.amax(1)), Z.shape[1])
        places = (Z - self.put(grid.corner)[:, None]) / float(grid.spacing)
        u, v = places.frac(), 1 - places.frac()
        across, along = torch.stack([v * v / 2, 0.5 + u * v, u * u / 2], 1)
        across_slopes, along_slopes = torch.stack([-v, v - u, u], 1) * (-0.5 / float(grid.spacing))
        rows, columns = places.long()[:, None] + torch.arange(3, device=self.device)[:, None]
        nodes = rows[:, None] * grid.periods[1] + columns
        masses = Z.new_zeros(grid.periods)
        masses.view(-1).index_add_(0, nodes.ravel(), (across[:, None] * along).ravel())
        field = torch.fft.irfft2(torch.fft.rfft2(masses) * self.put(grid.response())).take(nodes)
        pairs = (across_slopes, along), (across, along_slopes), (across, along)
        sums = torch.stack([(a[:, None] * b * field).sum((0, 1)) for a, b in pairs])
        return sums[:2], sums[2].clip(min=1)

    def _by_tree(self, Z: Tensor, order: Tensor) -> tuple[Tensor, Tensor]:
        """Walks the tree a level at a time, for all pairs of a leaf and a node that are still open."""
        (dims, n), points = Z.shape, Z[:, order].T
        depth = depth_of(n) if n > EXACT_POINTS else 0
        positions, real = self._nodes(n, depth)
        leaves = points[positions]
        low, high, (leaf_centres, leaf_spreads) = leaves.amin(1), leaves.amax(1), _moments(leaves, real)
        sums = Z.new_zeros(*positions.shape, dims + 1)

        def add(leaf: Tensor, node: Tensor, sources: Tensor, masses: Tensor, spreads: Tensor) -> None:
            step = max(1, BLOCK_CELLS // (4 * dims * positions.shape[1] * masses.shape[1]))
            for a, b in zip(leaf.split(step), node.split(step), strict=True):
                differences = leaves[a][:, :, None] - sources[b][:, None]
                q = 1 / (1 + spreads[b, None, None, None] + differences.square().sum(3, keepdim=True))
                weighted = masses[b][:, None, :, None] * q
                sums.index_add_(0, a, torch.cat([weighted * q * differences, weighted], 3).sum(2))

        leaf = torch.arange(len(leaves), device=self.device)
        node = torch.zeros_like(leaf)
        for level in range(depth + 1 if depth else 0):
            if level:
                leaf, node = leaf.repeat_interleave(2), torch.stack([2 * node, 2 * node + 1], 1).ravel()
            inside, filled = self._nodes(n, level)
            members = points[inside]
            centres, spreads = _moments(members, filled)
            if dims in (2, 3):
                outside = torch.maximum(low[leaf] - centres[node], centres[node] - high[leaf]).relu()
                diagonals = (members.amax(1) - members.amin(1)).square().sum(1)
                far = diagonals[node] < OPENING * (1 + outside.square().sum(1))
                spreads = torch.zeros_like(spreads)
            else:
                distances = 1 + leaf_spreads[leaf] + (leaf_centres[leaf] - centres[node]).square().sum(1)
                nearness = ((1 + spreads[node]) / distances).masked_fill(node == leaf >> (depth - level), torch.inf)
                far = (-nearness).view(len(leaves), -1).argsort(dim=1, stable=True).argsort(1).ravel() >= BEAM
            add(leaf[far], node[far], centres[:, None], filled.sum(1, keepdim=True), spreads)
            leaf, node = leaf[~far], node[~far]
        add(leaf, node, leaves, real, torch.zeros_like(leaf_spreads))
        result = sums[real][order.argsort()]
        return result[:, :-1].T, result[:, -1]

    def attraction(self, Z: Tensor, targets: Tensor, weights: Tensor, springs: Tensor) -> tuple[Tensor, Tensor]:
        differences, (strengths, fades) = Z[:, targets] - Z[..., None], springs.view(2, 2).T[..., None, None]
        w = (strengths * weights / (1 + fades * differences.square().sum(0))).sum(0) / 2
        pulls, ends = w * differences, targets.ravel()
        return pulls.sum(2).index_add_(1, ends, -pulls.flatten(1)), w.sum(1).index_add_(0, ends, w.ravel())

    def _nodes(self, n: int, level: int) -> tuple[Tensor, Tensor]:
        """The places in the tree's order that each node of a level holds, padded with its last, and which are real."""
        ends = torch.arange(2**level + 1, device=self.device) * n >> level
        positions = ends[:-1, None] + torch.arange(-(-n >> level), device=self.device)
        return torch.minimum(positions, ends[1:, None] - 1), positions < ends[1:, None]


def _nearest(queries: Tensor, rows: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """Each query's k nearest rows and their squared distances. Products in float32 would lose the small ones."""
    rows = rows.double()
    lengths, found, squares = rows.square().sum(1), [], []
    for block in queries.split(max(1, BLOCK_CELLS // (2 * len(rows)))):
        values, places = torch.addmm(lengths, block.double(), rows.T, alpha=-2).topk(k, largest=False)
        found.append(places)
        squares.append((values + block.double().square().sum(1, keepdim=True)).relu().float())
    return torch.cat(found), torch.cat(squares)


def _moments(members: Tensor, filled: Tensor) -> tuple[Tensor, Tensor]:
    """Each node's centre of mass, and the mean squared distance of its points from there."""
    shares = filled / filled.sum(1, keepdim=True)
    centres = (members * shares[..., None]).sum(1)
    return centres, ((members - centres[:, None]).square().sum(2) * shares).sum(1)
