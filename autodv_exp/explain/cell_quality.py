"""Each cluster's sequencing depth and mitochondrial share, and whether only those set it apart."""

import numpy as np
import pandas as pd

from autodv_exp.prepare.expression import Expression
from autodv_exp.prepare.profiles import FOLD_CHANGE, group_sums, mixtures, profiles_of
from autodv_exp.prepare.raw_counts import RawCounts

SHALLOW = 0.4  # of the other cells' median depth
DYING, LEAST_DYING = 2.5, 0.1  # times the other cells' median mitochondrial share, and the least share that counts
OWN_GENES = 3  # a cluster with so many genes that the others do not explain is more than its quality
DEVIATIONS = 5  # by which such a gene lies from its expected count


def with_quality(
    tables: dict[str, pd.DataFrame], labellings: dict[str, np.ndarray], expression: Expression | None
) -> dict[str, pd.DataFrame]:
    """The tables of clusters, with the columns `depth`, `mitochondrial` and `quality` where the counts are known."""
    if not expression or not (counts := RawCounts.behind(expression.matrix)):
        return tables
    names = pd.Series(expression.genes or [""] * expression.matrix.shape[1], dtype=str)
    mitochondrial = names.str.contains(r"(?:^|_)mt[-.:]", case=False).to_numpy(bool)
    summed = np.column_stack([np.ones(len(names)), mitochondrial]).astype(np.float32)
    depths, inside = np.vstack([block @ summed for block in counts.blocks()]).astype(float).T
    cells = pd.DataFrame({"depth": depths, "mitochondrial": inside / np.maximum(depths, 1)})
    found = {}
    for level, table in tables.items():
        judged = _judged(cells, labellings[level], counts, ~mitochondrial).reindex(table["cluster"])
        judged = judged.set_axis(table.index).drop(columns=[] if mitochondrial.any() else "mitochondrial")
        evidence = judged["quality"].str.capitalize().add(". ").where(judged["quality"].str.startswith("set"), "")
        found[level] = table.assign(**judged, evidence=(evidence + table["evidence"]).str.removesuffix(". "))
    return found


def _judged(cells: pd.DataFrame, clusters: np.ndarray, counts: RawCounts, nuclear: np.ndarray) -> pd.DataFrame:
    rows = np.flatnonzero(clusters >= 0)
    groups, numbers = pd.factorize(clusters[rows], sort=True)
    own = cells.iloc[rows].groupby(groups).median()
    others = pd.DataFrame([cells[clusters != number].median() for number in numbers], columns=cells.columns)
    shallow = (own["depth"] < SHALLOW * others["depth"]).to_numpy()
    dying = (own["mitochondrial"] > np.maximum(DYING * others["mitochondrial"], LEAST_DYING)).to_numpy()
    quality = np.select([dying, shallow], ["high mitochondrial share", "shallow"], "").astype(object)
    if (doubtful := shallow | dying).any() and not doubtful.all():
        sums = group_sums(counts, rows, groups)[:, nuclear]
        alone = _unexplained_genes(sums[doubtful], sums[~doubtful], np.bincount(groups)[doubtful]) < OWN_GENES
        for group in np.flatnonzero(doubtful)[alone]:
            quality[group] = f"set apart only by {'mitochondrial share' if dying[group] else 'depth'}"
    return own.round({"depth": 0, "mitochondrial": 3}).assign(quality=quality).set_axis(numbers)


def _unexplained_genes(doubtful: np.ndarray, sound: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For each doubtful cluster's pooled counts, how many genes differ from its best mixture of the sound clusters."""
    depth = float(np.median(doubtful.sum(axis=1) / sizes))
    profiles = profiles_of(sound, depth)
    expected = (doubtful.sum(axis=1, keepdims=True) * mixtures(doubtful, profiles, depth)[1]) @ profiles
    more, less = np.maximum(doubtful, expected), np.minimum(doubtful, expected)
    # A gene that fewer than a quarter of the cells can have is no mark of the cluster.
    differing = (more > FOLD_CHANGE * less) & (more - less > DEVIATIONS * np.sqrt(more)) & (more > sizes[:, None] / 4)
    return differing.sum(axis=1)
