"""The user's edits of the default clusters. Each works on fitted rows, and on placed rows with their map."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from autodv_exp.explain.labelling import Labelling
from autodv_exp.notes import listing
from autodv_exp.verbs.place import placed_again, with_clusters
from autodv_exp.verbs.relabel import relabelled
from autodv_exp.verbs.rows import MappedRows
from autodv_exp.verbs.selection import positions


def rename(rows: MappedRows, names: Mapping[Any, str]) -> MappedRows:
    if not hasattr(names, "items"):
        raise ValueError("give the new names by the clusters' numbers or names, as in {3: 'beta', 7: 'beta'}")
    return _edited(rows, lambda labelling: labelling.renamed(dict(names.items())))


def assign(rows: MappedRows, chosen: Any, cluster: int | str) -> MappedRows:
    moved = positions(rows, chosen) + (0 if rows.base is None else len(rows.base))
    return _edited(rows, lambda labelling: labelling.assigned(moved, cluster))


def cut(rows: MappedRows, n_clusters: int) -> MappedRows:
    if rows.base is not None:
        return placed_again(rows, cut(rows.base, n_clusters))
    check_count(n_clusters)
    before, tree = rows.labelling, rows.findings.tree
    if tree is None:
        raise ValueError("cut needs the tree of clusters, which this file does not hold. Map the data again")
    after = before.recut(tree.cut(int(n_clusters)))
    if lost := sorted({before.names[number] for number in before.given} - set(after.names.values())):
        warnings.warn(f"this cut changes clusters that you named, and drops {listing(map(repr, lost))}", stacklevel=3)
    return relabelled(rows, after)


def check_count(n_clusters: object) -> None:
    if not isinstance(n_clusters, Integral) or isinstance(n_clusters, bool) or n_clusters < 1:
        raise ValueError(f"the number of clusters must be a whole number of 1 or more, not {n_clusters!r}")


def apply_edits(rows: MappedRows, source: str | Path | Mapping[str, Any]) -> MappedRows:
    """The edits of a page. Placed rows that it did not show follow the fitted rows that it moved."""
    from autodv_exp.plots.edits import read_edits

    edits = read_edits(source, rows.content)

    def edit(labelling: Labelling) -> Labelling:
        labelling = labelling.renamed(dict(edits.rename.items()))
        for name, moved in edits.assign.items():
            labelling = labelling.assigned(np.array(moved), name)
        return labelling

    edited = _edited(rows, edit)
    if edited.base is not None and edits.assign and not edits.saw_placed:
        return placed_again(edited, edited.base)
    return edited


def _edited(rows: MappedRows, edit: Callable[[Labelling], Labelling]) -> MappedRows:
    """The edit sees the fitted rows, and after them any placed ones."""
    before = rows.labelling_of_all()
    both = edit(before).without_outdated_names(before)
    if rows.base is None:
        return relabelled(rows, both)
    of_fitted, of_placed = (replace(both, clusters=part) for part in np.split(both.clusters, [len(rows.base)]))
    return with_clusters(replace(rows, base=relabelled(rows.base, of_fitted)), of_placed)
