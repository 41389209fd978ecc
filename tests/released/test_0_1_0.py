"""What release 0.1.0 wrote still opens.

The archive holds that release's experiments/, two YAMLs such as a user writes, and what its `fit -c mine.yaml`,
`predict -c mine.yaml` and `study my_study.yaml` left in runs/, cache/ and results/.
"""

import json
import re
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import yaml

from autodv_exp.cli.main import main
from autodv_exp.runner.experiment import Experiment
from autodv_exp.runner.migration import MODULES

RENAMED = MODULES | {"autodv_exp.studies": "autodv_exp.evaluation.studies"}


@pytest.fixture
def run(own_folders, monkeypatch):
    """Unpacks the archive, and gives the run's folder. Shards are keyed by the teacher's version, so that is kept."""
    with ZipFile(Path(__file__).with_name("0.1.0.zip")) as archive:
        archive.extractall()
    for path in Path().glob("*.yaml"):  # the changelog's upgrade step; the run's own config.yaml stays as it is
        path.write_text(re.sub("|".join(RENAMED), lambda old: RENAMED[old[0]], path.read_text()))
    with np.load(next(Path("cache/shards/maps").iterdir())) as shard:
        recipe = json.loads(str(shard["about"]))["recipe"]
    for module in ("paper.teachers", "evaluation.studies.methods"):
        monkeypatch.setattr(f"autodv_exp.{module}.version", recipe.get)
    return next(Path("runs").iterdir())


def test_a_pretraining_run_with_the_earlier_names_of_its_stages_is_found(own_folders):
    settings = Experiment("pretrain.yaml", "smoke").settings
    text = (
        yaml.safe_dump(settings).replace("landmarks:", "sketch:").replace("  epochs:\n", "  epochs:\n      growth: 1\n")
    )
    assert "sketch:" in text
    assert "growth:" in text
    folder = Path("runs/pretrain-smoke-earlier")
    folder.mkdir(parents=True)
    (folder / "config.yaml").write_text(text)
    assert Experiment("pretrain.yaml", "smoke").folder == folder


def test_a_finished_run_its_shards_and_a_studys_results_are_reused(run, monkeypatch, capsys):
    before = pd.read_csv("results/cpu/my_study.csv")
    for costly in ["lightning.Trainer.fit", "autodv_exp.peers.pca"]:
        monkeypatch.setattr(costly, None)
    monkeypatch.setattr("autodv_exp.evaluation.studies.tracking.log_study", lambda *_: None)
    assert main(["prepare", "-c", "mine.yaml"]) == main(["fit", "-c", "mine.yaml"]) == 0
    assert f"Already trained: {run / 'best.ckpt'}" in capsys.readouterr().out
    assert main(["study", "my_study.yaml"]) == 0
    pd.testing.assert_frame_equal(pd.read_csv("results/cpu/my_study.csv")[before.columns], before)
    assert len(list(Path("cache/shards").glob("*/*.npz"))) == 6


def test_a_checkpoint_predicts_what_it_did(run):
    (path,) = run.glob("predictions/*.npz")
    before = dict(np.load(path))
    path.unlink()
    assert main(["predict", "-c", "mine.yaml", "--trainer.logger=false"]) == 0
    after = dict(np.load(path))
    assert after.keys() == before.keys() == {"format", "Z", "teacher", "labels"}
    for key in before:
        np.testing.assert_allclose(after[key], before[key], atol=1e-5)


def test_an_unfinished_run_is_resumed_in_its_folder(run, monkeypatch):
    (run / "finished").unlink()
    monkeypatch.setattr("autodv_exp.paper.module.PaperModule.training_step", lambda *_: pytest.fail("started again"))
    assert main(["fit", "-c", "mine.yaml", "--trainer.logger=false"]) == 0
    assert list(Path("runs").glob("*/finished")) == [run / "finished"]
