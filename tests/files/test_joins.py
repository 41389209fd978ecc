"""Annotations reach the rows that they name, or are refused."""

import anndata
import numpy as np
import pandas as pd
import pytest

RNG = np.random.default_rng(0)
BARCODES = ["".join(letters) + "-1" for letters in RNG.choice(list("ACGT"), (30, 16))]
OBS = pd.DataFrame({"celltype": RNG.choice(["B", "NK", "T"], 30)}, BARCODES)
CELLS = anndata.AnnData(RNG.poisson(1, (30, 20)), OBS[[]])


@pytest.mark.parametrize("spell", [str, str.lower, "{}_1".format, "donor1_{}".format, lambda name: name[:-2] + ".1"])
def test_barcodes_match_whatever_programs_add_to_them(prepared, tmp_path, spell):
    OBS.rename(index=spell).sort_values("celltype").to_csv(tmp_path / "types.csv")
    result = prepared(CELLS, annotations=tmp_path / "types.csv")
    assert list(result.labels) == list(OBS["celltype"])


@pytest.mark.parametrize(
    "others", [[f"cell {i}" for i in range(30)], [BARCODES[0][:-1] + "2", *(b[::-1] for b in BARCODES[1:])]]
)
def test_rows_are_never_joined_by_order_where_both_sides_have_identifiers(prepared, others):
    with pytest.raises(ValueError, match=r"does not match cell .* or remove that column"):
        prepared(CELLS, annotations=OBS.set_axis(others))


def test_the_row_numbers_that_pandas_writes_are_no_identifiers(prepared, table, tmp_path):
    table[["group"]].to_csv(tmp_path / "groups.csv")
    for identifiers in (table["id"], np.arange(1, 301)):
        rows = table.drop(columns="group").assign(id=identifiers)
        assert list(prepared(rows, annotations=tmp_path / "groups.csv").frame["group"]) == list(table["group"])
