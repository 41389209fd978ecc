"""Rows to the graph that the edge network reads. No feature depends on the rows' scale or rotation."""

from typing import NamedTuple

import numpy as np

from autodv_exp.layout import views
from autodv_exp.layout.kernels.backend import CPU, Array, Backend
from autodv_exp.layout.kernels.edges import ranks_and_shared, squared_distances

COMPONENTS = 24, 112  # the least and most principal components; between them, one for every ten rows
POOL = 32  # neighbours searched in each of the two views
NEAR = 10  # edges to a row's nearest as given
SMOOTH = 22  # further edges to its nearest in the smooth view
HANDFULS = (2, 4, 6, 8, 12, 16, 24, 32)  # one mid-range edge each, to the nearest of so many random rows
EDGE_FEATURES, ROW_FEATURES, SET_FEATURES = 28, 7, 17
PLAIN_FEATURES = 11  # the first edge features, which also shape the edge weights directly


class Graph(NamedTuple):
    """Each row has the same number of edges: near, then smooth, then mid-range."""

    targets: Array  # rows x edges
    edges: Array  # rows x edges x EDGE_FEATURES
    rows: Array  # rows x ROW_FEATURES
    whole: Array  # SET_FEATURES
    starts: Array  # rows x 6 x 8: the views that the first map is mixed from
    smooth: Array  # the rows in the smooth view


def _choose_edges(pool: np.ndarray, smooth_pool: np.ndarray, smooth: np.ndarray) -> np.ndarray:
    n, near = len(pool), pool[:, :NEAR]
    taken = (smooth_pool.T[None] == near.T[:, None]).any(axis=0).T
    fresh = np.argsort(taken, axis=1, kind="stable")[:, : min(SMOOTH, n - 1 - near.shape[1])]
    offsets = np.random.default_rng(0).integers(1, n, (n, sum(HANDFULS)), np.int32)
    drawn = (offsets + np.arange(n, dtype=np.int32)[:, None]) % np.int32(n)
    gaps, ends = squared_distances(smooth, smooth, drawn), np.cumsum(HANDFULS)
    picks = np.stack([a + gaps[:, a:b].argmin(axis=1) for a, b in zip(ends - HANDFULS, ends, strict=True)], axis=1)
    return np.hstack([near, np.take_along_axis(smooth_pool, fresh, 1), np.take_along_axis(drawn, picks, 1)])


def _lengths(view: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Log squared edge lengths against those around both ends and against mid-range edges, and each row's level."""
    view = np.ascontiguousarray(view)
    gaps = squared_distances(view, view, targets)
    gaps /= gaps[:, -len(HANDFULS) :].mean() + np.float32(1e-30)
    gaps += np.float32(1e-6)
    level = np.log(gaps[:, :NEAR].mean(axis=1))
    logs = np.log(gaps)
    return (logs - (level[:, None] + level[targets]) / 2).clip(-4, 6), logs / 3, level


def _variance(view: np.ndarray) -> float:
    return float(np.einsum("ij,ij->", view, view)) / len(view) + views.TINY


def _oddness(components: np.ndarray) -> list[float]:
    """How far the leading components are from Gaussian, in skew, tails and radius, against what chance would give."""
    white = components[:, :12] / (components[:, :12].std(axis=0) + np.float32(views.TINY))
    (n, dims), squares = white.shape, white * white
    skews = (squares * white).mean(axis=0) * np.sqrt(n / 6)
    tails = ((squares * squares).mean(axis=0) - 3) * np.sqrt(n / 24)
    radius = (squares.sum(axis=1).var() / (2 * dims) - 1) * np.sqrt(n / 3)
    return list(np.arcsinh([np.abs(skews).max(), np.abs(skews[:3]).mean(), tails.min(), tails[0], radius]) / 2)


def build(rows: np.ndarray, backend: Backend = CPU) -> Graph:
    """The graph of two or more distinct, centred rows."""
    n = len(rows)
    pool, pool_gaps = backend.neighbours(rows, POOL)
    rows = views.tamed(rows)
    components, variance = views.principal_components(rows, int(np.clip(n / 10, *COMPONENTS)))
    scatter = views.scatter(components, pool[:, :8])
    rough = views.smooth_view(components, scatter)
    smooth = views.smooth_view(components, views.scatter(components, backend.neighbours(rough, 6)[0]))
    smooth_pool, _ = backend.neighbours(smooth, POOL)
    targets = _choose_edges(pool, smooth_pool, smooth)

    counts = [ranks_and_shared(p, targets, absent=2 * POOL) for p in (pool, smooth_pool)]
    local = targets.shape[1] - len(HANDFULS)
    walked = min(local, 24)
    chances = (1 + counts[0][2] + counts[1][2])[:, :walked] ** 2
    seeds = np.zeros((n, 16), np.float32)
    for at, view in ((0, components[:, :8]), (8, views.principal_components(smooth[:, :-1], 8)[0])):
        seeds[:, at : at + view.shape[1]] = view / np.sqrt(_variance(view))
    spread = views.diffused(views.walk(targets[:, :walked], chances), seeds)

    ways = [rows, smooth, spread[1], spread[0], spread[2], components[:, :3], components[:, :10], rough]
    relative, absolute, levels = zip(*(_lengths(view, targets) for view in ways), strict=True)
    ranks = [np.log(c[side]) - 3 for c in counts for side in (0, 1)]
    slot = np.broadcast_to(np.arange(targets.shape[1]), targets.shape)
    wide = (slot >= local).astype(np.float32)
    sphere = _lengths(views.on_sphere(components), targets)
    edges = [*ranks, *(c[2] / 16 for c in counts), wide, (counts[0][0] <= 10).astype(np.float32), *relative]
    edges += [*absolute, *sphere[:2], wide * (slot - local).astype(np.float32) / 4, (slot < NEAR).astype(np.float32)]

    crowds = [np.log1p(np.bincount(p.ravel(), minlength=n) / 8) - 1.5 for p in (pool, smooth_pool)]
    radii = [np.log(np.einsum("ij,ij->i", view, view) / _variance(view) + 0.01) for view in (components, spread[1])]
    row_features = [*crowds, *radii, *((level - level.mean()) / 2 for level in levels[:3])]

    variances = components.var(axis=0) + views.TINY
    shares = variances / (variance + views.TINY)
    agreement = np.sort(1 - scatter.diagonal() / variances)[::-1].clip(0.01, 1)
    growth = np.diff(np.log(pool_gaps[:, [pool.shape[1] // 8, -1]] + 1e-30)).clip(0, 5).mean()
    whole = [np.log(n / 700), 2 * shares[:2].sum() - 1, 2 * shares[:10].sum() - 1, np.log(growth + 0.01) + 1]
    whole += [2 * agreement[:3].mean() - 1.5, np.log(agreement.sum()) - 2, 3 * crowds[0].std() - 1]
    whole += [*(np.log(_variance(view) + 1e-4) / 2 for view in spread), levels[0].mean() / 2, levels[1].mean() / 2]
    whole += _oddness(components)

    starts = np.stack([view[:, at : at + 8] for view in (seeds, spread[1], spread[2]) for at in (0, 8)], axis=1)
    return Graph(
        targets,
        np.moveaxis(np.stack(edges), 0, -1),
        np.stack(row_features, axis=1, dtype=np.float32),
        np.array(whole, np.float32),
        starts,
        smooth,
    )
