"""Names the batches that a correction left unmixed, and those from which it may have removed a real difference."""

import numpy as np
import pandas as pd

from autodv_exp._utils.pca import leading_axes
from autodv_exp.metrics.batches import by_batch
from autodv_exp.notes import Note, Option, listing, warning

UNMIXED = 0.2  # of the mixing that chance gives
FALL = 0.1  # in the agreement of a batch's labels with its neighbours'
MOVED = 1.25  # times the variance along the axis that a batch most shares with the others
AXES = 10


def check_correction(
    before: np.ndarray, after: np.ndarray, batches: pd.Categorical, column: str, labels: pd.Series | None
) -> list[Note]:
    """Warnings, from the features before and after. Without labels, only the size of a correction can be judged."""
    old, new = (by_batch(X, batches.codes, labels) for X in (before, after))
    unmixed, notes = (new["mixing"] < UNMIXED).to_numpy(), []
    if unmixed.any():
        text = f"these batches of {column} stay apart from the others after the correction, so what sets their "
        notes.append(
            warning("batches", f"{text}clusters apart may be a batch effect: {listing(batches.categories[unmixed])}")
        )
    if labels is not None:
        merged = (old["agreement"] - new["agreement"] > FALL).to_numpy()
        text = f"the correction mixed different classes of {labels.name}, so it removed a real difference"
    else:
        merged = ~unmixed & (old["mixing"] < UNMIXED).to_numpy()
        merged[merged] = [_moved(before, after, batches.codes == code) > MOVED for code in np.flatnonzero(merged)]
        text = "the correction removed more than the batches have in common, so perhaps a real difference"
    if merged.any():
        text += f", in these batches of {column}: {listing(batches.categories[merged])}. Compare the map without it"
        notes.append(warning("batches", text, Option("batch")))
    return notes


def _moved(before: np.ndarray, after: np.ndarray, own: np.ndarray) -> float:
    """How far a batch was moved towards the other rows, squared, over the largest variance that the two share."""
    shifts = after - before
    moved = np.square(shifts[own] - shifts[~own].mean(axis=0)).sum(axis=1).mean()
    centred = after - after.mean(axis=0)
    along = centred @ leading_axes(centred.T @ centred, AXES)[1]
    return float(moved / (np.minimum(along[own].var(axis=0), along[~own].var(axis=0)).max() + 1e-30))
