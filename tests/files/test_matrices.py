import gzip
import io

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

from autodv_exp.prepare import images
from autodv_exp.prepare.pipeline import Pipeline

RNG = np.random.default_rng(0)
X = RNG.normal(5, 2, (20, 6))
COUNTS = RNG.poisson(1, (20, 30))
CELLS = [f"AAC{i}-1" for i in range(20)]


def write_10x(folder, n_cells=20):
    matrix = io.BytesIO()
    mmwrite(matrix, sparse.coo_array(np.column_stack([COUNTS, np.arange(20) * 100]).T))
    features = "".join(f"E{i}\tg{i}\tGene Expression\n" for i in range(30)) + "CD3\tCD3\tAntibody Capture\n"
    files = {
        "matrix.mtx": matrix.getvalue().decode(),
        "features.tsv": features,
        "barcodes.tsv": "\n".join(CELLS[:n_cells]),
    }
    for name, text in files.items():
        (folder / f"{name}.gz").write_bytes(gzip.compress(text.encode()))


def test_arrays_are_taken_as_they_are_unless_asked(prepared, tmp_path):
    np.save(tmp_path / "x.npy", X)
    sparse.save_npz(tmp_path / "x.npz", sparse.csr_array(X))
    np.testing.assert_array_equal(prepared(tmp_path / "x.npy").X, X)
    np.testing.assert_array_equal(prepared(tmp_path / "x.npz").X.toarray(), X)
    np.testing.assert_array_equal(prepared(tmp_path / "x.npy", transpose=True).X, X.T)
    np.testing.assert_allclose(prepared(tmp_path / "x.npy", kind="table").X.std(axis=0), 1, rtol=1e-5)


def test_an_npz_brings_its_labels_and_never_unpickles(prepared, tmp_path):
    np.savez(tmp_path / "a.npz", X=X, other=X, labels=[0, 1] * 10, class_names=["cat", "dog"], meta=np.array([{}]))
    result = prepared(tmp_path / "a.npz")
    assert list(result.labels[:2]) == ["cat", "dog"]
    assert any("unsafe to load: meta" in note for note in result.notes)


def test_one_of_several_arrays_must_be_chosen(prepared, tmp_path):
    np.savez(tmp_path / "a.npz", train=X, test=X[:5])
    with pytest.raises(ValueError, match="--part from: train, test"):
        prepared(tmp_path / "a.npz")
    assert len(prepared(tmp_path / "a.npz", part="test").X) == 5


def test_a_parquet_column_of_vectors_is_the_array(prepared, tmp_path):
    pd.DataFrame({"vector": list(X), "tags": [["a"]] * 20}, index=CELLS).to_parquet(tmp_path / "v.parquet")
    result = prepared(tmp_path / "v.parquet")
    np.testing.assert_array_equal(result.X, X)
    assert list(result.frame[result.identifiers[0]]) == CELLS


def test_10x_and_h5ad_in_any_storage_give_the_same_cells(prepared, tmp_path):
    write_10x(tmp_path)
    expected = prepared(tmp_path)
    assert list(expected.frame["barcode"]) == CELLS
    for store in (np.array, sparse.csr_matrix, sparse.csc_matrix):
        anndata.AnnData(store(COUNTS)).write_h5ad(tmp_path / f"{store.__name__}.h5ad")
        np.testing.assert_allclose(prepared(tmp_path / f"{store.__name__}.h5ad").X, expected.X, atol=1e-4)


def test_a_10x_folder_whose_parts_disagree_is_refused(prepared, tmp_path):
    write_10x(tmp_path, n_cells=15)
    with pytest.raises(ValueError, match="20 cells, but the lists name 31 genes and 15 cells"):
        prepared(tmp_path)


def test_a_layer_raw_or_obsm_entry_can_be_chosen(prepared, tmp_path):
    cells = anndata.AnnData(COUNTS - 0.5, layers={"counts": COUNTS}, obsm={"X_pca": X})
    cells.raw = anndata.AnnData(np.log1p(COUNTS))
    cells.write_h5ad(path := tmp_path / "c.h5ad")
    for part, done in ((None, "Already scaled"), ("counts", "Counts:"), ("raw", "Counts, recovered from the logged")):
        assert prepared(path, part=part).notes[-1].startswith(done)
    np.testing.assert_array_equal(prepared(path, part="X_pca").X, X)
    with pytest.raises(ValueError, match="X, X_pca, counts, raw"):
        prepared(path, part="spliced")


def test_annotations_are_matched_by_identifier_or_else_by_order(prepared, tmp_path):
    write_10x(tmp_path)
    np.save(tmp_path / "x.npy", X)
    pd.DataFrame({"barcode": CELLS, "type": list("ab" * 10)})[:0:-1].to_csv(tmp_path / "t.csv", index=False)
    table = tmp_path / "t.csv"
    assert list(prepared(tmp_path, annotations=table).frame["type"].fillna("none")[:3]) == ["none", "b", "a"]
    with pytest.raises(ValueError, match="19 rows for 20"):
        prepared(tmp_path / "x.npy", annotations=table)


def test_a_folder_of_vectors_has_its_subfolders_as_classes(prepared, tmp_path):
    for i, row in enumerate(X):
        (tmp_path / "ab"[i // 10]).mkdir(exist_ok=True)
        np.save(tmp_path / "ab"[i // 10] / f"{i:02}.npy", row)
    result = prepared(tmp_path)
    np.testing.assert_array_equal(result.X, X)
    assert list(result.labels) == ["a"] * 10 + ["b"] * 10


def test_the_images_of_a_folder_go_to_the_encoder_and_other_files_do_not(prepared, tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(images, "_load", lambda *_: None)
    monkeypatch.setattr(images, "encode", lambda paths, encoder, **_: calls.append((paths, encoder)) or X[:2])
    for name in ("a.PNG", "b.jpg", "._b.jpg", "notes.txt"):
        (tmp_path / name).touch()
    result = prepared(tmp_path, encoder="mine")
    assert calls == [([tmp_path / "a.PNG", tmp_path / "b.jpg"], "mine")]
    assert list(result.frame["file"]) == ["a.PNG", "b.jpg"]


def test_stored_steps_pick_an_arrays_columns_by_name(prepared, tmp_path):
    table = pd.DataFrame(X, columns=list("abcdef"))
    table.to_csv(tmp_path / "a.csv", index=False)
    table.iloc[:, ::-1].to_csv(tmp_path / "b.csv", index=False)
    stored = prepared(tmp_path / "a.csv", kind="array").pipeline.to_arrays()
    np.testing.assert_array_equal(prepared(tmp_path / "b.csv", like=Pipeline.from_arrays(stored)).X, X)
    with pytest.raises(ValueError, match="format version 9; this release reads 1 to 3"):
        Pipeline.from_arrays({"steps": stored["steps"].replace('"version": 3', '"version": 9')})


def write_sparse(group, names):
    matrix = sparse.csr_array(COUNTS)
    for name, values in {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr, **names}.items():
        group[name] = values


@pytest.mark.parametrize("form", ["Cell Ranger 2", "Cell Ranger 3", "nested folder", "anndata 0.6", "anndata 0.7"])
def test_older_and_other_formats_give_the_cells_of_an_h5ad(prepared, tmp_path, form):
    genes, cells = np.array([f"g{i}" for i in range(30)], "S"), np.array(CELLS, "S")
    path = tmp_path / ("c.h5ad" if "anndata" in form else "c.h5")
    with h5py.File(path, "w") as file:
        if form == "Cell Ranger 2":
            write_sparse(file.create_group("GRCh38"), {"shape": [30, 20], "barcodes": cells, "gene_names": genes})
        elif form == "Cell Ranger 3":
            features = {"features/name": genes, "features/feature_type": [b"Gene Expression"] * 30}
            write_sparse(file.create_group("matrix"), {"shape": [30, 20], "barcodes": cells, **features})
        elif form == "anndata 0.6":
            write_sparse(file.create_group("X"), {})
            file["X"].attrs.update({"h5sparse_format": "csr", "h5sparse_shape": COUNTS.shape})
            file["obs"] = np.rec.fromarrays([cells, [0, 1] * 10], names="index,label")
            file["var"], file["uns/label_categories"] = np.rec.fromarrays([genes], names="index"), [b"B", b"T"]
        elif form == "anndata 0.7":
            file["X"], file["obs/label"], file["obs/__categories/label"] = COUNTS, [0, 1] * 10, ["B", "T"]
            file["obs/__categories/label"].attrs["ordered"] = False
            file["obs/label"].attrs["categories"] = file["obs/__categories/label"].ref
            for name, index, columns in (("obs", cells, ["label"]), ("var", genes, [])):
                file[f"{name}/_index"] = list(index)
                frame = {"encoding-type": "dataframe", "encoding-version": "0.1.0", "column-order": columns}
                file[name].attrs.update(frame | {"_index": "_index"})
    if form == "nested folder":
        (tmp_path / "outs" / "hg19").mkdir(parents=True)
        write_10x(tmp_path / "outs" / "hg19")
    result = prepared(tmp_path / "outs" if form == "nested folder" else path)
    np.testing.assert_allclose(result.X, prepared(anndata.AnnData(COUNTS)).X, atol=1e-4)
    assert list(result.frame[result.identifiers[0]]) == CELLS
    assert result.expression.genes[3] == "g3"
    assert "anndata" not in form or list(result.labels[:2]) == ["B", "T"]


@pytest.mark.parametrize(
    "identifiers", [CELLS, [str(i) for i in range(20)], [f"{'ACGT' * 3}{'A' * i}-1" for i in range(20)]]
)
def test_annotations_are_joined_on_the_identifiers_whatever_stands_before_them(prepared, identifiers, tmp_path):
    cells = anndata.AnnData(COUNTS, pd.DataFrame(index=identifiers))
    codes = [f"{i:05}" for i in range(20)]
    keys = [name.replace("T-1", "T").replace("A-1", "A") for name in identifiers]
    table = pd.DataFrame({"cluster": [0, 1] * 10, "rank": RNG.permutation(20), "barcode": keys, "code": codes})
    table[::-1].to_csv(tmp_path / "t.csv", index=False)
    assert list(prepared(cells, annotations=tmp_path / "t.csv", label="code").labels) == codes


def test_annotations_of_a_table_are_no_features(prepared):
    table = pd.DataFrame(X, CELLS)
    joined = prepared(table, annotations=pd.DataFrame({"id": CELLS[::-1], "age": X[:, 0]}))
    assert (joined.X.shape, joined.frame["age"][0]) == ((20, 6), X[-1, 0])
