"""What a map is worth in training: differentiable estimates of the scores in `metrics`."""

import warnings
from collections.abc import Mapping

import numpy as np
import torch
from scipy.spatial import KDTree
from sklearn.cluster import KMeans
from torch import Tensor

from autodv_exp.layout.kernels.backend import CPU
from autodv_exp.metrics.gaps import STRAYS, widest_gap
from autodv_exp.metrics.neighbours import DOTS_ACROSS
from autodv_exp.pretraining.cases import Case
from autodv_exp.pretraining.prior import OUTLIER

PROBES = 600  # rows whose neighbours are checked
PAIRS = 3000
CROWD = 4096  # among more points than this, dots overlap and seen recall falls, so it is scaled up
CLUSTER_COUNTS = (2, 3, 5, 9, 20, 45)
APART = {"classes": 1.2, "continuum": 1.03}  # an island's rows are so many times as far from all others as from its own
WIDE_GAP, CLEAR_GAP = 0.3, 0.05  # as shares of the map's width: what is enough beside a continuum, and elsewhere
FREE = {"false_clusters": 0.39, "false_gap": 0.02}  # an even spread of points scores about this, so it costs nothing


class Scorer:
    """Scores maps of one case, rows x dimensions, all with the same random draws."""

    def __init__(self, case: Case, rng: np.random.Generator) -> None:
        self.case, self.seed = case, rng.integers(2**63)
        self.probes = rng.permutation(len(case.X))[:PROBES]
        near = CPU.nearest(case.X[self.probes], case.X, 11)
        self.near = np.take_along_axis(near, np.argsort(near == self.probes[:, None], kind="stable")[:, :10], 1)
        self.pairs = rng.integers(len(case.X), size=(2, PAIRS))
        self.ranks = np.square(case.X[self.pairs[0]] - case.X[self.pairs[1]]).sum(axis=1).argsort().argsort()
        self.islands = _islands(case)

    def reward(self, Z: Tensor, weights: Mapping[str, float]) -> Tensor:
        terms = {name: score.clamp(min=FREE.get(name, -1)) for name, score in self.scores(Z).items()}
        return torch.stack([weights.get(name, 0) * term for name, term in terms.items()]).sum()

    def scores(self, Z: Tensor) -> dict[str, Tensor]:
        """The scores that apply to the case."""
        case, probes, near, rng = self.case, self.probes, self.near, np.random.default_rng(self.seed)
        Z = (Z - Z.mean(0)) / _width(Z)
        found = {"seen": _seen_recall(Z, probes, near, rng), "rho": _rank_correlation(Z, self.pairs, self.ranks)}

        # Gaps grow with the inliers' spread, not the width: else flinging a few points far out would hide them.
        inliers, outliers = np.flatnonzero(case.labels != OUTLIER), np.flatnonzero(case.labels == OUTLIER)
        spread = Z[inliers].var(0).sum().sqrt()
        Z = Z / spread * (spread / _width(Z[inliers])).detach()
        if case.kind == "classes":
            found["nmi"] = _nmi(Z[inliers], case.labels[inliers])
        elif case.kind == "noise":
            found["false_clusters"] = _false_clusters(Z, probes[:200])
        elif case.kind == "continuum":
            found["false_gap"] = _false_gap(Z[rng.permutation(np.flatnonzero(case.labels == 0))[:1000]])
        if case.places is not None:
            found |= {"tears": _tears(Z, probes, near), "bends": _bends(Z, case.places, probes, rng)}
        if self.islands:
            gaps = torch.stack([_gap(Z, case.labels == label, inliers, 0.1) for label in self.islands])
            found["true_gap"] = gaps.clamp(max=WIDE_GAP if case.kind == "continuum" else CLEAR_GAP).mean()
        if len(outliers):
            apart = _distances(Z[outliers], Z[inliers], 2) / CLEAR_GAP
            found["outliers_apart"] = (apart.clamp(max=1) - (apart - 1.5).clamp(min=0)).mean()  # and no farther
        return found


def _values(Z: Tensor) -> np.ndarray:
    return Z.detach().numpy()


def _width(Z: Tensor) -> Tensor:
    return (Z.amax(0) - Z.amin(0)).max()


def _norm(differences: Tensor) -> Tensor:
    return (differences.square().sum(-1) + 1e-10).sqrt()


def _distances(points: Tensor, others: Tensor, count: int) -> Tensor:
    """Each point's mean distance to its nearest few others."""
    nearest = KDTree(_values(others)).query(_values(points), list(range(1, min(count, len(others)) + 1)))[1]
    return _norm(points[:, None] - others[nearest]).mean(1)


def _seen_recall(Z: Tensor, probes: np.ndarray, near: np.ndarray, rng: np.random.Generator) -> Tensor:
    """A true neighbour counts as far as it lies inside the circle through the tenth nearest point."""
    Z = Z + torch.from_numpy(rng.random(tuple(Z.shape), np.float32) - 0.5) / DOTS_ACROSS
    around_tenth = KDTree(_values(Z)).query(_values(Z[probes]), [9, 10, 11, 12, 13, 14])[1]
    circle, distances = (_norm(Z[probes, None] - Z[others]).log() for others in (around_tenth, near))
    return torch.sigmoid((circle.mean(1, keepdim=True) - distances) / 0.17).mean() * max(1, len(Z) / CROWD) ** 0.5


def _rank_correlation(Z: Tensor, pairs: np.ndarray, ranks: np.ndarray) -> Tensor:
    drawn = _norm(Z[pairs[0]] - Z[pairs[1]])
    soft_ranks = torch.sigmoid((drawn[:, None] - drawn[:48]) / (0.15 * drawn.std())).mean(1)
    return torch.corrcoef(torch.stack([soft_ranks, torch.tensor(ranks, dtype=torch.float32)]))[0, 1]


def _k_means(Z: Tensor, count: int, runs: int) -> KMeans:
    with warnings.catch_warnings(action="ignore"):  # an untrained map may have fewer distinct points
        return KMeans(count, n_init=runs, max_iter=25, random_state=0).fit(_values(Z))


def _nmi(Z: Tensor, labels: np.ndarray) -> Tensor:
    """Of soft k-means, started once from k-means's own centres and once from those of the classes."""
    classes = torch.nn.functional.one_hot(torch.tensor(labels)).float()
    fitted = _k_means(Z, classes.shape[1], runs=2 if classes.shape[1] < 20 else 1)
    total = Z.new_zeros(())
    for centres in (torch.tensor(fitted.cluster_centers_), classes.T @ Z / classes.sum(0)[:, None]):
        for _ in range(3):
            squares = Z.square().sum(1, keepdim=True) - 2 * Z @ centres.T + centres.square().sum(1)
            members = torch.softmax(-squares / (0.7 * squares.amin(1).mean() + 1e-6), dim=1)
            centres = (members.T @ Z + 1e-3 * centres) / (members.sum(0)[:, None] + 1e-3)
        joint = classes.T @ members / len(Z)
        both, rows, columns = (torch.special.entr(p + 1e-9).sum() for p in (joint, joint.sum(1), joint.sum(0)))
        total = total + 1 - both / (rows + columns)
    return total


def _false_clusters(Z: Tensor, probes: np.ndarray) -> Tensor:
    """The best silhouette of k-means."""
    distances, silhouettes = _norm(Z[probes, None] - Z), []
    for count in (count for count in CLUSTER_COUNTS if count == 2 or count <= len(Z) / 25):
        members = torch.eye(count)[_k_means(Z, count, runs=1).labels_]
        own = members[probes]
        means = distances @ members / (members.sum(0) - own).clamp(min=1)
        inside, outside = (means * own).sum(1), (means + 9 * own).amin(1)
        silhouettes.append(((outside - inside) / torch.maximum(inside, outside)).mean())
    return torch.stack(silhouettes).max()


def _false_gap(Z: Tensor) -> Tensor:
    """The width of the widest gap. Its gradient moves the near sides of both pieces, and not just two points."""
    width, a, b = widest_gap(_values(Z))
    sides = [_distances(Z[one], Z[other], STRAYS).sort().values[: 4 * STRAYS].mean() for one, other in ((a, b), (b, a))]
    across = (sides[0] + sides[1]) / 2
    return across - across.detach() + width


def _islands(case: Case) -> list[int]:
    """Up to eight classes that stand clear of all other rows in the data, the smallest first."""
    sizes = np.bincount(case.labels[case.labels != OUTLIER])
    if case.kind == "stages" or len(sizes) < 2:
        return []

    def separation(label: int) -> float:
        own, others = case.X[case.labels == label], case.X[case.labels != label]
        own = own[:: len(own) // 60 + 1]
        inside = CPU.neighbours(own, 3)[1][:, -1]
        outside = np.square(own - others[CPU.nearest(own, others, 1)[:, 0]]).sum(axis=1)
        return float(np.sqrt(np.quantile(outside / inside, 0.15)))

    candidates = range(1, len(sizes)) if case.kind == "continuum" else np.argsort(sizes)[:16]
    return [label for label in candidates if sizes[label] > 4 and separation(label) > APART[case.kind]][:8]


def _gap(Z: Tensor, island: np.ndarray, inliers: np.ndarray, share: float) -> Tensor:
    """The distance from the nearest share of an island's points to the other inliers."""
    distances = _distances(Z[island], Z[inliers[~island[inliers]]], 2 * STRAYS)
    return distances.sort().values[: int(share * len(distances)) + 1].mean()


def _tears(Z: Tensor, probes: np.ndarray, near: np.ndarray) -> Tensor:
    """How far the links between neighbours are stretched past three times their usual length."""
    lengths = _norm(Z[probes, None] - Z[near])
    stretch = (lengths / (3 * lengths.amax(1).median())).log().clamp(min=0)
    return (stretch.square().mean() + 1e-6).sqrt()


def _bends(Z: Tensor, places: np.ndarray, probes: np.ndarray, rng: np.random.Generator) -> Tensor:
    """How unevenly near and far distances along the continuum are scaled. Without this, rings grow petals."""
    drawn = rng.integers(len(Z), size=(len(probes), 64))
    spans = np.linalg.norm(places[probes, None] - places[drawn], axis=2)
    chosen = spans.argsort(axis=1)[:, [1, 3, 8, 20, 50]]
    true = torch.tensor(np.take_along_axis(spans, chosen, 1), dtype=torch.float32)
    mapped = _norm(Z[probes, None] - Z[np.take_along_axis(drawn, chosen, 1)])
    return ((mapped + 0.05 * mapped.mean()) / (true + 0.05 * true.mean())).log().std()
