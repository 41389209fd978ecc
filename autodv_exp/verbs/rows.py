"""Rows on a map, with all that is known of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from autodv_exp.cluster.tree import DEFAULT
from autodv_exp.columns.names import matched
from autodv_exp.explain.findings import Findings
from autodv_exp.explain.flags.originals import Originals, find_originals
from autodv_exp.explain.labelling import Labelling
from autodv_exp.explain.variables import gene_names
from autodv_exp.files.data import Data
from autodv_exp.fitted import FittedMap, Placed
from autodv_exp.notes import Note, Option
from autodv_exp.plots.content import Genes, MapContent
from autodv_exp.prepare.pipeline import Pipeline
from autodv_exp.prepare.step import Features


@dataclass(frozen=True, eq=False, kw_only=True)
class MappedRows:
    """The rows that a map was fitted to, or new ones that were placed on it."""

    data: Data
    pipeline: Pipeline
    map: FittedMap
    findings: Findings
    neighbours: np.ndarray | None  # each row's nearest fitted rows
    scores: Mapping[str, float] = field(default_factory=dict)
    notes: Sequence[Note] = ()
    changes: pd.DataFrame | None = None  # since the map that this was aligned with
    prepared: Features | None = None  # None after loading, until `features` makes them again
    searched: FittedMap | None = None  # the fit that has these rows' graph
    lacking: str | None = None  # what the file that these were loaded from did not store
    base: MappedRows | None = None  # of placed rows: the fitted ones
    placed: Placed | None = None

    def __len__(self) -> int:
        return len(self.coordinates)

    @property
    def fitted(self) -> MappedRows:
        return self if self.base is None else self.base

    @property
    def parts(self) -> list[MappedRows]:
        """The fitted rows, then any placed ones."""
        return [self] if self.base is None else [self.base, self]

    @property
    def inputs(self) -> list[Path]:
        """The files and folders that the rows of `parts` were read from."""
        return [part.data.path for part in self.parts if part.data.path]

    @property
    def coordinates(self) -> np.ndarray:
        return self.map.embedding if self.placed is None else self.placed.embedding

    @property
    def points(self) -> np.ndarray:
        """The rows in the space in which the map measures distances."""
        return self.map.rows[self._places] if self.placed is None else self.placed.rows

    @property
    def is_encoded(self) -> bool:
        """Whether the features come from a model of texts or images."""
        return self.data.kind == "texts" or bool(self.data.images)

    @property
    def are_cells(self) -> bool:
        """Whether the rows have genes, mapped or beside an embedding."""
        return self.data.kind == "counts" or self.data.cells is not None

    @cached_property
    def features(self) -> Features:
        """Made again after loading. Vectors of texts and images come from the map, which spares their model."""
        if self.prepared:
            return self.prepared
        if self.is_encoded:
            return Features(self.map.space.original(self.points).astype(np.float32))
        self.require_data("this")
        return self.pipeline.apply(self.data)

    @cached_property
    def originals(self) -> Originals:
        return find_originals(self.map, self.neighbours)

    @property
    def labelling(self) -> Labelling:
        """The clusters of the default level."""
        return self._labelling([self], DEFAULT)

    def labelling_of_all(self, level: str = DEFAULT) -> Labelling:
        """The clusters of the fitted rows, then of any placed ones."""
        return self._labelling(self.parts, level)

    def _labelling(self, parts: list[MappedRows], level: str) -> Labelling:
        if level not in self.findings.levels:
            raise ValueError(f"this map has no clusters. Map the data again, without {Option('clusters', False)}")
        clusters = np.concatenate([part.findings.results[level].to_numpy() for part in parts])
        return Labelling.of(clusters, self.findings.levels[level])

    def require_data(self, verb: str) -> None:
        """Refuses what an older file cannot do."""
        if self.lacking:
            raise ValueError(
                f"{verb} needs the rows' {self.lacking}, which this file does not hold. Map the data again, with "
                f"this file as {Option('align')} to keep its layout, cluster numbers and names"
            )

    def require_columns(self, names: Iterable[str]) -> None:
        """Refuses a column or a gene that an older file may have left out."""
        for name in map(str, names) if self.lacking else ():
            if not matched([name], [*self.data.frame, *self.findings.results, "row", "x", "y", "z"]):
                self.require_data(f"finding {name!r}")

    @cached_property
    def content(self) -> MapContent:
        """What a picture or a page shows."""
        data = self.data
        return MapContent(
            self.coordinates,
            data.frame,
            self.findings.results,
            data.verbatim,
            data.types,
            data.label,
            data.identifiers,
            data.text,
            self.findings.levels,
            self.neighbours,
            self._genes(),
            data.images,
            None if self.base is None else self.base.content,
            data.title,
            self.scores,
            list(map(str, self.notes)),
        )

    def _genes(self) -> Genes | None:
        if self.lacking or not self.are_cells or not (expression := self.features.expression):
            return None
        names = gene_names(expression)
        where = {name: position for position, name in reversed(list(enumerate(names)))}
        markers = self.findings.markers.sort_values("level", key=lambda level: level != DEFAULT, kind="stable")
        wanted = (markers["feature"], [*expression.variable, *names])
        known = ([name for name in dict.fromkeys(listed) if name in where] for listed in wanted)
        return Genes(next(known), next(known), lambda asked: expression.columns([where[name] for name in asked]))

    @cached_property
    def _places(self) -> np.ndarray:
        """Each row's place among the distinct ones. A loaded map shows it by the copies' lying on one spot."""
        if self.map.places is not None:
            return self.map.places
        spots = np.unique(self.map.embedding, axis=0, return_inverse=True)[1]
        of_spot = np.zeros(spots.max() + 1, int)
        of_spot[spots[self.map.first]] = np.arange(len(self.map.first))
        places = of_spot[spots]
        places[self.map.first] = np.arange(len(self.map.first))
        return places
