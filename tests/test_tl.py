import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from autodv_exp import tl
from autodv_exp.cli.main import main

TYPES = np.arange(240) % 3


@pytest.fixture
def cells():
    """Three types of cell. Genes 0 to 9 mark the first, 10 to 19 the second, and 20 to 29 the third."""
    rates = np.ones((3, 200)) + 12 * (np.arange(200) // 10 == np.arange(3)[:, None])
    counts = sparse.csr_matrix(np.random.default_rng(0).poisson(rates[TYPES]), dtype=np.float32)
    obs = pd.DataFrame({"cell_type": pd.Categorical.from_codes(TYPES, list("abc"))}).rename("cell{}".format)
    return anndata.AnnData(counts, obs, pd.DataFrame(index=[f"g{gene}" for gene in range(200)]))


def marked_types(names):
    return [{int(gene[1:]) // 10 for gene in name.split(", ")} for name in names]


def test_scanpy_works_on_an_output_file(cells, tmp_path):
    scanpy = pytest.importorskip("scanpy")
    cells.write_h5ad(tmp_path / "cells.h5ad")
    assert main(["embed", str(tmp_path / "cells.h5ad"), "-o", str(tmp_path / "out.h5ad")]) == 0
    out = scanpy.read_h5ad(tmp_path / "out.h5ad")
    assert marked_types(out.obs["autodv_cluster_name"][:3]) == [{0}, {1}, {2}]
    scanpy.tl.leiden(out, resolution=0.3, flavor="igraph", n_iterations=2)
    assert adjusted_rand_score(out.obs["leiden"], out.obs["autodv_cluster"]) == 1
    out.obs["half"] = pd.Categorical(np.arange(240) % 2)  # PAGA fails on groups that no edge joins
    scanpy.tl.paga(out, "half")
    scanpy.tl.dendrogram(out, "autodv_cluster")
    ax = scanpy.pl.embedding(out, "autodv", color="autodv_cluster", show=False)
    assert len(ax.get_legend().get_texts()) == 3
    lengths = np.linalg.norm(out.obsm["X_pca"][out.obsp["distances"][0].indices] - out.obsm["X_pca"][0], axis=1)
    np.testing.assert_allclose(out.obsp["distances"][0].data, lengths, rtol=1e-4)


def test_the_call_works_in_place_and_replaces_nothing_of_the_user_s(cells, tmp_path):
    before, own = cells.X.copy(), np.zeros((240, 2))
    cells.obsm["X_pca"], cells.uns["neighbors"] = own, {"mine": 1}
    assert tl.autodv(cells, use_rep="X") is None
    assert (before != cells.X).nnz == 0
    assert (cells.obsm["X_pca"].any(), cells.uns["neighbors"]) == (False, {"mine": 1})
    assert set(cells.obsm) == {"X_pca", "X_autodv", "X_autodv_pca"}
    assert cells.uns["autodv_neighbors"]["connectivities_key"] in cells.obsp
    cells.write_h5ad(tmp_path / "again.h5ad")


def test_a_representation_is_mapped_under_its_own_key_and_named_by_the_genes(cells):
    cells.obsm["X_model"] = np.random.default_rng(0).normal(size=(240, 5)) + 12 * np.eye(3, 5)[TYPES]
    copy = tl.autodv(cells, use_rep="X_model", key_added="mine", n_components=3, copy=True)
    assert (copy.obsm["mine"].shape, set(cells.obsm)) == ((240, 3), {"X_model"})
    assert marked_types(copy.obs["mine_cluster_name"][:3]) == [{0}, {1}, {2}]
    with pytest.raises(ValueError, match="X, X_model"):
        tl.autodv(cells, use_rep="X_scvi")


@pytest.fixture
def donors(cells):
    """The same cells from two donors, of which the second has more of genes 100 to 139."""
    donor = np.arange(240) % 2
    extra = np.random.default_rng(1).poisson(2.5 * np.outer(donor, np.isin(np.arange(200), range(100, 140))))
    cells.X = sparse.csr_matrix(cells.X + extra)
    cells.obs["donor"] = pd.Categorical(donor)
    return cells


def mixing(cells):
    """The share of the default graph's edges that join two donors."""
    edges, donor = cells.obsp["distances"].tocoo(), cells.obs["donor"].to_numpy()
    return (donor[edges.row] != donor[edges.col]).mean()


def test_a_second_call_replaces_all_that_the_first_left(donors):
    tl.autodv(donors)
    assert mixing(donors) < 0.05
    tl.autodv(donors, batch_key="donor")
    assert mixing(donors) > 0.3
    assert (set(donors.obsm), set(donors.uns)) == ({"X_autodv", "X_pca", "X_pca_harmony"}, {"autodv", "neighbors"})
    with pytest.warns(UserWarning, match="'donor' is corrected, as in the last run"):
        tl.autodv(donors)
    assert mixing(donors) > 0.3
    tl.autodv(donors, batch_key=False, clusters=False)
    assert mixing(donors) < 0.05
    assert not {"X_pca_harmony", "autodv_cluster"} & {*donors.obsm, *donors.obs}


def test_an_output_file_that_is_mapped_again_holds_the_new_graph(donors, tmp_path):
    donors.write_h5ad(tmp_path / "0.h5ad")
    for run, flags in enumerate([[], ["--batch", "donor"]]):
        assert main(["embed", str(tmp_path / f"{run}.h5ad"), "-o", str(tmp_path / f"{run + 1}.h5ad"), *flags]) == 0
    out = anndata.read_h5ad(tmp_path / "2.h5ad")
    assert mixing(out) > 0.3
    assert set(out.obsp) == {"connectivities", "distances"}


def test_a_subset_keeps_the_correction_or_else_gets_its_own_components(donors, tmp_path):
    tl.autodv(donors, batch_key="donor")
    donors.write_h5ad(tmp_path / "all.h5ad")
    one_type = anndata.read_h5ad(tmp_path / "all.h5ad")[TYPES == 0].copy()
    for _ in range(2):
        tl.autodv(one_type)
        assert mixing(one_type) > 0.3
    tl.autodv(one_type, batch_key=False)
    assert not np.allclose(one_type.obsm["X_pca"], donors.obsm["X_pca"][TYPES == 0])
    for rows, batch in ((TYPES < 2, "donor"), (donors.obs["donor"] == 0, "")):
        assert tl.autodv(donors[rows], use_rep="X", copy=True).uns["autodv"]["run"]["batch"] == batch


def test_components_that_the_user_put_in_place_of_ours_are_mapped_and_kept(cells):
    tl.autodv(cells)
    own = cells.obsm["X_pca"] = np.random.default_rng(0).normal(size=(240, 5)) + 20 * (np.arange(240) % 2)[:, None]
    tl.autodv(cells)
    assert cells.obsm["X_pca"] is own
    assert adjusted_rand_score(np.arange(240) % 2, cells.obs["autodv_cluster"]) == 1


def test_the_users_own_correction_is_not_passed_over_in_silence(cells):
    cells.obsm["X_pca"] = cells.obsm["X_pca_harmony"] = np.random.default_rng(0).normal(size=(240, 5))
    with pytest.warns(UserWarning, match='use_rep="X_pca_harmony"'):
        tl.autodv(cells, clusters=False)
