"""No output destroys a file, changes an identifier or widens permissions, and no damaged map loads."""

import gzip
import json
import os
import sys
import warnings
from decimal import Decimal
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest

from autodv_exp import explore, load
from autodv_exp._utils.tensor_files import read_checkpoint
from autodv_exp.cli.main import main
from autodv_exp.files import write
from autodv_exp.fitted import FittedMap

pytestmark = pytest.mark.usefixtures("own_folders")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and pipes")


@pytest.fixture
def atlas(table):
    table[::5].to_csv("t.csv", index=False)
    return explore("t.csv")


def test_a_map_replaces_only_a_map(atlas):
    before = Path("t.csv").read_bytes()
    with pytest.raises(ValueError, match="is not replaced"):
        atlas.save("t.csv")
    assert Path("t.csv").read_bytes() == before
    for _ in range(2):
        atlas.save("t.map")


def test_no_method_replaces_a_file_of_an_input_folder_or_the_fitted_rows_file(atlas, table):
    Path("parts").mkdir()
    table[1::5].to_parquet("parts/a.parquet")
    placed = atlas.place("parts")
    placed.write("parts/new.csv")
    Path("parts/a.png").touch()
    for method, path in [
        (placed.write, "parts/a.parquet"),
        (placed.write, "t.csv"),
        (placed.page, "t.csv"),
        (placed.plot, "parts/a.png"),
    ]:
        with pytest.raises(ValueError, match="is an input"):
            method(path)
    with pytest.raises(ValueError, match="is an input"):
        atlas.write("t.csv", source="parts/new.csv")


def test_what_cannot_be_written_is_refused_before_the_fit(table, monkeypatch, capsys):
    for name in ("t.csv", "other.csv"):
        table.to_csv(name, index=False)
    monkeypatch.setattr(FittedMap, "fit", lambda *_, **__: pytest.fail("the fit began"))
    monkeypatch.setattr(write, "EXCEL_ROWS", 299)
    for flags, message in ((["--save", "other.csv"], "is not replaced"), (["-o", "m.xlsx"], "at most 299 rows")):
        assert main(["embed", "t.csv", *flags]) == 1
        assert message in capsys.readouterr().err


def test_two_inputs_of_one_name_get_results_of_their_own(table):
    table[:40].to_csv("t.csv", index=False)
    assert main(["embed", "t.csv", "--no-clusters"]) == 0
    table[:50].to_excel("t.xlsx", index=False)
    assert main(["embed", "t.xlsx", "--no-clusters"]) == 0
    assert [len(pd.read_csv(name)) for name in ("t_autodv.csv", "t.xlsx_autodv.csv")] == [40, 50]


def test_no_damaged_map_loads(atlas):
    atlas.save("t.map")
    whole = Path("t.map").read_bytes()
    for start in range(0, len(whole) - 512, 512):
        zeroed = whole[:start] + bytes(512) + whole[start + 512 :]
        flipped = whole[: start + 99] + bytes([whole[start + 99] ^ 1]) + whole[start + 100 :]
        for damaged in {zeroed, flipped} - {whole}:
            Path("damaged.map").write_bytes(damaged)
            with pytest.raises(ValueError, match="damaged"):
                load("damaged.map")


@pytest.mark.parametrize("key", [b"n_features", b"levels"])
def test_a_map_without_a_checksum_that_no_longer_unpacks_is_called_damaged(atlas, key):
    atlas.save("t.map")
    unchecked = Path("t.map").read_bytes().replace(b'"checksum"', b'"whatever"')
    Path("t.map").write_bytes(unchecked.replace(key, key.upper()))
    with pytest.raises(ValueError, match=r"t\.map is damaged"):
        load("t.map")


def test_no_damaged_checkpoint_loads():
    torch = pytest.importorskip("torch")
    torch.save({"weights": torch.ones(4000)}, "last.ckpt")
    whole = Path("last.ckpt").read_bytes()
    Path("last.ckpt").write_bytes(whole[:8000] + bytes(512) + whole[8512:])
    with pytest.raises(ValueError, match="damaged"):
        read_checkpoint("last.ckpt")


@posix
def test_a_file_that_is_written_again_keeps_its_permissions_also_behind_a_link(atlas):
    for path, writer in ((Path("m.html"), atlas.page), (Path("m.csv"), atlas.write), (Path("m.map"), atlas.save)):
        path.touch(0o600)
        (link := Path(f"link{path.suffix}")).symlink_to(path)
        writer(link)
        assert (path.stat().st_mode & 0o777, path.stat().st_size > 0, link.is_symlink()) == (0o600, True, True)


@pytest.mark.parametrize("name", ["m.xlsx", "m.csv", "m.parquet"])
def test_long_identifiers_come_out_as_they_went_in(table, name):
    keys = 1234567890123456789 + np.arange(40)
    table[:40].drop(columns="id").assign(tweet=keys).to_parquet("t.parquet")
    explore("t.parquet", clusters=False).write(name)
    read = {"m.xlsx": pd.read_excel, "m.csv": pd.read_csv, "m.parquet": pd.read_parquet}[name]
    assert list(read(name)["tweet"].astype(str)) == list(map(str, keys))


def test_unsigned_identifiers_with_a_gap_stay_whole(prepared, table):
    keys = pd.array([None, *(2**64 - 1 - row for row in range(299))], "UInt64")
    assert prepared(table.assign(id=keys).to_parquet(), "t.parquet").frame["id"][2] == 2**64 - 2


@pytest.mark.parametrize("first", [1234567890123456789, 10**25])
def test_long_identifiers_in_json_outlast_a_saved_map(table, first):
    keys = [None, *range(first, first + 39)]
    Path("t.json").write_text(json.dumps(table[:40].assign(id=pd.Series(keys, dtype=object)).to_dict("records")))
    explore("t.json", clusters=False).save("t.map")
    assert list(load("t.map").table["id"][1:].astype(str)) == list(map(str, keys[1:]))


def test_an_identifier_gets_a_quote_only_if_it_could_call_something(table):
    keys, formulas = ["-aB3x-Q", "@ann", "+x_1", "+1 (555) 010-0199"], ["=A1", "@SUM(1)", "-2+3", "-cmd|' /C calc'!A0"]
    explore(table[:8].assign(id=keys + formulas), clusters=False).write("m.csv")
    assert list(pd.read_csv("m.csv")["id"]) == keys + [f"'{text}" for text in formulas]


def test_a_gzipped_table_unpacks_under_its_own_name(atlas):
    atlas.write("m.csv.gz")
    content = Path("m.csv.gz").read_bytes()
    assert content[10:].partition(b"\0")[0] == b"m.csv"
    assert gzip.decompress(content).startswith(b"id,x,y")


@posix
def test_the_outputs_are_written_though_nobody_reads_the_report(table, monkeypatch):
    table[:40].to_csv("t.csv", index=False)
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as closed:
        monkeypatch.setattr(sys, "stdout", closed)
        assert main(["embed", "t.csv", "-o", "m.csv", "--save", "m.map"]) == 0
    assert len(pd.read_csv("m.csv")) == len(load("m.map").table) == 40


@posix
def test_the_outputs_are_written_though_nobody_reads_the_warnings(monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    monkeypatch.setattr("autodv_exp.cli.demo.main", lambda _: warnings.warn("slow", stacklevel=1) or 0)
    with os.fdopen(writing, "w", 1) as closed, warnings.catch_warnings(action="always"):
        monkeypatch.setattr(sys, "stderr", closed)
        assert main(["demo"]) == 0


@posix
def test_no_output_replaces_a_pipe_a_protected_file_or_the_input(atlas, monkeypatch, capsys):
    os.mkfifo("pipe.csv")
    with pytest.raises(PermissionError, match="a pipe"):
        atlas.write("pipe.csv")
    with pytest.raises(ValueError, match="is an input"):
        atlas.page("t.csv")
    Path("kept.csv").touch(0o444)
    monkeypatch.setattr(os, "access", lambda path, _: Path(path).stat().st_mode & 0o200)  # as for all but root
    assert main(["embed", "t.csv", "-o", "kept.csv"]) == 1
    assert "write-protected" in capsys.readouterr().err


@posix
def test_the_copy_of_an_h5ad_is_as_private_as_it_and_of_the_cells_that_were_mapped():
    cells = anndata.AnnData(np.random.default_rng(0).poisson(2, (40, 30)).astype(np.float32))
    Path("c.h5ad").touch(0o600)
    cells.write_h5ad("c.h5ad")
    atlas = explore("c.h5ad", clusters=False)
    atlas.annotate(cells)
    cells.write_h5ad("c.h5ad")
    atlas.write("copy.h5ad")
    atlas.save("c.map")
    assert Path("copy.h5ad").stat().st_mode & 0o777 == 0o600
    cells[::-1].copy().write_h5ad("c.h5ad")
    with pytest.raises(ValueError, match="in another order"):
        atlas.write("copy.h5ad")
    with pytest.raises(ValueError, match="has changed since it was mapped"):
        atlas.save("c.map")


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_keys_of_more_digits_than_64_bits_hold_are_identifiers(prepared, table, name):
    table = table.drop(columns="id").assign(parcel=[Decimal(94 * 10**20 + 977 * row) for row in range(300)])
    result = prepared(table.to_csv(index=False) if name == "t.csv" else table.to_parquet(), name)
    assert (result.identifiers, str(result.frame["parcel"][1])) == (["parcel"], "9400000000000000000977")


def test_whole_numbers_from_spss_are_written_whole(table):
    pytest.importorskip("pyreadstat").write_sav(table[:40].assign(id=np.arange(1001.0, 1041)), "t.sav")
    explore("t.sav", clusters=False).write("m.csv")
    assert Path("m.csv").read_text().splitlines()[1].startswith("1001,")
