"""What a picture or a page shows: plain frames and arrays, with a row for each point."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from autodv_exp.columns.types import ColumnType


@dataclass(frozen=True)
class Genes:
    """Genes to colour by. A page holds all markers, and as many of the others as it has room for."""

    markers: Sequence[str]
    others: Sequence[str]  # the most wanted first; markers may be among them
    read: Callable[[list[str]], Any]  # the rows x genes matrix, sparse or dense, of the genes with these names


@dataclass(frozen=True)
class MapContent:
    """A map and all that is known of its rows. Only the coordinates are needed."""

    coordinates: np.ndarray
    columns: pd.DataFrame = field(default_factory=pd.DataFrame)  # the user's own
    results: pd.DataFrame = field(default_factory=pd.DataFrame)  # reliability, clusters, novelty and so on
    verbatim: Mapping[str, pa.Array] = field(default_factory=dict)  # any of `columns` as they were typed
    types: Mapping[str, ColumnType] = field(default_factory=dict)  # without one, a column goes by its dtype
    label: str | None = None
    identifiers: Sequence[str] = ()
    text: str | None = None  # the column of free text
    # From coarse to fine: a column of `results`, and its clusters' `cluster`, `name`, and what is said of each.
    clusters: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    neighbours: np.ndarray | None = None  # each row's nearest in the data: rows of `fitted`, if there is one
    genes: Genes | None = None
    images: Sequence[Path | bytes] | None = None  # files, or stored thumbnails
    fitted: MapContent | None = None  # the map that these rows were placed on
    title: str = "AutoDV"
    scores: Mapping[str, float] = field(default_factory=dict)
    notes: Sequence[str] = ()
