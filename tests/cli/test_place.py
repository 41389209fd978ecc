from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, make_blobs
from sklearn.neighbors import KNeighborsClassifier

from autodv_exp import AutoDV, load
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
    judged = ["novelty", "novel", "predicted_label", "confidence", "cluster"]
    assert (list(placed)[:9], list(one)[:8]) == (["id", "kind", "x", "y", *judged], ["ID", "x", "y", *judged])
    assert list(placed["predicted_label"]) == list(GROUPS[200:])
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


@pytest.mark.parametrize(
    ("flags", "write"),
    [
        ("--decimal , --separator ;", lambda rows, name: rows.to_csv(name, sep=";", decimal=",", float_format="%.3f")),
        ("--encoding cp1252", lambda rows, name: rows.add_suffix("é").to_csv(name, encoding="cp1252")),
        ("--transpose", lambda rows, name: rows.T.to_csv(name)),
        ("--header 0", lambda rows, name: rows.to_csv(name, header=False, index=False)),
        ("--missing -999", lambda rows, name: rows.mask(rows > 9, -999).to_csv(name)),
    ],
)
def test_a_file_is_read_as_the_map_s_own_was(capsys, flags, write):
    rows = pd.DataFrame(BLOBS).add_prefix("m").rename("row{}".format)
    write(rows, "old.csv")
    write(rows[:40], "new.csv.gz")
    assert run(f"embed old.csv {flags} -o old.npy --save map") == run("place map new.csv.gz -o new.npy") == 0
    assert flags.split()[0] in capsys.readouterr().out.partition("Read as the map's own rows were")[2]
    np.testing.assert_allclose(np.load("new.npy"), np.load("old.npy")[:40], atol=1e-3)


def test_a_flag_overrules_the_saved_setting_and_a_sheet_may_have_another_name():
    rows = pd.DataFrame(BLOBS[:60]).add_prefix("m").rename("row{}".format)
    for name, first in (("old.xlsx", rows[:0]), ("alike.xlsx", rows[:5].T)):
        with pd.ExcelWriter(name) as book:
            first.to_excel(book, sheet_name="notes")
            rows.T.to_excel(book, sheet_name="data")
    rows.to_excel("other.xlsx")
    assert run("embed old.xlsx --part data --transpose -o old.npy --save map") == 0
    assert run("place map alike.xlsx -o a.npy") == run("place map other.xlsx --no-transpose -o b.npy") == 0
    np.testing.assert_allclose([np.load("a.npy"), np.load("b.npy")], [np.load("old.npy")] * 2, atol=1e-3)


def test_maps_that_release_0_1_0_saved_still_place_rows():
    released = Path(__file__).with_name("released")
    iris = load_iris(as_frame=True).data[::2]
    iris.assign(size=np.where(iris.iloc[:, 0] > 5.8, "large", "small")).to_csv("iris.csv", index=False)
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.gamma(0.5, 2, (3, 20))[np.arange(40) % 3])
    anndata.AnnData(np.zeros(counts.shape), layers={"counts": counts}).write_h5ad("cells.h5ad")
    for name, file in (("iris", "iris.csv"), ("cells", "cells.h5ad")):
        load(released / f"{name}.map").save("again.map")
        for saved in (released / f"{name}.map", "again.map"):
            assert main(["place", str(saved), file, "-o", "placed.csv", "--html", "placed.html"]) == 0
            placed = pd.read_csv("placed.csv")
            assert list(placed)[-5:] == ["x", "y", "novelty", "novel", "near_copy_of"]
            np.testing.assert_allclose(placed[["x", "y"]], load(saved).table[["x", "y"]], atol=1e-3)
