import numpy as np
import pytest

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
