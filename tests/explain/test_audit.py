import numpy as np
import pytest
from sklearn.datasets import make_blobs

from autodv_exp import explore


@pytest.mark.parametrize("columns", [3, 50])
def test_the_planted_faults_are_found_and_little_else(columns):
    X, groups = make_blobs(400, centers=15 * np.eye(3, columns), random_state=0)
    labels = np.array(["a", "b", "c"])[groups]
    X[100], X[101], X[200] = X[7], X[7] + 1e-4, X[200] + 9
    labels[[100, 101]], labels[300] = labels[7], "b" if labels[300] == "a" else "a"
    table = explore(X, labels, clusters=False).table
    assert list(table["near_copy_of"][[100, 101]]) == [7, 7]
    assert table["outlier"][200]
    assert table["suggested_label"].drop(200).dropna().to_dict() == {300: "abc"[groups[300]]}
    assert table["near_copy_of"].notna().sum() <= 4
    assert table["outlier"].sum() <= 6
