"""Distances that are sums over the columns, from sparse rows to a dense block of landmarks."""

import numpy as np
from scipy import sparse

from autodv_exp.layout.kernels.jit import kernel


def summed_differences(X: sparse.csr_array, landmarks: np.ndarray, counted: bool) -> np.ndarray:
    """Rows x landmarks: the sum of absolute differences, or if `counted` their number, less that from a row of zeros.

    `landmarks` is columns x landmarks. Leaving out the row of zeros makes the work that of X's stored values.
    """
    sums = np.zeros((X.shape[0], landmarks.shape[1]))
    _add_differences(X.indptr.astype(np.int64), X.indices.astype(np.int64), X.data, landmarks, counted, sums)
    return sums


@kernel
def _add_differences(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, landmarks: np.ndarray, counted: bool, sums: np.ndarray
) -> None:
    for i in range(len(sums)):
        for stored in range(starts[i], starts[i + 1]):
            value, others = values[stored], landmarks[columns[stored]]
            if counted:
                for j in range(len(others)):
                    sums[i, j] += np.float64(others[j] != value) - np.float64(others[j] != 0)
            else:
                for j in range(len(others)):
                    sums[i, j] += abs(others[j] - value) - abs(others[j])
