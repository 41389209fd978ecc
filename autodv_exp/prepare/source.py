"""Rows as they were read, before anything is done to them."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

Kind = Literal["table", "counts", "array"]


@dataclass
class DataSource:
    """A table alone, or a matrix with a table that describes its rows."""

    frame: pd.DataFrame
    matrix: Any = None
    kind: Kind = "table"
    features: list[str] | None = None  # the names of the matrix's columns
    identifier: str | None = None
    verbatim: dict[str, Any] = field(default_factory=dict)  # Arrow arrays of cells as typed, with 007 still 007
    notes: list[str] = field(default_factory=list)
    vectors: str | None = None  # the column that the matrix was taken from
    text: str | None = None  # the column of texts that the user named
    encoder: str | None = None  # the model that the user named
    images: list[Path] | None = None
    annotations: list[str] = field(default_factory=list)  # columns that describe the rows, and are not features

    def take(self, rows: np.ndarray) -> Self:
        """These rows of a table."""
        verbatim = {name: cells.take(rows) for name, cells in self.verbatim.items()}
        return replace(self, frame=self.frame.iloc[rows].reset_index(drop=True), verbatim=verbatim)

    def typed(self, name: str) -> pd.Series:
        """A column as it was typed."""
        if name not in self.verbatim:
            return self.frame[name]
        cells = self.verbatim[name].to_numpy(zero_copy_only=False)
        return pd.Series(np.where(cells == "", None, cells), name=name, dtype=object)
