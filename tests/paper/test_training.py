from importlib.util import find_spec

import pytest
import torch

from autodv_exp._utils.tensor_files import read_checkpoint
from autodv_exp.metrics.clustering import nmi, silhouette
from autodv_exp.paper.callbacks import FarWeightDecay
from autodv_exp.paper.module import PaperModule
from autodv_exp.paper.schedules import CosineDecay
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


@pytest.mark.parametrize(
    ("schedule", "halfway"), [(None, 0.5), ({"class_path": "autodv_exp.paper.schedules.Constant", "value": 0.2}, 0.2)]
)
def test_the_schedule_and_the_best_checkpoint_do_not_depend_on_the_callbacks(experiment, steps, schedule, halfway):
    own = {"class_path": "lightning.pytorch.callbacks.ModelCheckpoint", "filename": "own", "monitor": "train/loss"}
    run = experiment(EQ_8 | {"trainer.callbacks": [own], "model.schedule": schedule})
    run.fit()
    assert steps[len(steps) // 2][0] == halfway
    assert {path.name for path in run.folder.glob("*.ckpt")} == {"best.ckpt", "last.ckpt", "own.ckpt"}


def test_the_cosine_schedule_starts_flat_and_ends_at_0():
    assert [CosineDecay()(progress) for progress in (0, 1 / 3, 1)] == pytest.approx([1, 0.75, 0])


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


def test_precision_is_the_mean_of_each_subsets_ratio(sample):
    scores, first, second = MapScores(), sample(seed=0), sample(seed=1)
    second.teacher_nmi = 0.25
    for one in (first, second):
        scores.update([one.target], [torch.tensor(one.teacher_nmi)], [one])
    a, b = (nmi(one.target.numpy(), one.labels.numpy()) for one in (first, second))
    found = {name: value.item() for name, value in scores.compute().items()}
    mean_silhouette = sum(silhouette(one.target.numpy(), one.labels.numpy()) for one in (first, second)) / 2
    assert found.pop("loss") == 0.375
    assert found == pytest.approx(
        {"nmi": (a + b) / 2, "nmi_precision": a + 2 * b, "silhouette": mean_silhouette, "silhouette_precision": 1}
    )
