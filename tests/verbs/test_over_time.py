import numpy as np
import pandas as pd
import pytest

import autodv_exp


def test_placed_rows_show_the_shares_the_accuracy_and_a_new_group(segments, customers, reloaded):
    placed = reloaded(segments).place(customers((65, 55, 5, 140, 30), seed=1))
    clusters = placed.clusters
    assert list(clusters["fitted_size"]) == [130, 110, 90, 70, 0]
    assert list(clusters["size"]) == [(placed.table["cluster"] == number).sum() for number in range(5)]
    assert list(clusters["change"][2:]) == ["shrank", "grew", "new"]
    assert set(placed.table.query("cluster == 4")["segment"]) == {"e"} and clusters["size"][4] >= 27
    assert "m8" in clusters["evidence"][4]
    assert placed.scores["Label accuracy"] == pytest.approx(265 / 295)
    assert placed.scores["Accuracy, known labels"] == 1

    named = placed.rename({4: "newcomers", 0: "regulars"})
    assert {"newcomers", "regulars"} <= {text.get_text() for text in named.plot().axes[0].texts}
    assert named.table["cluster_name"].value_counts()["newcomers"] == clusters["size"][4]


def test_an_unseen_cell_type_is_a_new_group_named_by_its_genes_and_a_grown_one_is_not(cell_types, cells):
    placed = cell_types.place(cells(np.repeat([0, 1, 2, 3], [30, 30, 400, 25]), seed=1))
    (new,) = placed.clusters.query("kind == 'new'").itertuples()
    assert (new.label, new.label_share) == ("t3", 1) and new.size >= 22
    assert {int(gene[1:]) // 10 for gene in new.name.split(", ")} == {3}


def test_aligned_clusters_keep_their_numbers_and_names_and_a_table_says_what_came_and_went(
    segments, customers, reloaded
):
    named = segments.rename({3: "few"})
    later = reloaded(
        autodv_exp.explore(customers((60, 0, 100, 200, 80), seed=1), "segment", show=["period", "spend"], align=named)
    )
    assert later.table.groupby("segment")["cluster"].median().to_dict() == {"a": 0, "c": 2, "d": 3, "e": 4}
    assert later.clusters.set_index("cluster")["name"][3] == "few"
    assert list(later.changes["change"]) == ["kept", "went", "kept", "kept", "came"]


def test_a_new_group_keeps_its_number_and_given_name_on_the_next_map(segments, customers):
    later = customers((60, 50, 40, 40, 40), seed=1)
    named = segments.place(later).rename({4: "newcomers"})
    table = autodv_exp.explore(pd.concat([customers(), later]), "segment", show=["period", "spend"], align=named).table
    assert table.query("segment == 'e'")[["cluster", "cluster_name"]].drop_duplicates().to_numpy().tolist() == [
        [4, "newcomers"]
    ]
    assert set(table.query("cluster == 4")["segment"]) == {"e"}


def test_a_cluster_that_the_user_made_lasts(segments, customers):
    table = customers()
    edited = segments.rename({1: "middle", 2: "middle"}).assign((table["segment"] == "a") & (table["m9"] > 0.5), "odd")
    grown = autodv_exp.explore(pd.concat([table, customers(seed=1)]), "segment", show=["period", "spend"], align=edited)
    assert list(grown.table["cluster"][:400]) == list(edited.table["cluster"])
    assert set(grown.changes["change"]) == {"kept"}


@pytest.mark.parametrize("width", [6, 9])
def test_another_representation_tells_splits_merges_and_whose_neighbours_changed(width):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(4), [90, 80, 70, 60])
    noise = rng.normal(size=(300, 6))
    first = autodv_exp.explore(noise + 15 * np.eye(6)[np.array([0, 0, 1, 2])[groups]])
    second = np.pad(noise, [(0, 0), (0, width - 6)]) - 15 * np.eye(width)[np.array([0, 1, 2, 2])[groups]]
    second[0] = second[299] + 0.1
    atlas = autodv_exp.explore(second, align=first)
    assert list(atlas.changes["change"]) == ["split", "split", "merged", "merged"]
    assert atlas.table["neighbours_kept"][0] == 0
    assert 0.4 < atlas.scores["Neighbours kept"] < 0.8
    with pytest.raises(ValueError, match="rows that the earlier map can place"):
        autodv_exp.explore(second[1:, :5], align=first)
