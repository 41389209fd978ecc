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


@pytest.mark.parametrize("others", [[f"cell {i}" for i in range(30)], [BARCODES[0], *(b[::-1] for b in BARCODES[1:])]])
def test_rows_are_never_joined_by_order_where_both_sides_have_identifiers(prepared, others):
    with pytest.raises(ValueError, match=r"does not match cell .* or remove that column"):
        prepared(CELLS, annotations=OBS.set_axis(others))


def test_the_row_numbers_that_pandas_writes_are_no_identifiers(prepared, table, tmp_path):
    table[["group"]].to_csv(tmp_path / "groups.csv")
    for identifiers in (table["id"], np.arange(1, 301)):
        rows = table.drop(columns="group").assign(id=identifiers)
        assert list(prepared(rows, annotations=tmp_path / "groups.csv").frame["group"]) == list(table["group"])


NUMBERS = RNG.choice(9000, 30, replace=False) + 1000


def sides(ours, theirs, names=("subject", "subject")):
    """A table, and its annotations sorted by type."""
    rows = pd.DataFrame({names[0]: ours, "size": RNG.normal(size=30)})
    return rows, OBS.assign(**{names[1]: theirs}).sort_values("celltype", ignore_index=True)


@pytest.mark.parametrize(
    ("ours", "theirs", "names"),
    [
        (NUMBERS, NUMBERS, ("subject", "subject")),
        (NUMBERS, NUMBERS, ("subject", "person")),
        ([f"{number:06}" for number in NUMBERS], [f"{number}.0" for number in NUMBERS], ("id", "id")),
        (pd.date_range("2024", periods=30), pd.date_range("2024", periods=30), ("day", "day")),
    ],
)
def test_numbers_and_dates_that_name_the_rows_are_matched(prepared, ours, theirs, names):
    rows, annotations = sides(ours, theirs, names)
    assert list(prepared(rows, annotations=annotations).labels) == list(OBS["celltype"])


@pytest.mark.parametrize(("ours", "theirs"), [(NUMBERS, NUMBERS + 9000), (range(30), range(1, 31)), (BARCODES, "A")])
def test_a_key_that_both_sides_have_must_match(prepared, ours, theirs):
    rows, annotations = sides(ours, theirs)
    with pytest.raises(ValueError, match="does not match subject"):
        prepared(rows, annotations=annotations)


def test_a_join_by_order_that_may_be_wrong_gets_a_warning(prepared):
    rows, annotations = sides(BARCODES, NUMBERS, ("barcode", "person"))
    shuffled = OBS.reset_index(drop=True).sort_values("celltype")
    for data, table, name in ((rows, annotations, "person"), (CELLS.X, shuffled, "index")):
        assert f"by order, though {name!r} may" in "".join(prepared(data, annotations=table).notes)
    assert "Warning" not in "".join(prepared(CELLS.X, annotations=annotations).notes)


@pytest.mark.parametrize("saving", [{}, {"index_label": False}, {"header": False}])
def test_one_column_of_types_is_read_with_any_header_and_as_a_series(prepared, tmp_path, saving):
    OBS[::-1].to_csv(tmp_path / "types.csv", **saving)
    for annotations in (tmp_path / "types.csv", OBS["celltype"][::-1]):
        assert list(prepared(CELLS, annotations=annotations).frame.iloc[:, -1]) == list(OBS["celltype"])


def test_keys_of_which_only_some_were_respelled_are_all_matched(prepared):
    rows, annotations = sides([f"{n:04}" for n in NUMBERS // 5], [str(n) for n in NUMBERS // 5], ("id", "id"))
    assert list(prepared(rows, annotations=annotations).labels) == list(OBS["celltype"])


def test_a_shared_column_in_another_order_forbids_a_join_by_order(prepared):
    rows, annotations = sides(sites := ["north", "south", "west"] * 10, sites, ("site", "site"))
    with pytest.raises(ValueError, match="'site' shows that they are in another order"):
        prepared(rows, annotations=annotations)
    assert list(prepared(rows, annotations=OBS.assign(site=sites)[["site"]].to_dict("list")).frame["site"]) == sites


def test_a_column_that_the_annotations_replace_is_named_whatever_it_is_called(prepared, table):
    notes = prepared(table.assign(f=table["a"]).rename(columns={"f": "self"}), annotations={"self": table["b"]}).notes
    assert "Warning: the annotations replace columns of the same name: self" in notes
