"""The local report, and as much of W&B as runs without an account."""

import re

import pytest
import wandb

from autodv_exp.cli.main import main
from autodv_exp.evaluation.studies import tracking


def test_the_report_holds_every_page_and_picture_in_one_file(study, autodv, results):
    assert study(gallery=1, cases={"<script>": {"name": "sklearn_iris"}}) == autodv("study", "table6") == 0
    assert autodv("report") == 0
    page = (results / "report.html").read_text()
    assert re.findall('<section id="(.*?)"', page) == ["table6", "mine"]
    assert page.count("<table>") == 3  # a comparison has a second one, of standard errors
    assert page.count('src="data:image/png;base64,iVBOR') == page.count("src=") == 2
    assert "<script>" not in page


def test_an_ablation_logs_what_its_dashboard_shows(autodv, results, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert autodv("study", "table10") == 0
    (summary,) = (log.read_bytes() for log in results.glob("wandb/offline-run-*/*.wandb"))
    trained = [log.read_bytes() for log in tmp_path.glob("runs/*/wandb/offline-run-*/*.wandb")]
    assert len(trained) == 2
    assert all(b"table10" in log and b"data.train.count" in log for log in [summary, *trained])

    (board,) = (board for board in tracking.dashboards("team") if board.name == "table10: data.train.count")
    spec = board._to_model().spec.model_dump_json()
    assert '"table10"' in spec and '"data.train.count"' in spec
    for log, keys in [
        (summary, ["tables/table10", "pictures/table10"]),
        (trained[0], [*tracking.CURVES, tracking.MAP]),
    ]:
        assert all(key in spec and key.encode() in log for key in keys)


def test_any_failure_of_wandb_is_one_line(monkeypatch, capsys):
    def fail(*_):
        raise RuntimeError("502\nBad Gateway")

    monkeypatch.setattr(wandb, "Api", lambda: None)
    monkeypatch.setattr("wandb_workspaces.workspaces._api.app_url", lambda: "https://wandb.example")
    monkeypatch.setattr("wandb_workspaces.workspaces._api.execute_graphql", fail)
    assert main(["dashboards", "--entity", "team"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "W&B: 502 Bad Gateway" in line


@pytest.mark.parametrize("words", [[], ["--entity", "team"]])
def test_dashboards_without_a_login_names_the_way_out(monkeypatch, capsys, words):
    def refuse(*_, **__):
        raise wandb.errors.UsageError("No API key configured.")

    monkeypatch.setattr(wandb, "Api", refuse)
    assert main(["dashboards", *words]) == 1
    assert "wandb login" in capsys.readouterr().err
