import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import autodv_exp


def make_customers(sizes=(130, 110, 90, 70), seed=0):
    """Segments that are each high in two columns. Within the first, spending is higher in the second period."""
    rng, segment = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    values = rng.normal(size=(len(segment), 10)) + 9 * (np.arange(10) // 2 == segment[:, None])
    later = rng.random(len(segment)) < np.where(segment == 1, 0.85, 0.45)
    return pd.DataFrame(values.round(2)).add_prefix("m").assign(
        customer_id=[f"C{seed}-{row}" for row in range(len(segment))],
        segment=np.array(list("abcde"))[segment],
        period=np.where(later, "2025", "2024"),
        spend=(100 + 10 * rng.normal(size=len(segment)) + 20 * later * (segment == 0)).round(),
    )  # fmt: skip


def make_cells(types, seed=0, donors=6):
    """Genes 10t to 10t + 9 mark type t. Donors differ a little, and g99 is higher in type 0 of the treated ones."""
    rng, types = np.random.default_rng(seed), np.asarray(types)
    donor = rng.integers(donors, size=len(types))
    rates = 2 + 12.0 * (np.arange(100) // 10 == types[:, None])
    rates *= np.exp(np.random.default_rng(0).normal(0, 0.1, (donors, 100)))[donor]
    rates[:, 99] *= 1 + 3 * ((types == 0) & (donor % 2 == 1))
    obs = pd.DataFrame({"cell_type": [f"t{t}" for t in types], "donor": [f"d{d}" for d in donor]})
    obs = obs.assign(condition=np.where(donor % 2, "treated", "control")).astype("category")
    var = pd.DataFrame(index=[f"g{gene}" for gene in range(100)])
    counts = sparse.csr_matrix(rng.poisson(rates), dtype=np.float32)
    return anndata.AnnData(counts, obs.rename(lambda row: f"cell{seed}-{row}"), var)


@pytest.fixture(scope="session")
def customers():
    return make_customers


@pytest.fixture(scope="session")
def cells():
    return make_cells


@pytest.fixture(scope="session")
def segments():
    return autodv_exp.explore(make_customers(), "segment", show=["period", "spend"], n_clusters=4)


@pytest.fixture(scope="session")
def cell_types():
    return autodv_exp.explore(make_cells(np.repeat([0, 1, 2], [160, 130, 110])), n_clusters=3)


@pytest.fixture
def reloaded(tmp_path):
    def again(atlas):
        atlas.save(tmp_path / "atlas.map")
        return autodv_exp.load(tmp_path / "atlas.map")

    return again
