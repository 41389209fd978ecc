import anndata
import numpy as np
import pandas as pd
import pytest

from autodv_exp import explore, load
from autodv_exp.prepare.counts import CountsPCA

TYPES = np.arange(150) % 3
IDS = [f"ENSG{gene:011}" for gene in range(400)]
SYMBOLS = [f"{chr(65 + gene % 26)}{chr(65 + gene // 26)}G{gene % 4 or ''}" for gene in range(400)]


@pytest.fixture(scope="module")
def counts(simulate):
    return simulate(TYPES)


def scaled(counts):
    logged = np.log1p(counts / counts.sum(axis=1, keepdims=True) * 10_000)
    return (logged - logged.mean(axis=0)) / (logged.std(axis=0) + 1e-9)


def test_genes_go_by_their_symbols_and_are_matched_by_either_name(counts, tmp_path):
    atlas = explore(anndata.AnnData(counts, var=pd.DataFrame({"feature_name": SYMBOLS}, IDS)))
    assert set(atlas.markers["feature"]) <= set(SYMBOLS)
    atlas.save(tmp_path / "map")
    renamed = pd.DataFrame({"feature_name": [f"new {symbol}" for symbol in SYMBOLS]}, IDS)
    for var in (pd.DataFrame(index=IDS), pd.DataFrame(index=SYMBOLS), renamed):
        placed = load(tmp_path / "map").place(anndata.AnnData(counts, var=var)[:5, ::-1].copy())
        np.testing.assert_allclose(placed.table[["x", "y"]], atlas.table[["x", "y"]][:5], atol=1e-2)


@pytest.mark.parametrize("step", [np.asarray, scaled])
def test_the_genes_that_are_marked_highly_variable_are_mapped(counts, prepared, step):
    result = prepared(anndata.AnnData(step(counts), var=pd.DataFrame({"highly_variable": np.arange(400) < 70}, IDS)))
    assert result.expression.variable == IDS[:70]
    assert "that the file marks" in result.notes[-1]


def test_of_scaled_genes_without_marks_those_that_vary_together_are_kept(counts):
    assert set(CountsPCA.of_matrix(scaled(counts), n_variable=100).kept) >= set(range(60))


def test_markers_of_a_scaled_and_cut_matrix_come_from_raw(counts, tmp_path):
    cells = anndata.AnnData(scaled(counts), var=pd.DataFrame(index=SYMBOLS))
    cells.raw = anndata.AnnData(np.log1p(counts), var=cells.var)
    cells[:, ::2].write_h5ad(tmp_path / "cells.h5ad")
    markers = explore(tmp_path / "cells.h5ad").markers
    assert set(markers["feature"]) & set(SYMBOLS[1::2])
    assert (markers["outside"] >= 0).all()


def test_antibodies_are_no_genes_in_memory_on_disk_or_when_placed(counts, prepared, tmp_path):
    antibodies = np.random.default_rng(0).poisson(900 * (np.arange(150) % 2)[:, None], (150, 5))
    var = pd.DataFrame({"feature_types": ["Antibody Capture"] * 5 + ["Gene Expression"] * 400}, [*"abcde", *IDS])
    cells = anndata.AnnData(np.c_[antibodies, counts], var=var)
    cells.write_h5ad(tmp_path / "cells.h5ad")
    genes = prepared(anndata.AnnData(counts, var=var[5:]))
    for result in (prepared(cells), prepared(tmp_path / "cells.h5ad"), prepared(cells, like=genes.pipeline)):
        np.testing.assert_allclose(result.X, genes.X, atol=1e-3)
        assert "Left out, features that are not genes: Antibody Capture" in result.notes


def layouts(counts, genes):
    wide = pd.DataFrame(counts.astype(int), [f"s{cell}" for cell in range(len(counts))], genes)
    long = wide.rename_axis(index="cell", columns="gene").stack().rename("count").reset_index()
    return {"columns": wide, "rows": wide.T, "long": long}


@pytest.mark.parametrize("genes", [IDS, SYMBOLS])
@pytest.mark.parametrize(
    ("layout", "samples", "depth"), [("columns", 60, 300), ("rows", 60, 300), ("long", 60, 300), ("rows", 9, 1e6)]
)
def test_a_file_of_counts_gives_its_cells_or_samples_in_any_layout(simulate, prepared, genes, layout, samples, depth):
    counts = simulate(TYPES[:samples], depth)
    result = prepared(layouts(counts, genes)[layout].to_csv(index=layout != "long"))
    np.testing.assert_allclose(result.X, prepared(anndata.AnnData(counts)).X, atol=1e-3)
    assert (result.matrix_columns, result.frame[result.identifiers[0]][1]) == (genes, "s1")


def test_a_genes_position_and_symbol_are_no_samples(simulate, prepared):
    table = layouts(simulate(TYPES[:9], 1e6), IDS)["rows"].assign(gene_name=SYMBOLS, Length=np.arange(400) + 500)
    result = prepared(table.rename_axis("Geneid").to_csv())
    assert (len(result.X), result.expression.genes) == (9, SYMBOLS)


def test_a_table_in_memory_keeps_its_rows_and_a_warning_names_a_way_that_works(simulate, prepared):
    tables = layouts(simulate(TYPES[:9], 1e6), SYMBOLS)
    assert any(note.endswith("add --transpose") for note in prepared(tables["rows"]).notes)
    assert prepared(tables["rows"], transpose=True).kind == "counts"
    assert any("pivot_table('count', 'cell', 'gene'" in note for note in prepared(tables["long"]).notes)


def test_other_tables_of_whole_numbers_keep_their_rows(prepared):
    rng = np.random.default_rng(0)
    of_genes = pd.DataFrame(rng.integers(1, 99, (400, 4)), SYMBOLS, ["exons", "isoforms", "paralogs", "papers"])
    of_customers = pd.DataFrame(rng.poisson(0.4, (400, 60)), [f"C{row}" for row in range(400)]).add_prefix("Q")
    for table in (of_genes, of_customers):
        result = prepared(table.to_csv())
        assert (result.kind, len(result.frame)) == ("table", 400)


def test_a_file_that_may_hold_counts_gets_a_warning_and_a_sample_can_be_ignored(simulate, prepared):
    tables = layouts(simulate(TYPES[:9], 1e6), SYMBOLS)
    for rows in (tables["rows"] / 7, tables["rows"].iloc[:, :3]):
        assert any(note.endswith("add --transpose") for note in prepared(rows.to_csv()).notes)
    assert any("long form" in note for note in prepared(tables["long"].assign(tissue="gut").to_csv()).notes)
    assert len(prepared(tables["long"].to_csv()).X) == 9
    assert "s1" not in set(prepared(tables["rows"].to_csv(), ignore="s1").frame["sample"])
