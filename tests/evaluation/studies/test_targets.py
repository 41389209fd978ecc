"""The studies that come with the package, through the command line and the Makefile."""

import subprocess

import pandas as pd
import pytest

from autodv_exp.evaluation.studies import runner
from autodv_exp.evaluation.studies.comparison import Comparison
from autodv_exp.runner.config import EXPERIMENTS
from autodv_exp.runner.experiment import Experiment

STUDIES = sorted((EXPERIMENTS / "studies").glob("*.yaml"))
TABLE2 = ["t-SNE*", "UMAP*", "t-SNE", "UMAP", "PCA", "AE", "p-UMAP", "i-tSNE", "i-UMAP", "AutoDV-tSNE", "AutoDV-UMAP"]


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_every_study_runs_at_the_smoke_profile(path, autodv, results):
    assert autodv("study", path.stem) == 0
    table, page = pd.read_csv(results / f"{path.stem}.csv"), (results / f"{path.stem}.md").read_text()
    if "seeds" in table:  # a curve has no point where k exceeds the rows, or no row has a neighbour
        table = table[table["seeds"] > 0]
    assert len(table) and table.filter(["mean"]).notna().all(axis=None)
    assert "Profile: smoke" in page
    assert all(f"({picture.name})" in page for picture in results.glob("*.png"))


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.stem)
def test_the_larger_profiles_of_every_study_are_well_formed(path):
    names = [
        [part.name for part in runner.load(path, *how)] for how in [("paper", False), ("cpu", True), ("quick", True)]
    ]
    assert names[0] == names[1] == names[2] != []


def test_table2_has_the_papers_columns_and_a_second_run_trains_nothing(autodv, results, monkeypatch):
    assert autodv("study", "table2") == 0
    first = pd.read_csv(results / "table2.csv")
    assert list(first.columns) == ["method", "metric", "mean", "std"]
    assert set(first["metric"]) == {"nmi", "nmi_precision", "sc", "sc_precision"}
    assert set(first["method"]) == {*TABLE2, "PCA (trained)", "AutoDV"}
    assert "91.05" in (results / "table2.tex").read_text()

    cases = pd.read_csv(results / "table2_cases.csv").pivot(index="case", columns=["metric", "method"], values="value")
    assert (cases["nmi", "t-SNE*"] >= cases["nmi", "t-SNE"]).all()
    assert (cases["nmi", "UMAP*"] >= cases["nmi", "UMAP"]).all()
    ratios = 100 * cases["nmi", "AutoDV-tSNE"] / cases["nmi", "t-SNE*"]
    precision = first.set_index(["method", "metric"]).loc["AutoDV-tSNE", "nmi_precision"]
    assert list(precision) == pytest.approx([ratios.mean(), ratios.std()], abs=0.01)

    for costly in ["lightning.Trainer.fit", "autodv_exp.evaluation.studies.baselines.train", "autodv_exp.peers.umap"]:
        monkeypatch.setattr(costly, None)
    assert autodv("study", "table2") == 0
    pd.testing.assert_frame_equal(pd.read_csv(results / "table2.csv"), first)


def test_the_papers_own_setting_in_an_ablation_is_the_run_of_table2():
    def folder(study, column):
        part = runner.load(runner.find(study), "paper", local=False)[-1].study
        assert isinstance(part, Comparison)
        setup = part.columns[part.names.index(column)].setup
        return Experiment(
            setup.experiment, "paper", overrides={**setup.overrides, "data.teacher.method": "umap"}
        ).folder

    assert folder("table2", "AutoDV-UMAP") == folder("figure8", "Eq. 8") == folder("table10", "500")
    assert folder("table2", "AutoDV-UMAP") != folder("figure8", "KL")


def test_the_departures_lead_from_the_run_of_exact_to_that_of_cpu():
    (part,) = runner.load(runner.find("departures"), "cpu", local=False)
    _, exact, *_, cpu = (column.setup for column in part.study.columns if column.method == "AutoDV-tSNE")
    for setup, profile in [(exact, "exact"), (cpu, "cpu")]:
        reached = Experiment(setup.experiment, setup.profile, overrides=setup.overrides)
        assert reached.settings == Experiment("image.yaml", profile).settings


def test_make_lists_every_study_and_all_runs_them():
    def make(*words):
        return subprocess.check_output(["make", *words], cwd=EXPERIMENTS.parent, text=True).split()

    names = {path.stem for path in STUDIES}
    assert names | {"all", "report", "dashboards"} <= set(make("help"))
    assert names - {"demo"} <= set(make("--dry-run", "all"))
    assert "--trainer.devices=4" in make("--dry-run", "table2", "DEVICES=4")
