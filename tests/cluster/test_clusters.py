import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, make_blobs, make_circles
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from autodv_exp import AutoDV, explore, load
from autodv_exp.cluster import leaves
from autodv_exp.layout.landmarks import MOST_ROWS
from autodv_exp.layout.network import LayoutNetwork, shipped

CLOUDS = {
    "gaussian": lambda rng: rng.normal(size=(500, 40)),
    "wide": lambda rng: rng.normal(size=(80, 300)),
    "correlated": lambda rng: rng.normal(size=(400, 10)) @ rng.normal(size=(10, 10)),
    "square": lambda rng: rng.random((600, 2)),
    "binary": lambda rng: rng.random((300, 40)) < 0.3,
    "skewed": lambda rng: np.exp(rng.normal(size=(900, 1)) / 2 + rng.normal(size=(900, 6))),
}


def found(X):
    return explore(X).table["cluster"].to_numpy()


@pytest.mark.parametrize("kind", CLOUDS)
def test_one_cloud_is_one_cluster_and_the_notes_say_how_to_get_segments(kind):
    atlas = explore(CLOUDS[kind](np.random.default_rng(1)))
    assert [list(level["name"]) for level in atlas.levels.values()] == [["all rows"]] * 3
    assert "No groups were found" in atlas.notes[-1]
    assert "n_clusters=" in atlas.notes[-1]


def test_a_finer_cut_of_a_cloud_gives_segments_of_like_size_that_are_unstable_stretches():
    segments = explore(CLOUDS["square"](np.random.default_rng(1))).cut(6).clusters
    assert len(segments) == 6
    assert segments["size"].min() > segments["size"].max() / 4
    assert set(segments["kind"]) == {"stretch"}
    assert segments["stability"].max() < 0.5


@pytest.mark.parametrize(("rows", "columns"), [(60, 10), (900, 2)])
def test_round_islands_stay_whole_and_are_stable(rows, columns):
    X, groups = make_blobs(rows, centers=np.pad([[0, 0], [15, 0], [0, 15]], ((0, 0), (0, columns - 2))), random_state=0)
    atlas = explore(X)
    assert adjusted_mutual_info_score(groups, atlas.table["cluster"]) > 0.98
    assert list(atlas.clusters["kind"]) == ["island"] * 3
    assert atlas.clusters["stability"].min() > 0.8


def test_two_rings_are_two_clusters():
    X, rings = make_circles(1000, noise=0.04, factor=0.5, random_state=0)
    assert adjusted_rand_score(rings, found(X)) > 0.98


@pytest.mark.parametrize("rows", [600, MOST_ROWS, MOST_ROWS + 1, 12_000])
def test_the_number_of_clusters_does_not_depend_on_the_number_of_rows(rows):
    X, groups = make_blobs(rows, centers=7 * np.argwhere(np.ones((3, 5))), random_state=0)
    clusters = found(X)
    assert clusters.max() + 1 == 15
    assert adjusted_rand_score(groups, clusters) > 0.95


def test_blobs_that_touch_on_every_side_stay_apart():
    X, groups = make_blobs(3000, centers=5 * np.argwhere(np.ones((3, 4))), random_state=1)
    assert adjusted_rand_score(groups, found(X)) > 0.9


def test_a_row_settles_in_the_cluster_that_holds_it_most_and_a_small_leaf_stays():
    graph = np.zeros((9, 9))
    for a, b, weight in [(0, 1, 9), (1, 2, 3), (2, 3, 2), (2, 5, 2.5), (3, 4, 9), (5, 6, 9), (7, 0, 1), (8, 1, 99)]:
        graph[a, b] = graph[b, a] = weight
    before, clusters = np.array([0, 0, 0, 1, 1, 2, 2, 3, -1]), np.array([0, 0, 0, 1, 1, 1, 1, 2, -1])
    assert list(leaves.settled(sparse.csr_array(graph), before, clusters)) == [0, 0, 2, 1, 1, 2, 2, 3, -1]


def test_the_graph_means_the_same_on_both_sides_of_the_landmarks_limit():
    X = make_blobs(MOST_ROWS + 1, 12, random_state=0)[0]
    fewer, more = AutoDV().fit(X[:-1]).graph_, AutoDV().fit(X).graph_[:-1, :-1]
    assert abs(fewer - more).sum() < 0.15 * fewer.sum()


def test_a_dozen_distinct_rows_among_1500_are_a_cluster():
    X, groups = make_blobs([900, 588, 12], 30, center_box=(-2, 2), random_state=0)
    clusters = found(X)
    assert adjusted_rand_score(groups, clusters) > 0.98
    assert set(clusters[groups == 2]) == {2}


def test_near_copies_stay_in_their_group():
    rng = np.random.default_rng(0)
    X, groups = make_blobs(600, 20, center_box=(-3, 3), random_state=0)
    copied = np.repeat(np.arange(8), 40)
    X, groups = np.vstack([X, X[copied] + 0.01 * rng.normal(size=(320, 20))]), np.r_[groups, groups[copied]]
    assert adjusted_rand_score(groups, found(X)) > 0.98


@pytest.mark.parametrize("copies", [3, 15])
def test_groups_are_found_where_every_row_has_near_copies(copies):
    X, groups = (np.repeat(part, copies, axis=0) for part in make_blobs(120, 20, center_box=(-4, 4), random_state=0))
    assert adjusted_rand_score(groups, found(X + 0.01 * np.random.default_rng(0).normal(size=X.shape))) > 0.98


def test_an_even_arc_is_whole_beside_an_island_a_far_row_is_in_none_and_a_repeated_one_is_a_cluster():
    rng = np.random.default_rng(0)
    turn = 5 * rng.random(500)
    shapes = np.vstack([np.c_[np.cos(turn), np.sin(turn), 0 * turn], [[0, 0, 3]] * 60, [[0, 0, 1e4], [50, 0, 0]]])
    X = shapes @ rng.normal(size=(3, 20)) + 0.2 * rng.normal(size=(562, 20))
    assert list(found(np.vstack([X, [X[-1]] * 19]))) == [0] * 500 + [1] * 60 + [-1] + [2] * 20


@pytest.mark.parametrize("most_nodes", [leaves.MOST_NODES, 500])
def test_the_levels_are_cuts_of_one_tree_and_the_default_finds_the_digits(monkeypatch, tmp_path, most_nodes):
    monkeypatch.setattr(leaves, "MOST_NODES", most_nodes)
    X, digits = load_digits(return_X_y=True)
    explore(X).save(tmp_path / "digits.map")
    table = (atlas := load(tmp_path / "digits.map")).table
    assert adjusted_mutual_info_score(digits, table["cluster"]) > 0.85
    assert table["cluster_coarse"].nunique() <= table["cluster"].nunique() < table["cluster_fine"].nunique()
    for finer, coarser in (("cluster_fine", "cluster"), ("cluster", "cluster_coarse")):
        assert (table.groupby(finer)[coarser].nunique() == 1).all()
    for level, clusters in atlas.levels.items():
        assert adjusted_rand_score(table[level], atlas.cut(len(clusters)).table["cluster"]) == 1
    with pytest.raises(ValueError, match="can be cut into 1 to"):
        atlas.cut(1000)


def test_weights_without_a_merge_network_get_the_shipped_one(tmp_path, blobs):
    layout_alone = {name: value for name, value in shipped().weights.items() if not name.startswith("merges.")}
    LayoutNetwork(layout_alone).save(tmp_path / "weights.safetensors")
    X = blobs(200)[0]
    assert explore(X, model=tmp_path / "weights.safetensors").table.equals(explore(X).table)
