"""Studies on two CPU processes."""

import os
import socket
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch
import yaml
from lightning.pytorch.accelerators import CUDAAccelerator

from autodv_exp._utils.tensor_files import read_checkpoint
from autodv_exp.runner import devices
from autodv_exp.runner.experiment import Experiment


@pytest.fixture
def on_two_devices(autodv, tiny, tmp_path, monkeypatch):
    """Runs a study of the tiny experiment, whose networks this process must leave to others."""

    def run(settings, *words):
        settings = {"experiment": str(tiny), "methods": ["AutoDV-PCA"], "measures": ["sc"], **settings}
        Path("mine.yaml").write_text(yaml.safe_dump({"init_args": settings}))
        with monkeypatch.context() as patch:
            patch.setattr("lightning.Trainer.fit", None)
            return autodv("study", "mine.yaml", "--trainer.devices", 2, "--trainer.logger=false", *words)

    monkeypatch.chdir(tmp_path)
    os.environ["AUTODV_CACHE"] = str(tmp_path / "cache")
    with socket.create_server(("127.0.0.1", 0)) as free:
        os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT=str(free.getsockname()[1]))
    os.environ["GLOO_SOCKET_IFNAME"] = "lo" if sys.platform == "linux" else "lo0"
    return run


def test_two_ranks_take_the_steps_of_one_with_both_batches_and_are_scored_once(on_two_devices, tiny, results, capfd):
    """Four graphs of one size, a graph a batch: two ranks average what one process accumulates."""
    settings = {"data.train": {"count": 4, "min_rows": 60}, "data.node_budget": 60, "data.validation.count": 3}
    assert on_two_devices({"overrides": settings}) == 0
    printed = capfd.readouterr().out
    assert printed.count("Checkpoint: ") == printed.count("Wrote ") == 1
    assert len(pd.read_csv(results / "mine_cases.csv")) == 2

    def experiment(**trainer):
        return Experiment(tiny, "smoke", overrides=settings | {"trainer": {"logger": False, **trainer}})

    one, checkpoint = experiment(accumulate_grad_batches=2), experiment(devices=2).checkpoint
    stored = read_checkpoint(checkpoint)
    torch.testing.assert_close(stored["state_dict"], read_checkpoint(one.fit())["state_dict"], atol=2e-3, rtol=0)
    (gathered,) = (state["best_model_score"] for name, state in stored["callbacks"].items() if "Best" in name)
    assert gathered.item() == pytest.approx(one.evaluate("validate", checkpoint)[0]["validation/nmi_precision"])
    with pytest.raises(ValueError, match="began on 2 devices"):
        experiment().fit(start=checkpoint)


def test_side_by_side_gives_the_runs_of_one_device(on_two_devices, tiny):
    assert on_two_devices({"seeds": [0, 1], "overrides": {"model.learning_rate": 1e-5}}, "--side-by-side") == 0
    for seed in (0, 1):
        assert Experiment(tiny, "smoke", overrides={"seed_everything": seed, "model.learning_rate": 1e-5}).finished


def test_each_process_sees_one_of_the_gpus_that_were_chosen(monkeypatch):
    class OnTwoGpus:
        accelerator, device_ids, num_devices = CUDAAccelerator(), (0, 2), 2

    monkeypatch.setattr(devices, "trainer_for", lambda *_: OnTwoGpus)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6")
    assert [one["CUDA_VISIBLE_DEVICES"] for one in devices._environments("gpu", [0, 2])] == ["4", "6"]
