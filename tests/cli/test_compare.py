import sys

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs

from autodv_exp import peers
from autodv_exp.cli.main import main


def test_each_method_is_scored_on_its_own_map(tmp_path, monkeypatch):
    X, groups = make_blobs(90, 5, centers=3, random_state=0)
    np.savez(tmp_path / "b.npz", X=X, labels=groups)
    # Noise stands in for UMAP, whose first call compiles for a long time.
    monkeypatch.setattr(peers, "umap", lambda X, **_: np.random.default_rng(0).random((len(X), 2)))
    assert main(["compare", str(tmp_path / "b.npz"), "-o", str(tmp_path / "scores.csv")]) == 0
    scores = pd.read_csv(tmp_path / "scores.csv", index_col="Method")
    assert (scores["NMI"] > 0.8).to_dict() == {"AutoDV": True, "UMAP": False, "t-SNE": True, "PCA": True}
    assert (scores["Seconds"] > 0).all()
    assert (tmp_path / "b_compare.png").exists()


def test_a_missing_extra_says_how_to_get_it(tmp_path, monkeypatch, capsys):
    (tmp_path / "t.csv").touch()
    monkeypatch.setitem(sys.modules, "umap", None)
    assert main(["compare", str(tmp_path / "t.csv")]) == 1
    assert "pip install '.[compare]'" in capsys.readouterr().err
