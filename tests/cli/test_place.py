from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.neighbors import KNeighborsClassifier

from autodv_exp import AutoDV
from autodv_exp.cli.main import main

BLOBS, GROUPS = make_blobs(240, 6, centers=3, random_state=0)
TABLE = (
    pd.DataFrame(BLOBS * 10.0 ** np.arange(6)).add_prefix("m").assign(id=range(240), site=["a", "b"] * 120, kind=GROUPS)
)


def run(line):
    return main(line.split())


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def fitted():
    TABLE[:200].to_csv("old.csv", index=False)
    assert run("embed old.csv --label kind -o map.csv --save map.autodv") == 0
    return pd.read_csv("map.csv")


def test_new_rows_land_among_their_kind_however_their_file_is_laid_out(fitted):
    TABLE[200:].to_csv("new.csv", index=False)
    TABLE[200:201].drop(columns="kind").iloc[:, ::-1].rename(columns=str.upper).to_excel("one.xlsx", index=False)
    assert run("place map.autodv new.csv --plot new.png") == run("place map.autodv one.xlsx -o one.csv") == 0
    placed, one = pd.read_csv("new_placed.csv"), pd.read_csv("one.csv")
    assert (list(placed), list(one)) == (["id", "kind", "x", "y"], ["ID", "x", "y"])
    assert KNeighborsClassifier().fit(fitted[["x", "y"]], fitted["kind"]).score(placed[["x", "y"]], GROUPS[200:]) == 1
    np.testing.assert_allclose(one[["x", "y"]], placed[["x", "y"]][:1], atol=1e-3)
    assert Path("new_placed.html").exists()


@pytest.mark.usefixtures("fitted")
def test_what_does_not_fit_the_map_is_named(capsys):
    TABLE[200:].assign(site="c").to_csv("unseen.csv", index=False)
    TABLE[200:].drop(columns="m3").to_csv("lacking.csv", index=False)
    assert run("place map.autodv unseen.csv -o a.csv") == 0
    assert "site ('c')" in capsys.readouterr().out
    assert run("place map.autodv lacking.csv") == 1
    assert "made from: m3" in capsys.readouterr().err
    assert run("place old.csv unseen.csv") == 1
    assert "old.csv" in capsys.readouterr().err


def test_cells_are_placed_from_the_same_layer_by_gene_name():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.gamma(0.5, 2, (3, 80))[GROUPS])
    cells = anndata.AnnData(rng.normal(size=counts.shape), layers={"counts": counts})
    cells[:200].write_h5ad("old.h5ad")
    cells[200:, ::-1].write_h5ad("new.h5ad")
    assert run("embed old.h5ad --part counts -o old.npy --save map") == run("place map new.h5ad -o new.npy") == 0
    assert KNeighborsClassifier().fit(np.load("old.npy"), GROUPS[:200]).score(np.load("new.npy"), GROUPS[200:]) == 1


def test_a_map_saved_from_python_takes_rows_as_they_are():
    mapper = AutoDV().fit(BLOBS[:200])
    mapper.save("map")
    np.save("new.npy", BLOBS[200:])
    assert run("place map new.npy -o placed.npy") == 0
    np.testing.assert_allclose(np.load("placed.npy"), mapper.transform(BLOBS[200:]))
