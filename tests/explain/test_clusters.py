import numpy as np
import pytest
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_mutual_info_score

from autodv_exp import explore
from autodv_exp.explain import clusters

NOISE = {
    "gaussian": lambda rng: rng.normal(size=(500, 40)),
    "wide": lambda rng: rng.normal(size=(80, 300)),
    "correlated": lambda rng: rng.normal(size=(400, 10)) @ rng.normal(size=(10, 10)),
    "square": lambda rng: rng.random((600, 2)),
    "binary": lambda rng: rng.random((300, 40)) < 0.3,
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_is_one_cluster_at_every_level(kind):
    atlas = explore(NOISE[kind](np.random.default_rng(1)))
    assert [list(level["name"]) for level in atlas.levels.values()] == [["all rows"]] * 3


@pytest.mark.parametrize(("rows", "columns"), [(60, 10), (900, 2)])
def test_round_islands_stay_whole(rows, columns):
    X, groups = make_blobs(rows, centers=np.pad([[0, 0], [15, 0], [0, 15]], ((0, 0), (0, columns - 2))), random_state=0)
    atlas = explore(X)
    assert adjusted_mutual_info_score(groups, atlas.table["cluster"]) > 0.98
    assert list(atlas.clusters["kind"]) == ["island"] * 3


def test_an_arc_is_cut_into_stretches_beside_an_island_and_a_far_row_is_in_none():
    rng = np.random.default_rng(0)
    turn = 5 * rng.random(500)
    shapes = np.vstack([np.column_stack([np.cos(turn), np.sin(turn), 0 * turn]), [[0, 0, 3]] * 60, [[0, 0, 1e4]]])
    atlas = explore(shapes @ rng.normal(size=(3, 20)) + 0.2 * rng.normal(size=(561, 20)))
    found, kinds = atlas.table["cluster"], atlas.clusters["kind"]
    assert found[:500].nunique() > 1
    assert (set(kinds[found[:500]]), list(kinds[found[500:560].unique()])) == ({"continuum"}, ["island"])
    assert found[560] == -1


@pytest.mark.parametrize("most_nodes", [clusters.MOST_NODES, 500])
def test_the_levels_nest_and_the_default_finds_the_digits(monkeypatch, most_nodes):
    monkeypatch.setattr(clusters, "MOST_NODES", most_nodes)
    X, digits = load_digits(return_X_y=True)
    table = explore(X).table
    assert adjusted_mutual_info_score(digits, table["cluster"]) > 0.85
    assert table["cluster_coarse"].nunique() <= table["cluster"].nunique() < table["cluster_fine"].nunique()
    for finer, coarser in (("cluster_fine", "cluster"), ("cluster", "cluster_coarse")):
        assert (table.groupby(finer)[coarser].nunique() == 1).all()
