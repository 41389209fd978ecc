import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import PCA

from autodv_exp.prepare import expression as module
from autodv_exp.prepare.counts import CountsPCA
from autodv_exp.prepare.pipeline import Pipeline

RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(np.repeat(RNG.gamma(0.5, 2, (4, 120)), 25, axis=0))
NORMALISED = COUNTS / COUNTS.sum(axis=1, keepdims=True) * 10_000
GENES = [f"g{i}" for i in range(120)]


def fit(matrix, genes=None):
    return CountsPCA.of_matrix(matrix, genes, n_variable=60, n_components=3)


@pytest.mark.parametrize(
    ("matrix", "state"),
    [
        (COUNTS, "counts"),
        (sparse.csc_array(COUNTS), "counts"),
        (NORMALISED, "normalised"),
        (np.log1p(NORMALISED), "logged"),
    ],
)
def test_each_step_is_taken_exactly_once(matrix, state, monkeypatch):
    monkeypatch.setattr(module, "BLOCK", 32)
    logged = np.log1p(NORMALISED)
    expected = PCA(3).fit_transform(logged[:, np.argsort(-logged.var(axis=0))[:60]])
    before = matrix.copy()
    recipe = fit(matrix)
    assert recipe.state == state
    np.testing.assert_allclose(recipe.transform(matrix), expected, atol=2e-3)
    assert (matrix != before).sum() == 0


def test_a_stored_recipe_matches_genes_by_name(prepared):
    cells = pd.DataFrame(COUNTS, columns=GENES)
    fitted = prepared(cells, kind="counts")
    stored = Pipeline.from_arrays(fitted.pipeline.to_arrays())
    np.testing.assert_allclose(prepared(cells.iloc[:1, ::-1], like=stored).X, fitted.X[:1], atol=1e-4)
    assert "count as zero" in prepared(cells.iloc[:, :100], like=stored).notes[-1]


@pytest.mark.parametrize(
    ("matrix", "genes", "message"),
    [
        (np.log1p(NORMALISED), GENES, "made from a matrix of counts, but this holds logged"),
        (COUNTS, [gene.upper() for gene in GENES], "most of the genes"),
        (COUNTS[:, :50], None, "120 genes, but this has 50"),
        (np.where(np.arange(120) == 4, np.nan, COUNTS), GENES, "cell 1 has no finite value for gene 5"),
    ],
)
def test_cells_that_do_not_fit_the_recipe_are_refused(matrix, genes, message):
    with pytest.raises(ValueError, match=message):
        fit(COUNTS, GENES).transform(matrix, genes)


def test_a_sparse_matrix_is_never_dense_whole():
    matrix = sparse.random_array((10_000, 10_000), density=0.001, format="csr", rng=0).ceil()
    tracemalloc.start()
    fit(matrix).transform(matrix)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000 * 10_000 * 4 / 20


@pytest.mark.parametrize("total", [10_000, 1_000_000, 731])
@pytest.mark.parametrize("step", [np.log1p, lambda values: np.log2(values + 1), np.asarray])
def test_raw_counts_are_normalised_as_the_maps_cells_were(total, step):
    fitted = step(NORMALISED * total / 10_000)
    recipe = fit(fitted)
    for cells in (COUNTS, COUNTS[:1], fitted[:1], NORMALISED):
        np.testing.assert_allclose(recipe.transform(cells), recipe.transform(fitted)[: len(cells)], atol=2e-3)


@pytest.mark.parametrize(
    ("fitted", "new", "message"),
    [
        (np.log1p(COUNTS), COUNTS, "logged values, but this holds counts"),
        (np.log1p(NORMALISED), np.log1p(NORMALISED) - 3, "logged values, but this holds scaled"),
        (np.log1p(NORMALISED), np.log1p(NORMALISED * 100), "normalised to 10,000 .* but these to 1,000,000"),
    ],
)
def test_cells_that_cannot_be_brought_to_the_maps_scale_are_refused(fitted, new, message):
    with pytest.raises(ValueError, match=message):
        fit(fitted).transform(new)


def test_a_genes_expression_is_given_as_it_is_mapped():
    genes = fit(COUNTS).expression(sparse.csc_array(COUNTS)).columns([7, 2])
    np.testing.assert_allclose(genes.toarray(), np.log1p(NORMALISED)[:, [7, 2]], rtol=1e-5)
