"""What a reader is told, and what it gives back."""

from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd
import pyarrow as pa

Kind = Literal["table", "counts", "array"]


@dataclass(frozen=True)
class Reading:
    """What a user may say about a file where it does not speak for itself."""

    part: str | None = None
    header: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    transpose: bool = False
    encoder: str | None = None


@dataclass
class Source:
    """The rows of a file: a table alone, or a matrix with a table that describes its rows."""

    frame: pd.DataFrame
    matrix: Any = None
    kind: Kind = "table"
    features: list[str] | None = None  # the names of the matrix's columns
    identifier: str | None = None
    verbatim: dict[str, pa.Array] = field(default_factory=dict)  # columns as they were typed, with 007 still 007
    notes: list[str] = field(default_factory=list)
