"""Each cluster's sequencing depth and mitochondrial share, and whether only those set it apart."""

import re

import numpy as np
import pandas as pd

from autodv_exp._utils.labels import some_of_each
from autodv_exp.metrics.sampling import sample_rows
from autodv_exp.prepare.expression import Expression
from autodv_exp.prepare.profiles import FOLD_CHANGE, group_sums, mixtures, profiles_of
from autodv_exp.prepare.raw_counts import RawCounts

SHALLOW = 0.5  # of the other cells' median depth, below which three quarters of a shallow cluster lie
DYING, LEAST_DYING = 2.5, 0.1  # times the other cells' median mitochondrial share, and the least share that counts
OWN_GENES = 3  # a cluster with so many genes that the others do not explain is more than its quality
DEVIATIONS = 5  # by which such a gene lies from its expected count
POOLED = 5000  # about so many cells show the clusters' genes
ALONE = "set apart only by"
MITOCHONDRIAL = re.compile(r"(^|_)mt[-.:]", re.IGNORECASE)


def with_quality(
    tables: dict[str, pd.DataFrame], labellings: dict[str, np.ndarray], expression: Expression | None
) -> dict[str, pd.DataFrame]:
    """The tables of clusters, with the columns `depth`, `mitochondrial` and `quality` where the counts are known."""
    if not expression or not (counts := RawCounts.behind(expression.matrix)):
        return tables
    names = expression.genes or [""] * expression.matrix.shape[1]
    mitochondrial = np.array([bool(MITOCHONDRIAL.search(name)) for name in names])
    summed = np.array([np.ones(len(names)), mitochondrial], np.float32)
    depths, inside = np.hstack([[block @ genes for genes in summed] for block in counts.blocks()]).astype(float)
    cells = np.column_stack([depths, inside / np.maximum(depths, 1)])
    found = {}
    for level, table in tables.items():
        depth, share, quality = _judged(cells, labellings[level], table["cluster"], counts, ~mitochondrial)
        own = {"depth": depth.round(), "mitochondrial": share.round(3), "quality": quality}
        evidence = [
            f"{said.capitalize()}. {text}".removesuffix(". ") if said.startswith(ALONE) else text
            for said, text in zip(quality, table["evidence"], strict=True)
        ]
        found[level] = table.assign(**own, evidence=evidence).drop(
            columns=[] if mitochondrial.any() else "mitochondrial"
        )
    return found


def _judged(
    cells: np.ndarray, clusters: np.ndarray, numbers: pd.Series, counts: RawCounts, nuclear: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cluster's median depth and mitochondrial share, and what is to be said of them."""
    groups = pd.Index(numbers).get_indexer(clusters)
    own, places = pd.DataFrame(cells).groupby(groups), range(len(numbers))
    depth, share = own.median().reindex(places).to_numpy().T
    if len(numbers) < 2:
        return depth, share, np.full(len(numbers), "", object)
    some = sample_rows(len(cells), POOLED)
    usual_depth, usual_share = np.array([_medians(cells[some][groups[some] != at]) for at in places]).T
    shallow = own[0].quantile(0.75).reindex(places).to_numpy() < SHALLOW * usual_depth
    dying = share > np.maximum(DYING * usual_share, LEAST_DYING)
    quality = np.select([dying, shallow], ["high mitochondrial share", "shallow"], "").astype(object)
    if (doubtful := shallow | dying).any() and not doubtful.all():
        rows = some_of_each(groups, max(50, POOLED // len(numbers)))
        rows = rows[groups[rows] >= 0]
        sums, sizes = group_sums(counts, rows, groups[rows])[:, nuclear], np.bincount(groups[rows])
        alone = _unexplained_genes(sums[doubtful], sums[~doubtful], sizes[doubtful]) < OWN_GENES
        for at in np.flatnonzero(doubtful)[alone]:
            quality[at] = f"{ALONE} {'mitochondrial share' if dying[at] else 'depth'}"
    return depth, share, quality


def _medians(cells: np.ndarray) -> np.ndarray:
    return np.median(cells, axis=0) if len(cells) else np.full(2, np.nan)


def _unexplained_genes(doubtful: np.ndarray, sound: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For each doubtful cluster's pooled counts, how many genes differ from its best mixture of the sound clusters."""
    depth = float(np.median(doubtful.sum(axis=1) / sizes))
    profiles = profiles_of(sound, depth)
    expected = (doubtful.sum(axis=1, keepdims=True) * mixtures(doubtful, profiles, depth)[1]) @ profiles
    more, less = np.maximum(doubtful, expected), np.minimum(doubtful, expected)
    # A gene that fewer than a quarter of the cells can have is no mark of the cluster.
    differing = (more > FOLD_CHANGE * less) & (more - less > DEVIATIONS * np.sqrt(more)) & (more > sizes[:, None] / 4)
    return differing.sum(axis=1)
