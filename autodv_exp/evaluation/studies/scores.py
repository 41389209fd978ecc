"""The measures by the names that studies and their CSV files use, in percent. `name@k` sets the neighbourhood."""

from collections.abc import Callable, Sequence

import numpy as np

from autodv_exp.evaluation.cache import cached
from autodv_exp.evaluation.studies.cases import StudyCase
from autodv_exp.metrics import clustering, distances, neighbours

AGAINST_LABELS: dict[str, Callable[..., float]] = {
    "nmi": clustering.nmi,
    "sc": clustering.silhouette,
    "knn_accuracy": clustering.knn_accuracy,
}
AGAINST_DATA: dict[str, Callable[..., float]] = {
    "trust": neighbours.trustworthiness,
    "continuity": neighbours.continuity,
    "overlap": neighbours.recall,
    "seen": neighbours.seen_recall,
    "jaccard": neighbours.jaccard,
    "rank_correlation": distances.rank_correlation,
    "triplet": distances.triplet_accuracy,
}
PRECISION = "_precision"
MOST_ROWS_FOR_ALL_PAIRS = 3000


def check(measures: Sequence[str]) -> None:
    for measure in measures:
        if measure.removesuffix(PRECISION).partition("@")[0] not in AGAINST_LABELS | AGAINST_DATA:
            raise ValueError(
                f"There is no measure {measure!r}. Choose from: {', '.join(AGAINST_LABELS | AGAINST_DATA)}."
            )


def score(
    case: StudyCase, Z: np.ndarray, measures: Sequence[str], reference: np.ndarray | None = None
) -> dict[str, float]:
    """The measures that apply to a map. `name_precision` is the ratio to the score of the `reference` map."""
    plain = sorted({measure.removesuffix(PRECISION) for measure in measures})
    scores = _plain(case, Z, plain)
    if reference is not None and set(measures) - set(plain):
        theirs = _plain(case, reference, plain)
        scores |= {name + PRECISION: 100 * value / theirs[name] for name, value in scores.items() if theirs[name]}
    return {measure: scores[measure] for measure in measures if measure in scores}


def _plain(case: StudyCase, Z: np.ndarray, measures: Sequence[str]) -> dict[str, float]:
    def compute() -> dict[str, float]:
        scores = {}
        for measure in measures:
            name, _, k = measure.partition("@")
            size = {"k": int(k)} if k else {}
            if name in AGAINST_DATA and len(Z) <= MOST_ROWS_FOR_ALL_PAIRS:
                scores[measure] = AGAINST_DATA[name](case.distances, Z, sample=None, metric="precomputed", **size)
            elif name in AGAINST_DATA:
                scores[measure] = AGAINST_DATA[name](case.X, Z, **size)
            elif case.n_classes > 1:
                scores[measure] = AGAINST_LABELS[name](Z, case.labels, **size)
        return scores

    kept = cached({"measures": measures, "of": case.key, "map": Z}, compute)
    return {name: 100 * float(value) for name, value in kept.items()}
