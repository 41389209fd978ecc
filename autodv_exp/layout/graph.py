"""Rows to the graph that the edge network reads. No feature depends on the rows' scale or rotation.

Each feature is shifted and scaled to lie within a few units of 0 on the training cases, which is all that the plain
numbers in its formula are for. The names below give the order in which the weights read the features.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from autodv_exp._utils.pca import principal_components
from autodv_exp._utils.threads import at_once
from autodv_exp.layout import statistics, views
from autodv_exp.layout.kernels.backend import CPU, Array, Backend
from autodv_exp.layout.kernels.edges import ranks_and_shared
from autodv_exp.neighbors.distances import squared_distances
from autodv_exp.neighbors.search import Found

COMPONENTS, ROWS_A_COMPONENT = (24, 112), 10  # at least and at most. With fewer rows to each, their scatter is noise
POOL = 32  # neighbours searched in each of the two views, about t-SNE's perplexity
ROWS_A_NEIGHBOUR = 3  # few rows get a smaller pool, or all would share their neighbours and pass for one class
LEAST_POOL = 20  # with fewer, small validation cases lose NMI
NEAR = 10  # edges to a row's nearest as given, which recall counts. Its nearest in the smooth view make up the pool
MID_RANGE_SAMPLES = (2, 4, 6, 8, 12, 16, 24, 32)  # one mid-range edge each, to the nearest of so many random rows
MID_RANGE = slice(-len(MID_RANGE_SAMPLES), None)  # their slots
ABSENT = 2 * POOL  # the rank of a row that is not in a pool
SURROUNDING = 8, 6  # the neighbours that the two passes of smoothing walk along: few, so as to stay in a small class
WALKED = 24  # the edges that diffusion and links follow; the last smooth ones cross classes most often
LEADING = 8  # components of each view that are diffused, and that the initial map is made of
LINKS = (44, 36, 28, 20, 13, 5)  # the neighbours, of both pools' 64, that a link's ends share, from few links to all
SHORTEST = -13.8  # log squared length, against mid-range edges: the network has seen none shorter
SHORTEST_MEAN = -3.5  # the same for the features of the mean length. Only a long, thin curve has shorter ones
LOOSE = 3.5  # in the same terms, how much shorter the edges in loose clusters are than in one piece
TIGHTEST = 0.01  # a cluster's least spread in the initial map, as a share of the whole

VIEWS = ("given", "smooth", "diffused_8", "diffused_2", "diffused_32", "top_3", "top_10", "half_smooth")
EDGE_FEATURES = (
    *("rank", "rank_back", "smooth_rank", "smooth_rank_back", "shared", "smooth_shared", "is_mid_range", "is_top_ten"),
    *(f"{view}_local_length" for view in VIEWS),
    *(f"{view}_length" for view in VIEWS),
    *("cosine_local_length", "cosine_length", "mid_range_slot", "is_near"),
    *("strongly_connected", "weakly_connected"),
)
ROW_FEATURES = (
    *("hubness", "smooth_hubness", "radius", "diffused_radius"),
    *("given_sparseness", "smooth_sparseness", "diffused_8_sparseness"),
    *(f"part_size_{fewest}" for fewest in LINKS),
)
SET_FEATURES = (
    *("log_rows", "flatness", "top_10_share", "expansion", "leading_agreement", "total_agreement", "hubness_spread"),
    *("diffused_2_variance", "diffused_8_variance", "diffused_32_variance", "given_mean_length", "smooth_mean_length"),
    *("largest_skew", "leading_skew", "lightest_tails", "leading_tails", "radius_spread"),
)
# Their logarithmic shares in the initial map. Views that are not smoothed or diffused keep the overall shape best.
INITIAL_VIEWS = {"given": 0.6, "smooth": -1, "given_8": 0.5, "smooth_8": -1, "given_32": -0.2, "smooth_32": -1}

Features = dict[str, np.ndarray]


class Graph(NamedTuple):
    """Each row has the same number of edges: near, then smooth, then mid-range."""

    targets: Array  # rows x edges
    edges: Array  # rows x edges x EDGE_FEATURES
    rows: Array  # rows x ROW_FEATURES
    whole: Array  # SET_FEATURES
    initial_views: np.ndarray  # rows x columns: the INITIAL_VIEWS side by side, each at its share
    smooth: np.ndarray  # the rows in the smooth view
    pool: Found  # each row's POOL nearest as given

    @property
    def local(self) -> np.ndarray:
        """The targets of the near and smooth edges, along which rows attract. The mid-range ones only give scale."""
        return self.targets[:, : MID_RANGE.start]

    def of_whole(self, name: str) -> float:
        return self.whole[SET_FEATURES.index(name)]

    def on(self, backend: Backend) -> "Graph":
        """With what the edge network reads on the backend's device."""
        return self._replace(
            **{name: backend.put(getattr(self, name)) for name in ("targets", "edges", "rows", "whole")}
        )


def build(rows: np.ndarray, backend: Backend = CPU) -> Graph:
    """The graph of two or more distinct, centred rows."""
    n = len(rows)
    pool, pool_squares = backend.neighbours(rows, int(np.clip(n / ROWS_A_NEIGHBOUR, LEAST_POOL, POOL)))
    rows = views.outliers_clipped(rows)
    components, variance = principal_components(rows, int(np.clip(n / ROWS_A_COMPONENT, *COMPONENTS)))
    scatter = views.scatter(components, pool[:, : SURROUNDING[0]])
    half_smooth = views.smooth_view(components, scatter)
    surrounding = backend.neighbours(half_smooth, SURROUNDING[1])[0]
    smooth = views.smooth_view(components, views.scatter(components, surrounding))
    smooth_pool, _ = backend.neighbours(smooth, pool.shape[1])
    targets = _choose_edges(pool, smooth_pool, smooth)
    of_edges = _neighbour_features(pool, smooth_pool, targets)

    walked = targets[:, : MID_RANGE.start][:, :WALKED]
    shared = POOL / 2 * (of_edges["shared"] + of_edges["smooth_shared"])[:, : walked.shape[1]]
    mutual = np.minimum(of_edges["rank_back"], of_edges["smooth_rank_back"])[:, : walked.shape[1]] < _log_rank(POOL + 1)
    leading = np.hstack([_leading(components), _leading(principal_components(smooth[:, :-1], LEADING)[0])])
    parts, diffused = at_once(
        lambda: statistics.connected_parts(walked, shared * mutual, LINKS),
        lambda: views.diffused(views.walk(walked, (1 + shared) ** 2), leading),
    )
    joined = (parts.take(targets, axis=1) == parts[..., None]).reshape(2, -1, *targets.shape)
    of_edges["strongly_connected"], of_edges["weakly_connected"] = 2 * joined.mean(axis=1, dtype=np.float32) - 1

    by_name = {"given": rows, "smooth": smooth, "half_smooth": half_smooth, "cosine": views.on_sphere(components)}
    by_name |= {f"diffused_{steps}": view for steps, view in diffused.items()}
    by_name |= {f"top_{count}": components[:, :count] for count in (3, 10)}
    fifth_and_last = pool_squares[:, [pool.shape[1] // 8, -1]]
    expansion = np.diff(np.log(fifth_and_last + 1e-30)).clip(0, 5).mean()  # the lower, the more dimensions
    scales, shift = {}, _excess_tightness(rows, targets, float(expansion))
    lengths = at_once(*(partial(_lengths, view, targets, shift) for view in by_name.values()))
    for name, of_view in zip(by_name, lengths, strict=True):
        of_edges[f"{name}_local_length"], of_edges[f"{name}_length"], scales[name] = of_view

    of_rows = {
        "hubness": _hubness(pool),
        "smooth_hubness": _hubness(smooth_pool),
        "radius": statistics.log_radii(components),
        "diffused_radius": statistics.log_radii(diffused[8]),
        **{f"{name}_sparseness": (scale - scale.mean()) / 2 for name, scale in scales.items()},
        **{f"part_size_{k}": np.log(np.bincount(p)[p] / n) / 3 + 0.5 for k, p in zip(LINKS, parts, strict=True)},
    }
    of_whole = {
        "log_rows": np.log(n / 700),
        "expansion": np.log(expansion + 0.01) + 1,
        "hubness_spread": 3 * of_rows["hubness"].std() - 1,
        **{f"diffused_{k}_variance": np.log(statistics.variance(view) + 1e-4) / 2 for k, view in diffused.items()},
        **{f"{name}_mean_length": max(scale.mean() / 2, SHORTEST_MEAN) for name, scale in scales.items()},
        **statistics.spectrum(components, variance, scatter),
        **statistics.non_gaussianity(components),
    }
    return Graph(
        targets,
        np.moveaxis(np.stack([of_edges[name] for name in EDGE_FEATURES]), 0, -1),
        np.stack([of_rows[name] for name in ROW_FEATURES], axis=1, dtype=np.float32),
        np.array([of_whole[name] for name in SET_FEATURES], np.float32),
        _initial_views(leading, diffused),
        smooth,
        (pool, pool_squares),
    )


def _choose_edges(pool: np.ndarray, smooth_pool: np.ndarray, smooth: np.ndarray) -> np.ndarray:
    n, near = len(pool), pool[:, :NEAR]
    taken = (smooth_pool.T[None] == near.T[:, None]).any(axis=0).T
    fresh = np.argsort(taken, axis=1, kind="stable")[:, : pool.shape[1] - near.shape[1]]
    offsets = np.random.default_rng(0).integers(1, n, (n, sum(MID_RANGE_SAMPLES)), np.int32)
    drawn = (offsets + np.arange(n, dtype=np.int32)[:, None]) % np.int32(n)
    squares, ends = squared_distances(smooth, smooth, drawn), np.cumsum(MID_RANGE_SAMPLES)
    picks = np.stack(
        [a + squares[:, a:b].argmin(axis=1) for a, b in zip(ends - MID_RANGE_SAMPLES, ends, strict=True)], axis=1
    )
    return np.hstack([near, np.take_along_axis(smooth_pool, fresh, 1), np.take_along_axis(drawn, picks, 1)])


def _neighbour_features(pool: np.ndarray, smooth_pool: np.ndarray, targets: np.ndarray) -> Features:
    """The edge features that come from ranks, shared neighbours, and the kind of the edge."""
    features = {}
    for prefix, own in (("smooth_", smooth_pool), ("", pool)):
        rank, rank_back, shared = ranks_and_shared(own, targets, ABSENT)
        features[f"{prefix}rank"], features[f"{prefix}rank_back"] = _log_rank(rank), _log_rank(rank_back)
        features[f"{prefix}shared"] = shared / (POOL / 2)
    slot = np.broadcast_to(np.arange(targets.shape[1], dtype=np.float32), targets.shape)
    past_local = slot - (targets.shape[1] - len(MID_RANGE_SAMPLES))
    kinds = {"is_top_ten": rank <= NEAR, "is_near": slot < NEAR, "is_mid_range": past_local >= 0}
    features |= {name: is_so.astype(np.float32) for name, is_so in kinds.items()}
    return features | {"mid_range_slot": past_local.clip(0) / 4}


def _log_rank(rank: Array) -> Array:
    return np.log(rank) - 3


def _hubness(pool: np.ndarray) -> np.ndarray:
    """From how many pools each row is in."""
    return np.log1p(np.bincount(pool.ravel(), minlength=len(pool)) / 8) - 1.5


def _lengths(view: np.ndarray, targets: np.ndarray, shift: float = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Log squared edge lengths against those around both ends and against mid-range edges, and each row's scale.

    The last two are raised by `shift`, as far as that leaves an edge shorter than a mid-range one.
    """
    squares = squared_distances(view, view, targets)
    squares /= squares[:, MID_RANGE].mean() + np.float32(1e-30)
    squares += np.float32(views.TINY)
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
    _, _, scales = _lengths(rows, targets)
    return max(0.0, in_one_piece - LOOSE - float(np.median(scales)))


def _leading(components: np.ndarray) -> np.ndarray:
    """The first LEADING at a total variance of 1, padded with zeros."""
    view = components[:, :LEADING]
    return np.pad(view / np.sqrt(statistics.variance(view)), ((0, 0), (0, LEADING - view.shape[1]))).astype(np.float32)


def _initial_views(leading: np.ndarray, diffused: dict[int, np.ndarray]) -> np.ndarray:
    """Very tight clusters are widened in them: the first layers would shrink those past float32's reach."""
    detail = leading - diffused[8]
    widened = leading + detail * max(0, TIGHTEST / (float(detail.std()) + views.TINY) - 1)
    by_name = {}
    for suffix, both in {"": widened, "_8": diffused[8], "_32": diffused[32]}.items():
        by_name[f"given{suffix}"], by_name[f"smooth{suffix}"] = np.hsplit(both, 2)
    return np.hstack([by_name[name] * np.float32(np.exp(share)) for name, share in INITIAL_VIEWS.items()])
