"""Batch correction: Harmony (Korsunsky et al. 2019), and Symphony's way (Kang et al. 2021) for a new batch."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.columns.names import matched
from autodv_exp.columns.values import as_categories
from autodv_exp.files.data import Data
from autodv_exp.metrics.batches import integration
from autodv_exp.metrics.kmeans import k_means
from autodv_exp.notes import Note, Option, listing, warning
from autodv_exp.prepare.batch_checks import check_correction
from autodv_exp.prepare.step import Features, Step

SIGMA = 0.1  # the width of the soft clusters
THETA = 2.0  # how strongly they are pressed to hold every batch
RIDGE = 0.2  # the penalty on a batch's offset in a cluster, as a share of the rows expected there
NEW_RIDGE = 2  # that on a new batch's, in rows
ROUNDS, SWEEPS, BLOCKS = 10, 4, 20
MOST_ROWS = 20_000  # the offsets are learned from a sample
MOST_BATCHES = 1000
ROWS_AT_ONCE = 2**14


@dataclass(frozen=True)
class Harmony(Step):
    """Soft clusters that hold every batch, and each batch's offset in each of them."""

    column: str
    batches: list[str]
    mean: np.ndarray
    centres: np.ndarray  # clusters x features, of the corrected rows less `mean`
    offsets: np.ndarray  # batches x clusters x features
    priors: np.ndarray  # batches x clusters: the diversity penalty

    @classmethod
    def fit(cls, data: Data, features: Features) -> Self:
        X, column = features.X, data.frame[data.batch]
        batches = _batches(column)
        if sparse.issparse(X):
            raise ValueError(
                f"{Option('batch')} needs dense features: for sparse counts, add {Option('kind', 'counts')}"
            )
        if not 2 <= len(batches.categories) <= min(MOST_BATCHES, len(X) / 5):
            raise ValueError(
                f"{Option('batch')} needs from 2 to {MOST_BATCHES:,} batches, of 5 rows or more on average, "
                f"but {column.name!r} has {len(batches.categories):,} in {len(X):,} rows"
            )
        rng = np.random.default_rng(0)
        rows = rng.permutation(len(X))
        place = pd.Series(rows).groupby(batches.codes[rows]).cumcount().to_numpy()
        rows = rows[(np.arange(len(X)) < MOST_ROWS) | (place < 200)]
        mean = X[rows].mean(axis=0, dtype=np.float64)
        learned = _harmonise(X[rows] - mean, batches.codes[rows], rng)
        return cls(str(column.name), list(batches.categories), mean, *learned)

    @classmethod
    def fit_apply(cls, data: Data, features: Features) -> tuple[Self, Features]:
        """Also scores how well the batches mix, before and after."""
        step, batches = cls.fit(data, features), data.frame[data.batch]
        X = step.correct(features.X, batches)[0]
        found = {
            "before": integration(features.X, batches, data.classes),
            "after": integration(X, batches, data.classes),
        }
        scores = {f"{name} {when}": found[when][name] for name in found["before"] for when in found}
        note = Note("batches", f"Batches, corrected with Harmony: {step.column} ({len(step.batches):,})")
        notes = [note, *check_correction(features.X, X, _batches(batches), step.column, data.classes)]
        return step, features.then(X, notes, components=features.components | {"X_pca_harmony": X}, scores=scores)

    def apply(self, data: Data, features: Features) -> Features:
        name = data.batch or matched([self.column], data.frame.columns).get(self.column)
        X, unseen = self.correct(features.X, data.frame[name] if name else None)
        notes = [Note("batches", f"Batches, corrected as the map's own were: {name}")] if name else []
        if unseen:
            which = listing(unseen) if name else f"all rows, as there is no column {self.column!r}"
            text = f"new batches are corrected from their rows here, which takes 100 or more: {which}"
            notes.append(warning("batches", text))
        return features.then(X, notes, components=features.components | {"X_pca_harmony": X})

    def correct(self, X: np.ndarray, column: pd.Series | None) -> tuple[np.ndarray, list[str]]:
        """The corrected rows, and the batches that the fit did not see. Without a column, all rows are one such."""
        batches = _batches(pd.Series(["all rows"] * len(X)) if column is None else column)
        corrected = np.empty(X.shape, np.float32)
        for code, name in enumerate(batches.categories):
            rows = np.flatnonzero(batches.codes == code)
            if name in self.batches:
                offsets, priors = self.offsets[self.batches.index(name)], self.priors[self.batches.index(name)]
            else:
                offsets, priors = self._offsets_of(X[rows[:: 1 + len(rows) // MOST_ROWS]] - self.mean), np.ones(1)
            for part in np.split(rows, range(ROWS_AT_ONCE, len(rows), ROWS_AT_ONCE)):
                given = moved = X[part] - self.mean
                for _ in range(SWEEPS):
                    moved = given - _memberships(moved, self.centres, priors) @ offsets
                corrected[part] = moved + self.mean
        return corrected, [name for name in batches.categories if name not in self.batches]

    def _offsets_of(self, given: np.ndarray) -> np.ndarray:
        """A new batch's offsets from the fitted clusters, which stay where they are. Few rows give small ones."""
        shares = _memberships(given, self.centres, np.ones(1))
        counts = shares.sum(axis=0)[:, None]
        return (shares.T @ given - counts * self.centres) / (counts + NEW_RIDGE)


def _batches(column: pd.Series) -> pd.Categorical:
    batches = as_categories(column)
    if batches.isna().any():
        raise ValueError(f"row {batches.isna().argmax() + 1:,} has no batch in column {column.name!r}")
    return batches


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-300)


def _affinities(rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.exp((_unit(rows) @ _unit(centres).T - 1) * (2 / SIGMA))


def _normalised(shares: np.ndarray) -> np.ndarray:
    return shares / shares.sum(axis=1, keepdims=True)


def _memberships(rows: np.ndarray, centres: np.ndarray, priors: np.ndarray) -> np.ndarray:
    return _normalised(_affinities(rows, centres) * priors)


def _harmonise(given: np.ndarray, batch: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Alternates between clustering with a penalty for one-sided clusters, and a ridge regression in each cluster."""
    centres = k_means(_unit(given), int(np.clip(round(len(given) / 30), 2, 100)), rng)[0]
    of_batch = [np.flatnonzero(batch == code) for code in range(batch.max() + 1)]
    in_batch, moved = np.eye(len(of_batch))[batch], given
    frequency = in_batch.mean(axis=0)[:, None]
    for _ in range(ROUNDS):
        affinities = _affinities(moved, centres)
        shares = _normalised(affinities)
        observed = in_batch.T @ shares
        for _ in range(SWEEPS):
            for block in np.array_split(rng.permutation(len(given)), BLOCKS):
                observed -= in_batch[block].T @ shares[block]
                expected = frequency * observed.sum(axis=0)
                priors = ((2 * expected + 1) / (observed + expected + 1)) ** THETA
                shares[block] = _normalised(affinities[block] * priors[batch[block]])
                observed += in_batch[block].T @ shares[block]
        # The regression on an intercept and one-hot batches has a closed form.
        sums = np.stack([shares[rows].T @ given[rows] for rows in of_batch])
        shrink = 1 / (observed + RIDGE * frequency * observed.sum(axis=0) + 1e-9)
        kept = 1 - observed * shrink
        centres = np.einsum("bk,bkf->kf", kept, sums) / ((kept * observed).sum(axis=0)[:, None] + 1e-12)
        offsets = (sums - observed[..., None] * centres) * shrink[..., None]
        moved = given.copy()
        for rows, offset in zip(of_batch, offsets, strict=True):
            moved[rows] -= shares[rows] @ offset
    return centres, offsets, priors
