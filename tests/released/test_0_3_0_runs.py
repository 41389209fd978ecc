"""The research files that release 0.3.0 added or changed still open.

The archive holds a user's YAML, and what `prepare`, `fit` and `predict` of it left in cache/ and runs/: shards with
their lists, checkpoints of format 2, and the labels of a W&B run. Its data folder is gone.
"""

import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from autodv_exp.cli.main import main


def test_a_run_predicts_what_it_did_from_its_shards_alone_and_continues_its_wandb_run(own_folders):
    with ZipFile(Path(__file__).with_name("0.3.0-runs.zip")) as archive:
        archive.extractall()
    (path,) = Path("runs").glob("*/predictions/*.npz")
    run, before = path.parents[1], np.load(path)["Z"]
    wandb_id = json.loads((run / "wandb.json").read_text())["id"]
    path.unlink()
    assert main(["predict", "-c", "mine.yaml"]) == 0
    np.testing.assert_allclose(np.load(path)["Z"], before, atol=1e-5)
    assert list(run.glob(f"wandb/offline-run-*-{wandb_id}"))
