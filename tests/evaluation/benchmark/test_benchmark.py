"""The benchmark through its command, on bundled data and with PCA in place of the peers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

import zoo
from autodv_exp.cli.main import main
from autodv_exp.evaluation.benchmark import ablation, gallery, latency, methods, quality, scale, stages


def pca(X, n_neighbors=15):
    """Better the fewer neighbours it is given."""
    Z = PCA(2).fit_transform(X)
    return Z + (n_neighbors - 5) / 10 * Z.std() * np.random.default_rng(0).normal(size=Z.shape)


@pytest.fixture
def run(monkeypatch, tmp_path):
    for peer in set(methods.METHODS) - {"AutoDV"}:
        monkeypatch.setitem(methods.METHODS, peer, pca)

    def part(name, *options):
        assert main(["benchmark", "--only", name, "-o", str(tmp_path), *options]) == 0
        return tmp_path

    return part


def test_tuned_umap_is_the_best_setting_of_each_case(run, monkeypatch):
    digits = zoo.load("sklearn_digits")
    monkeypatch.setattr(quality, "cases", lambda _: [(digits, np.arange(300)), (digits, np.arange(300, 500))])
    monkeypatch.setattr(quality, "NOISE", [("gaussian_noise", 100, 5)])
    nmi = pd.read_csv(run("quality") / "quality.csv").pivot_table("nmi", "case", "method")
    assert set(nmi) == {*methods.METHODS, "UMAP*"}
    assert (nmi["UMAP*"] > nmi["UMAP"]).all()
    assert (nmi["AutoDV"] > nmi["UMAP*"]).all()


def test_every_ablation_changes_the_map(run, monkeypatch):
    settings = {"validation": {"sklearn_digits": 1, "noise": 1, "continuum": 1}, "rows": {"validation": (150, 200)}}
    monkeypatch.setattr(ablation, "layered", lambda *_, **__: {"data": settings})
    scores = pd.read_csv(run("ablation") / "ablation.csv").groupby("variant")[["rho", "false_clusters"]].mean()
    assert len(scores.drop_duplicates()) == len(ablation.VARIANTS)


def test_scale_measures_each_size_in_a_process(run, monkeypatch):
    monkeypatch.setattr(scale, "CASES", {"600": (scale.MIXTURE, 600, ["AutoDV"]), "never": None})
    folder = run("scale", "--cases", "600")
    (measured,) = pd.read_csv(folder / "scale.csv").to_dict("records")
    assert measured["rows"] == 600
    assert measured["nmi"] > 0.7
    assert 0.05 < measured["peak GB"] < 6
    assert (folder / "time.png").read_bytes().startswith(b"\x89PNG")


def test_latency_times_the_cases_named(run, monkeypatch):
    monkeypatch.setattr(latency, "FITTED_ROWS", 300)
    measured = pd.read_csv(run("latency", "--cases", "one-row") / "latency.csv")
    assert list(measured.method) == ["AutoDV, first call", "AutoDV"]


def test_every_stage_is_found_in_a_large_fit_and_only_split_work_counts_as_parallel():
    seconds, serial = stages.profile(scale.mixture(5000)[0], threads=1)
    assert set(seconds) == {*stages.STAGES, stages.REST}
    assert serial["Repulsion"] < seconds["Repulsion"]
    seconds, serial = stages.profile(scale.mixture(100)[0], threads=1)
    assert serial == seconds


def test_the_gallery_has_a_panel_for_each_shape_and_method(run, monkeypatch):
    monkeypatch.setattr(gallery, "SHAPES", {"Ring": ("circle", {"rows": 99}), "Blobs": ("clusters", {"rows": 99})})
    assert [len(ax.collections[0].get_offsets()) for ax in gallery.draw(None).axes] == [99] * 6
    assert (run("gallery") / "gallery.png").read_bytes().startswith(b"\x89PNG")
