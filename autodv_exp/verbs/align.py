"""Makes a new map continue an earlier one: in its look, and in its clusters' numbers and given names."""

import warnings
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from autodv_exp.cluster.tree import DEFAULT
from autodv_exp.explain.matching import Counterparts, Overlap
from autodv_exp.explain.transfer import VOTERS
from autodv_exp.files.data import Data
from autodv_exp.fitted import NOVEL, Placed
from autodv_exp.neighbors.search import search
from autodv_exp.verbs.relabel import relabelled
from autodv_exp.verbs.rows import MappedRows


@dataclass(frozen=True, eq=False)
class Alignment:
    """Where the rows of a new map lie on an earlier one."""

    earlier: MappedRows  # if they are placed rows, their clusters count beside those of the fitted ones
    start: np.ndarray  # their places on it
    trusted: np.ndarray  # those that are not novel to it
    forward: Counterparts  # of the new rows, among the earlier ones
    backward: Counterparts
    pairs: np.ndarray | None = None  # if both maps are of the same rows: the earlier position of each

    @classmethod
    def of(cls, earlier: MappedRows, data: Data) -> Self:
        """Places the rows on the earlier map, unless they are its own rows in another representation."""
        fitted = earlier.fitted
        pairs, placed = _pairs(fitted.data, data), None
        try:
            placed = earlier.map.place(earlier.pipeline.apply(data).X)
        except ValueError as error:
            if pairs is None:
                raise ValueError(f"to align, give rows that the earlier map can place, or its own: {error}") from error
        if placed is None or (pairs is not None and _are_the_same(pairs, placed)):
            assert pairs is not None
            forward, backward = (Counterparts(to[:, None], np.ones((len(to), 1))) for to in (pairs, pairs.argsort()))
            return cls(fitted, fitted.coordinates[pairs], np.ones(len(pairs), bool), forward, backward, pairs)
        points = np.concatenate([part.points for part in earlier.parts])
        forward, backward = _nearest(placed.rows, points), _nearest(points, placed.rows)
        return cls(earlier, placed.embedding, placed.novelty <= NOVEL, forward, backward)

    def continued(self, rows: MappedRows) -> MappedRows:
        """The new map's rows under the earlier clusters' numbers, with the table of what changed."""
        rows = self._with_neighbours_kept(rows)
        for level in (level for level in rows.findings.levels if level in self.earlier.findings.levels):
            before = self.earlier.labelling_of_all(level)
            carried = self.forward.labels(before.clusters)
            overlap = Overlap(before, rows.findings.results[level].to_numpy(), carried, self.backward)
            rows = relabelled(rows, overlap.continued(), level)
            if level == DEFAULT:
                rows = replace(rows, changes=replace(overlap, present=rows.labelling.clusters).changes(rows.labelling))
        return rows

    def _with_neighbours_kept(self, rows: MappedRows) -> MappedRows:
        if self.pairs is None or rows.neighbours is None or self.earlier.neighbours is None:
            return rows
        before, now = self.earlier.neighbours[self.pairs], self.pairs[rows.neighbours]
        kept = np.mean([(now == column[:, None]).any(axis=1) for column in before.T], axis=0)
        if kept.mean() < 2 * now.shape[1] / len(now) < 0.5:
            text = "the rows were paired with the earlier map's, but share no more neighbours than by chance"
            warnings.warn(f"{text}. Are they the same rows, in the same order?", stacklevel=5)
        findings = replace(rows.findings, results=rows.findings.results.assign(neighbours_kept=kept.round(2)))
        return replace(rows, findings=findings, scores={**rows.scores, "Neighbours kept": float(kept.mean())})


def _nearest(queries: np.ndarray, points: np.ndarray) -> Counterparts:
    near, squares = search(queries, points, min(VOTERS, len(points)))
    return Counterparts(near, np.sqrt(squares))


def _pairs(earlier: Data, data: Data) -> np.ndarray | None:
    """For each row, the earlier one that it may be: by an identifier or a text that both have, and else by order."""
    if len(earlier.frame) != len(data.frame):
        return None
    for name in (name for name in (*data.identifiers, data.text) if name in earlier.frame):
        before, now = (pd.Index(side.frame[name].astype(str)) for side in (earlier, data))
        if before.equals(now):
            break
        pairs = np.empty(len(now), int)
        pairs[now.argsort(kind="stable")] = before.argsort(kind="stable")
        return pairs if before[pairs].equals(now) else None
    return np.arange(len(data.frame))


def _are_the_same(pairs: np.ndarray, placed: Placed) -> bool:
    """As many rows are other rows of the same kind if the earlier map knows them, and puts them elsewhere."""
    return (placed.novelty > NOVEL).mean() > 0.9 or (placed.neighbours == pairs[:, None]).any(axis=1).mean() > 0.5
