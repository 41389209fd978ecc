"""An ignored column is in nothing that is written; a shown one is in the page and not in the map."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest

from autodv_exp import explore, load
from autodv_exp.cli.main import main
from autodv_exp.fitted import FittedMap
from autodv_exp.plots.points import Points

SECRETS = [f"078-05-{1120 + i}" for i in range(300)]


def test_an_ignored_column_is_in_no_output_also_of_new_rows(table, tmp_path):
    table.assign(ssn=SECRETS).to_csv(tmp_path / "t.csv", index=False)
    atlas = explore(tmp_path / "t.csv", ignore="SSN", show="group")
    atlas.save(tmp_path / "map")
    loaded = load(tmp_path / "map")
    for one in (atlas, loaded, loaded.place(tmp_path / "t.csv"), loaded.place(table)):
        shown = Points(one._content).table
        assert "group" in shown
        assert "078-05" not in shown.to_csv() + one.table.to_csv()
    pd.testing.assert_frame_equal(atlas.table, explore(table.drop(columns="group")).table)


def test_the_copy_of_an_h5ad_has_no_trace_of_an_ignored_column_and_the_input_is_closed(tmp_path):
    obs = pd.DataFrame({"ssn": SECRETS[:40], "donor": ["a", "b"] * 20}, index=[f"c{i}" for i in range(40)])
    cells = anndata.AnnData(np.random.default_rng(0).poisson(1, (40, 30)).astype(np.float32), obs)
    cells.write_h5ad(tmp_path / "c.h5ad")
    atlas = explore(tmp_path / "c.h5ad", ignore=["ssn"])
    atlas.write(tmp_path / "out.h5ad")
    assert b"078-05" in (tmp_path / "c.h5ad").read_bytes()
    assert b"078-05" not in (tmp_path / "out.h5ad").read_bytes()
    assert list(anndata.read_h5ad(tmp_path / "out.h5ad").obs["donor"]) == list(obs["donor"])
    cells.write_h5ad(tmp_path / "c.h5ad")


def test_python_names_keywords_and_the_command_names_flags(table, tmp_path, capsys):
    table.to_csv(path := tmp_path / "t.csv", index=False)
    with pytest.raises(ValueError, match="use show="):
        explore(path, "group", ignore="group")
    assert main(["embed", str(path), "--label", "group", "--ignore", "group"]) == 1
    assert "use --show" in capsys.readouterr().err


@pytest.mark.usefixtures("own_folders")
def test_no_byte_that_the_commands_write_depends_on_an_ignored_column(table, tmp_path, monkeypatch, capsys):
    outputs = "--html {0}.html --clusters {0}_c.csv --markers {0}_m.csv -o {0}.parquet"
    commands = [
        "embed t.csv --annotations a.csv --ignore ssn diagnosis pay --profile p.csv --save t.map "
        + outputs.format("t"),
        "place t.map t.csv --annotations a.csv " + outputs.format("new"),
        "edit t.map --subset 0 " + outputs.format("part"),
    ]
    written = []
    for name, values in (("one", SECRETS), ("two", [f"{row % 7} x" for row in range(300)])):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        table.assign(ssn=values, pay=[f"${len(value)}" for value in values])[::3].to_csv("t.csv", index=False)
        table[["id"]].assign(diagnosis=values, site=table["group"]).to_csv("a.csv", index=False)
        assert [main(command.split()) for command in commands] == [0, 0, 0]
        files = {path.name: path.read_bytes() for path in Path().iterdir() if path.name not in ("t.csv", "a.csv")}
        files["t.map"] = {name: np.asarray(value).tobytes() for name, value in FittedMap.load("t.map").extras.items()}
        written.append(files | {"report": capsys.readouterr().out})
    assert [name for name in written[0] if written[0][name] != written[1][name]] == []


def test_an_ignored_column_is_neither_quoted_in_a_note_nor_asked_about(prepared):
    rows = "".join(f"p{row};1.234;{row % 7};{row % 5}\n" for row in range(30))
    notes = "".join(prepared(f"name;pay;a;b\n{rows}Ann B. Smith;;;\n", ignore=["name", "pay"]).notes)
    assert "Left out, remarks (1)" in notes
    assert "Smith" not in notes
