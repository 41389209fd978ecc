import os
import warnings
from types import SimpleNamespace

import numpy as np
import pytest
import yaml

from autodv_exp.files.options import InputOptions
from autodv_exp.files.read import read
from autodv_exp.notes import naming_flags
from autodv_exp.prepare.pipeline import Pipeline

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
def prepared(tmp_path):
    """Reads and prepares a file with this content, or a path or an object, with the messages of the command.

    The result has the fields of its `data` and its features, and the `pipeline`. With `like`, one of those is repeated.
    """

    def prepared(source, name="table.csv", like=None, **options):
        if isinstance(source, str | bytes):
            (tmp_path / name).write_bytes(source if isinstance(source, bytes) else source.encode())
            source = tmp_path / name
        with naming_flags():
            data = read(source, InputOptions.of(options), like and like.schema)
            pipeline, features = (like, like.apply(data)) if like else Pipeline.fit(data)
            found = {"notes": list(map(str, features.notes)), "labels": data.labels, "classes": data.classes}
        return SimpleNamespace(**vars(data) | vars(features) | found, data=data, pipeline=pipeline)

    return prepared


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
