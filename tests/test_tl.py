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
    scanpy.tl.paga(out, "autodv_cluster")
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
