import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from sklearn.neighbors import KNeighborsClassifier

from autodv_exp.pretraining import prior
from autodv_exp.pretraining.cases import Mixture


@pytest.mark.parametrize("kind", prior.KINDS)
def test_the_prior_draws_finite_rows_from_its_seed(kind):
    for seed in range(40):
        X, truth = prior.draw(kind, 80, np.random.default_rng(seed))
        assert len(X) == len(truth) == 80
        assert np.isfinite(X).all()
        np.testing.assert_array_equal(prior.sample(kind, 80, np.random.default_rng(seed)).X, X)


def test_a_continuum_is_one_class_however_it_branches():
    for seed in range(30):
        labels = prior.sample("continuum", 300, np.random.default_rng(seed)).labels
        assert np.mean(labels == 0) > 0.5


def test_a_source_that_yields_no_case_is_named():
    with pytest.raises(ValueError, match=r"sklearn_wine had 500 distinct rows"):
        Mixture({"sklearn_wine": 1}).draw((600, 700), np.random.default_rng(0), at_least=500)


def test_a_lineage_has_no_two_branches_that_meet_without_a_third():
    branches = (prior.sample("continuum", 2000, np.random.default_rng(seed)).branches for seed in range(30))
    counts = {len(np.unique(of_rows)) for of_rows in branches if of_rows is not None}
    assert 2 not in counts
    assert {1, 3} <= counts


def test_tables_and_counts_also_come_as_users_prepare_them(tmp_path, monkeypatch):
    rng, labels = np.random.default_rng(0), np.arange(120) % 3
    table = pd.DataFrame(4 * np.eye(3)[labels] + rng.normal(size=(120, 3)), columns=list("abc"))
    table.assign(kind=np.where(np.arange(120) < 6, None, labels)).to_csv(tmp_path / "table.csv", index=False)
    obs = pd.DataFrame({"cell_type": labels.astype(str)}, index=np.arange(120).astype(str))
    AnnData(rng.poisson(1 + 5 * np.eye(3).repeat(30, axis=1)[labels]), obs).write_h5ad(tmp_path / "cells.h5ad")
    (tmp_path / "zoo.yaml").write_text("rows: {file: table.csv, label: kind}\ncells: {kind: counts, file: cells.h5ad}")
    monkeypatch.setenv("AUTODV_ZOO", str(tmp_path / "zoo.yaml"))
    mixture = Mixture({"rows": 1, "cells": 1}, varied=True)
    for name, count in {"rows": 2, "cells": 3}.items():
        mixture.case(name, (60, 60), rng)
        assert len({form.X.tobytes() for form in mixture.forms[name]}) == count
        assert all(KNeighborsClassifier().fit(f.X, f.labels).score(f.X, f.labels) > 0.9 for f in mixture.forms[name])
