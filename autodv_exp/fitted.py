"""A fitted map: how it is made, what it says of new rows, and its file. It spares scikit-learn's slow import."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from autodv_exp._utils.tensor_files import check_replaceable, damage_named, read_tensors, write_tensors
from autodv_exp._utils.threads import limit_threads, thread_count
from autodv_exp.layout.network import Layout, LayoutNetwork
from autodv_exp.layout.orientation import oriented
from autodv_exp.models import backend_for, load_model, on_device
from autodv_exp.neighbors import novelty, placement
from autodv_exp.neighbors.novelty import NOVEL as NOVEL
from autodv_exp.neighbors.search import EXACT_ROWS, CellIndex, ExactIndex, index_of, neighbours_of
from autodv_exp.neighbors.space import Space, fit_space
from autodv_exp.validation import check_settings, check_size, checked_matrix, warn_of_columns

KIND, FORMAT_VERSION = "AutoDV map", 2


class Placed(NamedTuple):
    """What a map says of new rows."""

    embedding: np.ndarray
    novelty: np.ndarray
    neighbours: np.ndarray  # the nearest distinct fitted rows, as indices of input rows, nearest first
    distances: np.ndarray  # to them, in the units of `rows`
    rows: np.ndarray  # the new rows' coordinates


@dataclass(eq=False)
class FittedMap:
    embedding: np.ndarray  # a row for each input row; it may be replaced
    space: Space
    rows: np.ndarray  # the distinct rows' coordinates
    first: np.ndarray  # an input row for each of them
    parameters: dict[str, Any]  # the estimator's
    n_features: int
    feature_names: np.ndarray | None = None
    extras: dict[str, Any] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION  # a map keeps the way of placing rows that it was saved with
    places: np.ndarray | None = None  # each input row's place among the distinct rows; not saved
    layout: Layout | None = None  # of the distinct rows; not saved, and not made by a paper checkpoint

    @classmethod
    def fit(
        cls,
        X: Any,
        n_components: int = 2,
        *,
        model: str | Path | None = None,
        metric: str = "euclidean",
        device: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
        start: np.ndarray | None = None,
    ) -> Self:
        """Maps a 2-D array of numbers or a sparse matrix. The arguments are those of `AutoDV`.

        `start` has a place for each row, from which the layout begins. A paper checkpoint takes no notice of it.
        """
        parameters = {"n_components": n_components, "model": model and str(model), "metric": metric}
        parameters |= {"device": str(device), "n_jobs": n_jobs, "verbose": verbose}
        dims, metric, network = n_components, check_settings(n_components, metric), load_model(model)
        if not isinstance(network, LayoutNetwork) and network.n_components != dims:
            raise ValueError(f"{model} draws in {network.n_components} dimensions, but n_components={dims}.")
        check_size(X, dims, metric)
        if X.shape[0] < dims:
            raise ValueError(f"A map in {dims} dimensions needs at least {dims} rows, but n_samples={X.shape[0]}.")
        X = checked_matrix(X, metric, fitting=True)

        def draw(device: str) -> tuple[np.ndarray, Layout | None]:
            if (rows[-1] == rows[0]).all() and not np.ptp(rows, axis=0).any():
                warnings.warn("All rows are the same, so the map is a single point.", stacklevel=5)
                return np.zeros((len(rows), dims)), None
            if not isinstance(network, LayoutNetwork):
                with threadpool_limits(n_jobs and thread_count(n_jobs)):
                    return network.embed(rows, device=device), None
            with limit_threads(n_jobs):
                layout = network.embed(
                    rows, dims, backend_for(device), verbose, None if start is None else start[first]
                )
                return oriented(layout.embedding, rows, space), layout

        with limit_threads(n_jobs):
            space, rows, first, places = fit_space(X, metric)
            if metric in ("euclidean", "manhattan"):
                warn_of_columns(X, first)
        Z, layout = on_device(draw, str(device), X.shape[0])
        return cls(
            Z.astype(np.float32)[places], space, rows, first, parameters, X.shape[1], places=places, layout=layout
        )

    @cached_property
    def neighbours(self) -> np.ndarray | None:
        """For each input row, the indices of its ten nearest distinct rows, nearest first."""
        return None if self.layout is None else self.first[self.layout.neighbours[self.places]]

    @cached_property
    def graph(self) -> sparse.csr_array | None:
        """The edge weights between input rows. A copy has one edge, of weight 1, to its first occurrence."""
        if self.layout is None or self.places is None:
            return None
        edges, first = self.layout.graph.tocoo(), self.first.astype(np.int32)
        originals = first[self.places]
        copies = np.flatnonzero(originals != np.arange(len(originals))).astype(np.int32)
        ends = np.r_[first[edges.row], copies, originals[copies]], np.r_[first[edges.col], originals[copies], copies]
        weights = np.r_[edges.data, np.ones(2 * len(copies), np.float32)]
        return sparse.csr_array((weights, ends), shape=(len(originals), len(originals)))

    def place(self, X: Any, k: int = 10, n_jobs: int | None = None) -> Placed:
        """Places rows on the map, which stays as it is. The first call builds the indices that the later ones use."""
        if X.shape[1] != self.n_features:
            raise ValueError(f"X has {X.shape[1]} columns, but the map was fitted on {self.n_features}.")
        X = checked_matrix(X, self.space.metric, fitting=False)
        with limit_threads(n_jobs):
            new = self.space.coordinates(X)
            found, squares = self._index.search(new, min(max(k, placement.CANDIDATES), len(self.rows)))
            if self.format_version == 1:
                known = found if len(self.rows) > EXACT_ROWS else None
                Z = placement.place_as_format_1(new, self.rows, self._points.rows, known)
            else:
                Z = placement.spread(self.rows, found, squares, self._points.rows, self._room)
            shares = novelty.share_below(novelty.isolation(self._spacing, found, squares), self._usual)
        return Placed(Z, shares, self.first[found[:, :k]], np.sqrt(squares[:, :k]), new)

    def inverse(self, Z: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """For each place, the mean of the fitted rows around it, weighted by their nearness on the map."""
        with limit_threads(n_jobs):
            found, squares = self._points.search(Z, min(placement.NEIGHBOURS, len(self.rows)))
            weights = (squares[:, :1] + placement.TINY) / (squares + placement.TINY)
            weights /= weights.sum(axis=1, keepdims=True)
            starts = np.arange(len(found) + 1) * found.shape[1]
            means = sparse.csr_array((weights.ravel(), found.ravel(), starts), shape=(len(found), len(self.rows)))
            return self.space.original(means @ self.rows)

    def save(self, path: str | Path, extras: Mapping[str, np.ndarray | str] | None = None) -> None:
        """Writes the map as safetensors. It holds the rows' coordinates, so treat it as you do the data."""
        space = {part.name: getattr(self.space, part.name) for part in fields(self.space)}
        space["landmarks"] = space.pop("pivots")  # their name in the file
        facts = {"parameters": self.parameters, "metric": space.pop("metric")}
        facts |= {"n_features": self.n_features, "feature_names": self.feature_names}
        values: dict[str, Any] = {"embedding": self.embedding, "rows": self.rows, "first": self.first}
        if self.format_version == 1:
            del space["landmarks"], space["remainder"]
        else:
            values["spacing"] = self._spacing
        values |= {f"space.{name}": value for name, value in space.items()}
        values |= {f"extras.{name}": value for name, value in (extras or self.extras).items()}
        check_replaceable(path, KIND)
        write_tensors(path, KIND, self.format_version, values, facts)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Reads what `save` wrote, in this release or an earlier one. The model that drew the map is not needed."""
        with damage_named(path):
            return cls._from_stored(*read_tensors(path, KIND, FORMAT_VERSION))

    @classmethod
    def _from_stored(cls, values: Mapping[str, Any], facts: Mapping[str, Any]) -> Self:
        def under(prefix: str) -> dict[str, Any]:
            return {name.removeprefix(prefix): value for name, value in values.items() if name.startswith(prefix)}

        names, space = facts["feature_names"], under("space.")
        pivots = space.pop("landmarks", np.empty(0))
        self = cls(
            embedding=values["embedding"],
            space=Space(facts["metric"], pivots=pivots, **space),
            rows=values["rows"],
            first=values["first"],
            parameters=facts["parameters"],
            n_features=facts["n_features"],
            feature_names=None if names is None else np.array(names, dtype=object),
            extras=under("extras."),
            format_version=facts["format_version"],
        )
        if "spacing" in values:
            self._spacing = values["spacing"]
        return self

    def __setattr__(self, name: str, value: object) -> None:
        if name == "embedding":
            vars(self).pop("_points", None)
        super().__setattr__(name, value)

    @cached_property
    def _index(self) -> ExactIndex | CellIndex:
        return index_of(self.rows, effort=2)

    @cached_property
    def _points(self) -> ExactIndex | CellIndex:
        return index_of(self.embedding[self.first])

    @cached_property
    def _near(self) -> np.ndarray:
        return neighbours_of(self.rows, 10)[0] if self.layout is None else self.layout.neighbours

    @cached_property
    def _spacing(self) -> np.ndarray:
        return novelty.spacing_of(self.rows, self._near)

    @cached_property
    def _usual(self) -> np.ndarray:
        return novelty.usual_isolation(self._index, self._spacing)

    def _room(self, Z: np.ndarray) -> np.ndarray:
        """The distance from each place to the third nearest point of the map."""
        return np.sqrt(self._points.search(Z, min(3, len(self.rows)))[1][:, -1])
