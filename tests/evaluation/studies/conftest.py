import os
import warnings

import pytest
import torch
import yaml

from autodv_exp.cli.main import main


@pytest.fixture(scope="package")
def shared(tmp_path_factory):
    return tmp_path_factory.mktemp("studies")


@pytest.fixture(autouse=True)
def own_folders(shared, monkeypatch):
    """One cache and one runs/ for all tests, as for a user's targets. Lightning's and W&B's variables are undone."""
    before = dict(os.environ)
    for name in [name for name in os.environ if name.startswith(("AUTODV_", "WANDB_"))]:
        del os.environ[name]
    os.environ["AUTODV_CACHE"] = str(shared / "cache")
    monkeypatch.chdir(shared)
    with warnings.catch_warnings(), torch.random.fork_rng():
        yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
def results(tmp_path):
    return tmp_path / "smoke"


@pytest.fixture
def autodv(tmp_path):
    return lambda *words: main([*map(str, words), "--profile", "smoke", "--results", str(tmp_path)])


@pytest.fixture
def study(autodv, tmp_path):
    """Runs a comparison named `mine`, by default of PCA on the irises, and returns the exit status."""

    def run(**settings):
        settings = {"methods": ["PCA"], "cases": {"iris": {"name": "sklearn_iris"}}, **settings}
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump({"title": "Mine", "init_args": settings}, sort_keys=False))
        return autodv("study", tmp_path / "mine.yaml")

    return run
