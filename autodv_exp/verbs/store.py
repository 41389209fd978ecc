"""The file of an atlas: a saved map, with the steps, the data and the findings among its extras.

Format 1 held only the identifiers, the label and the texts of the data, without their types, and no tree of clusters.
"""

import io
import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.cluster.tree import Tree
from autodv_exp.explain.findings import Findings
from autodv_exp.files.column_types import with_types
from autodv_exp.files.data import Data
from autodv_exp.files.write import as_parquet
from autodv_exp.fitted import FittedMap
from autodv_exp.notes import Note
from autodv_exp.prepare.expression import BLOCK
from autodv_exp.prepare.pipeline import Pipeline
from autodv_exp.verbs.rows import MappedRows

FORMAT_VERSION = 2
NOT_IN_FORMAT_1 = {"table": "columns", "counts": "genes", "array": "values", "texts": "other columns"}


def save(rows: MappedRows, path: str | Path) -> None:
    """Writes fitted rows with their map."""
    if rows.base is not None:
        raise ValueError("these rows were placed on a map: save that atlas, or write these rows with write")
    findings = rows.findings
    facts = {"version": FORMAT_VERSION, "levels": list(findings.levels), "lacking": rows.lacking}
    frames = {"results": findings.results, "markers": findings.markers, "changes": rows.changes} | findings.levels
    notes = list(map(str, rows.notes))
    stored: dict[str, Any] = {"atlas": json.dumps(facts | {"scores": rows.scores, "notes": notes})}
    stored |= {f"atlas.{name}": _packed(frame) for name, frame in frames.items() if frame is not None}
    if rows.neighbours is not None:
        stored["atlas.neighbours"] = rows.neighbours.astype(np.int32)
    if findings.tree:
        stored |= {f"atlas.tree.{name}": value for name, value in findings.tree.to_arrays().items()}
    rows.map.save(path, rows.pipeline.to_arrays() | _data_arrays(rows.data) | stored)


def load(path: str | Path) -> MappedRows:
    """Reads an atlas of any format, or a map that the estimator saved."""
    fitted = FittedMap.load(path)
    stored, fitted.extras = fitted.extras, {}
    facts = json.loads(str(stored.get("atlas", "{}")))
    if (version := facts.get("version", 1)) not in range(1, FORMAT_VERSION + 1):
        raise ValueError(f"{path} has atlas format {version}, and this release reads {FORMAT_VERSION}. Upgrade AutoDV.")

    pipeline, own = Pipeline.from_arrays(stored), _under("atlas.", stored)
    empty = pd.DataFrame(index=range(len(fitted.embedding)))  # a table without columns is stored without rows
    data, findings = Data(empty), Findings(empty)
    if facts:
        levels = {name: _unpacked(own[name]) for name in facts["levels"]}
        tree = Tree.from_arrays(_under("tree.", own)) if "tree.leaves" in own else None
        findings = Findings(empty.join(_unpacked(own["results"])), levels, _unpacked(own["markers"]), tree)
    if version > 1:
        data = _data_from(stored)
    elif facts:
        roles = {key: facts[key] for key in ("label", "identifiers", "text", "title")}
        data = with_types(Data(empty.join(_unpacked(own["columns"])), **roles), pipeline.schema)
        data = replace(data, kind=pipeline.schema.kind)
    return MappedRows(
        data=data,
        pipeline=pipeline,
        map=fitted,
        findings=findings,
        neighbours=own.get("neighbours"),
        scores=facts.get("scores", {}),
        notes=[Note("saved", text) for text in facts.get("notes", ())],
        changes=_unpacked(own["changes"]) if "changes" in own else None,
        lacking=facts.get("lacking", NOT_IN_FORMAT_1[pipeline.schema.kind]),
    )


def _data_arrays(data: Data) -> dict[str, Any]:
    """The columns, the matrix, thumbnails in place of images, and the genes beside an embedding of cells."""
    stored: dict[str, Any] = dict(data.to_arrays())
    if data.matrix is not None:
        stored["matrix.columns"] = json.dumps(data.matrix_columns)
        if sparse.issparse(data.matrix) or data.kind == "counts":
            starts = range(0, data.matrix.shape[0], BLOCK)  # a dense one may lie on disk, and not fit the memory
            matrix = sparse.vstack([sparse.csr_array(data.matrix[at : at + BLOCK]) for at in starts], format="csr")
            stored |= {"matrix.shape": np.array(matrix.shape), "matrix.ends": matrix.indptr}
            stored["matrix.cells"] = _packed(pd.DataFrame({"column": matrix.indices, "value": matrix.data}, copy=False))
        else:
            stored["matrix.values"] = np.asarray(data.matrix)
    if data.index is not None:
        stored["index"] = _packed(data.index.to_frame(index=False).rename(columns=str))
    if data.images:
        from autodv_exp.plots.packing import thumbnails

        stored["thumbnails"] = _packed(pd.DataFrame({"jpeg": thumbnails(data.images)}))
    if data.cells:
        stored |= {f"cells.{name}": value for name, value in _data_arrays(data.cells).items()}
    return stored


def _data_from(stored: Mapping[str, Any]) -> Data:
    data = Data.from_arrays(stored)
    if matrix := _under("matrix.", stored):
        data.matrix, data.matrix_columns = matrix.get("values"), json.loads(matrix["columns"])
        if "cells" in matrix:
            cells = _unpacked(matrix["cells"])
            data.matrix = sparse.csr_array((cells["value"], cells["column"], matrix["ends"]), tuple(matrix["shape"]))
    if "index" in stored:
        levels = _unpacked(stored["index"])
        data.index = levels.set_index(list(levels)).index.set_names([None] * levels.shape[1])
    if "thumbnails" in stored:
        data.images = _unpacked(stored["thumbnails"])["jpeg"].tolist()
    if cells := _under("cells.", stored):
        data.cells = _data_from(cells)
    return data


def _under(prefix: str, stored: Mapping[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): value for name, value in stored.items() if name.startswith(prefix)}


def _packed(frame: pd.DataFrame) -> np.ndarray:
    return np.frombuffer(as_parquet(frame), np.uint8)


def _unpacked(packed: np.ndarray) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(packed.tobytes()))
