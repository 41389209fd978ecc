import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from autodv_exp import peers
from autodv_exp.cli.main import main
from autodv_exp.evaluation.benchmark import raw

LABELS = np.arange(90) % 3


def test_the_peers_rows_are_kept_and_a_peer_that_wins_is_named(tmp_path, monkeypatch):
    (tmp_path / "tabular/paper").mkdir(parents=True)
    for name in ("iris", "wine"):
        pd.DataFrame({"size": LABELS, "class": LABELS}).to_csv(tmp_path / f"tabular/paper/{name}.csv.gz", index=False)
    monkeypatch.setattr(raw, "TABLES", ("iris", "wine"))
    monkeypatch.setattr(raw, "GENES", ())
    order = np.random.default_rng(0).permutation(len(LABELS))
    right, wrong = (lambda rows: LABELS[order]), (lambda rows: 0 * LABELS)
    command = ["benchmark", "--only", "raw", "--data", str(tmp_path), "-o", str(tmp_path)]

    monkeypatch.setattr(raw, "OF_TABLES", {"AutoDV": right, "peer": right})
    assert main(command) == 0
    monkeypatch.setattr(raw, "OF_TABLES", {"AutoDV": wrong, "peer": wrong})
    assert main(command) == 0

    table = raw.tables(pd.read_csv(tmp_path / "raw.csv"))["raw"]
    assert list(table["AMI"]) == ["0.00 ± 0.00", "1.00 ± 0.00"] * 2
    assert list(table.iloc[:2, -1]) == ["", "iris, wine"]


@pytest.mark.parametrize("peer", [peers.k_means, peers.gaussian_mixture])
def test_a_criterion_finds_the_number_of_clear_groups(peer, monkeypatch):
    monkeypatch.setattr(peers, "MOST_CLUSTERS", 5)
    X = 9 * np.eye(3)[LABELS] + np.random.default_rng(0).normal(size=(90, 3))
    assert adjusted_rand_score(LABELS, peer(X)) == 1
