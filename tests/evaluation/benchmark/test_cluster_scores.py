import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs

from autodv_exp.cli.main import main
from autodv_exp.evaluation.benchmark import clusters, stability


def test_a_folder_of_cases_is_scored_with_unassigned_rows_as_one_cluster(tmp_path, monkeypatch, blobs):
    X, labels = blobs(120)
    np.savez(tmp_path / "toy_blobs.npz", X=X, labels=labels)
    methods = {"AutoDV": clusters.autodv, "shifted": lambda X: labels - 1, "none": lambda X: 0 * labels - 1}
    monkeypatch.setattr(clusters, "METHODS", methods)
    assert main(["benchmark", "--only", "clusters", "--labelled", str(tmp_path), "-o", str(tmp_path)]) == 0
    runs = pd.read_csv(tmp_path / "clusters.csv").set_index("method")
    np.testing.assert_allclose(runs[["ami", "clusters"]], [[1, 3], [1, 2], [0, 0]])


def test_islands_come_back_in_another_sample_and_a_group_that_it_lacks_does_not():
    X, groups = make_blobs(480, centers=20 * np.eye(4), random_state=0)
    runs = stability.returns(X[:240], X[240:][groups[240:] < 3])
    assert sorted(runs["jaccard"].round()) == [0] + [1] * 6
    assert stability.summary(runs)["Clusters"].sum() == 7
