"""Standard errors of scores, over the cases and over the seeds that a network was trained from."""

import itertools

import numpy as np
import pandas as pd


def standard_errors(records: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for key, found in records.groupby(["cases", "method", "metric"], sort=False):
        scores = _by_case_and_seed(found)
        spread = scores.mean().std()
        rows.append((*key, *mean_and_error(scores), len(scores), scores.shape[1], spread))
    return pd.DataFrame(
        rows, columns=["cases", "method", "metric", "mean", "standard_error", "count", "seeds", "seed_std"]
    )


def differences(records: pd.DataFrame) -> pd.DataFrame:
    """Each method less each later one, case by case. Cases differ far more than methods, so the spreads mislead."""
    rows = []
    for (cases, metric), found in records.groupby(["cases", "metric"], sort=False):
        scores = {method: _by_case_and_seed(own) for method, own in found.groupby("method", sort=False)}
        for method, other in itertools.combinations(scores, 2):
            ours, theirs = scores[method].align(scores[other], "inner", axis=0)
            gaps = pd.DataFrame(ours.to_numpy() - theirs.to_numpy())  # a method without seeds meets each of the other's
            rows.append((cases, metric, method, other, *mean_and_error(gaps)))
    return pd.DataFrame(rows, columns=["cases", "metric", "method", "other", "mean", "standard_error"])


def mean_and_error(scores: pd.DataFrame) -> tuple[float, float]:
    """Of a table with a row for each case and a column for each seed, both drawn at random.

    The cases' means vary with the cases and with chance. The seeds add the variance of their means, less the part
    that the same chance explains.
    """
    n_cases, n_seeds = scores.shape
    of_cases, of_seeds = scores.mean(axis=1), scores.mean(axis=0)
    variance = of_cases.var() / max(n_cases, 1)
    if n_cases > 1 and n_seeds > 1:
        residuals = scores.sub(of_cases, axis=0) - (of_seeds - of_seeds.mean())
        chance = (residuals**2).sum().sum() / ((n_cases - 1) * (n_seeds - 1))
        variance += max(0, of_seeds.var() - chance / n_cases) / n_seeds
    return of_cases.mean(), np.sqrt(variance)


def _by_case_and_seed(records: pd.DataFrame) -> pd.DataFrame:
    return records.pivot(index="case", columns="seed", values="value").astype(float)
