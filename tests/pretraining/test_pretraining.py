import numpy as np
import pytest
from lightning import Callback, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from sklearn.datasets import load_wine

from autodv_exp import AutoDV
from autodv_exp.layout import sketch
from autodv_exp.layout.network import LayoutNetwork, shipped
from autodv_exp.metrics.clustering import nmi
from autodv_exp.metrics.neighbours import seen_recall
from autodv_exp.pretraining import prior
from autodv_exp.pretraining.cases import Mixture
from autodv_exp.pretraining.data import Cases
from autodv_exp.pretraining.evolution import ascent
from autodv_exp.pretraining.module import LayoutModule
from autodv_exp.pretraining.rewards import Judge
from autodv_exp.runner.config import find, layered

SETTINGS = layered(find("pretrain.yaml"), "cpu", local=False)


class StopAfterTwoEpochs(Callback):
    def on_train_epoch_end(self, trainer, module):
        trainer.should_stop = trainer.current_epoch == 1


def train(folder, *callbacks, start=None):
    rows = {"edges": (60, 90), "sketch": (60, 90), "growth": (150, 200), "validation": (60, 90)}
    model = SETTINGS["model"]
    module = LayoutModule({"edges": 1, "sketch": 2, "growth": 1}, model["learning_rates"], model["worth"], pairs=1)
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    last = ModelCheckpoint(folder, "last", save_on_train_epoch_end=True, enable_version_counter=False)
    trainer = Trainer(accelerator="cpu", max_epochs=4, default_root_dir=folder, callbacks=[last, *callbacks], **quiet)
    cases = Cases(dict.fromkeys(prior.KINDS, 1), {"noise": 1}, rows, steps=3)
    trainer.fit(module, datamodule=cases, ckpt_path=start, weights_only=True)
    return LayoutNetwork.load(folder / "weights.safetensors").weights


@pytest.mark.filterwarnings("ignore")
def test_every_stage_learns_and_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(sketch, "MOST_ROWS", 100)
    unbroken = train(tmp_path / "unbroken")
    for name, start in LayoutNetwork.untrained().weights.items():
        if ".classes." not in name:  # after three steps, the network sees no classes anywhere
            assert not np.array_equal(unbroken[name], start), name

    broken = train(tmp_path / "broken", StopAfterTwoEpochs())
    assert not np.array_equal(broken["sketch.plain.knots"], unbroken["sketch.plain.knots"])
    np.testing.assert_equal(train(tmp_path / "broken", start=tmp_path / "broken" / "last.ckpt"), unbroken)

    X = load_wine().data
    files = [tmp_path / "unbroken" / name for name in ("last.ckpt", "weights.safetensors")]
    from_checkpoint, from_weights = (AutoDV(model=file).fit_transform(X) for file in files)
    np.testing.assert_array_equal(from_checkpoint, from_weights)
    assert not np.allclose(from_checkpoint, AutoDV().fit_transform(X))


def test_evolution_estimates_the_gradient_of_its_own_weights_only():
    slope = np.array([0.1, -0.05, 0])
    weights = {"mine.w": np.zeros(3, np.float32), "other.w": np.zeros(3, np.float32)}
    gradient, _ = ascent(weights, "mine", lambda w: w["mine.w"] @ slope, 2000, np.random.default_rng(0))
    assert list(gradient) == ["mine.w"]
    np.testing.assert_allclose(gradient["mine.w"], slope, atol=0.01)


def test_the_quick_scores_follow_the_reported_ones():
    case = Mixture({}).case("sklearn_digits", (600, 600), np.random.default_rng(0))
    Z = shipped().embed(case.X, 2)[0]
    scores = Judge(case).scores(Z)
    assert scores["nmi"] == pytest.approx(nmi(Z, case.truth), abs=0.05)
    assert scores["seen"] == pytest.approx(seen_recall(case.X, Z), abs=0.03)


@pytest.mark.parametrize(("kind", "score"), [("noise", "false_clusters"), ("continuum", "tears")])
def test_a_cut_through_one_piece_costs(kind, score):
    X = np.random.default_rng(0).random((500, 2), np.float32)
    judge = Judge(Mixture({}).case(kind, (50, 50), np.random.default_rng(0))._replace(X=X, truth=X))
    assert judge.scores(X + 2 * np.float32(X[:, :1] > 0.5))[score] > judge.scores(X)[score] + 0.1


@pytest.mark.parametrize("kind", prior.KINDS)
def test_the_prior_draws_finite_rows_from_its_seed(kind):
    for seed in range(40):
        X, truth = prior.draw(kind, 80, np.random.default_rng(seed))
        assert len(X) == len(truth) == 80
        assert np.isfinite(X).all()
        np.testing.assert_array_equal(prior.draw(kind, 80, np.random.default_rng(seed)).X, X)


def test_the_shipped_model_learned_from_the_training_sources_and_from_none_that_score_it():
    from autodv_exp.evaluation.benchmark import quality

    assert set(shipped().sources) == set(SETTINGS["data"]["train"])
    scored = {"cifar10", "shuttle", "rt_iot2022", *quality.GENES, *quality.TABLES, *SETTINGS["data"]["validation"]}
    assert scored & set(shipped().sources) <= set(prior.KINDS)
