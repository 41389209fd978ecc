import subprocess
import sys
from pathlib import Path

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.datasets import make_blobs

from autodv_exp.cli.main import main

BLOBS, GROUPS = make_blobs(300, 10, centers=3, random_state=0)
FOUND = ["cluster", "cluster_name", "cluster_coarse", "cluster_fine", "near_copy_of", "outlier", "suggested_label"]
FOUND += ["outlier_score", "label_doubt"]
TABLE = pd.DataFrame(BLOBS).add_prefix("m")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def embed(line):
    return main(["embed", *line.split()])


def test_a_file_alone_gives_coordinates_and_a_page_beside_it_and_a_report(capsys):
    Path("data").mkdir()
    TABLE.assign(target=GROUPS).to_csv("data/blobs.v2.csv.gz", index=False)
    assert embed("data/blobs.v2.csv.gz") == 0
    said = capsys.readouterr().out
    for name in ("blobs.v2_autodv.csv", "blobs.v2_autodv.html"):
        assert name in said
        assert Path("data", name).exists()
    assert list(pd.read_csv("data/blobs.v2_autodv.csv")) == ["target", "x", "y", "reliability", *FOUND]
    assert all(score in said for score in ("Neighbour recall", "Trustworthiness", "Distance correlation"))
    assert "NMI 1.00" in " ".join(said.split())


def test_the_clusters_and_their_markers_are_listed_and_written(capsys):
    TABLE.to_csv("t.csv", index=False)
    assert embed("t.csv -o map.csv --clusters clusters.csv --markers markers.xlsx") == 0
    rows, clusters, markers = pd.read_csv("map.csv"), pd.read_csv("clusters.csv"), pd.read_excel("markers.xlsx")
    default = clusters[clusters["level"] == "cluster"]
    assert dict(zip(default["name"], default["size"], strict=True)) == rows["cluster_name"].value_counts().to_dict()
    said = capsys.readouterr().out
    assert all(name in said for name in default["name"])
    assert set(markers["feature"]) <= set(TABLE)
    assert embed("t.csv -o bare.csv --no-clusters") == 0
    pd.testing.assert_frame_equal(pd.read_csv("bare.csv"), rows.drop(columns=FOUND[:4]))


def test_a_table_is_mapped_without_the_libraries_that_are_slow_to_import():
    TABLE.assign(target=GROUPS).to_csv("t.csv", index=False)
    slow = {"sklearn", "matplotlib", "anndata", "torch"}
    code = f"import sys, autodv_exp.cli.main as m; m.main(['embed', 't.csv']); print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1] == "set()"


def test_identifiers_stay_out_of_the_map_and_appear_in_the_output(capsys):
    TABLE.to_csv("bare.csv", index=False)
    TABLE.assign(n=range(300), name=[f"s{i}" for i in range(300)]).to_csv("named.csv", index=False)
    assert embed("bare.csv -o a.csv") == embed("named.csv -o b.csv") == 0
    assert "Left out, identifiers: n, name" in capsys.readouterr().out
    bare, named = pd.read_csv("a.csv"), pd.read_csv("b.csv")
    pd.testing.assert_frame_equal(named.drop(columns=["n", "name"]), bare)
    assert list(named["n"]) == list(range(300))


def test_counts_are_normalised_once_and_logged_values_not_again(capsys):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.gamma(0.5, 2, (3, 500))[GROUPS])
    logged = np.log1p(counts / counts.sum(axis=1, keepdims=True) * 10_000)
    maps = []
    for name, matrix, steps in (("a", counts, "Counts: normalised"), ("b", logged, "recovered from the logged")):
        anndata.AnnData(sparse.csr_matrix(matrix), obsm={"X_old": BLOBS}).write_h5ad(f"{name}.h5ad")
        before = Path(f"{name}.h5ad").read_bytes()
        assert embed(f"{name}.h5ad") == 0
        said = capsys.readouterr().out
        assert "Matrix X" in said
        assert steps in said
        copy = anndata.read_h5ad(f"{name}_autodv.h5ad")
        np.testing.assert_array_equal(copy.X.toarray(), matrix)
        assert (set(copy.obsm), copy.obs.columns[0]) == ({"X_old", "X_autodv", "X_pca"}, "autodv_reliability")
        assert Path(f"{name}.h5ad").read_bytes() == before
        maps.append(pdist(copy.obsm["X_autodv"]))
    assert spearmanr(*maps).statistic >= 0.98


def test_a_label_called_y_with_gaps_stays_apart_from_the_three_coordinates():
    TABLE.assign(y=pd.array([None, *GROUPS[1:]], dtype="Int64")).to_csv("t.csv", index=False)
    assert embed("t.csv --label Y --dims 3 -o out/map.parquet --plot out/map.svg") == 0
    result = pd.read_parquet("out/map.parquet")
    assert list(result)[:5] == ["y_input", "x", "y", "z", "reliability"]
    assert list(result["y_input"].fillna("")) == ["", *map(str, GROUPS[1:])]
    assert sorted(path.name for path in Path("out").iterdir()) == ["map.parquet", "map.svg"]


@pytest.mark.filterwarnings("error")
def test_any_storage_of_an_array_gives_the_same_map_and_scores(capsys):
    values = (BLOBS * 4000).astype(np.float16)
    np.save("dense.npy", values)
    sparse.save_npz("sparse.npz", sparse.coo_matrix(values.astype(float)))
    reports = []
    for name in ("dense.npy", "sparse.npz"):
        assert embed(f"{name} -o {name}.npy") == 0
        reports.append(capsys.readouterr().out.splitlines()[1:-1])
    assert reports[0] == reports[1]
    assert spearmanr(pdist(np.load("dense.npy.npy")), pdist(np.load("sparse.npz.npy"))).statistic >= 0.98


def test_labels_stay_text_in_a_spreadsheet():
    labels = ["=1+1", "@SUM(A1)", "-2+3", "-1", "+", "a=b"]
    TABLE.assign(**{"=k": labels * 50}).to_csv("t.csv", index=False)
    assert embed("t.csv --label =k -o m.csv") == embed("t.csv --label =k -o m.xlsx") == 0
    assert list(pd.read_csv("m.csv")["'=k"][:6]) == ["'=1+1", "'@SUM(A1)", "'-2+3", "-1", "+", "a=b"]
    cells = openpyxl.load_workbook("m.xlsx").active["A"][:7]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ["=k", *labels]]


def whole_file(name):
    writers = {
        "t.csv": lambda: TABLE.to_csv(name),
        "t.csv.gz": lambda: TABLE.to_csv(name),
        "t.xlsx": lambda: TABLE[:20].to_excel(name),
        "t.parquet": lambda: TABLE.to_parquet(name),
        "t.npy": lambda: np.save(name, BLOBS),
        "t.npz": lambda: np.savez(name, BLOBS),
        "t.h5ad": lambda: anndata.AnnData(BLOBS).write_h5ad(name),
    }
    writers[name]()
    return Path(name).read_bytes()


@pytest.mark.parametrize("damage", ["empty", "cut", "picture", "prose"])
@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.xlsx", "t.parquet", "t.npy", "t.npz", "t.h5ad"])
def test_a_broken_file_gets_one_line_and_leaves_nothing(capsys, name, damage):
    whole = whole_file(name)
    content = {"empty": b"", "cut": whole[:-100], "picture": b"\x89PNG\r\n\x1a\n\0\0", "prose": b"Not found\n"}
    Path(name).write_bytes(content[damage])
    assert embed(name) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"autodv: {name}: ")
    assert [path.name for path in Path().iterdir()] == [name]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("t.csv -o t.csv", "never overwritten"),
        ("t.csv -o link.csv", "never overwritten"),
        ("t.csv --save ./t.csv", "never overwritten"),
        ("t.csv -o a.csv --save a.csv", "two outputs"),
        ("t.csv -o t.csv/a.csv", "not a writable folder"),
        ("t.csv --plot map.bmp", ".png or .svg or .pdf"),
        ("t.csv -o map.h5ad", "copy of an .h5ad input"),
        ("t.csv --label species", "The columns are: m0, m1"),
        ("t.csv --clusters c.npy", ".parquet or .xlsx"),
        ("t.csv --markers m.csv --no-clusters", "--no-clusters leaves out"),
        ("t.csv --batch donor", "no column 'donor'"),
        ("t.csv --batch m0", "has 300 in 300 rows"),
        ("t.csv --align t.csv", "is not an AutoDV map"),
        ("t.csv --device tpu", "device must be"),
        ("absent.csv", "absent.csv: No such file"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(capsys, line, message):
    TABLE.to_csv("t.csv", index=False)
    Path("link.csv").symlink_to("t.csv")
    assert embed(line) == 1
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["link.csv", "t.csv"]
    assert Path("t.csv").read_text() == TABLE.to_csv(index=False)


def test_an_interrupted_write_keeps_the_earlier_output(monkeypatch):
    def interrupted(self, file, **options):
        file.write(b"half")
        raise KeyboardInterrupt

    np.save("t.npy", BLOBS)
    Path("map.csv").write_text("earlier")
    monkeypatch.setattr(pd.DataFrame, "to_csv", interrupted)
    assert embed("t.npy -o map.csv") == 130
    assert sorted(path.name for path in Path().iterdir()) == ["map.csv", "t.npy"]
    assert Path("map.csv").read_text() == "earlier"
