"""`autodv embed` on a folder of Parquet parts that is mapped part by part."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from autodv_exp import load
from autodv_exp.cli.main import main
from autodv_exp.fitted import FittedMap
from autodv_exp.streaming import parts, placing
from autodv_exp.streaming.results import RECORD, ResultsFolder


def run(line):
    return main(line.split())


def embedded(line, output="out"):
    assert run(f"embed {line} -o {output}") == 0
    return pq.read_table(output).to_pandas()


def assert_alike(one, other):
    """A product of matrices rounds by the number of rows in it."""
    pd.testing.assert_frame_equal(one.drop(columns="part"), other.drop(columns="part"), atol=0.011)


@pytest.fixture
def no_fit(monkeypatch):
    return lambda: monkeypatch.setattr(FittedMap, "fit", lambda *_, **__: pytest.fail("it was fitted"))


def test_the_sample_keeps_its_fit_and_the_rest_is_placed_as_place_would(vectors, write_parts, capsys):

    write_parts(vectors)
    Path("rows/_temporary").mkdir()
    shutil.copy("rows/part-0.parquet", "rows/_temporary")
    assert run("embed rows --sample 200 --save kept.map") == 0
    found, atlas = pd.read_parquet("rows_autodv"), load("kept.map")
    assert "All 600 rows: 200 fitted and 400 placed" in capsys.readouterr().out
    assert "a sample of 200 of its 600 rows" in Path("rows_autodv.html").read_text(encoding="utf-8")
    assert list(found)[:7] == ["row", "part", "doc_id", "label", "x", "y", "fitted"]
    assert list(found["row"]) == list(range(600))
    assert list(found["part"][::200]) == ["part-0.parquet", "part-1.parquet", "part-2.parquet"]
    assert found[["doc_id", "label"]].equals(vectors[["doc_id", "label"]])
    fitted, rest = found[found["fitted"]], found[~found["fitted"]]
    assert fitted["label"].value_counts().min() > 40
    for rows, table, own in (
        (fitted, atlas.table, "outlier"),
        (rest, atlas.place(vectors.loc[rest.index]).table, "novel"),
    ):
        np.testing.assert_allclose(rows[["x", "y"]], table[["x", "y"]], atol=1e-3)
        assert (
            rows[["doc_id", "cluster", own]].to_numpy().tolist()
            == table[["doc_id", "cluster", own]].to_numpy().tolist()
        )
    assert fitted["predicted_label"].isna().all()
    assert rest["predicted_label"].equals(rest["label"])


def test_a_copy_names_its_original_by_its_row_in_the_whole_table(vectors, write_parts):
    vectors["v"] = list(vectors["v"][:300]) * 2
    write_parts(vectors)
    copies = embedded("rows --sample 200").dropna(subset="near_copy_of")
    assert set(copies["fitted"]) == {True, False}
    assert set(abs(copies["near_copy_of"] - copies["row"])) == {300}


def test_a_table_gives_the_same_results_however_it_is_cut(vectors, write_parts, monkeypatch, capsys):
    table = pd.DataFrame(np.stack(vectors["v"])[:, :5]).add_prefix("m")
    table.insert(0, "customer", np.arange(600) + 1000)  # with a sample's gaps, this would pass for a measurement
    table = table.assign(region=vectors["label"], site=["north", "south"] * 295 + ["east"] * 10)
    table.loc[:99, "m0"] = np.nan
    table.loc[199, "region"] = "Total"
    write_parts(table, "one", cuts=())
    write_parts(table, "many", cuts=(0, 1, 100, 200, 595))
    one = embedded("one --sample 150 --batch site --save kept.map", "first")
    monkeypatch.setattr(parts, "CHUNK_ROWS", 170)
    assert_alike(one, embedded("many --sample 150 --batch site", "second"))
    assert one["customer"].equals(table["customer"])
    assert one["fitted"][590:].all()  # a rare batch is fitted, and not corrected anew in each part
    assert one["x"].notna().all()
    assert "new batches" not in capsys.readouterr().err


def test_counts_give_the_same_results_however_they_are_cut(write_parts):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.poisson(rng.gamma(0.5, 4, (2, 40))[np.arange(240) // 120])).add_prefix("g")
    table.insert(0, "cell", np.arange(240))
    write_parts(table, "one", cuts=())
    write_parts(table, "many", cuts=(1, 120))
    one, many = (embedded(f"{name} --sample 120 --as counts", f"{name}_out") for name in ("one", "many"))
    assert_alike(one, many)
    assert one["cell"].equals(table["cell"])


def test_folders_an_index_and_long_identifiers_with_gaps_are_kept(vectors):
    ids = pd.array([None, *vectors["doc_id"][1:]], "Int64")
    frame = vectors.assign(doc_id=ids, cluster=np.repeat(["00501", "00502"], 300)).drop(columns="label")
    frame.to_parquet("rows", partition_cols=["cluster"])
    assert run("embed rows --sample 100 --label cluster -o out") == 0
    found = pq.read_table("out")
    assert found["doc_id"].equals(pa.chunked_array([pa.array(ids)]))
    assert found["cluster"].to_pylist() == list(frame["cluster"])
    assert found["cluster_autodv"].type == pa.int64()
    Path("named").mkdir()
    vectors[["v"]].rename(index="doc {}".format).to_parquet("named/all.parquet")
    assert list(embedded("named --sample 100 --no-clusters --dims 3", "more").iloc[:, 2]) == [
        f"doc {n}" for n in range(600)
    ]


@pytest.mark.parametrize(
    "spelled",
    [
        lambda X: pa.FixedSizeListArray.from_arrays(X.ravel().astype(np.float16), 12),
        lambda X: pa.array([str(row.tolist()) for row in X]),
        lambda X: pa.StructArray.from_arrays([pa.array(list(X))], ["values"]),
    ],
    ids=["halves", "text", "struct"],
)
def test_vectors_and_labels_of_other_types_are_placed(spelled, vectors):
    meta = pa.StructArray.from_arrays([pa.array(vectors["label"]).dictionary_encode()], ["topic"])
    Path("rows").mkdir()
    table = pa.table({"meta": meta, "v": spelled(np.stack(vectors["v"]))})
    pq.write_table(table, "rows/all.parquet", row_group_size=250)
    placed = embedded("rows --sample 100 --label meta.topic").query("not fitted")
    assert list(placed["predicted_label"]) == list(placed["meta.topic"]) == list(vectors["label"][placed.index])


def test_rows_without_a_vector_keep_their_place_with_empty_results(vectors, write_parts, capsys):
    lacking = {0: None, 1: np.empty(0, np.float32), 250: np.full(12, np.nan, np.float32), 599: None}
    lacking |= {row: np.r_[np.inf, np.ones(11)].astype(np.float32) for row in range(300, 320)}
    vectors["v"] = [lacking.get(row, vector) for row, vector in enumerate(vectors["v"])]
    write_parts(vectors, cuts=(2, 250, 251))
    found = embedded("rows --sample 200")
    assert list(found["row"][found["x"].isna()]) == sorted(lacking)
    assert found["doc_id"].equals(vectors["doc_id"])
    assert found.dropna(subset="x").query("cluster >= 0").groupby("cluster")["label"].nunique().max() == 1
    assert "have empty results: 24" in capsys.readouterr().err


def test_rows_are_streamed_unasked_only_if_they_do_not_fit_and_then_a_chunk_at_a_time(
    vectors, write_parts, monkeypatch
):
    write_parts(vectors, cuts=())
    assert run("embed rows -o whole.parquet") == 0
    assert Path("whole.parquet").is_file()
    row_bytes, sizes, place = parts.PartedTable.open(Path("rows")).row_bytes, [], FittedMap.place
    monkeypatch.setattr(parts, "available_memory", lambda: 300 * row_bytes)
    monkeypatch.setattr(parts, "CHUNK_BYTES", 150 * row_bytes)
    monkeypatch.setattr("autodv_exp.streaming.sample.SAMPLE_BYTES", 100 * row_bytes)
    monkeypatch.setattr(FittedMap, "place", lambda self, X: sizes.append(len(X)) or place(self, X))
    assert embedded("rows", "out.parquet")["fitted"].sum() == 100
    assert max(sizes) <= 150 < 500 <= sum(sizes)


def test_a_stopped_run_leaves_no_output_and_goes_on_where_it_was(vectors, write_parts, monkeypatch, no_fit, capsys):
    write_parts(vectors)
    whole, results_of, begun = embedded("rows --sample 100", "whole"), placing.PartPlacer.results_of, []

    def stopping(self, part, start, rows):
        begun.append(part.number)
        if begun == [0, 0, 1, 1]:  # with its file open
            raise KeyboardInterrupt
        return results_of(self, part, start, rows)

    monkeypatch.setattr(placing.PartPlacer, "results_of", stopping)
    assert run("embed rows --sample 100 -o out") == 130
    assert not Path("out").exists()
    assert [path.name for path in Path("out.unfinished").glob("*.parquet")] == ["part-000000.parquet"]
    no_fit()
    Path("out.unfinished/.0123abcd.part-000001.parquet").write_text("as a killed process leaves it")
    assert run("embed rows --sample 101 -o out") == 1
    assert embedded("rows --sample 100 --plot map.png --html map.html --clusters table.csv").equals(whole)
    assert begun[4:] == [1, 1, 2, 2]
    assert {path.name for path in Path("out").iterdir()} == {path.name for path in Path("whole").iterdir()}
    assert not Path("out.unfinished").exists()
    assert embedded("rows --sample 100").equals(whole)
    write_parts(vectors[::-1])
    assert run("embed rows --sample 100 -o out") == 1
    assert capsys.readouterr().err.count("holds the results of other rows or settings") == 2


def test_input_that_changes_during_the_run_gives_no_output(vectors, write_parts, monkeypatch, capsys):
    write_parts(vectors)
    begin = ResultsFolder.begin
    monkeypatch.setattr(ResultsFolder, "begin", lambda *given: [begin(*given), write_parts(vectors[:500])])
    assert run("embed rows --sample 100 -o out") == 1
    assert "changed while it was read" in capsys.readouterr().err
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rows -o map.csv", "-o names a folder"),
        ("rows -o rows/out", "lies in the input"),
        ("rows -o rows", "not empty"),
        ("rows -o notes", "not empty"),
        ("rows -o notes/mine.txt", "a new folder"),
        ("rows -o out --html out/map.html", "lies in the folder of results"),
        ("rows --annotations notes/mine.txt", "--annotations needs all rows at once"),
        ("rows --transpose", "--transpose needs all rows at once"),
        ("rows --sample 0", "2 rows or more"),
        ("rows --label nothing", "no column 'nothing'"),
        ("rows --ignore v --text label", "texts are not encoded part by part"),
        ("rows/part-0.parquet", "not a folder of Parquet parts"),
        ("gappy --batch label", "part-2.parquet: row 200 has no batch"),
        ("ragged", "differ in length: 5 in part-2.parquet, 12 in part-0.parquet"),
        ("damaged", "part-1.parquet"),
        ("cut", "part-1.parquet"),
    ],
)
def test_what_cannot_be_done_is_refused_before_the_fit(line, cause, vectors, write_parts, no_fit, capsys):
    write_parts(vectors)
    write_parts(vectors.assign(label=[*vectors["label"][:-1], None]), "gappy")
    write_parts(vectors.assign(v=[*vectors["v"][:-1], np.ones(5, np.float32)]), "ragged")
    content = Path("rows/part-1.parquet").read_bytes()
    for name, left in {"damaged": content[:4] + bytes(500) + content[504:], "cut": content[:500]}.items():
        Path(shutil.copytree("rows", name), "part-1.parquet").write_bytes(left)
    Path("notes").mkdir()
    Path("notes/mine.txt").write_text("mine")
    before = sorted(Path().rglob("*"))
    no_fit()
    assert run(f"embed --sample 20 {line}") == 1
    assert cause in capsys.readouterr().err
    assert sorted(Path().rglob("*")) == before


def test_a_record_of_format_1_opens():
    results = ResultsFolder(Path(__file__).with_name("format_1"), "its key")
    results.check()
    assert (results.path / RECORD).exists()
    assert list(results.fitted()) == [3, 5, 8]
