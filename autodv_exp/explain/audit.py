"""The columns that flag rows for a second look: near-copies, outliers and doubtful labels."""

import numpy as np
import pandas as pd

from autodv_exp.explain.flags.labels import find_label_errors
from autodv_exp.explain.flags.originals import Originals
from autodv_exp.explain.flags.outliers import find_outliers


def audit(originals: Originals, labels: pd.Series | None) -> pd.DataFrame:
    """For each input row of a fresh fit: the flags, and then their scores."""
    earliest, outliers = originals.first[originals.places], find_outliers(originals)
    copies = pd.arrays.IntegerArray(earliest.astype(np.int64), earliest == np.arange(len(earliest)))
    flags, scores = {"near_copy_of": copies, "outlier": outliers.flagged}, {"outlier_score": outliers.scores.round(2)}
    if labels is not None:
        codes, classes = pd.factorize(labels)
        errors = find_label_errors(originals, codes)
        flags["suggested_label"] = classes.array.take(errors.suggested, allow_fill=True)
        scores["label_doubt"] = errors.scores.round(3)
    return pd.DataFrame(flags | scores)
