"""What release 0.1.0 named or wrote still works.

The archive holds that release's experiments/, two YAMLs such as a user writes, and what its `fit -c mine.yaml`,
`predict -c mine.yaml` and `study my_study.yaml` left in runs/, cache/ and results/.
"""

import json
import pkgutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from autodv_exp.cli.main import main
from autodv_exp.evaluation.studies import runner
from autodv_exp.runner.config import EXPERIMENTS
from autodv_exp.runner.experiment import Experiment

NAMES = {
    "autodv_exp": "AutoDV",
    "autodv_exp.data.module": "TaughtSubsets",
    "autodv_exp.data.samples": "Augmentation",
    "autodv_exp.data.subsets": "Split",
    "autodv_exp.graphs.encodings": "Encoding",
    "autodv_exp.networks.paper": "Architecture",
    "autodv_exp.pretraining.data": "Cases",
    "autodv_exp.pretraining.module": "LayoutModule",
    "autodv_exp.studies.comparison": "Comparison Sweep",
    "autodv_exp.studies.convergence": "Convergence",
    "autodv_exp.studies.datasets": "Datasets",
    "autodv_exp.studies.sensitivity": "Sensitivity",
    "autodv_exp.studies.stability": "Stability",
    "autodv_exp.studies.study": "Run Study",
    "autodv_exp.studies.timing": "Timing",
    "autodv_exp.teachers.search": "Teacher",
    "autodv_exp.training.callbacks": "BestCheckpoint FarWeightDecay MapPictures",
    "autodv_exp.training.logging": "Wandb",
    "autodv_exp.training.losses": "BCE Bregman Global KL Local Loss MSE Umap",
    "autodv_exp.training.module": "PaperModule",
    "zoo": "Dataset DatasetError DatasetNotFoundError Remote Source Store at_hand load names register source",
    "zoo.arrays": "Array Bundled PointCloud",
    "zoo.genes": "Counts",
    "zoo.images": "Cifar Features Idx Olivetti Pixels",
    "zoo.preprocessing.counts": "CountsRecipe",
    "zoo.preprocessing.tables": "TableRecipe",
    "zoo.prior": "draw",
    "zoo.synthetic": "Circle Clusters Lineage Noise SwissHole SwissRoll",
    "zoo.table_homes": "Classic Keel MetroPT Promoters Uci",
    "zoo.tables": "Table",
}


@pytest.fixture
def run(own_folders, monkeypatch):
    """Unpacks the archive, and gives the run's folder. Shards are keyed by the teacher's version, so that is kept."""
    with ZipFile(Path(__file__).with_name("0.1.0.zip")) as archive:
        archive.extractall()
    with np.load(next(Path("cache/shards/maps").iterdir())) as shard:
        recipe = json.loads(str(shard["about"]))["recipe"]
    for module in ("paper.teachers", "evaluation.studies.methods"):
        monkeypatch.setattr(f"autodv_exp.{module}.version", recipe.get)
    return next(Path("runs").iterdir())


@pytest.mark.parametrize("module", NAMES)
def test_a_class_is_still_where_it_was_and_is_no_copy(module):
    for name in NAMES[module].split():
        found = pkgutil.resolve_name(f"{module}.{name}")
        assert found is getattr(sys.modules[found.__module__], found.__name__)
        assert sys.modules[found.__module__].__name__ == found.__module__
        assert not found.__module__.startswith(("autodv_exp.data.", "autodv_exp.studies.", "autodv_exp.training."))


def test_an_old_name_may_be_the_first_import():
    subprocess.run([sys.executable, "-c", "from zoo.preprocessing import columns"], check=True)
    with pytest.raises(ModuleNotFoundError, match=r"autodv_exp\.studies\.nothing"):
        __import__("autodv_exp.studies.nothing")


def test_every_yaml_still_loads_and_can_still_be_a_base(run):
    old = Path("experiments")
    assert [path for path in old.rglob("*.yaml") if not (EXPERIMENTS / path.relative_to(old)).is_file()] == []
    for path in old.glob("*.yaml"):
        assert Experiment(path, "cpu").settings["model"]["class_path"].endswith("Module")
    for path in old.glob("studies/*.yaml"):
        assert runner.load(path, "cpu", local=False)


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
