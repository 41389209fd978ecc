"""Each format gives the rows of the plain table, or one line on how to convert it."""

import bz2
import datetime
import gzip
import io
import lzma
import os
import struct
import threading
import zipfile

import anndata
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse
from scipy.io import mmwrite

from autodv_exp import explore
from autodv_exp.cli.main import main

COUNTS = np.random.default_rng(0).poisson(2, (24, 30))
GENES, BARCODES = [f"g{i}" for i in range(30)], [f"c{i}" for i in range(24)]


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


PACKERS = {
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda text: pa.compress(text, "zstd", asbytes=True),
    "zip": lambda text: zipped(**{"t.csv": text, "__MACOSX/._t.csv": "x", ".DS_Store": "x"}),
}


@pytest.mark.parametrize("packing", PACKERS)
def test_compressed_text_is_read_and_a_cut_one_is_refused(prepared, table, packing):
    content = PACKERS[packing](table.to_csv(index=False).encode())
    np.testing.assert_array_equal(prepared(content, f"t.csv.{packing}").X, prepared(table).X)
    with pytest.raises(ValueError, match="damaged, cut short"):
        prepared(content[:-100], f"t.csv.{packing}")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (zipped(a="1", b="2"), "t.csv.zip", "holds 2 files"),
        (zipped(a="1"), "t.zip", "unpack it first"),
        (b"x", "cells.rds", "in R, save"),
        (b"x", "GSE1_RAW.tar.gz", "unpack the archive"),
        (b"x", "t.mat", "Export it as CSV"),
        (b'{"a": 1, "b": 2}\n' * 9, "t.txt", "ends in .jsonl"),
        (b'{\n "data": []\n}', "t.json", "one JSON object"),
        (b"x", "t.pkl", "can run code"),
    ],
)
def test_a_format_that_is_not_read_gets_the_way_to_convert_it(prepared, content, name, message):
    with pytest.raises(ValueError, match=message):
        prepared(content, name)


@pytest.mark.parametrize("ending", ["dta", "sav", "xpt"])
def test_value_labels_stand_in_for_codes_only_where_all_have_one(prepared, table, tmp_path, ending):
    pyreadstat, path = pytest.importorskip("pyreadstat"), tmp_path / f"t.{ending}"
    table["age"] = table["a"].round()
    if ending == "xpt":
        pyreadstat.write_xport(table, path)
    else:
        labels = {"group": dict(enumerate(table["group"].unique())), "age": {20: "refused"}}
        write = getattr(pyreadstat, f"write_{ending}")
        write(table.assign(group=table.index // 100), path, variable_value_labels=labels)
    np.testing.assert_allclose(prepared(path).X, prepared(table).X, atol=1e-6)
    with pytest.raises(ValueError, match=f"cut.{ending}: "):
        prepared(path.read_bytes()[:400], f"cut.{ending}")


def test_an_opendocument_sheet_is_read(prepared, table):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in [table, *table.values]
    )
    sheet = f'<office:spreadsheet><table:table table:name="a">{rows}</table:table></office:spreadsheet>'
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<m/>"}
    np.testing.assert_array_equal(prepared(zipped(**parts, **{"content.xml": sheet}), "t.ods").X, prepared(table).X)


def test_a_binary_workbook_is_read(prepared, table):
    def record(kind, *parts):
        content = b"".join(
            struct.pack("<I", len(p)) + p.encode("utf-16-le") if isinstance(p, str) else p for p in parts
        )
        return bytes([kind] if kind < 128 else [kind, 1]) + bytes([len(content)]) + content

    sheet = record(0x81) + record(0x94, struct.pack("<4I", 0, 300, 0, 6)) + record(0x91)
    for number, row in enumerate([table, *table.values]):
        sheet += record(0, struct.pack("<I13x", number))
        for column, value in enumerate(row):
            place = struct.pack("<I4x", column)
            sheet += record(6, place, value) if isinstance(value, str) else record(5, place, struct.pack("<d", value))
    link = '<Relationships><Relationship Id="a" Target="{}" Type="{}"/></Relationships>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    parts = {
        "_rels/.rels": link.format("xl/workbook.bin", f"{kinds}/officeDocument"),
        "xl/_rels/workbook.bin.rels": link.format("worksheets/a.bin", f"{kinds}/worksheet"),
        "xl/workbook.bin": record(0x9C, bytes(8), "a", "Data") + record(0x90) + record(0x84),
        "xl/worksheets/a.bin": sheet + record(0x92) + record(0x82),
    }
    np.testing.assert_array_equal(prepared(zipped(**parts), "t.xlsb").X, prepared(table).X)


def test_a_hidden_sheet_is_mapped_only_by_name(prepared, table, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        table[:40].to_excel(book, sheet_name="Data", index=False)
        table.to_excel(book, sheet_name="Lookup", index=False)
        book.sheets["Lookup"].sheet_state = "hidden"
    assert [len(prepared(tmp_path / "t.xlsx", part=part).X) for part in (None, "lookup")] == [40, 300]


def test_an_fcs_file_is_a_table_of_its_markers_without_the_time(prepared, table, tmp_path):
    events = np.column_stack([table[["a", "b"]], np.arange(300) / 7])
    with (tmp_path / "t.fcs").open("wb") as file:
        pytest.importorskip("flowio").create_fcs(file, events.ravel(), ["FSC-A", "FL1-A", "Time"], ["", "CD3", ""])
    result = prepared(tmp_path / "t.fcs")
    assert result.data.mapped == ["FSC-A", "CD3"]
    np.testing.assert_allclose(result.frame[["FSC-A", "CD3"]], table[["a", "b"]], atol=1e-5)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["c.zarr", "c.loom"])
def test_zarr_and_loom_give_the_cells_of_an_anndata(prepared, tmp_path, name):
    cells = anndata.AnnData(COUNTS, pd.DataFrame({"label": ["B", "T"] * 12}, BARCODES), pd.DataFrame(index=GENES))
    if name == "c.zarr":
        cells.write_zarr(tmp_path / name)
    else:
        columns = {"CellID": BARCODES, "label": ["B", "T"] * 12}
        pytest.importorskip("loompy").create(str(tmp_path / name), COUNTS.T, {"Gene": GENES}, columns)
    result = prepared(tmp_path / name)
    np.testing.assert_allclose(result.X, prepared(cells).X, atol=1e-4)
    assert (list(result.frame[result.identifiers[0]]), result.matrix_columns, result.labels[1]) == (
        BARCODES,
        GENES,
        "T",
    )


def write_sample(folder, prefix, rows, genes=GENES, spell=str):
    mmwrite(matrix := io.BytesIO(), sparse.coo_array(COUNTS[rows].T))
    lists = {"barcodes.tsv": "\n".join(BARCODES[:12]), "features.tsv": "".join(f"E{g}\t{g}\n" for g in genes)}
    for name, text in (lists | {"matrix.mtx": matrix.getvalue().decode()}).items():
        (folder / f"{prefix}{spell(name)}.gz").write_bytes(gzip.compress(text.encode()))


def test_a_geo_folder_gives_all_its_samples_or_one(prepared, tmp_path):
    write_sample(tmp_path, "GSM1_a_", slice(12))
    write_sample(tmp_path, "GSM2_b_", slice(12, 24))
    both = prepared(tmp_path)
    np.testing.assert_array_equal(both.matrix.toarray(), COUNTS)
    assert both.frame.loc[12].tolist() == ["GSM2_b_c0", "GSM2_b"]
    for one in (prepared(tmp_path, part="GSM2_b"), prepared(tmp_path / "GSM2_b_matrix.mtx.gz")):
        np.testing.assert_array_equal(one.matrix.toarray(), COUNTS[12:])
    write_sample(tmp_path, "GSM3_", slice(12), GENES[::-1])
    with pytest.raises(ValueError, match=r"GSM3 has other genes .* --part"):
        prepared(tmp_path)


@pytest.mark.parametrize("change", [("matrix", "counts"), ("tsv", "txt"), (".", "_day1.")])
def test_a_samples_files_find_each_other_however_they_are_named(prepared, tmp_path, change):
    for prefix, rows in (("a_filtered_", slice(12)), ("a_raw_", slice(12)), ("b_filtered_", slice(12, 24))):
        write_sample(tmp_path, prefix, rows, spell=lambda name: name.replace(*change))
    np.testing.assert_array_equal(prepared(tmp_path).matrix.toarray(), COUNTS)


def test_a_geo_folder_may_hold_cell_rangers_h5_files(prepared, tmp_path):
    for name, counts in (("GSM1", sparse.csr_array(COUNTS[:12])), ("GSM2", sparse.csr_array(COUNTS[12:]))):
        with h5py.File(tmp_path / f"{name}_feature_bc_matrix.h5", "w") as file:
            file.update({f"mm10/{part}": getattr(counts, part) for part in ("data", "indices", "indptr")})
            file.update({"mm10/shape": [30, 12], "mm10/barcodes": BARCODES[:12], "mm10/gene_names": GENES})
    both = prepared(tmp_path)
    np.testing.assert_array_equal(both.matrix.toarray(), COUNTS)
    assert both.frame["sample"][12] == "GSM2"


def test_a_folders_key_may_be_in_its_files_too(prepared, table, tmp_path):
    for day in (datetime.date(2024, 1, 1), datetime.date(2024, 1, 2)):
        (tmp_path / f"day={day}").mkdir()
        table.assign(day=day).to_parquet(tmp_path / f"day={day}/0.parquet")
    assert prepared(tmp_path).frame["day"][599] == pd.Timestamp("2024-01-02")


def test_a_matrix_market_file_alone_is_an_array(prepared, tmp_path):
    mmwrite(tmp_path / "x.mtx", sparse.coo_array(COUNTS))
    np.testing.assert_array_equal(prepared(tmp_path / "x.mtx").X.toarray(), COUNTS)


def test_a_parquet_folder_has_the_rows_that_pyarrow_reads_with_its_keys_as_typed(prepared, table, tmp_path):
    for name in ("zip=00501/year=2023", "zip=10115/year=2024", "_temporary/0"):
        (tmp_path / name).mkdir(parents=True)
        table.to_parquet(tmp_path / name / "part-0.parquet")
    rows = prepared(tmp_path).frame
    assert (len(rows), rows["zip"][0], rows["year"][599]) == (600, "00501", 2024)
    assert "Left out, other files: _temporary/0/part-0.parquet" in prepared(tmp_path).notes
    (tmp_path / "_delta_log").mkdir()
    for folder in (tmp_path, tmp_path / "zip=00501"):
        with pytest.raises(ValueError, match="a Delta table"):
            prepared(folder)


@pytest.mark.parametrize(
    ("kind", "spark"), [(pa.date32(), False), (pa.timestamp("us", "UTC"), False), (pa.timestamp("us"), True)]
)
def test_parquet_keeps_the_year_9999_and_the_fields_of_a_struct(table, tmp_path, kind, spark):
    ends = pa.array([datetime.datetime(9999, 12, 31), datetime.datetime(2020, 1, 2), None] * 20).cast(kind)
    columns = {"end": ends, "size": [{"box": {"a": a}, "b": b} for a, b in table[["a", "b"]][:60].to_numpy()]}
    pq.write_table(pa.table(columns), tmp_path / "t.parquet", use_deprecated_int96_timestamps=spark)
    atlas = explore(tmp_path / "t.parquet", "end", clusters=False)
    assert str(atlas.table["end"][0]).startswith("9999-12-31")
    assert {"size.box.a", "size.b"} <= set(atlas._rows.data.mapped)
    atlas.page()
    atlas.plot().savefig(io.BytesIO(), dpi=30)


@pytest.mark.usefixtures("own_folders")
def test_standard_input_and_a_named_pipe_are_read(prepared, table, tmp_path, monkeypatch):
    text = table.to_csv(index=False)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert main(["embed", "-", "--no-clusters"]) == 0
    assert list(pd.read_csv("stdin_autodv.csv")["id"]) == list(table["id"])
    if hasattr(os, "mkfifo"):
        os.mkfifo(pipe := tmp_path / "pipe.csv")
        threading.Thread(target=pipe.write_text, args=[text], daemon=True).start()
        np.testing.assert_array_equal(prepared(pipe).X, prepared(table).X)


@pytest.mark.parametrize("rest", ["2 2 x\n", "2 2 2\n1 1 1.5e", "2 2 2\n1 1 1\0\0\0\0 2 1\n"])
def test_a_broken_matrix_market_file_does_not_end_the_process(prepared, rest):
    with pytest.raises(ValueError, match=r"x\.mtx: "):
        prepared(f"%%MatrixMarket matrix coordinate real general\n{rest}", "x.mtx")


def test_one_list_among_a_columns_values_leaves_it_out(prepared, table):
    table.at[7, "group"] = ["red", "blue"]
    assert "Left out, lists and other nested values: group" in prepared(table.to_json(orient="records"), "t.json").notes


def test_an_arrow_file_with_damaged_offsets_is_refused(prepared):
    content = pa.BufferOutputStream()
    with pa.ipc.new_file(content, (table := pa.table({"name": ["abc"] * 9})).schema) as file:
        file.write(table)
    damaged = content.getvalue().to_pybytes().replace(np.int32([3, 6]).tobytes(), np.int32([3, 2**30]).tobytes())
    with pytest.raises(ValueError, match="out of bounds"):
        prepared(damaged, "t.arrow")


def test_a_stray_cell_does_not_make_a_sheet_the_largest(prepared, table, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        table[:3].to_excel(book, sheet_name="Notes")
        table[:40].to_excel(book, sheet_name="Data", index=False)
        book.sheets["Notes"]["Z900"] = "x"
    assert len(prepared(tmp_path / "t.xlsx").X) == 40


def test_only_a_raw_matrix_beside_its_filtered_one_is_left_out(prepared, tmp_path):
    for prefix, rows in (("a_filtered_", slice(12)), ("a_raw_", slice(12)), ("county_", slice(12, 24))):
        write_sample(tmp_path, prefix, rows)
    assert list(prepared(tmp_path).frame["sample"].unique()) == ["a_filtered", "county"]


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_class_in_a_linked_folder_is_read_once(prepared, tmp_path):
    for row, name in enumerate(["set/a/0", "set/a/1", "elsewhere/0", "elsewhere/1"]):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        np.save(tmp_path / name, COUNTS[row])
    (tmp_path / "set/b").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "set/again").symlink_to(tmp_path / "set")
    (tmp_path / "set/gone").symlink_to(tmp_path / "nowhere")
    assert list(prepared(tmp_path / "set").labels) == ["a", "a", "b", "b"]
