import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
import torch

from autodv_exp._utils.tensor_files import read_checkpoint
from autodv_exp.metrics.clustering import nmi, silhouette
from autodv_exp.paper.callbacks import FarWeightDecay
from autodv_exp.paper.module import PaperModule
from autodv_exp.paper.scores import MapScores
from autodv_exp.runner.experiment import Experiment

EQ_8 = {"model.loss": {"class_path": "autodv_exp.paper.losses.Umap"}}


@pytest.fixture
def experiment(tiny):
    return lambda overrides: Experiment(tiny, "smoke", overrides={"trainer.logger": False} | overrides)


@pytest.fixture
def steps(monkeypatch):
    """The λ, loss and graphs of each training step."""
    seen, step = [], PaperModule.training_step

    def recorded(self, batch, index):
        loss = step(self, batch, index)
        seen.append((self.far_weight, loss.item(), [sample.key for sample in batch]))
        return loss

    monkeypatch.setattr(PaperModule, "training_step", recorded)
    return seen


def weights(experiment):
    return read_checkpoint(experiment.folder / "last.ckpt")["state_dict"]


@pytest.mark.parametrize("loss", [{}, EQ_8], ids=["Eq. 7", "Eq. 8"])
def test_one_subset_can_be_overfitted(experiment, loss):
    one = {"datasets": ["sklearn_digits"], "count": 1, "min_rows": 40, "max_rows": 40, "seed": 1}
    settings = {"data.train": one, "data.validation": one, "model.learning_rate": 0.01} | loss
    errors = []
    for epochs in (1, 120):
        run = experiment(settings | {"trainer": {"max_epochs": epochs, "check_val_every_n_epoch": epochs}})
        run.fit()
        errors.append(run.evaluate("validate")[0]["validation/loss"])
    assert errors[1] < 0.03 * errors[0]


def test_a_resumed_run_equals_an_unbroken_one(experiment, steps, monkeypatch):
    settings = EQ_8 | {"trainer.max_epochs": 4, "data.augmentation": {"min_share": 0.7, "flip": 0.2}}
    unbroken, broken = (experiment(settings | {"trainer.default_root_dir": name}) for name in ("a", "b"))
    unbroken.fit()
    expected = steps.copy()
    assert [weight for weight, *_ in expected] == pytest.approx([1 - t / len(expected) for t in range(len(expected))])

    def crash(self, trainer, module, outputs, batch, index):
        if trainer.current_epoch == 3:
            raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr(FarWeightDecay, "on_train_batch_end", crash)
        broken.fit()
    assert not broken.finished
    steps.clear()
    broken.fit()
    assert steps == expected[len(expected) * 3 // 4 :]
    torch.testing.assert_close(weights(broken), weights(unbroken), atol=0, rtol=0)


def test_a_run_that_its_time_limit_cuts_is_resumed_to_the_same_weights(experiment):
    unbroken, cut = (experiment({"trainer": {"max_epochs": 3, "default_root_dir": name}}) for name in ("a", "b"))
    unbroken.fit(minutes=60)
    for epoch in range(3):
        assert not cut.finished
        cut.fit(minutes=1e-9)
        assert read_checkpoint(cut.folder / "last.ckpt")["epoch"] == epoch
    assert cut.finished and unbroken.finished
    torch.testing.assert_close(weights(cut), weights(unbroken), atol=0, rtol=0)


def test_the_paper_size_network_takes_steps_in_bfloat16_with_clipped_gradients(tiny, steps):
    settings = {"accelerator": "cpu", "logger": False, "gradient_clip_val": 1.0, "fast_dev_run": 3}
    data = {"node_budget": 30, "train.max_rows": 30, "validation": None, "workers": 0, "jobs": 1}
    run = Experiment(tiny, "paper", overrides={"trainer": settings, "data": data})
    assert run.settings["trainer"]["precision"] == "bf16-mixed"
    run.fit()
    assert len(steps) == 3
    assert all(0 < loss < 10 for _, loss, _ in steps)


def test_a_finished_run_is_not_trained_again(experiment, steps):
    checkpoint = experiment({}).fit()
    steps.clear()
    assert experiment({}).fit() == checkpoint
    assert not steps


@pytest.mark.parametrize("backend", ["dense", "dgl"] if find_spec("dgl") else ["dense"])
def test_bfloat16_steps_stay_close_to_float32(experiment, steps, backend):
    losses = []
    for precision in ("32-true", "bf16-mixed"):
        experiment(EQ_8 | {"trainer.precision": precision, "model.architecture.backend": backend}).fit()
        losses.append([loss for _, loss, _ in steps])
        steps.clear()
    assert losses[1] != losses[0]
    assert losses[1] == pytest.approx(losses[0], rel=0.1)


def test_two_ddp_processes_take_the_steps_of_one_with_both_batches(tiny, experiment, own_port):
    """Four graphs of one size, a graph a batch: two ranks average what one process accumulates."""
    settings = {"data.train.count": 4, "data.train.min_rows": 60, "data.node_budget": 60, "trainer.logger": False}
    two = settings | {"trainer.devices": 2, "trainer.strategy": "ddp"}
    loopback = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(own_port.getsockname()[1])}
    loopback["GLOO_SOCKET_IFNAME"] = "lo" if sys.platform == "linux" else "lo0"
    own_port.close()
    command = [sys.executable, "-m", "autodv_exp", "fit", "--config", tiny, "--profile", "smoke"]
    command += [f"--{key}={value}" for key, value in two.items()]
    done = subprocess.run(command, env=os.environ | loopback, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Checkpoint: ") == done.stderr.count("train pca shards:   0%") == 1

    one = experiment(settings | {"trainer.accumulate_grad_batches": 2})
    one.fit()
    torch.testing.assert_close(weights(experiment(two)), weights(one), atol=2e-3, rtol=0)


def test_precision_is_the_mean_of_each_subsets_ratio(sample):
    scores, first, second = MapScores(), sample(seed=0), sample(seed=1)
    second.teacher_nmi = 0.25
    for one in (first, second):
        scores.update(one.target, one)
    a, b = (nmi(one.target.numpy(), one.labels.numpy()) for one in (first, second))
    found = {name: value.item() for name, value in scores.compute().items()}
    mean_silhouette = sum(silhouette(one.target.numpy(), one.labels.numpy()) for one in (first, second)) / 2
    assert found == pytest.approx(
        {"nmi": (a + b) / 2, "nmi_precision": a + 2 * b, "silhouette": mean_silhouette, "silhouette_precision": 1}
    )
