import os
from pathlib import Path

import numpy as np
import pytest

from autodv_exp.runner.experiment import Experiment
from autodv_exp.runner.folders import record_settings

pytestmark = pytest.mark.usefixtures("own_folders")


def test_only_settings_that_shape_the_weights_name_the_run(tiny):
    def folder(overrides):
        return Experiment(tiny, "smoke", overrides=overrides).folder

    assert folder({"data.jobs": 7, "data.test.count": 1, "trainer.logger.online": True}) == folder({})
    assert folder({"model.learning_rate": 0.5}) != folder({})


def test_a_run_is_finished_only_for_the_data_that_it_was_trained_on(tiny, blobs):
    def run_on(seed):
        X, labels = blobs(seed=seed)
        np.savez("data/mine.npz", X=X, labels=labels)
        return Experiment(tiny, "smoke", "data", {"data.train.datasets": ["mine"], "trainer.logger": False})

    Path("data").mkdir()
    Path("data/zoo.yaml").write_text("mine: {kind: array, file: mine.npz}")
    os.environ["AUTODV_ZOO"] = "data/zoo.yaml"
    first = run_on(0).fit()
    assert not run_on(1).finished
    second = run_on(1).fit()
    assert second.parent != first.parent
    Path("data/unrelated.csv").touch()
    assert [(run.finished, run.checkpoint) for run in map(run_on, (0, 1))] == [(True, first), (True, second)]


@pytest.mark.parametrize(("listed", "schedule"), [(["FarWeightDecay", "BestCheckpoint"], None), ([], "Constant")])
def test_an_earlier_run_is_known_by_the_schedule_that_its_callbacks_gave_it(tiny, listed, schedule):
    umap = {"data.teacher.method": "umap"}
    stored = Experiment(tiny, "smoke", overrides=umap).settings
    del stored["model"]["init_args"]["schedule"], stored["model"]["init_args"]["network"]
    stored["trainer"]["callbacks"] = [{"class_path": f"autodv_exp.paper.callbacks.{name}"} for name in listed]
    record_settings(folder := Path("runs/tiny-smoke-earlier"), stored)
    for asked in (None, "Constant"):
        found = Experiment(tiny, "smoke", overrides=umap | {"model.schedule": asked}).folder
        assert (found == folder) == (asked == schedule)


@pytest.mark.parametrize("text", ["", "model: [", "model: {class_path: gone.Module}"])
def test_a_folder_with_unreadable_settings_is_passed_over(tiny, text):
    other = Path("runs/tiny-smoke-00000000")
    other.mkdir(parents=True)
    (other / "config.yaml").write_text(text)
    assert Experiment(tiny, "smoke").folder != other
