"""Values come out as they were typed, and none is rewritten or takes over without a word."""

import gzip
import zipfile

import numpy as np
import openpyxl
import pytest

from autodv_exp.files import limits


def warnings(result):
    return "\n".join(note for note in result.notes if note.startswith("Warning"))


@pytest.mark.parametrize(
    "codes",
    [
        [f"{5700 + i:05}" for i in range(100)],
        [f"1.{i}" for i in range(1, 21)],
        ["5k", "10k", "21k"],
        ["1.234", "2.5", "7"],
    ],
)
@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_codes_stay_as_typed(prepared, table, tmp_path, codes, name):
    table["code"] = codes * (300 // len(codes))
    (table.to_csv if name == "t.csv" else table.to_excel)(tmp_path / name, index=False)
    assert list(prepared(tmp_path / name, label="code").classes) == list(table["code"])
    as_category = prepared(tmp_path / name, label="group", categories=["code"], weights="equal")
    assert as_category.X.shape[1] == 5 + min(len(codes), 64)
    assert list(as_category.data.as_typed("code")) == list(table["code"])


def test_a_code_is_placed_as_it_was_fitted(prepared, tmp_path):
    fitted = prepared("a,code\n1.5,1.1\n2.5,1.10\n3.5,2.5\n", categories=["code"])
    (tmp_path / "new.csv").write_text("a,code\n2.5,1.10\n3.5,2.50\n")
    np.testing.assert_array_equal(prepared(tmp_path / "new.csv", like=fitted.pipeline).X, fitted.X[1:])


@pytest.mark.parametrize("values", [["5k", "10k"], ["900", "10k", "12k"], ["3", "4", "3A", "4A"]])
def test_a_letter_that_is_no_unit_is_kept(prepared, table, values):
    table["race"] = values * (300 // len(values))
    assert list(prepared(table.to_csv(index=False)).frame["race"]) == list(table["race"])


def test_merged_cells_and_padded_numbers_read_as_the_sheet_shows_them(prepared, table, tmp_path):
    table.assign(id=range(5700, 6000)).to_excel(tmp_path / "t.xlsx", index=False, startrow=1, startcol=1)
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    for top in (3, 103, 203):
        book.active.merge_cells(f"C{top}:C{top + 99}")
    for cell in book.active["B"]:
        cell.number_format = "00000"
    book.active["B1"] = "A title"
    book.active.merge_cells("B1:H1")
    book.save(tmp_path / "t.xlsx")
    result = prepared(tmp_path / "t.xlsx", label="group")
    assert list(result.labels) == list(table["group"])
    assert result.frame["id"][98] == "05798"
    np.testing.assert_array_equal(result.X, prepared(table, label="group").X)


@pytest.mark.parametrize("saved", [True, False])
def test_classes_that_differ_in_spelling_are_listed(prepared, table, saved):
    table["sex"] = ["Male", "male", "male ", "Female"] * 75
    result = prepared(table.to_csv(index=False) if saved else table, label="sex")
    assert set(result.labels) == {"Male", "male", "Female"}
    assert "'Male' and 'male'" in warnings(result)


@pytest.mark.parametrize(
    ("typed", "meant", "options"),
    [
        (["0", "1", "2", "5+"], [0, 1, 2, 5], {}),
        (["<0.1", "0.5", "2.5", "≥ 30"], [0.1, 0.5, 2.5, 30], {}),
        (["<0,1", "0,5", "2,5", "1.000,5+"], [0.1, 0.5, 2.5, 1000.5], {"sep": ";", "decimal": ","}),
    ],
)
def test_a_bound_is_its_number_with_a_note(prepared, table, typed, meant, options):
    result = prepared(table.assign(dose=typed * 75).to_csv(index=False, **options))
    np.testing.assert_array_equal(result.X, prepared(table.assign(dose=meant * 75)).X)
    assert any(note.startswith("Bounds, taken as their number: dose") for note in result.notes)


def test_bounds_alone_are_classes(prepared, table):
    assert "age" in prepared(table.assign(age=["<50", ">50"] * 150)).pipeline.steps[-1].categories


@pytest.mark.parametrize("code", [-999, 99999, -9999.9, -99, 123456])
def test_a_code_for_missing_values_gets_a_warning_and_a_flag(prepared, table, code):
    assert not warnings(prepared(table))
    gaps = table.assign(c=table["c"].mask(table.index % 33 == 0))
    coded = gaps.fillna(code)
    warned = warnings(prepared(coded))
    assert f"c ({code} in 10 rows)" in warned and f"add --missing {code}" in warned
    result = prepared(coded.to_csv(index=False), missing=[str(code)])
    np.testing.assert_array_equal(result.X, prepared(gaps).X)
    assert not warnings(result)
    array = prepared(coded[list("abcde")].to_numpy(np.float32), missing=[code])
    np.testing.assert_allclose(array.X, prepared(gaps[list("abcde")]).X, atol=1e-5)


def test_the_top_of_a_scale_is_no_code(prepared, table):
    assert not warnings(prepared(table.assign(percent=np.arange(300) % 100, price=np.arange(300) % 10 * 100 + 99)))


def test_a_word_can_stand_for_missing_in_the_label_too(prepared, table):
    table.loc[0, "group"] = "unknown"
    assert prepared(table.to_csv(index=False), label="group", missing=["unknown"]).labels.isna().sum() == 1


def test_new_rows_on_another_scale_get_a_warning(prepared, table):
    pipeline = prepared(table).pipeline
    assert "unit: c (see --decimal)" in warnings(prepared(table.assign(c=table["c"] * 1000), like=pipeline))
    assert "whole numbers" in warnings(prepared(table.round(), like=pipeline))


def test_a_map_of_what_little_is_left_says_so(prepared, table):
    texts = [f"My order number {i} has not arrived, and nobody answers the telephone" for i in range(300)]
    tickets = table[["id"]].assign(body=texts)
    with pytest.raises(ValueError, match="add --text body"):
        prepared(tickets)
    assert "It shows only a. To map the texts, add --text body" in warnings(prepared(tickets.assign(a=table["a"])))
    assert not warnings(prepared(tickets.assign(a=table["a"]), ignore=["body"]))
    assert "not in the map: id, b, c, d, e" in warnings(
        prepared(table.assign(**table[list("bcde")].map("{} ± 1".format)))
    )


def test_a_file_that_expands_beyond_the_limit_is_refused(prepared, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_UP_TO", 10**6)
    for name in ("t.csv.gz", "t.jsonl.gz"):
        with pytest.raises(ValueError, match="expands over 300 times"):
            prepared(gzip.compress(b"0,0\n" * 10**6), name)
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 4 * 10**6)
    with pytest.raises(ValueError, match="expands over 300 times"):
        prepared(tmp_path / "t.xlsx")


def test_a_stray_cell_in_the_far_corner_of_a_sheet_is_refused(prepared, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(ValueError, match="column XFD and row 1,048,576, and the limit is"):
        prepared(tmp_path / "t.xlsx")


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_a_file_too_large_for_the_memory_is_refused(prepared, table, monkeypatch, name):
    monkeypatch.setattr(limits, "available_memory", lambda: 10_000)
    with pytest.raises(ValueError, match="GB of memory"):
        prepared(getattr(table, f"to_{name[2:]}")(), name)
