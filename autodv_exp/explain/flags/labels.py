"""Doubtful labels: those that a classifier which has not seen the row's own label finds more likely wrong than right.

The classifier joins linear discriminant analysis, which is strong among many classes, with the labels of near rows,
which follow any shape. It is fitted together with the share of labels that were drawn at random, and the share of each
class that is taken for a certain other one. Where the rows say little of the label, as of who will cancel a contract, a
surprising label is no error, and none is doubted.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp._utils.pca import principal_axes
from autodv_exp.explain.flags.originals import Originals
from autodv_exp.explain.flags.softmax import fit_softmax, softmax

FEWEST_ROWS, MOST_CLASSES = 5, 1000  # rows of smaller classes are not judged
COMPONENTS = 128
SHRINKAGE = 0.05  # of the covariance, towards a sphere
SAMPLE_ROWS, SAMPLE_CELLS = 4000, 200_000  # that the weights are fitted to; a cell is a row's evidence for one class
CELLS_AT_ONCE = 2**17
UNSEEN = 0.05  # how likely a class without votes is, against its share of all rows
NOISES = np.geomspace(0.015, 0.2, 16).tolist()  # the shares of labels that may be taken for random
SUREST = 0.5  # the share of a class's rows, among which another label is taken for a mistake
MOST_FLIPPED = 0.25  # where more of those have one other label, the rows do not tell the two classes apart
FULL_KAPPA = 0.6  # a classifier that agrees less with the labels is believed less, and at half of it flags no row


class LabelErrors(NamedTuple):
    suggested: np.ndarray  # another class, or -1
    scores: np.ndarray  # the chance that the label is wrong; NaN for a row that is not judged


def find_label_errors(originals: Originals, codes: np.ndarray) -> LabelErrors:
    """Judges each row's class in `codes`, where -1 is none. Copies do not vouch for each other."""
    errors = LabelErrors(np.full(len(codes), -1), np.full(len(codes), np.nan))
    places, of_points = originals.places, codes[originals.first]
    sizes = np.bincount(of_points[of_points >= 0], minlength=codes.max() + 1)
    classes = np.argsort(-sizes, kind="stable")[: min(MOST_CLASSES, (sizes >= FEWEST_ROWS).sum())]
    if len(classes) < 2:
        return errors
    numbers = np.full(len(sizes) + 1, -1)
    numbers[classes] = np.arange(len(classes))

    evidence, given = _Evidence(originals.points, originals.neighbours, numbers[of_points]), numbers[codes]
    sample, offsets = evidence.sample[: max(500, SAMPLE_CELLS // len(classes))], np.log(evidence.shares)
    known, labels = np.stack(evidence.of(sample), axis=-1, dtype=float), evidence.classes[sample]
    fit = fit_softmax(known, offsets, labels, NOISES)
    if (flips := _flips(fit.chances, labels, fit.noise * evidence.shares)).any():
        fit = fit_softmax(known, offsets, labels, NOISES, flips[fit.chances.argmax(axis=1)])
    belief, kept = np.clip(_kappa(fit.chances.argmax(axis=1), labels) / FULL_KAPPA, 0, 1), 1 - flips.sum(axis=1)

    judged = np.flatnonzero((given >= 0) & (evidence.classes[places] >= 0))
    for rows in np.array_split(judged, 1 + len(judged) * len(classes) // CELLS_AT_ONCE):
        chances = softmax(np.tensordot(fit.weights.astype(np.float32), evidence.of(places[rows]), 1) + offsets)
        own, by_noise = chances[np.arange(len(rows)), given[rows]], fit.noise * evidence.shares[given[rows]]
        by_mistake = (1 - fit.noise) * np.einsum("rc,cr->r", chances, flips[:, given[rows]]) + by_noise * (1 - own)
        rightly = ((1 - fit.noise) * kept[given[rows]] + by_noise) * own
        wrong, best = belief * by_mistake / (by_mistake + rightly), chances.argmax(axis=1)
        errors.scores[rows] = wrong
        errors.suggested[rows] = np.where((wrong > 0.5) & (best != given[rows]), classes[best], -1)
    return errors


def _flips(chances: np.ndarray, given: np.ndarray, at_random: np.ndarray) -> np.ndarray:
    """Classes x labels: the share of a class that gets another's label, beyond those that do `at_random`.

    It is read from the rows that are most surely of the class. Classes that merely overlap do not reach those.
    """
    predicted, counts = chances.argmax(axis=1), np.zeros((len(at_random), len(at_random)))
    sure = pd.Series(chances.max(axis=1)).groupby(predicted).rank(pct=True).to_numpy() > 1 - SUREST
    np.add.at(counts, (predicted[sure], given[sure]), 1)
    totals = counts.sum(axis=1, keepdims=True)
    np.fill_diagonal(counts, 0)
    excess = (counts - totals * at_random - np.sqrt(counts)).clip(min=0)  # less a standard error, as most are chance
    return np.where(counts > MOST_FLIPPED * totals, 0, excess / (totals + 1))


def _kappa(predicted: np.ndarray, given: np.ndarray) -> float:
    """Cohen's kappa: the agreement beyond that of chance."""
    count = max(predicted.max(), given.max()) + 1
    by_chance = np.bincount(predicted, minlength=count) @ np.bincount(given, minlength=count) / len(given) ** 2
    return ((predicted == given).mean() - by_chance) / max(1 - by_chance, 1e-9)


class _Evidence:
    """What speaks for each class at each point, always without that point's own label."""

    def __init__(self, points: np.ndarray, neighbours: np.ndarray, classes: np.ndarray) -> None:
        self.neighbours, self.classes, self.known = neighbours, classes, np.flatnonzero(classes >= 0)
        own = classes[self.known]
        self.sizes = np.bincount(own)
        self.shares = (self.sizes / len(own)).astype(np.float32)
        self.sample = np.random.default_rng(0).permutation(self.known)[:SAMPLE_ROWS]
        if points.shape[1] > COMPONENTS:
            points = points @ principal_axes(points[self.sample], COMPONENTS)
        points = points - points[self.sample].mean(axis=0, dtype=float)
        means = sparse.csr_array((1 / self.sizes[own], (own, self.known)), (len(self.sizes), len(points))) @ points
        residuals = points[self.known] - means[own]
        variances, axes = np.linalg.eigh(residuals.T @ residuals)
        whitening = axes / np.sqrt(variances + SHRINKAGE * variances.mean() + 1e-9)
        self.points, self.means = ((part @ whitening).astype(np.float32) for part in (points, means))

    def of(self, rows: np.ndarray) -> list[np.ndarray]:
        """Rows x classes, for closeness and for the votes of the nearest two, of the neighbours, and of theirs."""
        near = self.neighbours[rows]
        beyond = self.neighbours[near].reshape(len(rows), -1)
        by_rank = 1 / np.arange(2, near.shape[1] + 2)
        ballots = (near[:, :2], by_rank[:2]), (near, by_rank), (beyond, beyond != rows[:, None])
        return [self._closeness(rows), *(self._votes(*ballot) for ballot in ballots)]

    def _closeness(self, rows: np.ndarray) -> np.ndarray:
        """From the Mahalanobis distance to each class. Sherman and Morrison's formula takes the row out of the fit."""
        points, own = self.points[rows], self.classes[rows]
        residuals, gain = points - self.means[own], (self.sizes / (self.sizes - 1)).astype(np.float32)[own]
        lengths = (residuals**2).sum(axis=1)
        squares = (points**2).sum(axis=1)[:, None] - 2 * points @ self.means.T + (self.means**2).sum(axis=1)
        along = (points * residuals).sum(axis=1)[:, None] - residuals @ self.means.T
        at = np.arange(len(rows)), own
        squares[at], along[at] = gain**2 * lengths, gain * lengths
        squares += along**2 * (gain / (1 - gain * lengths).clip(min=1e-6))[:, None]
        # As in Student's distribution, the logarithm keeps a far row from being sure of its class.
        return -np.log1p(squares.clip(min=0) * (len(self.known) / points.shape[1])) * points.shape[1] ** 0.5

    def _votes(self, voters: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The logarithm of each class's share of the vote, over its share of all rows."""
        count, width = len(voters), len(self.sizes) + 1
        cells = np.arange(count)[:, None] * width + self.classes[voters] + 1
        weights = np.broadcast_to(weights / np.sum(weights, axis=-1, keepdims=True), voters.shape)
        votes = np.bincount(cells.ravel(), weights.ravel(), count * width).reshape(count, width)[:, 1:]
        return np.log(votes.astype(np.float32) / self.shares + UNSEEN)
