"""How often a contrast of shuffled samples finds something, with the sample as the unit and with the cell.

The cells are real. Their four donors allow three shuffles, so they are also dealt into simulated samples that differ in
size, in their types' shares, and in each gene. A planted difference shows that the tests can find something.
"""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.atlas import explore
from autodv_exp.evaluation.benchmark.new_groups import donors_of
from autodv_exp.explain.significance import RATE

SAMPLES = (6, 12)
DEALS, SHUFFLES = 5, 10
SIZE_SPREAD, SHARE_SPREAD, GENE_SPREAD = 0.5, 0.4, 0.25  # standard deviations between samples, of logarithms
PLANTED, FOLD = 100, 4  # genes, and how much lower they are in one group


def run(data: Path | None) -> pd.DataFrame:
    results = []
    for name, X, samples, shuffles, planted in _cases(data):
        atlas = explore(X, kind="counts", batch=samples)
        for shuffle, chosen in enumerate(shuffles):
            # Cells as units are tried once, since ranking all genes is slow.
            for unit, units in {"sample": samples, "cell": np.arange(len(samples))}.items():
                if unit == "sample" or (shuffle == 0 and not planted):
                    found = atlas.contrast(np.isin(samples, chosen), sample=units)
                    results.append({"samples": name, "unit": unit} | _rates(found, planted))
    return pd.DataFrame(results)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    groups = runs.groupby(["samples", "unit"], sort=False)
    return groups.size().to_frame("contrasts").join(groups.mean())


def _rates(found: Any, planted: list[str]) -> dict[str, float]:
    shares, tests = found.shares.dropna(subset="p"), found.tests.dropna(subset="p")
    if planted:
        listed = found.differences["feature"].isin(planted)
        return {
            "planted found": listed.sum() / tests["feature"].isin(planted).sum(),
            "of findings false": 1 - listed.mean(),
        }
    return {
        "shares, p < 0.05": (shares["p"] < RATE).mean(),
        "shares, any finding": float((shares["q"] < RATE).any()),
        "genes, p < 0.05": (tests["p"] < RATE).mean(),
        "genes, any finding": float(len(found.differences) > 0),
    }


def _cases(data: Path | None) -> Iterator[tuple[str, Any, np.ndarray, list[np.ndarray], list[str]]]:
    """A name, counts, each cell's sample, the samples of one group in each shuffle, and any planted genes."""
    X, types, donors = donors_of(data)
    yield "4 real donors", X, donors, [np.array([0, other]) for other in (1, 2, 3)], []
    rng = np.random.default_rng(0)
    for count in SAMPLES:
        halves = np.array([(0, *others) for others in combinations(range(1, count), count // 2 - 1)])
        for _ in range(DEALS):
            samples, kept = _dealt(types, count, X.shape[1], rng)
            yield (
                f"{count} simulated",
                _thinned(X, samples, kept, rng),
                samples,
                [*rng.permutation(halves)[:SHUFFLES]],
                [],
            )
        genes = rng.choice(np.flatnonzero(sparse.csr_array(X > 0).mean(axis=0) > 0.3), PLANTED, replace=False)
        kept[np.ix_(halves[0], genes)] /= FOLD
        planted = [f"gene{gene + 1}" for gene in genes]
        yield f"{count} simulated, planted", _thinned(X, samples, kept, rng), samples, [halves[0]], planted


def _dealt(types: np.ndarray, count: int, genes: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's sample, and for each sample and gene the share of the counts that is kept."""
    odds = np.exp(rng.normal(0, SIZE_SPREAD, (count, 1)) + rng.normal(0, SHARE_SPREAD, (count, types.max() + 1)))
    samples = (rng.random(len(types)) > (odds / odds.sum(axis=0)).cumsum(axis=0)[:, types]).sum(axis=0)
    spreads = GENE_SPREAD * rng.lognormal(0, 0.4, genes)
    return samples, np.exp(rng.normal(-0.7, spreads, (count, genes))).clip(max=1)


def _thinned(X: Any, samples: np.ndarray, kept: np.ndarray, rng: np.random.Generator) -> sparse.csr_array:
    cells = sparse.coo_array(X)
    counts = rng.binomial(cells.data.astype(int), kept[samples[cells.row], cells.col])
    return sparse.csr_array(
        (counts[counts > 0].astype(np.float32), tuple(at[counts > 0] for at in cells.coords)), X.shape
    )
