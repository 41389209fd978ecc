"""Results in an AnnData, where scanpy looks for them: in memory, or in a copy of an .h5ad file."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp._utils.storage import atomic
from autodv_exp.columns.names import matched

GROUPS = ("obsm", "obsp", "uns")


@dataclass(frozen=True)
class AnnDataResults:
    """What an AnnData gets. The user's own components and neighbour graph are never replaced."""

    coordinates: np.ndarray
    results: pd.DataFrame
    clusters: dict[str, pd.DataFrame]  # a table for each column of `results` that numbers clusters
    markers: pd.DataFrame
    components: dict[str, np.ndarray]  # by their usual names; the last are those that were mapped
    graph: sparse.csr_array | None
    distances: sparse.csr_array | None

    def add_to(self, cells: Any, key: str | None = None) -> None:
        """Changes an AnnData in place. `key` names the map, and begins the names of all else."""
        for name, column in self._columns(key).items():
            cells.obs[name] = column
        taken = {name for group in GROUPS for name in getattr(cells, group)}
        for group, entries in self._entries(taken, key).items():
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
                taken = {name for group in GROUPS for name in file.get(group, ())}
                for group, entries in ({"obs": self._columns(None)} | self._entries(taken, None)).items():
                    if group not in file:
                        anndata.io.write_elem(file, group, {})
                    for name, value in entries.items():
                        anndata.io.write_elem(file[group], name, value)
                order = dict.fromkeys([*file["obs"].attrs["column-order"], *self._columns(None)])
                file["obs"].attrs["column-order"] = list(order)

    def _columns(self, key: str | None) -> dict[str, Any]:
        columns = {}
        for name, column in self.results.items():
            if name in self.clusters:
                values = pd.Categorical(column, self.clusters[name]["cluster"].tolist()).rename_categories(str)
            elif name.endswith("label") or column.dtype.kind not in "biuf":
                values = pd.Categorical(column).rename_categories(str)
            else:
                values = column.to_numpy(float, na_value=np.nan) if name == "near_copy_of" else column.to_numpy()
            columns[f"{(key or 'autodv').removeprefix('X_')}_{name}"] = values
        return columns

    def _entries(self, taken: set[str], key: str | None) -> dict[str, dict[str, Any]]:
        prefix = (key or "autodv").removeprefix("X_")
        components = {
            name.replace("X_", f"X_{prefix}_") if name in taken else name: values
            for name, values in self.components.items()
        }
        tables = self.clusters | ({"markers": self.markers} if len(self.markers) else {})
        found = {name: _storable(table) for name, table in tables.items()}
        entries: dict[str, dict[str, Any]] = {"obsm": {key or "X_autodv": self.coordinates} | components}
        entries["uns"] = {prefix: found}
        if self.graph is not None and self.distances is not None:
            own = f"{prefix}_" if key or taken & {"neighbors", "connectivities", "distances"} else ""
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
