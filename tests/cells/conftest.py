import numpy as np
import pytest

MARKERS = 20


@pytest.fixture(scope="session")
def simulate():
    """Counts of cells of these types. Genes 20t to 20t + 19 mark type t, and `effects` multiply the genes' rates."""

    def simulate(types, depths=1500, n_genes=400, effects=1.0, fold=8, seed=0):
        rng, rates = np.random.default_rng(seed), np.random.default_rng(0).lognormal(0, 1.3, n_genes)
        rates[: 5 * MARKERS] = 0.7
        rates = rates * np.where(np.arange(n_genes) // MARKERS == np.asarray(types)[:, None], fold, 1) * effects
        rates = rates / rates.sum(axis=1, keepdims=True) * np.reshape(depths, (-1, 1))
        return rng.poisson(rates * rng.gamma(10, 0.1, rates.shape)).astype(np.float32)

    return simulate
