import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier

import autodv_exp
from autodv_exp import explore

BLOBS, GROUPS = make_blobs(360, 6, centers=3, random_state=0)
KINDS = np.array(["ash", "elm", "oak"])[GROUPS]
TABLE = pd.DataFrame(BLOBS * 10.0 ** np.arange(6)).add_prefix("m").assign(kind=KINDS)


@pytest.fixture(scope="module")
def atlas():
    return explore(TABLE[:300], label="kind")


def test_each_row_has_a_cluster_and_each_cluster_a_row(atlas):
    assert adjusted_rand_score(atlas.table["cluster"], GROUPS[:300]) == 1
    assert atlas.clusters.set_index("name")["size"].to_dict() == atlas.table["cluster_name"].value_counts().to_dict()
    assert sorted(atlas.clusters["label"]) == ["ash", "elm", "oak"]
    assert list(atlas.table["cluster"].iloc[atlas.clusters["typical"]]) == [0, 1, 2]


def test_a_path_gives_what_its_table_gives(atlas, tmp_path):
    TABLE[:300].to_parquet(tmp_path / "t.parquet")
    pd.testing.assert_frame_equal(explore(tmp_path / "t.parquet", "kind").table, atlas.table)


def test_a_loaded_atlas_is_the_saved_one_and_takes_raw_rows(atlas, tmp_path):
    atlas.save(tmp_path / "map")
    loaded = autodv_exp.load(tmp_path / "map")
    for part in ("table", "clusters", "markers"):
        assert getattr(loaded, part).to_csv() == getattr(atlas, part).to_csv()
    assert loaded.scores == atlas.scores
    assert loaded.place(TABLE[300:]).table.to_csv() == atlas.place(TABLE[300:]).table.to_csv()
    assert {text.get_text() for text in loaded.plot().axes[0].get_legend().get_texts()} == set(KINDS)


def test_new_rows_get_labels_and_clusters_unless_they_are_unlike_all(atlas):
    new = TABLE[300:].drop(columns="kind")
    placed = atlas.place(pd.concat([new, new[:3] * 10])).table
    ordinary = placed[:-3][~placed["novel"][:-3]]
    assert len(ordinary) >= 54
    assert list(placed["predicted_label"][:-3]) == list(KINDS[300:])
    assert list(atlas.clusters["label"][ordinary["cluster"]]) == list(ordinary["predicted_label"])
    assert (placed["novel"][-3:].all(), set(placed["cluster"][-3:])) == (True, {-1})


def test_labels_carry_over_as_well_as_by_ten_neighbours():
    X, y = load_digits(return_X_y=True)
    predicted = explore(X[:600], y[:600], clusters=False).place(X[600:]).table["predicted_label"]
    assert (predicted == y[600:]).mean() >= KNeighborsClassifier(10).fit(X[:600], y[:600]).score(X[600:], y[600:])


def test_the_table_lines_up_with_a_filtered_frame_and_keeps_a_label_called_cluster():
    part = TABLE[TABLE["kind"] != "elm"].rename(columns={"kind": "cluster"})
    table = explore(part, label="cluster").table
    pd.testing.assert_series_equal(table["cluster"], part["cluster"])
    assert adjusted_rand_score(table["cluster_autodv"], part["cluster"]) == 1


def test_a_notebook_shows_the_page(atlas, tmp_path):
    assert atlas._repr_html_().startswith("<iframe")
    assert atlas.page(tmp_path / "map.html").html == (tmp_path / "map.html").read_text("utf-8")


def test_an_aligned_refit_keeps_the_rows_near_their_places(atlas, tmp_path):
    atlas.save(tmp_path / "map")
    grown = explore(TABLE, "kind", align=tmp_path / "map")
    before, after = (one.table[["x", "y"]].to_numpy()[:300] for one in (atlas, grown))
    assert np.median(np.linalg.norm(after - before, axis=1)) < 0.25 * before.var(axis=0).sum() ** 0.5
    assert grown.scores["Distance moved"] < 0.25


@pytest.mark.filterwarnings("ignore:All rows are the same")
@pytest.mark.parametrize(
    ("rows", "count"),
    [(np.ones((30, 4)), 1), (BLOBS[:2], 1), (BLOBS[:13, :1], None), (np.repeat(BLOBS[:3], 20, axis=0), 3)],
)
def test_few_distinct_rows_still_give_an_atlas(rows, count, tmp_path):
    explore(rows).save(tmp_path / "map")
    atlas = autodv_exp.load(tmp_path / "map")
    assert len(atlas.table) == len(atlas.place(rows).table) == len(rows)
    assert count in (None, len(atlas.clusters))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda atlas: explore(BLOBS, GROUPS[:5]), ValueError, "each of the 360 rows"),
        (lambda atlas: explore(TABLE, lable="kind"), TypeError, "no option 'lable'"),
        (lambda atlas: explore(TABLE, dims=3, align=atlas), ValueError, "has 2 dimensions"),
        (lambda atlas: explore(TABLE, dims=5), ValueError, "use AutoDV"),
        (lambda atlas: atlas.place(TABLE, batch="kind"), ValueError, "without batch="),
        (lambda atlas: atlas.place(TABLE).save("map"), ValueError, "placed on a map"),
        (lambda atlas: atlas.write("map.h5ad"), ValueError, "annotate"),
        (lambda atlas: atlas.write("map.docx"), ValueError, "must end in"),
    ],
)
def test_a_bad_call_names_its_cause(atlas, call, error, message):
    with pytest.raises(error, match=message):
        call(atlas)
