"""The stages of training, through Lightning and through the command."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
from lightning import Callback, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from sklearn.datasets import load_wine

import zoo
from autodv_exp import AutoDV
from autodv_exp.cli.main import main
from autodv_exp.cluster import merging
from autodv_exp.evaluation.benchmark import gaps, quality
from autodv_exp.layout import landmarks
from autodv_exp.layout.network import LayoutNetwork, shipped
from autodv_exp.pretraining import data, prior
from autodv_exp.pretraining.data import Cases
from autodv_exp.pretraining.evolution import ascent
from autodv_exp.pretraining.module import LayoutModule
from autodv_exp.runner import origin
from autodv_exp.runner.config import find, layered

SETTINGS = layered(find("shipped.yaml"), "cpu", local=False)
HELD_OUT = {
    *("cifar10", "cifar10_pixels", "olivetti", "mammoth", "shuttle", "text_banking77"),
    *("worm_neuron", "mouse_bladder", "paul15", "human_kidney"),
    *("dermatology", "segment", "satimage", "pendigits", "wdbc", "breast_wisconsin", "ecoli", "splice"),
    *("promoters", "vowel", "yeast", "housevotes"),
}


class StopAfter(Callback):
    def __init__(self, epochs):
        self.epochs = epochs

    def on_train_epoch_end(self, trainer, module):
        trainer.should_stop = trainer.current_epoch == self.epochs - 1


def train(folder, *callbacks, start=None):
    rows = {"edges": (60, 90), "landmarks": (60, 90), "validation": (60, 90)}
    rows |= {"merges": (60, 90), "large_merges": (150, 200)}
    model, epochs = SETTINGS["model"], {"edges": 1, "landmarks": 3, "merges": 5}
    module = LayoutModule(epochs, model["learning_rates"], model["worth"], merge_cases=2)
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    last = ModelCheckpoint(folder, "last", save_on_train_epoch_end=True, enable_version_counter=False)
    trainer = Trainer(accelerator="cpu", max_epochs=9, default_root_dir=folder, callbacks=[last, *callbacks], **quiet)
    cases = Cases(dict.fromkeys(prior.KINDS, 1), {"noise": 1}, rows, steps=2)
    trainer.fit(module, datamodule=cases, ckpt_path=start, weights_only=True)
    return LayoutNetwork.load(folder / "weights.safetensors").weights


@pytest.mark.filterwarnings("ignore")
def test_every_weight_learns_and_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(landmarks, "MOST_ROWS", 100)
    unbroken = train(tmp_path / "unbroken")
    for name, start in (LayoutNetwork.untrained().weights | merging.initial_weights(np.random.default_rng(0))).items():
        assert not np.array_equal(unbroken[name], start), name

    broken = train(tmp_path / "broken", StopAfter(2))
    assert not np.array_equal(broken["landmarks.opening.knots"], unbroken["landmarks.opening.knots"])
    train(tmp_path / "broken", StopAfter(5), start=tmp_path / "broken" / "last.ckpt")  # amid the merge network's cases
    np.testing.assert_equal(train(tmp_path / "broken", start=tmp_path / "broken" / "last.ckpt"), unbroken)

    X = load_wine().data
    files = [tmp_path / "unbroken" / name for name in ("last.ckpt", "weights.safetensors")]
    from_checkpoint, from_weights = (AutoDV(model=file).fit_transform(X) for file in files)
    np.testing.assert_array_equal(from_checkpoint, from_weights)
    assert not np.allclose(from_checkpoint, AutoDV().fit_transform(X))


def test_a_setting_for_an_unknown_stage_is_refused():
    model = SETTINGS["model"]
    with pytest.raises(ValueError, match="no stage 'sketch'"):
        LayoutModule(model["epochs"] | {"sketch": 3}, model["learning_rates"], {})


def test_evolution_strategies_find_the_slope_of_the_weights_that_they_are_given():
    weights = {"a": np.zeros((2, 1), np.float32), "fixed": np.ones(1, np.float32)}

    def reward(w):
        return 0.01 * float(w["a"][0, 0] - 2 * w["a"][1, 0]) * float(w["fixed"][0])

    (slope,) = ascent(reward, weights, ["a"], 2000, np.random.default_rng(0)).values()
    np.testing.assert_allclose(slope, [[0.01], [-0.02]], atol=0.002)


def test_a_run_that_goes_on_at_another_commit_lists_both_and_names_no_folder(tmp_path, monkeypatch):
    for commit in ("abc", "abc", "def"):
        monkeypatch.setattr(origin, "_commit", partial(str, commit))
        origin.record_origin(tmp_path, tmp_path / "mine.yaml", "cpu", {"model.start": str(tmp_path / "w")}, False, 3)
    command = "autodv fit --config mine.yaml --profile cpu --model.start=w"
    assert origin.origin_of(tmp_path) == {"command": command, "seed": 3, "commits": ["abc", "def"]}


def test_the_shipped_model_is_what_one_run_of_the_plain_command_wrote():
    (commit,) = shipped().origin["commits"]
    assert re.fullmatch("[0-9a-f]+", commit)
    assert shipped().origin["command"].removesuffix(" --data DIR") == "autodv fit --config shipped.yaml --profile cpu"


def write_sets(folder, count):
    folder.mkdir(parents=True)
    for number in range(count):
        blobs = zoo.load("clusters", rows=160, dims=5 + number)
        np.savez(folder / f"set{number}.npz", X=blobs.X, **{("labels", "y")[number % 2]: blobs.labels})


def own_cases(folder, **settings):
    return Cases(SETTINGS["data"]["train"], SETTINGS["data"]["validation"], {}, data=folder, **settings)


@pytest.mark.usefixtures("own_folders")
def test_fine_tuning_on_a_folder_ends_with_a_comparison_on_what_it_held_back(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(data, "HELD_BACK_CASES", 2)
    write_sets(tmp_path / "mine", 3)
    assert main(["fit", "--config", "finetune.yaml", "--profile", "smoke", "--data", str(tmp_path / "mine")]) == 0
    (run,) = tmp_path.glob("runs/*")
    scores, trained = pd.read_csv(run / "comparison.csv"), LayoutNetwork.load(run / "weights.safetensors")
    assert set(scores.model) == {"shipped", "trained"}
    assert set(scores.source) - set(prior.KINDS) == {"set0.npz"}
    assert set(trained.sources) - set(shipped().sources) == {"set1.npz", "set2.npz"}
    np.testing.assert_allclose(trained.weights["edges.0.edge"], shipped().weights["edges.0.edge"], atol=0.05)
    assert trained.origin["command"] == "autodv fit --config finetune.yaml --profile smoke --data DIR"
    assert "set0.npz" in capsys.readouterr().out


def test_a_single_set_in_a_subfolder_is_split_by_rows(tmp_path):
    write_sets(tmp_path / "a" / "b", 1)
    (trained,), (held_back,) = (mixture.loaded.values() for mixture in own_cases(tmp_path).mixtures)
    assert (len(trained.X), len(held_back.X)) == (120, 40)
    assert len(np.unique(np.vstack([trained.X, held_back.X]), axis=0)) == 160


def test_labels_of_an_unusual_name_are_asked_for(tmp_path):
    from anndata import AnnData

    counts = np.random.default_rng(0).poisson(1, (80, 300)).astype(np.float32)
    obs = pd.DataFrame({"kind": ["a", "b"] * 40}, index=[f"cell{i}" for i in range(80)])
    AnnData(counts, obs).write_h5ad(tmp_path / "cells.h5ad")
    with pytest.raises(ValueError, match=r"cells.h5ad has no labels.*--data.label"):
        own_cases(tmp_path).prepare_data()
    cells = own_cases(tmp_path, label="kind").mixture.loaded["cells.h5ad"]
    assert cells.X.shape == (60, 50)
    assert cells.class_names == ("a", "b")


def test_the_shipped_model_learned_from_the_training_sources_and_shares_no_study_with_what_scores_it():
    def studies(names):
        """The zoo's group of blood cells is wider than a study: these two share theirs with no other set."""
        alone = ("zilionis_lung", "paul15")
        return {name if name in alone else zoo.source(name).group for name in names if name not in prior.KINDS}

    assert set(shipped().sources) == set(SETTINGS["data"]["train"])
    assert {*quality.GENES, *quality.TABLES, *quality.TEXTS, *gaps.REAL} <= HELD_OUT
    papers_tables = {name for name in zoo.names("tabular") if zoo.source(name).paper}
    trained, validated = studies(shipped().sources), studies(SETTINGS["data"]["validation"])
    assert not trained & validated
    assert not (trained | validated) & studies(HELD_OUT | papers_tables)
