"""What a map is worth in training. These estimates take a millisecond; reported scores come from `metrics`."""

import numpy as np
from numba import njit

from autodv_exp.layout.kernels.backend import CPU
from autodv_exp.layout.kernels.edges import squared_distances
from autodv_exp.metrics.neighbours import as_seen
from autodv_exp.pretraining.cases import Case

PROBES = 300  # rows whose neighbours are checked
PAIRS = 1500
CROWD = 3000  # more points than this are drawn with smaller dots
CLUSTER_COUNTS = (2, 4, 9, 20, 45)


@njit(fastmath=True, cache=True)
def _k_means(Z: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """The best of several runs from greedy k-means++ starts. `draws` is uniform, runs x clusters x 3."""
    (dims, n), k = Z.shape, draws.shape[1]
    best, least = np.zeros(n, np.int32), 1e30
    for run in draws:
        centres, nearest = np.empty((k, dims), np.float32), np.full(n, 1e12, np.float32)
        for c in range(k):
            totals, lowest, chosen = np.cumsum(nearest), 1e30, nearest
            for draw in run[c]:
                centre = Z[:, min(np.searchsorted(totals, draw * totals[-1]), n - 1)].copy()
                gaps = np.minimum(_gaps(Z, centre), nearest)
                if gaps.sum() < lowest:
                    lowest, chosen, centres[c] = gaps.sum(), gaps, centre
            nearest = chosen
        found, inertia = np.zeros(n, np.int32), 1e30
        for _ in range(30):
            nearest[:] = 1e12
            for c in range(k):
                gaps = _gaps(Z, centres[c])
                for i in range(n):
                    found[i], nearest[i] = (c, gaps[i]) if gaps[i] < nearest[i] else (found[i], nearest[i])
            before, inertia = inertia, nearest.sum()
            if inertia > 0.999 * before:
                break
            sizes = np.bincount(found, minlength=k)
            centres[:] = 0
            for i in range(n):
                for d in range(dims):
                    centres[found[i], d] += Z[d, i] / sizes[found[i]]
        if inertia < least:
            best, least = found, inertia
    return best


@njit(fastmath=True, cache=True)
def _gaps(Z: np.ndarray, point: np.ndarray) -> np.ndarray:
    gaps = np.zeros(Z.shape[1], np.float32)
    for d in range(len(Z)):
        for i in range(Z.shape[1]):
            gaps[i] += (Z[d, i] - point[d]) ** 2
    return gaps


def _clusters(Z: np.ndarray, k: int, runs: int) -> np.ndarray:
    return _k_means(np.ascontiguousarray(Z.T), np.random.default_rng(0).random((runs, k, 3)))


def _entropy(labels: np.ndarray) -> float:
    shares = np.bincount(labels) / len(labels)
    return float(-np.sum(shares * np.log(shares + 1e-30)))


def _ranks(values: np.ndarray) -> np.ndarray:
    return values.argsort().argsort()


class Judge:
    """Scores many maps of one case."""

    def __init__(self, case: Case) -> None:
        self.case = case
        rng = np.random.default_rng(0)
        self.probes = rng.permutation(len(case.X))[:PROBES]
        self.near = self._near(case.X)
        self.pairs = rng.integers(len(case.X), size=(2, PAIRS))
        self.far = self._far(case.X)
        if case.kind == "continuum":
            self.links = CPU.neighbours(case.X, 10)[0]
            drawn = rng.integers(len(case.X), size=(len(self.probes), 64))
            spans = np.linalg.norm(case.truth[self.probes, None] - case.truth[drawn], axis=2)
            self.partners = np.take_along_axis(drawn, spans.argsort(axis=1)[:, [1, 3, 8, 20, 50]], axis=1)

    def _near(self, points: np.ndarray) -> np.ndarray:
        return CPU.nearest(points[self.probes], points, 11)

    def _far(self, points: np.ndarray) -> np.ndarray:
        return _ranks(np.square(points[self.pairs[0]] - points[self.pairs[1]]).sum(axis=1))

    def scores(self, Z: np.ndarray) -> dict[str, float]:
        dot = min(1, np.sqrt(CROWD / len(Z)))
        seen = (Z + dot * (as_seen(Z) - Z)).astype(np.float32)
        kept = (self._near(seen)[:, :, None] == self.near[:, None]).sum()
        scores = {"seen": (kept / len(self.near) - 1) / 10, "rho": np.corrcoef(self.far, self._far(Z))[0, 1]}
        if self.case.kind == "classes":
            return scores | {"nmi": self._nmi(Z)}
        if self.case.kind == "noise":
            return scores | {"false_clusters": self._false_clusters(Z)}
        return scores | {"tears": self._tears(Z), "bends": self._bends(Z)}

    def _nmi(self, Z: np.ndarray) -> float:
        labels, k = self.case.truth, self.case.truth.max() + 1
        found = _clusters(Z, k, runs=4)
        return 2 - 2 * _entropy(labels * k + found) / (_entropy(labels) + _entropy(found))

    def _false_clusters(self, Z: np.ndarray) -> float:
        """The best silhouette of k-means."""
        distances = np.sqrt([_gaps(np.ascontiguousarray(Z.T), Z[i]) for i in self.probes])
        best = 0.0
        for k in (k for k in CLUSTER_COUNTS if k == 2 or k <= len(Z) / 25):
            members = np.eye(k, dtype=np.float32)[_clusters(Z, k, runs=1)]
            own = members[self.probes] > 0
            means = distances @ members / (members.sum(axis=0) - own).clip(1)
            inside, outside = means[own], np.where(own, np.inf, means).min(axis=1)
            best = max(best, float(np.mean((outside - inside) / np.maximum(inside, outside).clip(1e-9))))
        return best

    def _tears(self, Z: np.ndarray) -> float:
        """How far the links between neighbours are stretched past three times their usual length."""
        lengths = np.sqrt(squared_distances(Z, Z, self.links)) + 1e-9
        stretch = np.log(lengths / (3 * np.median(lengths.max(axis=1)))).clip(0)
        return float(np.sqrt(np.mean(stretch**2)))

    def _bends(self, Z: np.ndarray) -> float:
        """How unevenly near and far distances along the continuum are scaled. Without this, rings grow petals."""
        true, drawn = (np.linalg.norm(P[self.probes, None] - P[self.partners], axis=2) for P in (self.case.truth, Z))
        return float(np.std(np.log((drawn + 0.05 * drawn.mean()) / (true + 0.05 * true.mean()))))


def reward(scores: dict[str, float], worth: dict[str, float]) -> float:
    """The weighted sum of the scores. False clusters count only past the level of an even spread."""
    scores = scores | {"false_clusters": max(scores.get("false_clusters", 0), 0.43)}
    return sum(worth[name] * value for name, value in scores.items())
