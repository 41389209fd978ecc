import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

from autodv_exp import AutoDV
from autodv_exp._utils.tensor_files import read_checkpoint
from autodv_exp.cli.main import main
from autodv_exp.paper.networks.mapper import PaperMapper
from autodv_exp.runner import logging
from autodv_exp.runner.config import EXPERIMENTS
from autodv_exp.runner.experiment import Experiment

pytestmark = pytest.mark.usefixtures("own_folders")
QUIET = "--trainer.logger=false"


@pytest.fixture
def autodv(tiny):
    return lambda command, *words: main([command, "--config", str(tiny), "--profile", "smoke", *words])


@pytest.fixture(scope="module")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.mark.parametrize("path", sorted(EXPERIMENTS.glob("*.yaml")), ids=lambda path: path.stem)
def test_every_experiment_trains_a_model_that_maps_new_data(path, shared_cache, blobs):
    os.environ["AUTODV_CACHE"] = str(shared_cache)
    assert main(["fit", "--config", str(path), "--profile", "smoke", QUIET]) == 0
    (checkpoint,) = Path("runs").glob(f"{path.stem}-smoke-*/last.ckpt")
    Z = AutoDV(model=checkpoint).fit_transform(blobs(61)[0])
    assert Z.shape == (61, 2)
    assert Z.std(axis=0).min() > 0


def test_the_commands_chain_and_leave_an_offline_wandb_run(autodv, capsys):
    three_d = "--data.teacher.n_components=3"
    assert autodv("prepare", three_d) == 0
    assert len(list(Path("cache/shards").glob("*/*.npz"))) == 2 * (5 + 1 + 2)
    assert autodv("fit", three_d) == 0
    assert "shards" not in capsys.readouterr().err.rpartition("test pca shards")[2]
    (run,) = Path("runs").iterdir()
    assert {"best.ckpt", "last.ckpt", "config.yaml"} <= {path.name for path in run.iterdir()}
    (log,) = run.glob("wandb/offline-run-*/*.wandb")
    curves = ["train/loss", "train/lambda", "train/learning_rate"]
    scores = [f"validation/{name}" for name in ("loss", "nmi", "nmi_precision", "silhouette", "silhouette_precision")]
    assert [key for key in curves + scores if key.encode() not in log.read_bytes()] == []
    assert list(log.parent.glob("files/media/images/validation/map_0*.png"))

    for command, split in [("validate", "validation"), ("test", "test")]:
        assert autodv(command, three_d, QUIET) == 0
        assert f"{split}/nmi_precision" in capsys.readouterr().out
    assert autodv("predict", three_d, QUIET) == 0
    maps = [dict(np.load(path)) for path in run.glob("predictions/*.npz")]
    assert len(maps) == 2
    assert all(one["Z"].shape == one["teacher"].shape == (len(one["labels"]), 3) for one in maps)


def test_one_setting_turns_wandb_online():
    assert logging.Wandb()._wandb_init["mode"] == "offline"
    assert logging.Wandb(online=True)._wandb_init["mode"] == "online"


def test_the_printed_config_is_an_experiment(autodv, capsys):
    assert autodv("fit", "--print_config", "--model.learning_rate", "0.25") == 0
    Path("printed.yaml").write_text(printed := capsys.readouterr().out)
    assert yaml.safe_load(printed)["model"]["init_args"]["learning_rate"] == 0.25
    assert main(["fit", "--config", "printed.yaml", "--print_config"]) == 0
    assert yaml.safe_load(capsys.readouterr().out) == yaml.safe_load(printed)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["fit", "--config=nowhere.yaml"], "image.yaml"),
        (["fit", "--model.lerning_rate=1"], "lerning_rate"),
        (["fit", "--data.teacher.trails=1"], "trails"),
        (["fit", "--trainer.epochs=1"], "epochs"),
        (["fit", "--data.teacher.method=isomap"], "data.teacher.method: Expected a value in"),
        (["fit", "--model.loss.class_path=no.Such"], "no.Such"),
        (["fit", "--data.train.datasets=[sklearn_digit]"], "Did you mean sklearn_digits"),
        (["fit", "--data=nowhere"], "nowhere"),
        (["fit", "--data.node_budget=20"], "node_budget"),
        (["fit", "--trainer.accelerator=abacus"], "accelerator"),
        (["fit", "--trainer.devices=0"], "devices"),
        (["fit", "--data.encoding.size=0"], "autodv: An encoding needs"),
        (["prepare", "--data.augmentation.drop=3"], "autodv: min_share must"),
        (["fit", "stray"], "--key=value"),
        (["test"], "Run `fit`"),
        (["test", "--ckpt_path=tiny.yaml"], "no checkpoint"),
    ],
)
def test_bad_input_gets_one_short_line(autodv, capsys, words, message):
    assert autodv(*words, *[QUIET] * (words[-1] != "stray")) == 1
    line = capsys.readouterr().err.splitlines()[-1]
    assert line.startswith("autodv: ")
    assert message in line
    assert len(line) < 350, line


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("base: [", "not valid YAML"),
        ("- a list", "mapping of settings"),
        ("base: tiny.yaml", "its own base"),
        ("base: image.yaml\nprofiles: {gpu: {}}", "`profiles` must map"),
        ("base: image.yaml\nmodle: {warmup: 0}", "modle"),
        ("seed_everything: 1", "model"),
    ],
)
def test_a_bad_file_is_named(autodv, tiny, capsys, text, message):
    tiny.write_text(text)
    assert autodv("fit") == 1
    error = capsys.readouterr().err
    assert "tiny.yaml" in error
    assert message in error


def test_a_checkpoint_of_another_network_is_refused(autodv, capsys):
    assert autodv("fit", QUIET) == 0
    (checkpoint,) = Path("runs").glob("*/last.ckpt")
    assert autodv("test", QUIET, f"--ckpt_path={checkpoint}", "--data.encoding.sign=l1") == 1
    assert "another network or encoding" in capsys.readouterr().err


def test_a_class_of_ones_own_is_found_in_the_working_folder(autodv, monkeypatch, capsys):
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])  # as under the `autodv` script
    Path("own_losses.py").write_text("from autodv_exp.paper.losses import MSE\nclass Mine(MSE): pass")
    assert autodv("fit", "--print_config", "--model.loss.class_path=own_losses.Mine") == 0
    assert "class_path: own_losses.Mine" in capsys.readouterr().out


OWN_PARTS = """
import torch
from autodv_exp.paper.losses import Loss
from autodv_exp.paper.networks.base import Network
from autodv_exp.paper.schedules import Schedule

class Projection(Network):
    def __init__(self, architecture, encoding, n_components, gain: float = 1.0):
        super().__init__(architecture, encoding, n_components)
        self.layer, self.gain = torch.nn.Linear(encoding.width, n_components), torch.tensor(gain)

    def forward(self, distances, encodings):
        return [self.gain * self.layer(P[-1]) for P in encodings]

class Stretched(Loss, torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.stretch = torch.nn.Parameter(torch.ones(()))

    def __call__(self, prediction, target, near=None, weight=1.0):
        return weight * (self.stretch * prediction - target).square().mean()

class Rising(Schedule):
    def __call__(self, progress):
        return 1 + progress
"""


def test_the_checkpoint_of_ones_own_network_loss_and_schedule_maps_new_data(autodv, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("own_parts.py").write_text(OWN_PARTS)
    parts = ["--model.loss=own_parts.Stretched", "--model.schedule=own_parts.Rising"]
    assert autodv("fit", QUIET, *parts, "--model.network={class_path: own_parts.Projection, gain: 3}") == 0
    assert autodv("predict", QUIET) == 0
    (checkpoint,) = Path("runs").glob("*/best.ckpt")
    assert read_checkpoint(checkpoint)["state_dict"]["loss.stretch"] != 1
    subset = Experiment("tiny.yaml", "smoke").datamodule.subsets("test")[0]
    del sys.modules["own_parts"]
    os.environ["AUTODV_IMPORT"] = "own_parts"
    predicted = np.load(checkpoint.parent / "predictions" / f"{subset.key}.npz")["Z"]
    np.testing.assert_allclose(PaperMapper.load(checkpoint).embed(subset.X), predicted, atol=1e-4)


def test_callbacks_are_added_to_those_that_are_listed(autodv, capsys):
    words = [
        "--trainer.callbacks+=EarlyStopping",
        "--trainer.callbacks.monitor=x",
        "--trainer.callbacks+=DeviceStatsMonitor",
    ]
    assert autodv("fit", "--print_config", *words) == 0
    callbacks = yaml.safe_load(capsys.readouterr().out)["trainer"]["callbacks"]
    assert [one["class_path"].rpartition(".")[2] for one in callbacks] == [
        "MapPictures",
        "EarlyStopping",
        "DeviceStatsMonitor",
    ]
    assert callbacks[1]["init_args"]["monitor"] == "x"


def test_a_class_that_is_named_takes_the_arguments_after_it(autodv, capsys):
    assert autodv("fit", "--print_config", "--model.schedule=Constant", "--model.schedule.value=0.3") == 0
    schedule = yaml.safe_load(capsys.readouterr().out)["model"]["init_args"]["schedule"]
    assert schedule == {"class_path": "autodv_exp.paper.schedules.Constant", "init_args": {"value": 0.3}}


def test_test_takes_the_only_run_that_fits_or_names_the_nearest(autodv, capsys):
    assert autodv("fit", QUIET, "--model.learning_rate=0.5", "--model.warmup=0.1", "--model.loss=MSE") == 0
    (run,) = Path("runs").iterdir()
    assert autodv("test", QUIET, "--model.warmup=0.1") == 0
    differences = "model.loss=MSE (not None), model.learning_rate=0.5 (not 0.003)"
    assert f"takes {run}, trained with {differences}" in capsys.readouterr().err
    assert autodv("test", QUIET, "--model.learning_rate=0.5", "--model.warmup=0.2") == 1
    assert f"nearest is {run}, trained with model.warmup=0.1 (not 0.2), model.loss" in capsys.readouterr().err

    other = shutil.copytree(run, "runs/tiny-smoke-other") / Path("config.yaml")
    other.write_text(other.read_text().replace("learning_rate: 0.5", "learning_rate: 0.25"))
    assert autodv("test", QUIET) == 1
    assert "Of 2 that fit" in capsys.readouterr().err


def test_shards_train_without_their_data_and_the_run_is_found_when_the_data_is_back(autodv, blobs, monkeypatch, capsys):
    X, labels = blobs(100)
    Path("data/features").mkdir(parents=True)
    np.savez("data/features/mnist_clip.npz", X=X, labels=labels, class_names=["a", "b", "c"])
    words = [QUIET, *(f"--data.{split}.datasets=[mnist]" for split in ("train", "validation", "test"))]
    assert autodv("prepare", "--data=data", *words) == 0
    shutil.copytree("cache/shards", "other_cache/shards")
    Path("data").rename("moved")

    with monkeypatch.context() as other_machine:
        other_machine.setenv("AUTODV_CACHE", "other_cache")
        other_machine.setattr("zoo.load", None)
        other_machine.setattr("zoo.plan.Plan", None)
        other_machine.setattr("autodv_exp.paper.teachers.version", lambda name: "another")
        assert autodv("fit", *words) == autodv("test", *words) == 0
    assert f"shards made from {Path('data').resolve()}" in capsys.readouterr().err
    assert autodv("fit", "--data=moved", *words) == 0
    assert "Already trained" in capsys.readouterr().out


def test_the_dgl_backend_says_why_it_is_missing(autodv, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "dgl", None)
    assert autodv("fit", QUIET, "--model.architecture.backend=dgl") == 1
    assert "wheels only for Python 3.11" in capsys.readouterr().err


def test_ctrl_c_in_a_fit_exits_with_130(autodv, monkeypatch, capsys):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("torch.Tensor.backward", interrupt)
    monkeypatch.setattr("signal.signal", lambda *_: None)  # Lightning goes on to ignore any further Ctrl-C
    assert autodv("fit", QUIET) == 130
    assert "interrupted" in capsys.readouterr().err
