"""Rows to the graph that the edge network reads. No feature depends on the rows' scale or rotation."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from autodv_exp._utils.pca import principal_components
from autodv_exp._utils.threads import at_once
from autodv_exp.layout import views
from autodv_exp.layout.kernels.backend import CPU, Array, Backend
from autodv_exp.layout.kernels.edges import ranks_and_shared
from autodv_exp.neighbors.distances import squared_distances
from autodv_exp.neighbors.search import Found

COMPONENTS = 24, 112  # the least and most principal components; between them, one for every ten rows
POOL = 32  # neighbours searched in each of the two views
NEAR = 10  # edges to a row's nearest as given
SMOOTH = 22  # further edges to its nearest in the smooth view
MID_RANGE_SAMPLES = (2, 4, 6, 8, 12, 16, 24, 32)  # one mid-range edge each, to the nearest of so many random rows
VIEWS = ("given", "smooth", "diffused_8", "diffused_2", "diffused_32", "top_3", "top_10", "half_smooth")
EDGE_FEATURES = (
    *("rank", "rank_back", "smooth_rank", "smooth_rank_back", "shared", "smooth_shared", "is_mid_range", "is_top_ten"),
    *(f"{view}_local_length" for view in VIEWS),
    *(f"{view}_length" for view in VIEWS),
    *("cosine_local_length", "cosine_length", "mid_range_slot", "is_near"),
    *("strongly_connected", "weakly_connected"),
)
SHORTEST = -13.8  # log squared length, against mid-range edges: the network has seen none shorter
TIGHTEST = 0.01  # a cluster's least spread in the initial map, as a share of the whole
LOOSE = 3.5  # in the same terms, how much shorter the edges in loose clusters are than in one piece
LINKS = (44, 36, 28, 20, 13, 5)  # the neighbours, of both pools' 64, that a link's ends share at each level
ROW_FEATURES, SET_FEATURES = 7 + len(LINKS), 17
MEAN_LENGTHS, SHORTEST_MEAN = slice(10, 12), -3.5  # among the set features


class Graph(NamedTuple):
    """Each row has the same number of edges: near, then smooth, then mid-range."""

    targets: Array  # rows x edges
    edges: Array  # rows x edges x EDGE_FEATURES
    rows: Array  # rows x ROW_FEATURES
    whole: Array  # SET_FEATURES
    initial_views: np.ndarray  # rows x 6 x 8: the leading components, as given and smooth, after 0, 8 and 32 steps
    smooth: np.ndarray  # the rows in the smooth view
    pool: Found  # each row's POOL nearest as given

    @property
    def local(self) -> np.ndarray:
        """The targets of the near and smooth edges, along which rows attract. The mid-range ones only give scale."""
        return self.targets[:, : -len(MID_RANGE_SAMPLES)]

    @property
    def log_rows(self) -> float:
        return self.whole[0]

    @property
    def flatness(self) -> float:
        """The first two components' share of the variance, from -1 to 1."""
        return self.whole[1]

    def within_training(self) -> "Graph":
        """With the mean edge lengths raised to the least that is common in training: a long, thin curve has shorter."""
        whole = self.whole.copy()
        whole[MEAN_LENGTHS] = whole[MEAN_LENGTHS].clip(min=SHORTEST_MEAN)
        return self._replace(whole=whole)

    def on(self, backend: Backend) -> "Graph":
        """With what the edge network reads on the backend's device."""
        return self._replace(
            **{name: backend.put(getattr(self, name)) for name in ("targets", "edges", "rows", "whole")}
        )


def _choose_edges(pool: np.ndarray, smooth_pool: np.ndarray, smooth: np.ndarray) -> np.ndarray:
    n, near = len(pool), pool[:, :NEAR]
    taken = (smooth_pool.T[None] == near.T[:, None]).any(axis=0).T
    fresh = np.argsort(taken, axis=1, kind="stable")[:, : min(SMOOTH, n - 1 - near.shape[1])]
    offsets = np.random.default_rng(0).integers(1, n, (n, sum(MID_RANGE_SAMPLES)), np.int32)
    drawn = (offsets + np.arange(n, dtype=np.int32)[:, None]) % np.int32(n)
    squares, ends = squared_distances(smooth, smooth, drawn), np.cumsum(MID_RANGE_SAMPLES)
    picks = np.stack(
        [a + squares[:, a:b].argmin(axis=1) for a, b in zip(ends - MID_RANGE_SAMPLES, ends, strict=True)], axis=1
    )
    return np.hstack([near, np.take_along_axis(smooth_pool, fresh, 1), np.take_along_axis(drawn, picks, 1)])


def _lengths(view: np.ndarray, targets: np.ndarray, shift: float = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Log squared edge lengths against those around both ends and against mid-range edges, and each row's scale.

    The last two are raised by `shift`, as far as that leaves an edge shorter than a mid-range one.
    """
    squares = squared_distances(view, view, targets)
    squares /= squares[:, -len(MID_RANGE_SAMPLES) :].mean() + np.float32(1e-30)
    squares += np.float32(1e-12)
    scale = np.log(squares[:, :NEAR].mean(axis=1))
    logs = np.log(squares)
    local = (logs - (scale[:, None] + scale.take(targets)) / 2).clip(-4, 6)
    if shift:
        logs, scale = (np.maximum(values, (values + np.float32(shift)).clip(max=0)) for values in (logs, scale))
    return local, logs.clip(SHORTEST) / 3, scale.clip(SHORTEST)


def _excess_tightness(rows: np.ndarray, targets: np.ndarray, expansion: float) -> float:
    """How much shorter near edges are, as a logarithm, than in loose clusters of the same intrinsic dimension.

    The network would draw tighter clusters as dots. `expansion` is the gain in log squared length from the 5th to the
    32nd neighbour, which tells how short the edges of one connected piece would be.
    """
    in_one_piece = -expansion * np.log(len(rows)) / np.log(POOL / 5)
    return max(0.0, in_one_piece - LOOSE - float(np.median(_lengths(rows, targets)[2])))


def _variance(view: np.ndarray) -> float:
    return float(np.einsum("ij,ij->", view, view)) / len(view) + views.TINY


def _non_gaussianity(components: np.ndarray) -> list[float]:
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
    pool, pool_squares = backend.neighbours(rows, POOL)
    rows = views.outliers_clipped(rows)
    components, variance = principal_components(rows, int(np.clip(n / 10, *COMPONENTS)))
    scatter = views.scatter(components, pool[:, :8])
    half_smooth = views.smooth_view(components, scatter)
    smooth = views.smooth_view(components, views.scatter(components, backend.neighbours(half_smooth, 6)[0]))
    smooth_pool, _ = backend.neighbours(smooth, POOL)
    targets = _choose_edges(pool, smooth_pool, smooth)
    edges = _neighbour_features(pool, smooth_pool, targets)

    walked = min(targets.shape[1] - len(MID_RANGE_SAMPLES), 24)
    shared = 16 * (edges["shared"] + edges["smooth_shared"])[:, :walked]
    overlap = (1 + shared) ** 2
    mutual = np.minimum(edges["rank_back"], edges["smooth_rank_back"])[:, :walked] < np.log(POOL + 1) - 3
    leading = np.zeros((n, 16), np.float32)
    for at, view in ((0, components[:, :8]), (8, principal_components(smooth[:, :-1], 8)[0])):
        leading[:, at : at + view.shape[1]] = view / np.sqrt(_variance(view))
    parts, diffused = at_once(
        lambda: _connected_parts(targets[:, :walked], shared * mutual),
        lambda: views.diffused(views.walk(targets[:, :walked], overlap), leading),
    )
    joined = (parts.take(targets, axis=1) == parts[..., None]).reshape(2, -1, *targets.shape)
    edges["strongly_connected"], edges["weakly_connected"] = 2 * joined.mean(axis=1, dtype=np.float32) - 1
    part_sizes = [np.log(np.bincount(level)[level] / n) / 3 + 0.5 for level in parts]

    by_name = {"given": rows, "smooth": smooth, "half_smooth": half_smooth, "cosine": views.on_sphere(components)}
    by_name |= {f"diffused_{steps}": view for steps, view in diffused.items()}
    by_name |= {f"top_{count}": components[:, :count] for count in (3, 10)}
    expansion = np.diff(np.log(pool_squares[:, [pool.shape[1] // 8, -1]] + 1e-30)).clip(0, 5).mean()
    scales, shift = {}, _excess_tightness(rows, targets, float(expansion))
    lengths = at_once(*(partial(_lengths, view, targets, shift) for view in by_name.values()))
    for name, of_view in zip(by_name, lengths, strict=True):
        edges[f"{name}_local_length"], edges[f"{name}_length"], scales[name] = of_view

    hubness = [np.log1p(np.bincount(p.ravel(), minlength=n) / 8) - 1.5 for p in (pool, smooth_pool)]
    radii = [np.log(np.einsum("ij,ij->i", view, view) / _variance(view) + 0.01) for view in (components, diffused[8])]
    sparseness = [(scales[name] - scales[name].mean()) / 2 for name in ("given", "smooth", "diffused_8")]

    variances = components.var(axis=0) + views.TINY
    shares = variances / (variance + views.TINY)
    agreement = np.sort(1 - scatter.diagonal() / variances)[::-1].clip(0.01, 1)  # of neighbours, in each component
    whole = [np.log(n / 700), 2 * shares[:2].sum() - 1, 2 * shares[:10].sum() - 1, np.log(expansion + 0.01) + 1]
    whole += [2 * agreement[:3].mean() - 1.5, np.log(agreement.sum()) - 2, 3 * hubness[0].std() - 1]
    whole += [np.log(_variance(view) + 1e-4) / 2 for view in diffused.values()]
    whole += [scales["given"].mean() / 2, scales["smooth"].mean() / 2, *_non_gaussianity(components)]

    return Graph(
        targets,
        np.moveaxis(np.stack([edges[name] for name in EDGE_FEATURES]), 0, -1),
        np.stack([*hubness, *radii, *sparseness, *part_sizes], axis=1, dtype=np.float32),
        np.array(whole, np.float32),
        np.hstack([_opened(leading, diffused[8]), diffused[8], diffused[32]]).reshape(n, 6, 8),
        smooth,
        (pool, pool_squares),
    )


def _opened(leading: np.ndarray, smoothed: np.ndarray) -> np.ndarray:
    """The components, with very tight clusters widened: the first layers would shrink them past float32's reach."""
    detail = leading - smoothed
    return leading + detail * max(0, TIGHTEST / (float(detail.std()) + views.TINY) - 1)


def _connected_parts(targets: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """Levels x rows: each row's connected component, as ever weaker links are let in. A row's best edge always counts.

    Two ends of a trajectory are as far apart as two islands, but only they are joined by a chain of links.
    """
    n, shared = len(targets), shared.copy()
    shared[np.arange(n), shared.argmax(axis=1)] = 2 * POOL
    levels, parts, count = [], np.arange(n), n
    for fewest in LINKS:
        ends = parts.take(targets)
        new = np.flatnonzero((shared >= fewest) & (ends != parts[:, None]))
        links = sparse.coo_array((np.ones(len(new)), (parts[new // ends.shape[1]], ends.take(new))), (count, count))
        count, merged = connected_components(links, directed=False)
        levels.append(parts := merged[parts])
    return np.stack(levels)


def _neighbour_features(pool: np.ndarray, smooth_pool: np.ndarray, targets: np.ndarray) -> dict[str, np.ndarray]:
    """The edge features that come from ranks, shared neighbours, and the kind of the edge."""
    features = {}
    for prefix, own in (("smooth_", smooth_pool), ("", pool)):
        rank, rank_back, shared = ranks_and_shared(own, targets, absent=2 * POOL)
        features[f"{prefix}rank"], features[f"{prefix}rank_back"] = np.log(rank) - 3, np.log(rank_back) - 3
        features[f"{prefix}shared"] = shared / 16
    slot = np.broadcast_to(np.arange(targets.shape[1], dtype=np.float32), targets.shape)
    past_local = slot - (targets.shape[1] - len(MID_RANGE_SAMPLES))
    kinds = {"is_top_ten": rank <= 10, "is_near": slot < NEAR, "is_mid_range": past_local >= 0}
    features |= {name: is_so.astype(np.float32) for name, is_so in kinds.items()}
    return features | {"mid_range_slot": past_local.clip(0) / 4}
