import os
import warnings

import numpy as np
import pytest
import yaml

TINY = {
    "base": "profiles/method.yaml",
    "data": {
        "teacher.method": "pca",
        "train": {"datasets": ["sklearn_digits"], "count": 5, "min_rows": 30, "max_rows": 60},
        "validation": {"datasets": ["sklearn_digits"], "count": 1, "min_rows": 40, "max_rows": 40, "seed": 1},
        "test": {"datasets": ["sklearn_iris"], "count": 2, "min_rows": 40, "max_rows": 50},
    },
    "trainer.enable_progress_bar": False,
    "profiles": {"smoke": {"data.node_budget": 100}},
}


@pytest.fixture
def own_folders(tmp_path, monkeypatch):
    """An empty cache and working folder. The variables that Lightning and W&B set are undone afterwards."""
    before = dict(os.environ)
    os.environ["AUTODV_CACHE"] = str(tmp_path / "cache")
    for name in ("AUTODV_DATA", "AUTODV_TRACEBACK"):
        os.environ.pop(name, None)
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings():
        yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
def tiny(tmp_path):
    """An experiment that takes a moment at the smoke profile."""
    path = tmp_path / "tiny.yaml"
    path.write_text(yaml.safe_dump(TINY))
    return path


@pytest.fixture
def blobs():
    """Makes three Gaussian clusters of uneven sizes, and their labels."""

    def make(n_rows=61, seed=0):
        rng = np.random.default_rng(seed)
        labels = rng.choice(3, n_rows, p=[0.5, 0.3, 0.2])
        return (3 * rng.normal(size=(3, 10))[labels] + rng.normal(size=(n_rows, 10))).astype(np.float32), labels

    return make
