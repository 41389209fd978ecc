"""Each loader against small files in its publisher's layout."""

import gzip
import io
import json
import tarfile
import zipfile

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite, savemat
from scipy.spatial.distance import pdist

import zoo
from zoo import gene_files

COUNTS = np.random.default_rng(0).poisson(1.0, (40, 7))
TYPES = np.array(["alpha"] * 20 + ["beta"] * 19 + ["rare"])


def written(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def zipped(files):
    def write(stream):
        with zipfile.ZipFile(stream, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)

    return written(write)


def tarred(files):
    def write(stream):
        with tarfile.open(fileobj=stream, mode="w:gz") as archive:
            for name, content in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))

    return written(write)


def hdf5(arrays):
    def write(stream):
        with h5py.File(stream, "w") as file:
            file.update(arrays)

    return written(write)


def matlab(**arrays):
    return written(lambda stream: savemat(stream, arrays))


def market(matrix):
    return written(lambda stream: mmwrite(stream, sparse.coo_matrix(matrix)))


def idx(array):
    return gzip.compress(bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes())


def published(web, name, *contents, **settings):
    contents = [content.encode() if isinstance(content, str) else content for content in contents]
    web.files.update(zip([remote.url for remote in zoo.source(name).remotes()], contents, strict=True))
    return zoo.load(name, download=True, **settings)


def classes(dataset):
    return [dataset.class_names[label] for label in dataset.labels]


def images(*shape):
    return np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)


@pytest.fixture(autouse=True)
def without_the_real_files_checksums(monkeypatch):
    for name in zoo.names("image") + zoo.names("gene"):
        monkeypatch.setattr(zoo.source(name), "checksums", {}, raising=False)
    for name in zoo.names():
        monkeypatch.setattr(zoo.source(name), "checksum", None, raising=False)


def test_the_training_split_is_the_default_and_the_test_files_are_not_fetched(web):
    pixels = images(3, 28, 28)
    dataset = published(web, "mnist_pixels", idx(pixels), idx(np.uint8([7, 2, 7])))
    np.testing.assert_allclose(dataset.X * 255, pixels.reshape(3, -1), atol=1e-4)
    assert classes(dataset) == ["7", "2", "7"]
    assert len(web.asked) == 2


def test_both_splits_load_from_the_publishers_files_in_a_data_folder(tmp_path):
    (tmp_path / "fashion-mnist").mkdir()
    for split, labels in {"train": [0, 9, 9], "t10k": [1, 8]}.items():
        (tmp_path / f"fashion-mnist/{split}-images-idx3-ubyte.gz").write_bytes(idx(images(len(labels), 28, 28)))
        (tmp_path / f"fashion-mnist/{split}-labels-idx1-ubyte.gz").write_bytes(idx(np.uint8(labels)))
    dataset = zoo.load("fashion_mnist_pixels", data=tmp_path, split="all")
    assert classes(dataset) == ["T-shirt/top", "Ankle boot", "Ankle boot", "Trouser", "Bag"]
    assert not zoo.at_hand("mnist_pixels", data=tmp_path)  # whose files have the same names


def test_cifar_planes_become_interleaved_colours(web):
    pixels = images(6, 32, 32, 3)
    stems = [f"data_batch_{i}" for i in range(1, 6)] + ["test_batch"]
    files = {
        f"cifar-10-batches-bin/{stem}.bin": bytes([i]) + pixels[i].transpose(2, 0, 1).tobytes()
        for i, stem in reversed(list(enumerate(stems)))
    }
    dataset = published(web, "cifar10_pixels", tarred(files | {"cifar-10-batches-bin/readme.html": b"text"}))
    np.testing.assert_allclose(dataset.X * 255, pixels[:5].reshape(5, -1), atol=1e-4)
    assert classes(dataset) == ["airplane", "automobile", "bird", "cat", "deer"]


def test_olivetti_faces_stand_upright_ten_to_a_person(web):
    faces = images(20, 64, 64)
    dataset = published(web, "olivetti_pixels", matlab(faces=np.stack([face.ravel("F") for face in faces], axis=1)))
    np.testing.assert_allclose(dataset.X * 255, faces.reshape(20, -1), atol=1e-4)
    assert dataset.labels.tolist() == [0] * 10 + [1] * 10


def test_the_mammoth_has_no_labels(web):
    dataset = published(web, "mammoth", json.dumps([[1, 2, 3.5], [4, 5, 6]]))
    assert dataset.X.tolist() == [[1, 2, 3.5], [4, 5, 6]]
    assert dataset.labels is None


def baron_files():
    cells = pd.DataFrame(COUNTS, index=[f"human{1 + i // 10}_lib1.final_cell_{i}" for i in range(40)]).add_prefix(
        "GENE"
    )
    cells.insert(0, "assigned_cluster", TYPES)
    cells.insert(0, "barcode", "GATGACGGAC-GGTGGGAT")
    return [gzip.compress(cells[start : start + 10].to_csv().encode()) for start in range(0, 40, 10)]


def campbell_files():
    ids = [f"arc1_{i}" for i in range(40)]
    counts = pd.DataFrame(COUNTS.T, [f"Gene{i}" for i in range(7)], ids).to_csv(sep="\t", index_label=False)
    cells = pd.DataFrame({"1.ID": ids, "7.clust_all": "a18", "10.clust_neurons": TYPES})[::-1]
    return [gzip.compress(text.encode()) for text in (counts, cells.to_csv(sep="\t", index=False))]


def pbmc68k_files():
    barcodes = [f"AAAC{i}-1" for i in range(40)]
    folder = "filtered_matrices_mex/hg19"
    files = {f"{folder}/matrix.mtx": market(COUNTS.T), f"{folder}/barcodes.tsv": "\n".join(barcodes).encode()}
    cells = pd.DataFrame({"TSNE.1": 0.5, "TSNE.2": 1.5, "barcodes": barcodes, "celltype": TYPES})[::-1]
    return [tarred(files), cells.to_csv(sep="\t", index=False)]


def retina_files():
    return [zipped({"Mouse_retina/Gene_Cell.mtx": market(COUNTS.T), "Mouse_retina/Cell_type.tsv": "\n".join(TYPES)})]


def cbmc_files():
    return [matlab(G=COUNTS.T.astype(np.uint16)), matlab(citeseq_names=TYPES.astype(object)[:, None])]


def paul15_files():
    return [hdf5({"data.debatched": COUNTS.T, "cluster.id": [[1.0] * 10 + [6.0] * 10 + [7.0] * 19 + [19.0]]})]


def scdcc_files():
    return [hdf5({"X": COUNTS, "Y": [1.0] * 20 + [2.0] * 19 + [3.0]})]


@pytest.mark.parametrize(
    ("name", "files", "types"),
    [
        ("baron_human", baron_files, ("alpha", "beta")),
        ("campbell", campbell_files, ("alpha", "beta")),
        ("pbmc68k", pbmc68k_files, ("alpha", "beta")),
        ("mouse_retina", retina_files, ("alpha", "beta")),
        ("cbmc", cbmc_files, ("alpha", "beta")),
        ("paul15", paul15_files, ("Ery", "MEP")),
        ("worm_neuron", scdcc_files, ("1", "2")),
    ],
)
def test_cells_keep_their_counts_and_types_and_rare_types_go(web, monkeypatch, name, files, types):
    first = published(web, name, *files())
    monkeypatch.delattr(gene_files, zoo.source(name).reader)  # the second load must not parse again
    for dataset in (first, zoo.load(name)):
        assert (dataset.X.format, dataset.X.dtype) == ("csr", np.float32)
        np.testing.assert_array_equal(dataset.X.toarray(), COUNTS[:39])
        assert classes(dataset) == [types[0]] * 20 + [types[1]] * 19


def test_the_excerpt_of_the_pancreas_is_a_fixed_draw_with_its_donors(web, monkeypatch):
    monkeypatch.setattr(zoo.source("baron_human_2k"), "draw", 5)
    rows = [22, 20, 25, 4, 10]
    dataset = published(web, "baron_human_2k", *baron_files())
    np.testing.assert_array_equal(dataset.X.toarray(), COUNTS[rows])
    assert classes(dataset) == TYPES[rows].tolist()
    assert classes(zoo.load("baron_human_2k", label="donor")) == ["human3", "human3", "human3", "human1", "human2"]


def test_scanpys_normalised_cells_become_counts_again(web, tmp_path):
    totals = 900 + 10 * np.arange(40)  # of all genes, not only those in the excerpt
    cells = anndata.AnnData(sparse.csr_matrix(np.log1p(1e4 * COUNTS / totals[:, None]).round(3)))
    cells.obs["n_counts"], cells.obs["bulk_labels"], cells.raw = totals, TYPES, cells
    cells[:, :2].copy().write_h5ad(tmp_path / "cells.h5ad")
    dataset = published(web, "pbmc68k_reduced", (tmp_path / "cells.h5ad").read_bytes(), min_share=0)
    np.testing.assert_array_equal(dataset.X.toarray(), COUNTS)
    assert classes(dataset) == TYPES.tolist()


@pytest.mark.parametrize(
    ("name", "columns", "standardised"),
    [("table_mfeat_zer", 47, True), ("table_mfeat_fou", 76, True), ("pixels_mfeat_pix", 240, False)],
)
def test_digits_keep_their_classes_and_their_distances_in_at_most_64_columns(web, name, columns, standardised):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 5)) @ rng.normal(size=(5, columns))
    table = pd.DataFrame(X).assign(digit=range(80)).rename(columns={"digit": 0})
    dataset = published(web, name, table.to_csv(index=False, lineterminator="\r\n"))
    assert dataset.X.shape == (80, min(columns, 64))
    expected = (X / X.std(axis=0) if standardised else X)[list(map(int, classes(dataset)))]
    ratios = pdist(dataset.X) / pdist(expected)
    np.testing.assert_allclose(ratios, ratios.mean(), rtol=1e-4)
    assert dataset.X.std() == pytest.approx(1)


def test_lines_give_a_fixed_draw_of_their_distinct_texts(web, monkeypatch):
    monkeypatch.setattr("autodv_exp.prepare.texts.encode", lambda texts, _: [[len(text)] for text in texts])
    monkeypatch.setattr(source := zoo.source("text_agnews"), "draw", 3)
    dataset = published(web, "text_agnews", b'1\t"a\r\n2\t"a \r\n\r\n3\t\r\n4\tNA\r\n5\tb\tc\r\n6\tcaf\xe9\r\n')
    assert source.read(zoo.Store())["text"].tolist() == ["b\tc", "caf\ufffd", "NA"]
    assert (dataset.X.tolist(), classes(dataset)) == ([[3], [4], [2]], ["5", "6", "4"])
    monkeypatch.setattr(source, "draw", 5)
    with pytest.raises(zoo.DatasetError, match=r"only 4 distinct texts.*delete .*agnewsdataraw-8000"):
        zoo.load("text_agnews")


def test_cells_are_parsed_again_if_their_file_changes_or_the_parsed_copy_is_damaged(web, tmp_path):
    published(web, "worm_neuron", *scdcc_files())
    (tmp_path / "cache/zoo/worm_neuron/worm_neuron_cell.h5").write_bytes(hdf5({"X": COUNTS[:2], "Y": [1, 2]}))
    assert zoo.load("worm_neuron").X.shape[0] == 2
    for parsed in (tmp_path / "cache/zoo/parsed").iterdir():
        parsed.write_bytes(parsed.read_bytes()[:100])
    assert zoo.load("worm_neuron").X.shape[0] == 2


def test_texts_of_both_files_are_encoded_but_their_model_is_not_fetched_unasked(web, monkeypatch):
    monkeypatch.setattr(zoo.source("text_banking77"), "checksums", {"train.csv": None, "test.csv": None})
    monkeypatch.setattr("autodv_exp.prepare.texts.encode", lambda texts, _: [[len(text)] for text in texts])
    monkeypatch.setattr("autodv_exp.prepare.hub.cached", lambda *_: None)
    files = 'text,category\n"\nWhere, and when?",card_arrival\nNA,age_limit\n', "text,category\nLost,card_arrival\n"
    dataset = published(web, "text_banking77", *files)
    assert dataset.X.tolist() == [[16], [2], [4]]
    assert classes(dataset) == ["card_arrival", "age_limit", "card_arrival"]
    with pytest.raises(zoo.DatasetNotFoundError, match=r"MiniLM.*has not been downloaded"):
        zoo.load("text_banking77")


def test_intents_come_from_the_three_splits_that_are_in_scope(web, monkeypatch):
    monkeypatch.setattr("autodv_exp.prepare.texts.encode", lambda texts, _: [[len(text)] for text in texts])
    splits = {"oos_val": [["why", "oos"]], "val": [["hi", "greet"]], "train": [["wake me", "alarm"]], "test": []}
    dataset = published(web, "text_clinc150", json.dumps(splits))
    assert (dataset.X.tolist(), classes(dataset)) == ([[7], [2]], ["alarm", "greet"])


def test_gene_settings_choose_the_label_the_rare_types_and_the_preprocessing(web):
    assert published(web, "campbell", *campbell_files(), label="clust_all").class_names == ("a18",)
    reduced = zoo.load("campbell", min_share=0, preprocess="pca")
    assert reduced.class_names == ("alpha", "beta", "rare")
    np.testing.assert_allclose(reduced.X.mean(axis=0), np.zeros(7), atol=1e-4)
    assert "principal components" in reduced.origin


def test_a_uci_table_loses_its_identifiers_and_unlabelled_rows_and_gains_one_hot_columns(web):
    text = "ID,N_Days,Status,Sex,Age\n1,400,D,F,10\n2,4500,C,M,NaN\n3,1012,D,F,30\n4,77,,M,1000\n"
    dataset = published(web, "cirrhosis", text)
    assert web.asked == ["https://archive.ics.uci.edu/static/public/878/data.csv"]
    np.testing.assert_allclose(dataset.X, [[-(1.5**0.5), 1, 0], [0, 0, 1], [1.5**0.5, 1, 0]], atol=1e-6)
    assert classes(dataset) == ["D", "C", "D"]
    assert "1 unlabelled" in dataset.origin


def test_nann_is_a_missing_value_in_the_cirrhosis_table(web):
    text = "ID,N_Days,Status,Drug,Copper\n1,4,D,Placebo,10\n2,5,C,NaNN,NaNN\n3,6,D,NaN,30\n4,7,C,Penicillamine,NaN\n"
    dataset = published(web, "cirrhosis", text)
    np.testing.assert_allclose(dataset.X[:, 0], [-(2**0.5), 0, 2**0.5, 0], atol=1e-6)
    np.testing.assert_array_equal(dataset.X[1, 1:], dataset.X[2, 1:])


def workbook():
    frame = pd.DataFrame({"age": [35, 29, 50], "Area": [100, 96, 80], "Result_of_Treatment": [0, 1, 0]})
    return zipped({"Cryotherapy.xlsx": written(lambda stream: frame.to_excel(stream, index=False))})


CAESARIAN = (
    "@relation caesarian\n\n@attribute 'Age' { 22,26,28 }\n@attribute 'Delivery number' { 1,2,3,4 }\n"
    "@attribute Caesarian { 0,1 }\n\n@data\n\n22,1,0\n% a remark\n26,2,1\n28,2,0\n"
)
VOWEL = (
    "@relation vowel\r\n@attribute TT integer [0, 1]\r\n@attribute F0 real[-5, 0]\r\n@attribute F1 real [-1, 5]\r\n"
    "@attribute Vowel{0, 1}\r\n@inputs TT, F0, F1\r\n@outputs Vowel\r\n@data\r\n"
    "0, -3.6, 0.4, 0\r\n1, -3.3, <null>, 1\r\n1, -2.1, 0.9, 0\r\n"
)
DRUGS = {
    "DIA_testset_RDKit_descriptors.csv": "Label,SMILES,Chi0,Chi1\n0,CO,1.5,7.1\n",
    "DIA_trainingset_RDKit_descriptors.csv": "Label,SMILES,Chi0,Chi1\n0,CC,2.5,3.1\n1,CN,0.5,4.4\n",
    "__MACOSX/DIA_testset_RDKit_descriptors.csv": "",
}
METRO = (
    ",timestamp,TP2,TP3\n0,2020-04-17 23:59:59,0.1,9.3\n10,2020-04-18 00:00:09,8.2,8.1\n20,2020-04-19 00:00:01,0,9\n"
)


@pytest.mark.parametrize(
    ("name", "content", "columns", "first", "second"),
    [
        ("cryotherapy", workbook, 2, "0", "1"),
        ("caesarian", lambda: zipped({"caesarian.csv.arff": CAESARIAN}), 2, "0", "1"),
        ("vowel", lambda: zipped({"vowel.dat": VOWEL}), 2, "0", "1"),
        ("drug_induced_autoimmunity", lambda: zipped(DRUGS), 2, "0", "1"),
        ("metropt3", lambda: zipped({"MetroPT3(AirCompressor).csv": METRO}), 2, "normal", "air leak"),
        ("npha", lambda: "Number_of_Doctors_Visited,Age,Race\n3,2,1\n2,1,2\n3,2,4\n", 2, "3", "2"),
        ("hypothyroid", lambda: "ill,72,M\nnegative,?,F\nill,24,M\n", 3, "ill", "negative"),
        ("promoters", lambda: "+,S10,\t\ttac\n-, 867,\t\ttgc\n+,AMPC,\ttgc\n", 2, "+", "-"),
    ],
)
def test_tables_load_from_each_layout(web, name, content, columns, first, second):
    dataset = published(web, name, content())
    assert dataset.X.shape == (3, columns)
    assert classes(dataset) == [first, second, first]
