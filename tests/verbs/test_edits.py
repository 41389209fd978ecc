import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import autodv_exp
from autodv_exp.plots.edits import header
from autodv_exp.prepare import images


def test_a_merge_reaches_every_output_and_survives_saving(segments, customers, reloaded):
    merged = reloaded(reloaded(segments).rename({1: "middle", 2: "middle", 3: "small"}))
    assert merged.clusters[["cluster", "size"]].to_numpy().tolist() == [[0, 130], [1, 200], [3, 70]]
    assert list(merged.clusters["name"]) == [segments.clusters["name"][0], "middle", "small"]
    assert set(merged.table.query("cluster_name == 'middle'")["segment"]) == {"b", "c"}
    marker = merged.markers.query("level == 'cluster' and cluster == 1").iloc[0]
    assert marker["inside"] == pytest.approx(customers()[marker["feature"]][130:330].mean())
    assert {"middle", "small"} <= {text.get_text() for text in merged.plot().axes[0].texts}
    placed = merged.place(customers(seed=1)).table.query("not novel")
    assert set(placed.query("segment in ['b', 'c']")["cluster_name"]) == {"middle"}
    assert set(placed.query("segment == 'd'")["cluster"]) == {3}
    assert len(segments.clusters) == 4


def test_a_cluster_that_becomes_another_gets_a_name_that_holds_unless_the_user_chose_it(segments):
    names, of_a = list(segments.clusters["name"]), np.arange(120)
    assert list(segments.assign([0, 1], 3).clusters["name"]) == names
    moved = segments.assign(np.r_[of_a, 130:235], 3)
    assert moved.clusters["name"][2] == names[2] and moved.clusters["name"][3] != names[3]
    by_name = segments.assign(of_a[:80], names[3]).assign(of_a[80:], names[3]).clusters
    assert by_name.query("name_given")[["name", "size"]].to_numpy().tolist() == [[names[3], 190]]


def test_two_clusters_can_swap_their_names(segments):
    first, second = segments.clusters["name"][:2]
    assert list(segments.rename({first: second, second: first}).clusters["name"][:2]) == [second, first]


def test_changing_a_returned_table_changes_no_atlas(segments):
    clusters = segments.clusters
    clusters["name"] = "mine"
    assert "mine" not in set(segments.clusters["name"])


def test_rows_can_be_chosen_in_several_ways(segments):
    table = segments.table
    mask = table["customer_id"].isin(["C0-3", "C0-140", "C0-399"])
    part = table[mask]
    for rows in (mask, mask[::-1], list(mask), [399, 3, 140], part, part.index, list(part["customer_id"])):
        odd = segments.assign(rows, "odd")
        assert list(np.flatnonzero(odd.table["cluster_name"] == "odd")) == [3, 140, 399]
    assert odd.clusters[["cluster", "size"]].to_numpy().tolist() == [[0, 129], [1, 109], [2, 90], [3, 69], [4, 3]]
    assert list(odd.assign("odd", 2).clusters["size"]) == [129, 109, 93, 69]


def test_a_column_of_numbered_identifiers_is_not_taken_for_positions(customers):
    table = customers((30, 30)).assign(customer_id=range(1, 61))
    atlas = autodv_exp.explore(table, identifiers="customer_id")
    for source in (table, atlas.table):
        assert list(atlas.assign(source["customer_id"][:2], "odd").table.query("cluster_name == 'odd'").index) == [0, 1]


def test_a_loaded_atlas_knows_its_rows_by_their_index_unless_that_was_ignored(customers, reloaded):
    shuffled = customers((30, 30)).sample(frac=1, random_state=0)
    loaded = reloaded(autodv_exp.explore(shuffled))
    for rows in (shuffled.query("m0 > 9").index, (shuffled["m0"] > 9).sort_index()):
        assert list(loaded.assign(rows, "high").table["cluster_name"] == "high") == list(shuffled["m0"] > 9)
    private = reloaded(autodv_exp.explore(shuffled.set_index("customer_id"), ignore="customer_id"))
    assert list(private.table.index) == list(range(60))


def test_the_edits_of_a_page_are_applied(segments, tmp_path):
    edits = header(segments._content) | {"rename": {"0": "big", "3": "big"}, "assign": {"odd": [1, 200]}}
    (tmp_path / "edits.json").write_text(json.dumps(edits))
    edited = segments.apply_edits(tmp_path / "edits.json")
    pd.testing.assert_frame_equal(edited.table, segments.rename({0: "big", 3: "big"}).assign([1, 200], "odd").table)
    with pytest.raises(ValueError, match="another map"):
        edited.apply_edits(edits)


def test_loaded_cells_have_their_genes_and_edits_reach_the_anndata(cell_types, cells, reloaded, tmp_path):
    adata, loaded = cells(np.repeat([0, 1, 2], [160, 130, 110])), reloaded(cell_types)
    merged = loaded.rename({0: "most", 1: "most"})
    assert all(int(gene[1:]) < 20 for gene in merged.markers.query("level == 'cluster' and cluster == 0")["feature"])
    assert (loaded._content.genes.read(["g7"]) != cell_types._content.genes.read(["g7"])).nnz == 0
    assert merged.place(cells([0, 1, 2], seed=1))._content.fitted.genes.read(["g7"]).shape == (400, 1)
    adata.write_h5ad(tmp_path / "in.h5ad")
    merged.write(tmp_path / "out.h5ad", source=tmp_path / "in.h5ad")
    merged.annotate(adata)
    for result in (adata, pytest.importorskip("anndata").read_h5ad(tmp_path / "out.h5ad")):
        assert result.obs["autodv_cluster"].value_counts().to_dict() == {"0": 290, "2": 110}
        assert result.obs["autodv_cluster_name"].iloc[0] == "most"
    with pytest.raises(ValueError, match="another order"):
        merged.annotate(adata[::-1].copy())


def test_a_subset_of_a_loaded_atlas_is_the_map_of_those_rows_alone(cells, reloaded):
    adata = cells(np.repeat([0, 1], 100), donors=2)
    whole = reloaded(autodv_exp.explore(adata, batch="donor"))
    chosen = whole.table["cell_type"] == "t1"
    part, alone = whole.subset(chosen), autodv_exp.explore(adata[chosen.to_numpy()].copy(), batch="donor")
    assert list(part.table.index) == list(adata.obs_names[100:])
    np.testing.assert_allclose(part.table[["x", "y"]], alone.table[["x", "y"]], atol=1e-3)
    assert "Batch mixing after" in part.scores
    assert "Batch mixing after" not in whole.subset(adata.obs["donor"].to_numpy() == "d0").scores


@pytest.mark.usefixtures("own_folders")
def test_a_loaded_atlas_of_images_needs_neither_their_files_nor_their_model(monkeypatch, reloaded, tmp_path):
    (tmp_path / "photos").mkdir()
    colours = np.random.default_rng(0).integers(0, 30, (40, 3)) + 200 * (np.arange(40) % 2)[:, None]
    for number, colour in enumerate(colours):
        Image.new("RGB", (8, 8), tuple(colour)).save(tmp_path / "photos" / f"{number:02}.png")
    (tmp_path / "model").mkdir()
    monkeypatch.setattr(images, "_load", lambda *_: lambda batch: np.array(batch, np.float32).mean(axis=(1, 2)))
    loaded = reloaded(autodv_exp.explore(tmp_path / "photos", encoder=str(tmp_path / "model")))
    monkeypatch.setattr(images, "_load", None)
    (tmp_path / "photos").rename(tmp_path / "gone")
    part = loaded.subset(np.arange(40) % 2 == 1).assign([0, 1], "pair")
    assert [image[:2] for image in part._content.images] == [b"\xff\xd8"] * 20


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda atlas: atlas.rename({9: "x"}), "no cluster 9"),
        (lambda atlas: atlas.rename({0: " "}), "not empty"),
        (lambda atlas: atlas.rename(["a", "b"]), "numbers or names"),
        (lambda atlas: atlas.assign([400], "x"), "from 0 to 399"),
        (lambda atlas: atlas.assign([], "x"), "no rows"),
        (lambda atlas: atlas.assign([True, False], "x"), "each of the 400 rows"),
        (lambda atlas: atlas.subset(["C0-1", "nobody"]), "called 'nobody'"),
        (lambda atlas: atlas.subset([0, 3]), "for several clusters, give their names"),
        (lambda atlas: atlas.cut(0), "1 or more"),
        (lambda atlas: atlas.profile(["m1", "weight"]), "no column 'weight'"),
        (lambda atlas: atlas.contrast("m0"), "into ranges"),
        (lambda atlas: atlas.contrast("perod"), "Did you mean 'period'"),
    ],
)
def test_a_bad_call_names_its_cause(segments, call, message):
    with pytest.raises(ValueError, match=message):
        call(segments)
