"""The catalogue, users' own sets and the `zoo` command."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

import zoo
from autodv_exp.cli.main import main


@pytest.fixture
def catalogue(tmp_path, monkeypatch):
    (tmp_path / "birds.csv").write_text("ring,wing,song,species\nA1,7.5,loud,tit\nA2,9.1,soft,jay\nA3,7.0,loud,tit\n")
    monkeypatch.setenv("AUTODV_ZOO", str(tmp_path / "sets.yaml"))
    return tmp_path / "sets.yaml"


def test_every_set_of_table_6_is_there_with_a_public_address():
    paper = [loader for loader in map(zoo.source, zoo.names()) if loader.paper]
    assert Counter(loader.domain for loader in paper) == {"image": 3, "gene": 4, "tabular": 26}
    assert all(loader.remotes() for loader in paper)


@pytest.mark.parametrize(
    "names",
    [
        ("baron_human", "baron_human_2k", "baron_mouse"),
        ("pbmc68k", "pbmc68k_reduced", "pbmc_facs", "cbmc"),
        ("period_changer", "toxicity"),
        ("heart_cleveland", "heart_statlog"),
        ("sklearn_digits", "optdigits"),
        ("mnist", "mnist_pixels"),
    ],
)
def test_sets_that_share_rows_or_a_study_share_a_group(names):
    assert len({zoo.source(name).group for name in names}) == 1


def test_importing_and_listing_load_no_heavy_library():
    code = "import sys, zoo; zoo.names(); print({'pandas', 'sklearn', 'torch', 'requests'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_bundled_tables_are_standardised_and_labelled():
    wine = zoo.load("sklearn_wine")
    assert (wine.X.shape, wine.X.dtype, wine.labels.dtype) == ((178, 13), np.float32, np.int64)
    np.testing.assert_allclose(wine.X.std(axis=0), 1, atol=1e-5)
    assert np.bincount(wine.labels).tolist() == [59, 71, 48]


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("irs", {}, "Did you mean iris"),
        ("circle", {"row": 5}, "no setting 'row'. Its settings: rows, dims"),
        ("circle", {"rows": "many"}, "rows must be"),
        ("mnist_pixels", {"rows": -5}, "rows must be"),
        ("swiss_roll", {"dims": 2}, "dims >= 3"),
        ("paul15", {"preprocess": "log"}, "raw or pca"),
        ("mnist_pixels", {"split": "validation"}, "train, test, all"),
    ],
)
def test_a_wrong_name_or_setting_gets_the_choices(name, settings, message):
    with pytest.raises(zoo.DatasetError, match=message):
        zoo.load(name, **settings)


def test_a_few_lines_of_yaml_add_sets_beside_their_files(catalogue, web):
    np.savez(catalogue.with_name("points.npz"), X=np.eye(3), labels=[5, 9, 5])
    web.files["https://data.example/birds.csv"] = catalogue.with_name("birds.csv").read_bytes()
    catalogue.write_text(
        "birds: {file: birds.csv, label: species, drop: [ring]}\n"
        "far_birds: {url: 'https://data.example/birds.csv', label: species, drop: ring}\n"
        "points: {kind: array, file: points.npz}\n"
    )
    birds = zoo.load("birds")
    assert (birds.X.shape, birds.class_names, birds.labels.tolist()) == ((3, 3), ("jay", "tit"), [1, 0, 1])
    np.testing.assert_array_equal(zoo.load("far_birds", download=True).X, birds.X)
    assert zoo.load("points").class_names == ("5", "9")


def test_a_small_class_adds_a_set_from_yaml_or_python(catalogue, monkeypatch):
    catalogue.with_name("own_sets.py").write_text(
        "import zoo\n"
        "class Squares(zoo.Source):\n"
        "    def load(self, store, rows=3):\n"
        "        return self.dataset([[i, i * i] for i in range(rows)], [i % 2 for i in range(rows)])\n"
    )
    monkeypatch.syspath_prepend(catalogue.parent)
    catalogue.write_text("squares: {kind: 'own_sets:Squares'}")
    assert zoo.load("squares", rows=4).X[-1].tolist() == [3, 9]
    zoo.register(type(zoo.source("squares"))(name="more"))
    assert zoo.at_hand("more")
    assert zoo.load("more").labels.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("birds: {file: birds.csv, lable: species}", "unknown key 'lable'"),
        ("birds: {file: birds.csv, label: specis}", "Did you mean 'species'"),
        ("birds: {kind: sheet}", "must be array, counts, table"),
        ("birds: {kind: 'pathlib:Path'}", "not a subclass"),
        ("birds: {label: species}", "needs a file or a url"),
        ("birds: {file: absent.csv}", "absent.csv is missing"),
        ("birds: birds.csv", "must map each set's name"),
        ("birds: {file: [", "Cannot read the list"),
        ("birds: {kind: 'zoo.images:EncodedImages', pixels: iris}", "not a set of pixels"),
        ("iris: {file: birds.csv}", "iris is a built-in"),
    ],
)
def test_a_fault_in_the_yaml_is_named(catalogue, text, message):
    catalogue.write_text(text)
    with pytest.raises(zoo.DatasetError, match=message):
        zoo.load("birds")


def test_the_command_lists_what_is_at_hand_and_downloads_on_request(web, capsys):
    def states():
        assert main(["zoo"]) == 0
        return {line.split()[0]: line.split()[2] for line in capsys.readouterr().out.splitlines() if line}

    before = states()
    assert (before["sklearn_iris"], before["iris*"], before["campbell_200"]) == ("yes", "download", "no")
    assert main(["zoo", "iris"]) == 1
    assert "--download" in capsys.readouterr().err
    web.files[zoo.source("iris").url] = b"length,class\n5.1,setosa\n7.0,versicolor\n"
    assert main(["zoo", "iris", "--download"]) == 0
    assert "2 rows x 1 columns, 2 classes" in capsys.readouterr().out
    assert states()["iris*"] == "yes"


def test_the_command_passes_settings(capsys):
    assert main(["zoo", "clusters", "--set", "rows=30", "--set", "clusters=2"]) == 0
    assert "30 rows x 20 columns, 2 classes" in capsys.readouterr().out
