"""Results in an AnnData, where scanpy looks for them: in memory, or in a copy of an .h5ad file."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp._utils.storage import atomic
from autodv_exp.columns.names import matched

GROUPS = ("obsm", "obsp", "uns")
GRAPH = ("neighbors", "connectivities", "distances")
RECORD = "run"  # the entry of uns["autodv"] that says how the results were made, and where they are


def records_in(uns: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """Those of earlier runs, by their prefix."""
    found = {name: entry.get(RECORD) for name, entry in uns.items() if isinstance(entry, Mapping)}
    return {name: record for name, record in found.items() if isinstance(record, Mapping) and "components" in record}


def is_ours(record: Mapping[str, Any], name: str, components: Any) -> bool:
    """Whether an entry of obsm still holds what that run wrote, for all of its cells or for some."""
    first = record["components"].get(name)
    return first is not None and bool(np.isin(np.asarray(components)[:, 0], first).all())


def prefix_of(key: str | None) -> str:
    """What the names of a run's results begin with."""
    return (key or "autodv").removeprefix("X_")


@dataclass(frozen=True)
class AnnDataResults:
    """What an AnnData gets. It replaces our earlier results, and never the user's own components or graph."""

    coordinates: np.ndarray
    results: pd.DataFrame
    clusters: dict[str, pd.DataFrame]  # a table for each column of `results` that numbers clusters
    markers: pd.DataFrame
    components: dict[str, np.ndarray]  # by their usual names; the last are those that were mapped
    graph: sparse.csr_array | None
    distances: sparse.csr_array | None
    part: str | None = None  # the matrix that was mapped
    batch: str | None = None  # the column that was corrected

    def add_to(self, cells: Any, key: str | None = None) -> None:
        """Changes an AnnData in place. `key` names the map, and begins the names of all else."""
        groups = {group: getattr(cells, group) for group in GROUPS}
        stale, found = self._changes(groups, lambda entry: entry, key)
        for group, names in stale.items():
            for name in set(names).intersection(getattr(cells, group)):
                del getattr(cells, group)[name]
        for group, entries in ({"obs": self._columns(key)} | found).items():
            for name, value in entries.items():
                getattr(cells, group)[name] = value

    def write_copy(self, origin: Path, path: Path, ignored: Sequence[str] = ()) -> None:
        """Copies an .h5ad file but for the `ignored` columns, and adds to the copy. Its matrices are not read."""
        import anndata
        import h5py

        def without_ignored(obs: pd.DataFrame) -> pd.DataFrame:
            columns = matched(ignored, obs.columns)
            if set(matched(ignored, [obs.index.name or "cell"])) - set(columns):
                raise ValueError("an .h5ad output cannot do without the cells' names, which are ignored: write a .csv")
            return obs.drop(columns=list(columns.values()))

        with atomic(path) as temporary:
            temporary.touch(origin.stat().st_mode & 0o666 | 0o600)  # a copy of a private file is private
            with h5py.File(origin) as old:
                if "encoding-type" in old.attrs:
                    with h5py.File(temporary, "w") as file:  # what is deleted from an HDF5 file stays in its bytes
                        file.attrs.update(old.attrs)
                        for name in old.keys() - {"obs"}:
                            old.copy(name, file)
                        anndata.io.write_elem(file, "obs", without_ignored(anndata.io.read_elem(old["obs"])))
                else:  # from before anndata 0.8
                    with warnings.catch_warnings(action="ignore"):
                        cells = anndata.read_h5ad(origin)
                        cells.obs = without_ignored(cells.obs)
                        cells.write_h5ad(temporary)
            with h5py.File(temporary, "r+") as file:
                for group in GROUPS - file.keys():
                    anndata.io.write_elem(file, group, {})
                stale, found = self._changes({group: file[group] for group in GROUPS}, anndata.io.read_elem, None)
                order = [name for name in file["obs"].attrs["column-order"] if name not in stale["obs"]]
                for group, names in stale.items():
                    for name in file[group].keys() & names:
                        del file[group][name]
                for group, entries in ({"obs": self._columns(None)} | found).items():
                    for name, value in entries.items():
                        anndata.io.write_elem(file[group], name, value)
                file["obs"].attrs["column-order"] = list(dict.fromkeys([*order, *self._columns(None)]))

    def _changes(
        self, groups: Mapping[str, Any], read: Callable[[Any], Any], key: str | None
    ) -> tuple[dict[str, list[str]], dict[str, dict[str, Any]]]:
        """The names that an earlier run under this key left, and the entries to write. `read` gives their values."""
        prefix, uns, obsm = prefix_of(key), groups["uns"], groups["obsm"]
        known = {name: read(uns[name]) for name in (prefix, "neighbors", f"{prefix}_neighbors") if name in uns}
        record = records_in(known).get(prefix, {"columns": [], "components": {}})
        ours = [name for name in record["components"] if name in obsm and is_ours(record, name, read(obsm[name]))]
        # Components that were mapped again stay, with those that they came from.
        kept = [] if self.part not in ours else [n for n in ours if n == self.part or not n.endswith("harmony")]
        stale = {"obs": list(record["columns"]), "obsm": [n for n in ours if n not in kept], "obsp": [], "uns": []}
        for own in (f"{prefix}_",) if key else (f"{prefix}_", ""):
            if known.get(f"{own}neighbors", {}).get("params", {}).get("method") == "autodv":
                stale["uns"].append(f"{own}neighbors")
                stale["obsp"] += [own + name for name in GRAPH]
        taken = {name for group in GROUPS for name in groups[group] if name not in stale[group]}
        entries = self._entries(taken, key)
        if kept:
            new = entries["uns"][prefix][RECORD]
            new["components"] |= {name: record["components"][name] for name in kept}
            new["part"] = record["part"]
            if kept == ours and not self.batch:
                new["batch"], new["cells"] = record["batch"], record["cells"]
        return stale, entries

    def _columns(self, key: str | None) -> dict[str, Any]:
        columns = {}
        for name, column in self.results.items():
            if name in self.clusters:
                values = pd.Categorical(column, self.clusters[name]["cluster"].tolist()).rename_categories(str)
            elif name.endswith("label") or column.dtype.kind not in "biuf":
                values = pd.Categorical(column).rename_categories(str)
            else:
                values = column.to_numpy(float, na_value=np.nan) if name == "near_copy_of" else column.to_numpy()
            columns[f"{prefix_of(key)}_{name}"] = values
        return columns

    def _entries(self, taken: set[str], key: str | None) -> dict[str, dict[str, Any]]:
        prefix = prefix_of(key)
        components = {
            name.replace("X_", f"X_{prefix}_") if name in taken else name: values
            for name, values in self.components.items()
        }
        tables = self.clusters | ({"markers": self.markers} if len(self.markers) else {})
        found = {name: _storable(table) for name, table in tables.items()}
        entries: dict[str, dict[str, Any]] = {"obsm": {key or "X_autodv": self.coordinates} | components}
        record: dict[str, Any] = {"part": self.part or "X", "batch": self.batch or "", "cells": len(self.results)}
        record["columns"] = [f"{prefix}_{name}" for name in self.results]
        record["components"] = {name: values[:, 0].copy() for name, values in components.items()}
        entries["uns"] = {prefix: found | {RECORD: record}}
        if self.graph is not None and self.distances is not None:
            own = f"{prefix}_" if key or taken & set(GRAPH) else ""
            matrices = {f"{own}connectivities": self.graph, f"{own}distances": self.distances}
            entries["obsp"] = {name: sparse.csr_matrix(matrix) for name, matrix in matrices.items()}
            settings = {"n_neighbors": 1 + self.distances.nnz // len(self.results), "method": "autodv"}
            entries["uns"][f"{own}neighbors"] = {
                "connectivities_key": f"{own}connectivities",
                "distances_key": f"{own}distances",
                "params": settings | ({"use_rep": [*components][-1]} if components else {}),
            }
        return entries


def _storable(table: pd.DataFrame) -> pd.DataFrame:
    text = table.select_dtypes(exclude="number")
    return table.assign(**text.astype("string").fillna("").astype(object)).reset_index(drop=True)
