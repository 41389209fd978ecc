"""Failures, kept work, marks and bad input, on small studies."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
import yaml

from autodv_exp import peers
from autodv_exp.evaluation.studies import comparison, errors, methods, shipped
from autodv_exp.layout import network

SHIPPED = shipped.SHIPPED
BLOBS = {"blobs": {"name": "clusters", "rows": 60, "clusters": 3, "draws": 3}}


def means(results):
    return pd.read_csv(results / "mine.csv").query("metric == 'nmi'").set_index("method")["mean"]


def test_a_run_that_fails_is_marked_and_loses_no_other(study, results, capsys):
    diverging = {"name": "wild", "method": "AutoDV-PCA", "overrides": {"model.learning_rate": 1e30}}
    assert study(methods=[diverging, "PCA"]) == 1
    assert np.isnan(means(results)["wild"]) and means(results)["PCA"] > 50
    page = (results / "mine.md").read_text()
    assert "| failed" in page and "**Failed:** wild: The loss is nan" in page
    assert "failed in mine: wild" in capsys.readouterr().err


def test_a_method_that_fails_on_one_case_gets_no_mean_of_the_others(study, results, monkeypatch):
    scales = iter([1, np.nan, 1])
    monkeypatch.setattr(methods, "shipped_key", lambda: "broken")
    monkeypatch.setattr(methods, "shipped_map", lambda X: next(scales) * X[:, :2])
    assert study(methods=[SHIPPED, "PCA"], cases=BLOBS) == 1
    assert means(results).isna().to_dict() == {SHIPPED: True, "PCA": False}


def test_missing_data_loses_neither_other_cases_nor_later_studies(study, autodv, results, tmp_path):
    assert study(cases={"gone": {"name": "no_such_set"}, "iris": {"name": "sklearn_iris"}}) == 1
    table = pd.read_csv(results / "mine.csv")
    assert table.groupby("cases")["mean"].count().to_dict() == {"gone": 0, "iris": 2}
    assert autodv("study", tmp_path / "mine.yaml", "table6") == 1
    assert len(pd.read_csv(results / "table6.csv")) == 3


def test_new_weights_or_code_recompute_the_shipped_column_alone(study, results, monkeypatch, tmp_path):
    calls = []
    monkeypatch.setattr(methods, "shipped_map", lambda X: calls.append(X) or X[:, :2])
    monkeypatch.setattr(methods, "shipped_key", shipped.shipped_key.__wrapped__)
    monkeypatch.setattr(shipped, "PACKAGE", tmp_path / "package")
    (shipped.PACKAGE / "anywhere").mkdir(parents=True)
    for name, expected in [("weights.safetensors", 1), ("notes.txt", 1), ("fit.py", 2), ("more.safetensors", 3)]:
        (shipped.PACKAGE / "anywhere" / name).write_text("new")
        assert study(methods=["PCA", SHIPPED]) == 0
        assert len(calls) == expected
        monkeypatch.setattr(peers, "pca", None)


def test_the_shipped_model_is_marked_where_it_trained_on_the_data(study, results, monkeypatch):
    trained = dataclasses.replace(network.shipped(), sources=("iris",))  # the UCI's copy of scikit-learn's set
    monkeypatch.setattr(network, "shipped", lambda: trained)
    assert (
        study(methods=["AutoDV (shipped)"], cases={name: {"name": f"sklearn_{name}"} for name in ("iris", "wine")}) == 0
    )
    rows = [line for line in (results / "mine.md").read_text().splitlines() if " nmi  " in line]
    assert [("iris" in row, shipped.SEEN_MARK in row) for row in rows] == [(True, True), (False, False)]


def test_differences_are_paired_by_case():
    values = {"A": [11, 52, 93], "B": [10, 50, 90]}
    rows = [("test", case, name, "nmi", value, 0) for name in values for case, value in enumerate(values[name])]
    found = errors.differences(pd.DataFrame(rows, columns=["cases", "case", "method", "metric", "value", "seed"]))
    assert found.values.tolist() == [["test", "nmi", "A", "B", 2, pytest.approx(3**-0.5)]]


def test_the_standard_error_is_the_spread_of_the_mean_over_new_cases_and_seeds():
    rng = np.random.default_rng(0)
    draws = [rng.normal(size=(20, 1)) + rng.normal(size=3) + rng.normal(size=(20, 3)) for _ in range(200)]
    variances = [errors.mean_and_error(pd.DataFrame(scores))[1] ** 2 for scores in draws]
    assert np.mean(variances) == pytest.approx(1 / 20 + 1 / 3 + 1 / 60, rel=0.15)


def test_each_seed_trains_a_network_and_its_spread_is_counted(study, results):
    quiet = {"trainer.logger": False}
    assert study(methods=["AutoDV-PCA", "PCA"], cases=BLOBS, measures=["sc"], seeds=[0, 1], overrides=quiet) == 0
    found, cases = pd.read_csv(results / "mine_errors.csv"), pd.read_csv(results / "mine_cases.csv")
    assert found[["count", "seeds"]].values.tolist() == [[3, 2], [3, 1]]
    by_seed = cases.query("method == 'AutoDV-PCA'").groupby("seed")["value"].mean()
    assert found["seed_std"][0] == pytest.approx(by_seed.std(), abs=1e-3) and by_seed.std() > 0.01
    gap = pd.read_csv(results / "mine_differences.csv")["mean"].item()
    assert gap == pytest.approx(found["mean"][0] - found["mean"][1], abs=1e-3)


def test_the_standard_error_is_the_spread_over_the_root_of_the_count(study, results):
    assert study(cases=BLOBS) == 0
    found, spreads = pd.read_csv(results / "mine_errors.csv"), pd.read_csv(results / "mine.csv")
    assert spreads["std"].max() > 0
    assert list(found["standard_error"]) == pytest.approx(list(spreads["std"] / 3**0.5), rel=1e-4)


def test_a_sweep_varies_further_keys_in_step():
    settings = {"method": "AutoDV-PCA", "factor": "a", "values": [1, 2]}
    sweep = comparison.Sweep(**settings, in_step={"b": [20, 10]})
    assert [column.setup.overrides for column in sweep.columns] == [{"a": 1, "b": 20}, {"a": 2, "b": 10}]
    with pytest.raises(ValueError, match="each of the 2 values"):
        comparison.Sweep(**settings, in_step={"b": [20]})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"methods": ["Isomap"]}, "no method 'Isomap'"),
        ({"methods": ["PCA", "PCA"]}, "a name of its own"),
        ({"measures": ["beauty"]}, "no measure 'beauty'"),
        ({"seeds": [1, 1]}, "different whole numbers"),
        ({"colour": "red"}, "'colour'"),
        ({"baselines": {"epochs": 0}}, "sizes of 1 or more"),
    ],
)
def test_a_bad_study_is_refused_in_one_line_before_any_work(study, results, capsys, settings, message):
    assert study(**settings) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "mine.yaml" in line and message in line
    assert not results.exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["study", "table99"], "no study or file 'table99'"),
        (["study", "table6", "--data", "nowhere"], "nowhere does not exist"),
        (["study", "table6", "--trainer.epochs=1"], "epochs"),
        (["study", "table6", "--trainer.devices", "0"], "devices"),
        (["report"], "holds no results"),
    ],
)
def test_a_bad_command_names_its_cause(autodv, capsys, words, message):
    assert autodv(*words) == 1
    assert message in capsys.readouterr().err


def test_a_damaged_kept_result_is_named(study, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("AUTODV_CACHE", str(tmp_path / "cache"))
    assert study() == 0
    for path in tmp_path.glob("cache/studies/*.npz"):
        path.write_bytes(path.read_bytes()[:50])
    assert study() == 1
    assert ".npz is damaged. Delete it" in capsys.readouterr().err


def test_one_method_is_redrawn_on_the_same_cases_and_the_other_rows_of_the_docs_stay(
    autodv, results, tmp_path, monkeypatch, capsys
):
    settings = {"methods": ["t-SNE*", SHIPPED, "PCA"], "measures": ["nmi", "sc"], "headline": ["nmi"]}
    settings["overrides"] = {"data.teacher.trials": 0, "data.test.count": 4, "data.teacher.min_nmi": 0.85}
    parts = {"first": {}, "second": {"init_args": {"experiment": "absent.yaml"}}}
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump({"init_args": settings, "parts": parts}))
    (page := tmp_path / "README.md").write_text("<!-- table smoke/mine_first_errors -->\n<!-- end -->")
    monkeypatch.chdir(tmp_path)
    command = ["study", "mine.yaml", "--docs", "--trainer.logger=false", "--parts", "mine_first"]
    assert autodv(*command) == 0
    before, cases = page.read_text().splitlines(), pd.read_csv(results / "partial/mine_first_cases.csv")
    assert 0 < cases["case"].nunique() < 4 and "sc" not in before[2]

    monkeypatch.setattr(methods, "shipped_key", lambda: "other weights")
    monkeypatch.setattr(methods, "shipped_map", lambda X: X[:, 10:12])
    monkeypatch.setattr(methods, "_default_map", None)
    assert autodv(*command, "--only", SHIPPED) == 0
    changed = [line for line, old in zip(page.read_text().splitlines(), before, strict=True) if line != old]
    assert [line.split()[1] for line in changed] == [SHIPPED]
    assert set(pd.read_csv(results / "partial/mine_first_cases.csv")["rows"]) == set(cases["rows"])

    assert autodv(*command, "--only", "UMAP") == autodv("study", "table1", "--only", "UMAP") == 1
    assert "has no method 'UMAP'" in capsys.readouterr().err
