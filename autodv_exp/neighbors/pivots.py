"""Distances that are sums over the columns, from sparse rows to a dense block of pivots."""

import numpy as np
from scipy import sparse

from autodv_exp._utils.jit import kernel


def summed_differences(X: sparse.csr_array, pivots: np.ndarray, counted: bool) -> np.ndarray:
    """Rows x pivots: the sum of absolute differences, or if `counted` their number, less that from a row of zeros.

    `pivots` is columns x pivots. Leaving out the row of zeros makes the work that of X's stored values.
    """
    sums = np.zeros((X.shape[0], pivots.shape[1]))
    _add_differences(X.indptr.astype(np.int64), X.indices.astype(np.int64), X.data, pivots, counted, sums)
    return sums


@kernel
def _add_differences(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, pivots: np.ndarray, counted: bool, sums: np.ndarray
) -> None:
    for i in range(len(sums)):
        for stored in range(starts[i], starts[i + 1]):
            value, others = values[stored], pivots[columns[stored]]
            if counted:
                for j in range(len(others)):
                    sums[i, j] += np.float64(others[j] != value) - np.float64(others[j] != 0)
            else:
                for j in range(len(others)):
                    sums[i, j] += abs(others[j] - value) - abs(others[j])
