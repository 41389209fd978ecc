"""Vectors give the same features however they are stored."""

import json
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import safetensors.numpy
from scipy import sparse

X = np.random.default_rng(0).normal(size=(30, 400)).round(5)
TEXTS = [f'Ticket {i}: the card, sadly, "does not work"\nat all' for i in range(30)]
FRAME = pd.DataFrame({"text": TEXTS, "length": np.arange(30) % 7, "embedding": list(X)})
SPELLINGS = {
    "list": lambda row: str(row.tolist()),
    "NumPy": str,
    "repr": repr,
    "list of NumPy's numbers": lambda row: str(list(row)),
    "nested": lambda row: str([row.tolist()]),
    "PostgreSQL": lambda row: "{" + ",".join(map(str, row)) + "}",
    "bare": lambda row: " ".join(map(str, row)),
}


def with_row(value):
    return FRAME.assign(embedding=[*X[:4], value, *X[5:]])


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_vectors_spelled_as_text_are_the_array(prepared, spelling):
    result = prepared(FRAME.assign(embedding=list(map(SPELLINGS[spelling], X))).to_csv(index=False))
    np.testing.assert_array_equal(result.X, X)
    assert list(result.frame[result.text]) == TEXTS


def test_every_container_gives_the_array(prepared, tmp_path):
    lists = FRAME.assign(embedding=X.tolist())
    lists.to_excel(tmp_path / "v.xlsx")
    lists.to_json(tmp_path / "v.jsonl.gz", orient="records", lines=True)
    lists.to_json(tmp_path / "v.json", orient="records", indent=1)
    FRAME.to_feather(tmp_path / "v.feather")
    table = pa.table(FRAME)
    table.to_pandas(types_mapper=pd.ArrowDtype).to_parquet(tmp_path / "v.parquet")
    with pa.ipc.new_stream(str(tmp_path / "v.arrow"), table.schema) as stream:
        stream.write(table)
    safetensors.numpy.save_file({"embeddings": X, "mask": X[:5]}, tmp_path / "v.safetensors")
    for data in (*tmp_path.iterdir(), FRAME, table, lists.to_dict("records"), X, X.tolist(), list(X)):
        np.testing.assert_allclose(prepared(data).X, X)
    np.testing.assert_array_equal(prepared(sparse.coo_matrix(X)).X.toarray(), X)


def test_parquet_parts_are_one_table_in_their_natural_order(prepared, tmp_path):
    for part in range(15):
        (folder := tmp_path / f"half={part // 8}").mkdir(exist_ok=True)
        FRAME[2 * part : 2 * part + 2].to_parquet(folder / f"part-{part}.parquet")
    (tmp_path / "_SUCCESS").touch()
    result = prepared(tmp_path, label="half")
    np.testing.assert_array_equal(result.X, X)
    assert list(result.labels) == [0] * 16 + [1] * 14
    FRAME[["text"]].to_parquet(tmp_path / "other.parquet")
    with pytest.raises(ValueError, match="different columns"):
        prepared(tmp_path)


@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_whole_numbers_are_vectors_unless_there_are_floats_beside_them(prepared, form):
    small = (X * 20).astype(np.int8)
    quantised = getattr(FRAME.assign(embedding=list(small)), f"to_{form}")()
    np.testing.assert_array_equal(prepared(quantised, f"v.{form}").X, small)
    np.testing.assert_array_equal(prepared(getattr(FRAME.assign(tokens=list(small)), f"to_{form}")(), f"v.{form}").X, X)


def test_a_short_list_among_measurements_does_not_take_over(prepared, table):
    result = prepared(table.assign(place=[f"({i / 7:.3f}, 2.5)" for i in range(300)]).to_csv(index=False))
    np.testing.assert_array_equal(result.X, prepared(table).X)


def test_the_vectors_can_be_ignored(prepared):
    assert prepared(FRAME, ignore=["embedding"]).X.shape == (30, 1)


@pytest.mark.parametrize("form", ["parquet", "csv"])
@pytest.mark.parametrize("nothing", [None, []])
def test_a_row_without_a_vector_is_named(prepared, nothing, form):
    result = prepared(getattr(with_row(nothing), f"to_{form}")(index=False), f"v.{form}")
    np.testing.assert_array_equal(result.X, np.delete(X, 4, axis=0))
    assert "Warning: left out, rows without a vector (1): row 5" in result.notes
    assert list(result.frame["row"][3:5]) == [4, 6]
    with pytest.raises(ValueError, match="row 5"):
        prepared(with_row(nothing))


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (with_row(X[0, :9]), "row 5 of column 'embedding' has 9 numbers"),
        (with_row("[0.1, 0.2"), "row 5 of column 'embedding' is cut short"),
        (with_row("timeout"), "row 5 of column 'embedding' is not a list"),
        (FRAME.assign(embedding=list(np.tile(X, 4))), "cut short with '...'"),
        (FRAME.rename(columns={"embedding": "a"}).assign(b=list(X)), "--part from: a, b"),
    ],
)
def test_broken_vectors_are_refused(prepared, frame, message):
    with pytest.raises(ValueError, match=message):
        prepared(frame.to_csv(index=False))


def test_json_lines_keep_long_identifiers_and_name_a_broken_line(prepared):
    records = [{"id": 2**60 + i, "meta": {"size": i * 1.5, "label": "a"}} for i in range(3)] + [{"meta": {"size": 9}}]
    text = "\n".join(map(json.dumps, records))
    result = prepared(text, "t.jsonl")
    assert (list(result.frame), result.frame["id"][1]) == (["id", "meta.size", "meta.label"], 2**60 + 1)
    with pytest.raises(ValueError, match="line 4 is not a JSON record"):
        prepared(text[:-3], "t.jsonl")


def test_torch_files_give_their_tensors_and_are_never_unpickled(prepared, tmp_path):
    import safetensors.torch
    import torch

    tensor = torch.tensor(X).bfloat16()
    safetensors.torch.save_file({"x": tensor}, tmp_path / "v.safetensors")
    np.testing.assert_array_equal(prepared(tmp_path / "v.safetensors").X, tensor.float())
    for saved in (tensor, list(tensor), (tensor, torch.arange(30)), dict(zip(TEXTS, tensor, strict=True))):
        torch.save(saved, tmp_path / "v.pt")
        np.testing.assert_array_equal(prepared(tmp_path / "v.pt").X, tensor.float())
    torch.save({"features": tensor, "label": ["a", "b"] * 15, "epoch": 3}, tmp_path / "v.pt")
    assert list(prepared(tmp_path / "v.pt").labels) == ["a", "b"] * 15
    with pytest.raises(ValueError, match="unsafe to load"):
        prepared(pickle.dumps(FRAME, protocol=2), "v.pt")


def test_what_lies_under_a_mask_is_not_read(prepared):
    assert np.isnan(prepared(np.ma.masked_greater(X, 3)).X).sum() == (X > 3).sum() > 0
