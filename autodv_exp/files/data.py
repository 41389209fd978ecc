"""The one data set that any input becomes: columns, each with its type, and any matrix."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from autodv_exp.columns.types import ColumnType
from autodv_exp.files.options import InputOptions, Kind
from autodv_exp.files.write import as_parquet
from autodv_exp.notes import Note

ANNOTATIONS, CONSTANT, SHOWN = "annotations", "constant or empty", "shown only"  # reasons for leaving a column out


@dataclass(kw_only=True)
class Schema:
    """How an input was read and what its columns are. A map keeps it, so that new rows are read alike."""

    options: InputOptions = field(default_factory=InputOptions)
    format: str | None = None  # a file's ending; "" for a folder, and None for an object
    kind: Kind = "table"  # what is mapped: the columns, the matrix as counts or as it is, or the texts
    types: dict[str, ColumnType] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)  # a date's order, a tick box, or NA as a value
    left_out: dict[str, str] = field(default_factory=dict)  # columns that are not for the map, and why
    identifiers: list[str] = field(default_factory=list)  # those that go with the results
    label: str | None = None
    batch: str | None = None
    text: str | None = None  # the texts that are mapped, or that describe the rows of a matrix
    only_genes: bool = False  # whether an AnnData's other features are left out, which maps of formats 1 and 2 kept

    @property
    def mapped(self) -> list[str]:
        """The columns that a table's features are made of."""
        return [name for name in self.types if name not in self.left_out and name not in (self.label, self.batch)]

    @property
    def schema(self) -> "Schema":
        """This much of a data set, without its rows."""
        return Schema(**{part.name: getattr(self, part.name) for part in fields(Schema)})

    def to_plain(self) -> dict[str, Any]:
        """The schema as JSON holds it."""
        return vars(self.schema) | {"options": self.options.given()}

    @staticmethod
    def from_plain(plain: Mapping[str, Any]) -> "Schema":
        """The schema that `to_plain` gave."""
        types = {name: ColumnType(value) for name, value in plain.get("types", {}).items()}
        return Schema(**{**plain, "options": InputOptions(**plain.get("options", {})), "types": types})


@dataclass
class Data(Schema):
    """A table alone, or a matrix with a table that describes its rows.

    In `frame`, numbers are numeric and dates are datetime64. Identifiers, codes and classes are as they were typed.
    """

    frame: pd.DataFrame
    matrix: Any = None
    matrix_columns: list[str] | None = None  # their names, where they have any
    verbatim: dict[str, pa.Array] = field(default_factory=dict)  # cells as typed: $1,200 where `frame` has 1200.0
    images: list[Path] | None = None
    cells: "Data | None" = None  # the genes, where `matrix` is an embedding of cells, is scaled, or has only some
    symbols: list[str] | None = None  # of genes whose `matrix_columns` are identifiers
    variable: list[int] = field(default_factory=list)  # the genes that the file marks as highly variable
    feature_types: list[str] | None = None  # for each of the matrix's columns, such as Antibody Capture
    notes: list[Note] = field(default_factory=list)
    title: str = "AutoDV"
    path: Path | None = None
    index: pd.Index | None = None  # that of a DataFrame or an AnnData

    @property
    def labels(self) -> pd.Series | None:
        """The label column, which may have gaps, and may be a quantity."""
        return None if self.label is None else self.frame[self.label]

    @property
    def classes(self) -> pd.Series | None:
        """The label column, unless it is a quantity."""
        return None if self.types.get(self.label or "") in (ColumnType.NUMBER, ColumnType.DATE) else self.labels

    def numeric(self, names: list[str]) -> list[str]:
        """Those of these columns that `frame` holds as quantities: numbers, and flags of 0 and 1."""
        held = {name for name, dtype in self.frame.dtypes.items() if dtype.kind in "iuf"}
        return [name for name in names if name in held and self.types[name] in (ColumnType.NUMBER, ColumnType.FLAG)]

    def as_typed(self, name: str) -> pd.Series:
        """A column as it was typed."""
        if name not in self.verbatim:
            return self.frame[name]
        cells = self.verbatim[name].to_numpy(zero_copy_only=False)
        return pd.Series(np.where(cells == "", None, cells), name=name, dtype=object)

    def take(self, rows: np.ndarray) -> Self:
        """The rows at these rising positions. They are no longer those of the file."""
        return replace(
            self,
            frame=self.frame.iloc[rows].reset_index(drop=True),
            matrix=None if self.matrix is None else self.matrix[rows],
            verbatim={name: cells.take(rows) for name, cells in self.verbatim.items()},
            images=self.images and [self.images[row] for row in rows],
            cells=self.cells and self.cells.take(rows),
            variable=[],
            path=None,
            index=None if self.index is None else self.index[rows],
        )

    def drop(self, names: list[str]) -> Self:
        """The data set without a trace of these columns."""
        gone = set(names)
        parts: dict[str, Any] = {
            part: {name: value for name, value in getattr(self, part).items() if name not in gone}
            for part in ("verbatim", "types", "left_out")
        }
        identifiers = [name for name in self.identifiers if name not in gone]
        return replace(self, frame=self.frame.drop(columns=names, errors="ignore"), identifiers=identifiers, **parts)

    def to_arrays(self) -> dict[str, np.ndarray | str]:
        """The columns with their types, as plain values to be stored. The matrix and the images are not among them."""
        converted = [name for name in self.verbatim if self.frame[name].dtype != object]
        spelled = {name: self.as_typed(name) for name in converted if not _are_plain_numbers(self.verbatim[name])}
        tables = {"data.frame": self.frame, "data.verbatim": pd.DataFrame(spelled)}
        facts = {"schema": self.to_plain(), "rows": len(self.frame), "title": self.title, "symbols": self.symbols}
        return {"data": json.dumps(facts)} | {n: np.frombuffer(as_parquet(t), np.uint8) for n, t in tables.items()}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Any]) -> Self:
        """The columns that `to_arrays` stored."""
        facts = json.loads(stored["data"])
        frame, spelled = (pd.read_parquet(io.BytesIO(stored[f"data.{name}"])) for name in ("frame", "verbatim"))
        frame = frame.reindex(range(facts["rows"]))  # a table without columns is stored without rows
        verbatim = {name: pa.array(cells.fillna(""), pa.large_string()) for name, cells in spelled.items()}
        said = {name: facts[name] for name in ("title", "symbols")}
        return cls(frame, verbatim=verbatim, **said, **vars(Schema.from_plain(facts["schema"])))


def _are_plain_numbers(cells: pa.Array) -> bool:
    try:
        cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return False
    return True
