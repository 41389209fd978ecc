import anndata
import numpy as np
import pandas as pd
import pytest

from autodv_exp import explore

TYPES = np.arange(330) % 3


def warnings_of(result):
    return [note for note in result.notes if note.startswith("Warning")]


def batch_effects(batches, spreads):
    return np.exp(np.random.default_rng(1).normal(size=(len(spreads), 400)) * np.c_[spreads])[batches]


def test_the_one_batch_of_eleven_that_stays_unmixed_is_named(simulate, prepared):
    batches = np.arange(330) % 11
    cells = anndata.AnnData(simulate(TYPES, effects=batch_effects(batches, [0.1] * 10 + [1.5])))
    [warning] = warnings_of(prepared(cells, batch=[f"sample{batch}" for batch in batches]))
    assert "stay apart" in warning
    assert warning.endswith(": sample10")


@pytest.mark.parametrize("label", [None, TYPES])
def test_a_correction_that_mixes_types_names_their_batches_and_a_sound_one_none(simulate, prepared, label):
    cells = anndata.AnnData(simulate(TYPES, fold=2.5))
    [warning] = warnings_of(prepared(cells, label=label, batch=np.array(["B", "NK", "T"])[TYPES]))
    assert "real difference, in these batches of batch: B, NK, T" in warning
    donors = np.arange(330) % 2
    cells = anndata.AnnData(simulate(TYPES, effects=batch_effects(donors, [0.25, 0.25])))
    assert not warnings_of(prepared(cells, label=label, batch=donors))


def test_the_clusters_table_says_when_only_depth_or_dying_cells_set_one_apart(simulate):
    groups = np.arange(300) % 5  # two types, the dying and the shallow cells of those, and a shallow type
    dying = np.where((groups == 2)[:, None] & (np.arange(400) >= 390), 25, 1)
    counts = simulate(np.array([0, 1, 0, 1, 2])[groups], np.where(groups < 3, 3000, 400), effects=dying)
    var = pd.DataFrame(index=[f"MT-{gene}" if gene >= 390 else f"g{gene}" for gene in range(400)])
    apart = np.random.default_rng(0).normal(size=(300, 5)) + 30 * np.eye(5)[groups]
    atlas = explore(anndata.AnnData(counts, var=var, obsm={"X_apart": apart}), part="X_apart")
    table = atlas.clusters.set_index("cluster").loc[atlas.table["cluster"][:5]]
    only = "set apart only by"
    assert list(table["quality"]) == ["", "", f"{only} mitochondrial share", f"{only} depth", "shallow"]
    assert table["evidence"].iloc[3].startswith("Set apart only by depth")
    cells = pd.DataFrame(
        {"depth": counts.sum(axis=1), "mitochondrial": counts[:, 390:].sum(axis=1) / counts.sum(axis=1)}
    )
    np.testing.assert_allclose(table[list(cells)], cells.groupby(groups).median(), rtol=2e-3, atol=1e-3)
