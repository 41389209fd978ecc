"""`explore`: from any data to its map, its named clusters and its audit. The commands call this too."""

from __future__ import annotations

import io
import json
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp._utils.storage import atomic
from autodv_exp.columns.types import ColumnType
from autodv_exp.explain.align import aligned
from autodv_exp.explain.clusters import DEFAULT
from autodv_exp.explain.findings import Findings, carry_over, examine
from autodv_exp.explain.flags.originals import Originals, find_originals
from autodv_exp.explain.variables import gene_names
from autodv_exp.files.anndata_results import AnnDataResults
from autodv_exp.files.column_types import with_types
from autodv_exp.files.data import Data
from autodv_exp.files.options import FOR_NEW_ROWS, InputOptions
from autodv_exp.files.read import read
from autodv_exp.files.streams import ending
from autodv_exp.files.write import as_parquet, write_table
from autodv_exp.fitted import NOVEL, FittedMap
from autodv_exp.metrics import trust
from autodv_exp.neighbors.distances import neighbour_distances
from autodv_exp.notes import Option, Severity
from autodv_exp.plots.content import Genes, MapContent
from autodv_exp.prepare.pipeline import Pipeline
from autodv_exp.prepare.step import Features

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from autodv_exp.plots.page import Page
    from autodv_exp.plots.widget import MapWidget

FORMAT_VERSION = 2  # 1 kept only the identifiers, the label and the texts, without their types
AXES = ("x", "y", "z")
Report = Callable[[tuple[int, int], Sequence[str]], None]


def explore(
    data: Any,
    label: Any = None,
    *,
    dims: int = 2,
    batch: Any = None,
    align: Atlas | str | Path | None = None,
    clusters: bool = True,
    model: str | Path | None = None,
    device: str = "auto",
    report: Report | None = None,
    **options: Any,
) -> Atlas:
    """Maps a path, DataFrame, AnnData, array or list of texts, finds its clusters and names them.

    Parameters
    ----------
    label : A column's name, or a value for each row. It colours the map and is no part of it.
    dims : 2 or 3.
    batch : A column's name, or a value for each row. Differences between its batches are corrected with Harmony.
    align : An earlier atlas of like rows, or its file. The new map is made to look like it.
    clusters : False leaves out the clusters and their names.
    model, device : As for `AutoDV`.
    report : Called before the fit with the features' shape and the notes, which then raise no warnings.
    options : The flags of `autodv embed` on reading and columns, such as `text="body"` or `ignore=["price"]`.
    """
    if dims not in (2, 3):
        raise ValueError(f"dims must be 2 or 3, not {dims!r}. For more dimensions, use AutoDV(n_components)")
    earlier = align if isinstance(align, Atlas | None) else load(align)
    if earlier and (drawn := earlier._map.embedding.shape[1]) != dims:
        raise ValueError(f"the map to align with has {drawn} dimensions, and this has {dims} (see {Option('dims')})")
    rows = read(data, InputOptions.of(options | {"label": label, "batch": batch}))
    pipeline, features = Pipeline.fit(rows)
    _tell(features, report)
    X = features.X
    placed = earlier._map.place(earlier._pipeline.apply(rows).X) if earlier else None
    start = placed.embedding if placed else None
    fitted = FittedMap.fit(X, dims, model=model, device=device, verbose=report is not None, start=start)
    # A paper checkpoint draws without a graph.
    searched = FittedMap.fit(X, device=device) if fitted.layout is None and model else fitted
    scores = trust.score_map(X, fitted.embedding, rows.classes) | features.scores
    if placed:
        fitted.embedding, moved = aligned(fitted.embedding, placed.embedding, placed.novelty <= NOVEL)
        scores["Distance moved"] = moved
    findings = examine(rows, features, searched, clusters)
    findings.results.insert(0, "reliability", trust.reliability(X, fitted.embedding, searched.neighbours).round(2))
    content = _content(rows, fitted.embedding, findings, searched.neighbours, scores, features)
    return Atlas(content, findings, fitted, pipeline, rows, features, searched)


def load(path: str | Path) -> Atlas:
    """Opens a map from `Atlas.save`, `autodv embed --save` or `AutoDV.save`."""
    fitted = FittedMap.load(path)
    stored = fitted.extras
    facts = json.loads(str(stored.get("atlas", "{}")))
    if (version := facts.get("version", 1)) not in range(1, FORMAT_VERSION + 1):
        raise ValueError(f"{path} has atlas format {version}, and this release reads {FORMAT_VERSION}. Upgrade AutoDV.")

    def frame(name: str) -> pd.DataFrame:
        return pd.read_parquet(io.BytesIO(stored[f"atlas.{name}"]))

    pipeline = Pipeline.from_arrays(stored)
    empty = pd.DataFrame(index=range(len(fitted.embedding)))  # a table without columns is stored without rows
    rows, findings = Data(empty), Findings(empty)
    if facts:
        levels = {name: frame(name) for name in facts["levels"]}
        findings = Findings(empty.join(frame("results")), levels, frame("markers"))
        if version == 1:
            rows = Data(empty.join(frame("columns")), **{key: facts[key] for key in ("label", "identifiers", "text")})
            rows = with_types(replace(rows, title=facts["title"]), pipeline.schema)
        else:
            rows = Data.from_arrays(stored)
    content = _content(rows, fitted.embedding, findings, stored.get("atlas.neighbours"), facts.get("scores", {}))
    return Atlas(replace(content, notes=facts.get("notes", ())), findings, fitted, pipeline, rows)


@dataclass(frozen=True, eq=False, repr=False)
class Atlas:
    """A map with all that is known of its rows. `explore`, `load` and `place` make one."""

    _content: MapContent
    _findings: Findings  # of the fitted rows, also after `place`
    _map: FittedMap
    _pipeline: Pipeline
    _data: Data  # without its matrix after `load`
    _features: Features | None = None  # None after `load`
    _searched: FittedMap | None = None  # the fit that has these rows' graph

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each input row: identifiers, label, coordinates, then what was found."""
        content, data = self._content, self._data
        own = data.frame[[*data.identifiers, *filter(None, [data.label])]]
        own = own.assign(**{name: data.as_typed(name) for name in own if data.types[name] == ColumnType.DATE})
        own = own.rename(columns={name: f"{name}_input" for name in (*AXES, "reliability")})
        found = content.results.rename(columns={name: f"{name}_autodv" for name in own})
        table = pd.concat([own, pd.DataFrame(dict(zip(AXES, content.coordinates.T, strict=False))), found], axis=1)
        return table if data.index is None else table.set_axis(data.index)

    @property
    def results(self) -> pd.DataFrame:
        """The columns of `table` that follow the coordinates, under names that no column of the input changes."""
        return self._content.results

    @property
    def clusters(self) -> pd.DataFrame:
        """A row for each cluster of the default level: its size, name, kind, and what sets it apart."""
        return self.levels.get(DEFAULT, pd.DataFrame(columns=["cluster", "size", "name", "kind", "evidence"]))

    @property
    def levels(self) -> dict[str, pd.DataFrame]:
        """Such a table for each of the columns `cluster_coarse`, `cluster` and `cluster_fine`."""
        return self._findings.levels

    @property
    def markers(self) -> pd.DataFrame:
        """Each cluster's genes, words or columns, best first, with Cohen's d and the means inside and outside."""
        return self._findings.markers

    @property
    def scores(self) -> dict[str, float]:
        """How far the map can be trusted."""
        return dict(self._content.scores)

    @property
    def notes(self) -> list[str]:
        """What was done to the input."""
        return list(self._content.notes)

    def place(self, data: Any, label: Any = None, *, report: Report | None = None, **options: Any) -> Atlas:
        """Puts new rows on the map, which does not move. They are read and prepared as its own rows were."""
        rows = read(data, InputOptions.of(options | {"label": label}, FOR_NEW_ROWS), self._pipeline.schema)
        _tell(features := self._pipeline.apply(rows), report)
        beneath, placed = self._content.fitted or self._content, self._map.place(features.X)
        labels = beneath.columns[beneath.label] if beneath.label else None
        findings = replace(self._findings, results=carry_over(self._findings, labels, self._originals, placed))
        content = replace(_content(rows, placed.embedding, findings, placed.neighbours, {}, features), fitted=beneath)
        return replace(self, _content=content, _data=rows, _features=features, _searched=None)

    def plot(
        self,
        path: str | Path | None = None,
        *,
        colour: str | Sequence[str] | None = None,
        color: str | Sequence[str] | None = None,
        ax: Axes | Sequence[Axes] | None = None,
        title: str | Sequence[str] | None = None,
        vmin: Any = None,
        vmax: Any = None,
        names: bool = True,
    ) -> Figure:
        """A picture of the map with the clusters' names.

        Args:
            path: Where to save it. It ends in .png, .svg or .pdf.
            colour: A column or a gene, or several for a panel each. A level of clusters brings its own names.
            color: Another spelling of `colour`.
            ax: The matplotlib axes to draw in, one for each colour.
            title: One for the picture, or one for each panel.
            vmin: The low end of the scales, a number or a date. By default outliers lie beyond the ends.
            vmax: Their high end.
            names: False leaves out the clusters' names.
        """
        from autodv_exp.plots import static

        if colour is not None and color is not None:
            raise ValueError("colour and color are the same: give one of them")
        colour = color if colour is None else colour
        figure = static.picture(self._content, colour, ax=ax, title=title, vmin=vmin, vmax=vmax, names=names)
        if path:
            static.save(figure, path, dpi=300)
        return figure

    def page(self, path: str | Path | None = None, *, genes: Sequence[str] = ()) -> Page:
        """A page to explore, which works offline and shows inline in a notebook. It holds `genes` if not all fit."""
        from autodv_exp.plots.page import Page

        page = Page(self._content, genes)
        if path:
            page.save(Path(path))
        return page

    def widget(self, *, genes: Sequence[str] = ()) -> MapWidget:
        """The page as a notebook widget, whose `selection` Python can read and set. It needs the `widget` extra."""
        from autodv_exp.plots.widget import MapWidget

        return MapWidget(self.page(genes=genes), len(self.table))

    def write(self, path: str | Path) -> None:
        """Writes `table` in the format that `path` ends in. An .h5ad is a copy of the input, with the results added."""
        path, origin = Path(path), self._data.path
        if origin and path.exists() and path.samefile(origin):
            raise ValueError(f"{path} is an input, and is never overwritten: choose another name")
        if ending(path) == ".h5ad":
            if not origin or ending(origin) != ".h5ad":
                raise ValueError("an .h5ad output is a copy of an .h5ad input. For an AnnData, call annotate")
            self._for_anndata().write_copy(origin, path, self._data.options.ignore)
        elif ending(path) == ".npy":
            with atomic(path) as temporary, temporary.open("wb") as file:
                np.save(file, self._content.coordinates)
        else:
            write_table(path, self.table)

    def annotate(self, adata: Any, key_added: str | None = None) -> None:
        """Adds the results to the AnnData that these rows came from, in place, where scanpy looks for them."""
        if adata.n_obs != len(self.table):
            raise ValueError(f"the atlas has {len(self.table):,} rows, and the AnnData {adata.n_obs:,}")
        self._for_anndata().add_to(adata, key_added)

    def save(self, path: str | Path) -> None:
        """Keeps the map for `load`. The file holds the rows' features and columns: treat it as the data."""
        content = self._content
        if content.fitted:
            raise ValueError("these rows were placed on a map: save that atlas, or write these rows with write")
        frames = {"results": content.results, "markers": self.markers}
        facts = {"scores": content.scores, "notes": content.notes}
        stored: dict[str, Any] = {"atlas": json.dumps(facts | {"version": FORMAT_VERSION, "levels": list(self.levels)})}
        stored |= {f"atlas.{n}": np.frombuffer(as_parquet(f), np.uint8) for n, f in (frames | self.levels).items()}
        stored |= {} if content.neighbours is None else {"atlas.neighbours": content.neighbours.astype(np.int32)}
        self._map.save(path, self._pipeline.to_arrays() | self._data.to_arrays() | stored)

    @cached_property
    def _originals(self) -> Originals:
        return find_originals(self._map, (self._content.fitted or self._content).neighbours)

    def _for_anndata(self) -> AnnDataResults:
        content, features, fit = self._content, self._features, self._searched
        graph = distances = None
        if features and fit and (near := fit.neighbours) is not None:
            points = features.X if isinstance(features.X, np.ndarray) else fit.rows[fit.places]
            lengths, ends = neighbour_distances(points, near).ravel(), np.arange(len(near) + 1) * near.shape[1]
            graph, distances = fit.graph, sparse.csr_array((lengths, near.ravel(), ends), (len(near), len(near)))
        components = features.components if features else {}
        return AnnDataResults(
            content.coordinates, content.results, self.levels, self.markers, components, graph, distances
        )

    def __repr__(self) -> str:
        return f"<Atlas of {self._content.title}: {len(self.table):,} rows, {len(self.clusters):,} clusters>"

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()


def _content(
    data: Data,
    Z: np.ndarray,
    findings: Findings,
    neighbours: np.ndarray | None,
    scores: dict[str, float],
    features: Features | None = None,
) -> MapContent:
    genes = None
    if features and (expression := features.expression):
        names = gene_names(expression)
        where = {name: position for position, name in reversed(list(enumerate(names)))}
        markers = findings.markers.sort_values("level", key=lambda level: level != DEFAULT, kind="stable")["feature"]
        wanted = [*expression.variable, *names]
        known = ([name for name in dict.fromkeys(listed) if name in where] for listed in (markers, wanted))
        genes = Genes(next(known), next(known), lambda asked: expression.columns([where[name] for name in asked]))
    return MapContent(
        Z,
        data.frame,
        findings.results,
        data.verbatim,
        data.types,
        data.label,
        data.identifiers,
        data.text,
        findings.levels,
        neighbours,
        genes,
        data.images,
        title=data.title,
        scores=scores,
        notes=list(map(str, features.notes if features else ())),
    )


def _tell(features: Features, report: Report | None) -> None:
    if report:
        return report(features.X.shape, list(map(str, features.notes)))
    for note in features.notes:
        if note.level == Severity.WARNING:
            warnings.warn(note.message, stacklevel=3)
