"""The chance that a new row's predicted label is right, learnt by predicting each fitted row from the others."""

import numpy as np
import pandas as pd

from autodv_exp.explain.flags.originals import Originals
from autodv_exp.explain.flags.softmax import fit_softmax, softmax
from autodv_exp.explain.transfer import Vote, transfer

SAMPLE_ROWS = 8000
COPIES_AGREE, PRIOR_ROWS = 0.98, 2  # how often copies share a label, until a map's own show it; and that guess's weight
NOVEL_FACTOR = 1 / 3  # a novel row may be of a class that no fitted row has, of which those can teach nothing


def confidence(originals: Originals, codes: np.ndarray, votes: Vote, novel: np.ndarray) -> np.ndarray:
    """For the new rows' `votes` among the fitted rows' `codes`, where -1 is no label."""
    own = codes[originals.first]
    rows = np.random.default_rng(0).permutation(np.flatnonzero(own >= 0))[:SAMPLE_ROWS]
    weights = np.zeros(_evidence(votes)[0].shape[-1])
    if originals.neighbours.size and len(rows):
        tried = transfer(own, originals.neighbours[rows], originals.distances[rows])
        weights = fit_softmax(*_evidence(tried), (tried.winner == own[rows]).astype(int)).weights
    evidence, offsets = _evidence(votes)
    chances = softmax(evidence @ weights + offsets)[:, 1]
    return np.where(votes.winner < 0, 0, chances * np.where(novel, NOVEL_FACTOR, 1))


def confidence_of_copies(copy_of: pd.Series, codes: np.ndarray, repeated: np.ndarray, winner: np.ndarray) -> np.ndarray:
    """For new rows that repeat these fitted rows: how often the fitted copies of each have the predicted label.

    `copy_of` is the fitted rows' `near_copy_of`. Where a row has few copies, all rows' copies stand in for them.
    """
    groups = np.where(copy_of.isna(), np.arange(len(codes)), copy_of.to_numpy(int, na_value=0))
    later = np.flatnonzero(copy_of.notna() & (codes >= 0) & (codes[groups] >= 0))
    usual = ((codes[later] == codes[groups[later]]).sum() + PRIOR_ROWS * COPIES_AGREE) / (len(later) + PRIOR_ROWS)
    counts = pd.DataFrame({"group": groups, "code": codes})[codes >= 0].value_counts()
    agreeing = counts.reindex(pd.MultiIndex.from_arrays([groups[repeated], winner]), fill_value=0).to_numpy()
    labelled = np.bincount(groups, codes >= 0)[groups[repeated]]
    # One of the copies gave the prediction, and is no evidence for it.
    return np.where(agreeing > 0, (agreeing - 1 + PRIOR_ROWS * usual) / (labelled - 1 + PRIOR_ROWS), np.nan)


def _evidence(votes: Vote) -> tuple[np.ndarray, np.ndarray]:
    """For being wrong and being right. Without weights, the chance of being right is about the winner's share."""
    odds = np.log((votes.share + 0.02) / (1.02 - votes.share))
    for_right = np.stack([np.ones(len(odds)), odds, votes.share, votes.with_nearest], axis=1)
    return np.stack([0 * for_right, for_right], axis=1), np.stack([0 * odds, odds], axis=1)
