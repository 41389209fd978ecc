import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import f1_score

from autodv_exp import explore, load


def audited(X, labels=None):
    return explore(X, labels, clusters=False).table


def embeddings(rng, rows, topics=20):
    """Unit vectors around topics of uneven tightness, and their topics."""
    groups = rng.integers(topics, size=rows)
    X = (
        rng.normal(size=(topics, 96))[groups]
        + rng.normal(size=(rows, 96)) * np.linspace(0.5, 1.1, topics)[groups, None]
    )
    return X / np.linalg.norm(X, axis=1, keepdims=True), groups


@pytest.mark.parametrize("columns", [3, 50])
def test_the_planted_faults_are_found_and_little_else(columns):
    X, groups = make_blobs(400, centers=15 * np.eye(3, columns), random_state=0)
    labels = np.array(["a", "b", "c"])[groups]
    X[100], X[101], X[200] = X[7], X[7] + 1e-4, X[200] + 9
    labels[[100, 101]], labels[300] = labels[7], "b" if labels[300] == "a" else "a"
    table = audited(X, labels)
    assert list(table["near_copy_of"][[100, 101]]) == [7, 7]
    assert table["outlier"][200]
    assert table["suggested_label"].drop(200).dropna().to_dict() == {300: "abc"[groups[300]]}
    assert table["near_copy_of"].notna().sum() <= 4
    assert table["outlier"].sum() <= 8
    assert list(table.columns[-2:]) == ["outlier_score", "label_doubt"]
    assert (table["outlier_score"].idxmax(), table["label_doubt"].drop(200).idxmax()) == (200, 300)


def test_strangers_among_embeddings_are_outliers_also_with_copies_whose_neighbours_are_not():
    rng = np.random.default_rng(0)
    X, strangers = embeddings(rng, 600)[0], embeddings(rng, 10, topics=1000)[0]
    copies = np.repeat([X[0], strangers[0]], 30, axis=0) + rng.normal(0, 1e-3, (60, 96))
    table = audited(np.vstack([X, strangers, copies]))
    assert table["outlier"][600:610].all()
    assert table["outlier"][:600].mean() <= 0.01
    assert list(table["near_copy_of"][610:]) == [0] * 30 + [600] * 30
    assert list(table["outlier"][610:]) == [False] * 30 + [True] * 30


def test_an_outlier_is_judged_by_the_density_around_it():
    X, groups = make_blobs([500, 60], 20, cluster_std=[0.1, 2], random_state=0)
    X[stranger := np.argmax(groups == 0)] += 0.3
    flagged = audited(X)["outlier"]
    assert flagged[stranger]
    assert flagged[groups == 1].sum() <= 1


@pytest.mark.parametrize("shape", ["topics", "rings"])
def test_swapped_labels_are_found_and_mended(shape):
    rng = np.random.default_rng(0)
    X, true = embeddings(rng, 600) if shape == "topics" else make_circles(600, noise=0.08, factor=0.5, random_state=0)
    swapped, classes = rng.random(600) < 0.05, true.max() + 1
    suggested = audited(X, np.where(swapped, (true + rng.integers(1, classes, 600)) % classes, true))["suggested_label"]
    assert f1_score(swapped, suggested.notna()) > 0.9
    assert (suggested.dropna() == true[suggested.notna()]).mean() > 0.9


@pytest.mark.parametrize(("classes", "share"), [(8, 0.03), (8, 0.1), (1, 0.15)])
def test_labels_that_always_go_to_the_same_wrong_class_are_found(classes, share):
    rng = np.random.default_rng(0)
    X, true = embeddings(rng, 1200, topics=8)
    flipped = (rng.random(1200) < share) & (true < classes)
    assert f1_score(flipped, audited(X, (true + flipped) % 8)["suggested_label"].notna()) > 0.8


def test_two_classes_that_the_rows_do_not_tell_apart_are_not_doubted():
    rng = np.random.default_rng(0)
    X, true = embeddings(rng, 1200, topics=8)
    twins = np.where((true == 0) & (rng.random(1200) < 0.5), 8, true)
    assert audited(X, twins)["suggested_label"].notna().sum() <= 2


@pytest.mark.parametrize("share", [0.02, 0.1, 0.4])
def test_a_label_that_the_rows_say_nothing_of_is_not_doubted(share):
    rng = np.random.default_rng(0)
    table = audited(embeddings(rng, 500)[0], np.where(rng.random(500) < share, "yes", "no"))
    assert table["suggested_label"].isna().all()


def test_an_outcome_that_the_rows_only_make_likelier_is_not_doubted():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 6))
    assert audited(X, rng.random(1000) < np.where(X[:, 0] > 0.5, 0.3, 0.03))["suggested_label"].isna().all()


def test_copies_do_not_vouch_for_a_wrong_label_and_rare_or_absent_labels_are_not_judged():
    rng = np.random.default_rng(0)
    X, groups = embeddings(rng, 400, topics=4)
    labels = np.array(list("abcd"), object)[groups]
    right, labels[:3] = labels[0], ["abcd"[groups[0] - 1], "rare", None]
    table = audited(np.vstack([X, X[0] + rng.normal(0, 1e-4, (15, 96))]), [*labels, *[labels[0]] * 15])
    assert table["suggested_label"].dropna().to_dict() == dict.fromkeys([0, *range(400, 415)], right)
    assert list(np.flatnonzero(table["label_doubt"].isna())) == [1, 2]


@pytest.fixture(scope="module", params=["fresh", "loaded"])
def overlapping(request, tmp_path_factory):
    """An atlas of 1,000 rows in classes that overlap, of which one is a far outlier; 4,000 more rows; their classes."""
    X, labels = make_blobs(5000, 10, centers=5, center_box=(-1.3, 1.3), random_state=0)
    X[5], X[9] = X[5] + 30, X[2]
    atlas = explore(X[:1000], labels[:1000])
    if request.param == "loaded":
        atlas.save(path := tmp_path_factory.mktemp("audit") / "blobs.map")
        atlas = load(path)
    return atlas, X, labels


def test_confidence_is_the_chance_of_being_right_and_low_for_a_novel_row(overlapping):
    atlas, X, labels = overlapping
    placed = atlas.place(X[1000:]).table.assign(true=labels[1000:])
    known = placed[~placed["novel"]].assign(right=lambda rows: rows["predicted_label"] == rows["true"])
    curve = known.groupby(np.digitize(known["confidence"], [0.5, 0.7, 0.9]))[["confidence", "right"]].mean()
    assert len(curve) == 4
    assert (curve["confidence"] - curve["right"]).abs().max() < 0.06
    assert (atlas.place(X[1000:1020] - 20).table["confidence"] < 0.4).all()


def test_a_copy_is_as_sure_as_its_fitted_copies_are_of_one_label():
    X, row = np.repeat(np.eye(3), 40, axis=0), np.arange(120)
    atlas = explore(X, np.where(row < 40, "a", np.where((row < 80) | (row % 2 == 0), "b", "c")), clusters=False)
    assert list(atlas.place(np.eye(3)).table["confidence"]) == pytest.approx([1, 1, 0.5], abs=0.03)


def test_a_fitted_row_that_is_placed_again_keeps_its_clusters_and_is_not_novel(overlapping):
    atlas, X, _ = overlapping
    again, levels = atlas.place(X[:1000]).table, ["cluster_coarse", "cluster", "cluster_fine"]
    assert again[levels].equals(atlas.table[levels])
    assert not again["novel"].any()
    assert list(again["near_copy_of"]) == [2 if row == 9 else row for row in range(1000)]


def test_a_leak_of_fitted_rows_among_new_ones_is_traced(overlapping):
    atlas, X, _ = overlapping
    leaked = X[100:120] + np.random.default_rng(0).normal(0, 0.02, (20, 10))
    found = atlas.place(np.vstack([leaked, X[1000:2000]])).table["near_copy_of"]
    assert list(found[:20]) == list(range(100, 120))
    assert found[20:].notna().sum() <= 2
