"""The benchmark through its command, on bundled data and with PCA in place of the peers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

import zoo
from autodv_exp.cli.main import main
from autodv_exp.evaluation.benchmark import (
    ablation,
    audit,
    gallery,
    gaps,
    latency,
    methods,
    novelty,
    quality,
    scale,
    sources,
    speedup,
    stages,
)
from autodv_exp.layout import landmarks
from autodv_exp.pretraining.data import Cases
from autodv_exp.runner.experiment import Experiment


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
    cases = Cases({}, {"sklearn_digits": 1, "continuum": 1}, {"validation": (150, 200)})
    monkeypatch.setattr(ablation, "validation_data", lambda _: cases)
    monkeypatch.setattr(landmarks, "MOST_ROWS", 200)
    monkeypatch.setattr(ablation, "LARGE_ROWS", (300, 300))
    monkeypatch.setattr(ablation, "LARGE_CASES", {"classes": 1})
    scores = pd.read_csv(run("ablation") / "ablation.csv")
    means = scores.groupby(["size", "model"])[["seen", "rho", "false_gap"]].mean()
    assert len(means.drop_duplicates()) == len(ablation.SMALL) + len(ablation.LARGE) + 2


def test_the_gaps_of_every_method_are_measured(run, monkeypatch):
    monkeypatch.setattr(gaps, "REAL", ())
    monkeypatch.setattr(gaps, "SIMULATED", 4)
    monkeypatch.setattr(gaps, "ROWS", (200, 300))
    scores = pd.read_csv(run("gaps") / "gaps.csv").groupby("method")[["false_gap", "true_gap"]].mean()
    assert set(scores.index) == set(methods.METHODS)
    assert scores.true_gap["AutoDV"] > scores.true_gap["UMAP"]


@pytest.mark.usefixtures("own_folders")
def test_the_curve_of_sources_trains_a_model_for_each_count(run, monkeypatch):
    cases = Cases({"classes": 1, "sklearn_digits": 1}, {"sklearn_wine": 2, "continuum": 1}, {"validation": (90, 99)})
    short = {"model.epochs": {"edges": 1, "landmarks": 1}, "trainer.max_epochs": 2}
    monkeypatch.setattr(sources, "validation_data", lambda _: cases)
    monkeypatch.setattr(sources, "Experiment", lambda name, _, *rest: Experiment(name, "smoke", *rest))
    monkeypatch.setattr(sources, "SHORT", short)
    monkeypatch.setattr(sources, "COUNTS", (0, None))
    folder = run("sources")
    assert set(pd.read_csv(folder / "sources.csv").model) == {0, 1}
    assert (folder / "sources.png").read_bytes().startswith(b"\x89PNG")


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


def test_speedup_runs_each_checkout_and_takes_the_peers_from_scale(run, monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(scale.CASES, "million", (scale.MIXTURE, 60, []))
    monkeypatch.setattr(speedup, "REPEATS", 1)
    monkeypatch.setattr(speedup, "MAP", "open(autodv_exp.__file__).read({}.size)")  # a map would have to be compiled
    monkeypatch.setattr(speedup, "WORKS", {"Toy": ("million", speedup.MAP)})
    (tmp_path / "scale.csv").write_text(
        "data,rows,method,seconds\nmixture,60,AutoDV,1\nmixture,60,UMAP,4\nmixture,9,UMAP,2"
    )
    with pytest.raises(SystemExit):
        main(["benchmark", "--only", "speedup", "--against", str(tmp_path)])
    (tmp_path / "autodv_exp").mkdir()
    (tmp_path / "autodv_exp" / "__init__.py").write_text("open(__file__ + '.imported', 'w').close()")
    (line,) = pd.read_csv(run("speedup", "--against", str(tmp_path)) / "speedup.csv").to_dict("records")
    assert (tmp_path / "autodv_exp" / "__init__.py.imported").exists()
    assert line["fastest peer"] == 4
    assert "share" in capsys.readouterr().out


def test_every_stage_is_found_in_a_large_fit_and_only_split_work_counts_as_parallel():
    seconds, serial = stages.profile(scale.mixture(5000)[0], threads=1)
    assert set(seconds) == {*stages.STAGES, stages.REST}
    assert serial["Neighbour search"] < seconds["Neighbour search"]
    seconds, serial = stages.profile(scale.mixture(100)[0], threads=1)
    assert 0 < serial.pop(stages.REST) < seconds.pop(stages.REST)  # the graph's views are shared out at any size
    assert serial == seconds


def test_an_unseen_digit_is_told_as_well_as_by_the_local_outlier_factor(run, monkeypatch):
    monkeypatch.setattr(novelty, "SETS", {"sklearn_digits": {}})
    monkeypatch.setattr(novelty, "FITTED_SHARE", 0.3)
    scores = novelty.summary(pd.read_csv(run("novelty") / "novelty.csv")).loc["sklearn_digits"]
    assert scores.AUROC["AutoDV"] >= scores.AUROC["LocalOutlierFactor"] > 0.9
    assert scores["others flagged"]["AutoDV"] <= 0.05


def test_the_faults_planted_in_digits_are_found_and_the_curve_counts_every_placed_row(run, monkeypatch):
    for name, value in {"SETS": ["sklearn_digits"], "COUNTS": [], "ROWS": 500, "COPIES": [3, 12]}.items():
        monkeypatch.setattr(audit, name, value)
    runs = pd.read_csv(run("audit") / "audit.csv")
    found = audit.tables(runs)["audit"].set_index("Measure")["sklearn_digits"]
    assert (
        found[["Near-copies traced to their original", "Strangers called outliers", "F1 on swapped labels"]].min() > 0.8
    )
    assert runs["rows"].sum() == 250


def test_the_gallery_has_a_panel_for_each_shape_and_method(run, monkeypatch):
    monkeypatch.setattr(gallery, "SHAPES", {"Ring": ("circle", {"rows": 99}), "Blobs": ("clusters", {"rows": 99})})
    assert [len(ax.collections[0].get_offsets()) for ax in gallery.draw(None).axes] == [99] * 6
    assert (run("gallery") / "gallery.png").read_bytes().startswith(b"\x89PNG")
