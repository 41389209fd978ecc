import tracemalloc

import anndata
import numpy as np
import pytest
from scipy import sparse

from autodv_exp import explore
from autodv_exp.metrics.neighbours import nearest
from autodv_exp.prepare import expression, residuals
from autodv_exp.prepare.pipeline import Pipeline

TYPES = np.arange(150) % 3


def normalised(counts, total=10_000):
    return counts / counts.sum(axis=1, keepdims=True) * total


def test_one_type_at_two_depths_is_one_cloud(simulate):
    deep = np.arange(500) % 2
    table = explore(anndata.AnnData(simulate(np.zeros(500), np.where(deep, 3000, 300)))).table
    near = nearest(table[["x", "y"]].to_numpy(), 10, np.arange(500))
    assert (deep[near] != deep[:, None]).mean() > 0.35
    assert table["cluster"].value_counts().max() > 475


def test_single_counts_make_no_groups_among_cells_of_few_genes(simulate):
    uneven = np.random.default_rng(1).lognormal(0, 2, 400)
    assert len(explore(anndata.AnnData(simulate(np.zeros(800), 30, effects=uneven))).clusters) == 1


def test_types_that_differ_in_depth_too_stay_apart(simulate, prepared):
    types = np.arange(200) % 2
    X = prepared(anndata.AnnData(simulate(types, np.where(types, 3000, 500)))).X
    assert (types[nearest(X, 10, np.arange(200))] == types[:, None]).mean() > 0.99


def test_twelve_cells_among_1500_are_each_others_neighbours_by_their_rare_genes(simulate, prepared):
    types = np.r_[np.full(12, 3), np.arange(1488) % 3]
    rare = np.where((np.arange(2600) // 20 == 3) & (types[:, None] != 3), 0.05, 1)
    X = prepared(anndata.AnnData(simulate(types, 3000, 2600, rare, fold=4))).X
    assert (nearest(X, 10, np.arange(12)) < 12).mean() > 0.95


@pytest.mark.parametrize("step", [np.asarray, np.log1p, lambda values: np.log2(values + 1).round(4)])
def test_normalised_and_logged_cells_get_the_features_of_their_counts(simulate, prepared, step):
    counts = simulate(TYPES)
    of_counts, of_values = (prepared(anndata.AnnData(X)) for X in (counts, step(normalised(counts))))
    assert "recovered from" in of_values.notes[-1]
    np.testing.assert_allclose(of_values.X[:, :2], of_counts.X[:, :2], atol=0.02)
    for fitted, new in ((of_values, counts[:1]), (of_counts, step(normalised(counts, 500_000))[:1])):
        np.testing.assert_allclose(prepared(anndata.AnnData(new), like=fitted.pipeline).X, fitted.X[:1], atol=0.02)


def test_values_that_are_no_counts_are_mapped_as_they_are_and_refused_by_a_map_of_counts(simulate, prepared):
    counts = simulate(TYPES)
    per_length = anndata.AnnData(np.log1p(normalised(counts / np.random.default_rng(0).uniform(1, 9, 400))))
    assert prepared(per_length).notes[-1].startswith("Already log-normalised")
    with pytest.raises(ValueError, match="logged values that cannot be turned back into counts"):
        prepared(per_length, like=prepared(anndata.AnnData(counts)).pipeline)


def test_a_stored_step_gives_a_cell_its_features_whatever_genes_and_cells_come_with_it(simulate, prepared):
    cells = anndata.AnnData(simulate(TYPES, n_genes=450))
    fitted = prepared(cells[:, :400].copy())
    stored = Pipeline.from_arrays(fitted.pipeline.to_arrays())
    np.testing.assert_allclose(prepared(cells[7:8, ::-1].copy(), like=stored).X, fitted.X[7:8], atol=1e-3)


def test_the_step_is_learned_from_blocks_and_from_a_sample(simulate, prepared, monkeypatch):
    cells = anndata.AnnData(sparse.csr_matrix(simulate(TYPES)))
    whole = prepared(cells).X
    monkeypatch.setattr(expression, "BLOCK", 32)
    np.testing.assert_allclose(prepared(cells).X[:, :2], whole[:, :2], atol=1e-2)
    monkeypatch.setattr(residuals, "MOST_CELLS", 100)
    assert (TYPES[nearest(prepared(cells).X, 10, np.arange(150))] == TYPES[:, None]).all()


def test_sparse_counts_are_never_dense_whole(prepared, monkeypatch):
    monkeypatch.setattr(residuals, "N_VARIABLE", 100)
    monkeypatch.setattr(expression, "BLOCK", 256)
    cells = anndata.AnnData(sparse.random_array((6000, 10_000), density=0.001, format="csr", rng=0).ceil())
    tracemalloc.start()
    prepared(cells)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000 * 10_000 * 4 / 5


@pytest.mark.parametrize("shape", [(2, 5), (60, 1), (60, 80)])
@pytest.mark.parametrize("fill", [0, 1, None])
def test_degenerate_counts_get_finite_features_and_novelty(prepared, shape, fill):
    counts = np.random.default_rng(0).poisson(1, shape) if fill is None else np.full(shape, fill)
    counts[0] = 0
    fitted = prepared(cells := anndata.AnnData(counts.astype(np.float32)))
    again = prepared(cells, like=fitted.pipeline)
    assert np.isfinite(fitted.X).all()
    assert again.novelty is None or np.isfinite(again.novelty()).all()
