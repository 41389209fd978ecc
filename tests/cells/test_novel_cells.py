import anndata
import numpy as np
import pytest

from autodv_exp import explore, load

NEW_TYPES = np.arange(300) % 4


@pytest.fixture(scope="module")
def fitted(simulate):
    return anndata.AnnData(simulate(np.arange(450) % 3, np.random.default_rng(1).lognormal(7.3, 0.4, 450)))


@pytest.fixture(scope="module")
def atlas(fitted):
    return explore(fitted, clusters=False)


@pytest.fixture(scope="module")
def new(simulate):
    return anndata.AnnData(simulate(NEW_TYPES, np.random.default_rng(2).lognormal(7.3, 0.4, 300), seed=1))


def test_a_type_that_the_map_lacks_is_novel_and_few_others_are(atlas, new):
    novel = atlas.place(new).table["novel"].to_numpy()
    assert novel[NEW_TYPES == 3].mean() > 0.9
    assert novel[NEW_TYPES != 3].mean() < 0.07


def test_novelty_depends_on_the_cell_alone_and_outlasts_the_file(atlas, new, tmp_path):
    atlas.save(tmp_path / "map")
    alone = load(tmp_path / "map").place(new[2:4].copy()).table["novelty"]
    np.testing.assert_allclose(alone, atlas.place(new).table["novelty"][2:4], atol=2e-3)


def test_no_fitted_cell_is_novel(atlas, fitted):
    assert not atlas.place(fitted).table["novel"].any()


def test_genes_that_a_file_lacks_make_no_cell_novel(atlas, new):
    abundant = np.argsort(-new.X.sum(axis=0))[:3]
    with pytest.warns(UserWarning, match="count as zero"):
        placed = atlas.place(new[NEW_TYPES != 3, np.delete(np.arange(400), abundant)].copy())
    assert placed.table["novel"].mean() < 0.07


@pytest.mark.filterwarnings("ignore:.*new batches")
def test_a_new_donor_that_differs_as_the_fitted_ones_do_is_not_novel_but_its_new_type_is(simulate, tmp_path):
    effects, donors = np.random.default_rng(3).lognormal(0, 0.3, (5, 400)), np.arange(600) // 150
    fitted = anndata.AnnData(simulate(np.arange(600) % 3, effects=effects[donors]), {"donor": donors.astype(str)})
    explore(fitted, batch="donor", clusters=False).save(tmp_path / "map")
    new = anndata.AnnData(simulate(NEW_TYPES, effects=effects[4], seed=1), {"donor": ["4"] * 300})
    novel = load(tmp_path / "map").place(new).table["novel"].to_numpy()
    assert novel[NEW_TYPES == 3].mean() > 0.9
    assert novel[NEW_TYPES != 3].mean() < 0.07
    assert explore(fitted, clusters=False).place(new).table["novel"][NEW_TYPES != 3].mean() > 0.15
