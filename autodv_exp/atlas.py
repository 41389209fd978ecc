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
from autodv_exp.explain.align import aligned
from autodv_exp.explain.audit import neighbour_distances
from autodv_exp.explain.clusters import DEFAULT
from autodv_exp.explain.findings import Findings, carry_over, examine
from autodv_exp.explain.traits import gene_names
from autodv_exp.files.inputs import Recipe, prepare_input
from autodv_exp.files.read import ending
from autodv_exp.files.slots import Slots
from autodv_exp.files.write import as_parquet, write_table
from autodv_exp.fitted import NOVEL, FittedMap
from autodv_exp.metrics import trust
from autodv_exp.plots.content import Genes, MapContent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from autodv_exp.files.inputs import Input
    from autodv_exp.plots.page import Page

FORMAT_VERSION = 1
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
        raise ValueError(f"the map to align with has {drawn} dimensions, and this has {dims} (see --dims)")
    rows = prepare_input(data, label, batch, options)
    (report or _warn)(rows.X.shape, rows.notes)
    placed = earlier._map.place(earlier._recipe.repeat(rows.source).X) if earlier else None
    start = placed.embedding if placed else None
    fitted = FittedMap.fit(rows.X, dims, model=model, device=device, verbose=report is not None, start=start)
    # A paper checkpoint draws without a graph.
    searched = FittedMap.fit(rows.X, device=device) if fitted.layout is None and model else fitted
    scores = trust.score_map(rows.X, fitted.embedding, rows.prepared.classes) | rows.scores
    if placed:
        fitted.embedding, moved = aligned(fitted.embedding, placed.embedding, placed.novelty <= NOVEL)
        scores["Distance moved"] = moved
    findings = examine(rows.prepared, searched, clusters)
    findings.results.insert(0, "reliability", trust.reliability(rows.X, fitted.embedding, searched.neighbours).round(2))
    content = _content(rows, fitted.embedding, findings, searched.neighbours, scores)
    return Atlas(content, findings, fitted, rows.recipe, rows, searched)


def load(path: str | Path) -> Atlas:
    """Opens a map from `Atlas.save`, `autodv embed --save` or `AutoDV.save`."""
    fitted = FittedMap.load(path)
    stored = fitted.extras
    facts = json.loads(str(stored.get("atlas", "{}")))
    if (version := facts.pop("version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise ValueError(f"{path} has atlas format {version}, and this release reads {FORMAT_VERSION}. Upgrade AutoDV.")

    def frame(name: str) -> pd.DataFrame:
        return pd.read_parquet(io.BytesIO(stored[f"atlas.{name}"]))

    rows = pd.DataFrame(index=range(len(fitted.embedding)))  # a table without columns is stored without rows
    findings = Findings(rows)
    if facts:
        levels = {name: frame(name) for name in facts.pop("levels")}
        findings = Findings(rows.join(frame("results")), levels, frame("markers"))
        facts |= {"columns": rows.join(frame("columns")), "neighbours": stored.get("atlas.neighbours")}
    content = MapContent(fitted.embedding, results=findings.results, clusters=findings.levels, **facts)
    return Atlas(content, findings, fitted, Recipe.from_arrays(stored))


@dataclass(frozen=True, eq=False, repr=False)
class Atlas:
    """A map with all that is known of its rows. `explore`, `load` and `place` make one."""

    _content: MapContent
    _findings: Findings  # of the fitted rows, also after `place`
    _map: FittedMap
    _recipe: Recipe
    _rows: Input | None = None  # None after `load`
    _searched: FittedMap | None = None  # the fit that has these rows' graph

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each input row: identifiers, label, coordinates, then what was found."""
        content = self._content
        own = content.columns[[*content.identifiers, *filter(None, [content.label])]]
        own = own.rename(columns={name: f"{name}_input" for name in (*AXES, "reliability")})
        found = content.results.rename(columns={name: f"{name}_autodv" for name in own})
        table = pd.concat([own, pd.DataFrame(dict(zip(AXES, content.coordinates.T, strict=False))), found], axis=1)
        return table if self._rows is None or self._rows.index is None else table.set_axis(self._rows.index)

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
        rows = self._recipe.read(data, label, options)
        (report or _warn)(rows.X.shape, rows.notes)
        beneath, placed = self._content.fitted or self._content, self._map.place(rows.X)
        novel, labels = placed.novelty > NOVEL, beneath.columns[beneath.label] if beneath.label else None
        carried = carry_over(self._findings, labels, placed.neighbours, placed.distances, novel)
        results = pd.DataFrame({"novelty": placed.novelty.round(3), "novel": novel}).join(carried)
        content = _content(rows, placed.embedding, replace(self._findings, results=results), placed.neighbours, {})
        return replace(self, _content=replace(content, fitted=beneath), _rows=rows, _searched=None)

    def plot(self, path: str | Path | None = None, *, colour: str | None = None) -> Figure:
        """A picture with the clusters' names, coloured by a column or gene. `path` ends in .png, .svg or .pdf."""
        from autodv_exp.plots import static

        figure = static.picture(self._content, colour)
        if path:
            static.save(figure, path, dpi=300)
        return figure

    def page(self, path: str | Path | None = None) -> Page:
        """A page to explore, which works offline. A notebook shows it inline."""
        from autodv_exp.plots.page import Page

        page = Page(self._content)
        if path:
            page.save(Path(path))
        return page

    def write(self, path: str | Path) -> None:
        """Writes `table` in the format that `path` ends in. An .h5ad is a copy of the input, with the results added."""
        path, origin = Path(path), self._rows and self._rows.path
        if origin and path.exists() and path.samefile(origin):
            raise ValueError(f"{path} is an input, and is never overwritten: choose another name")
        if ending(path) == ".h5ad":
            if not origin or ending(origin) != ".h5ad":
                raise ValueError("an .h5ad output is a copy of an .h5ad input. For an AnnData, call annotate")
            self._slots().write_copy(origin, path)
        elif ending(path) == ".npy":
            with atomic(path) as temporary, temporary.open("wb") as file:
                np.save(file, self._content.coordinates)
        else:
            write_table(path, self.table)

    def annotate(self, adata: Any, key_added: str | None = None) -> None:
        """Adds the results to the AnnData that these rows came from, in place, where scanpy looks for them."""
        if adata.n_obs != len(self.table):
            raise ValueError(f"the atlas has {len(self.table):,} rows, and the AnnData {adata.n_obs:,}")
        self._slots().add_to(adata, key_added)

    def save(self, path: str | Path) -> None:
        """Keeps the map for `load`. The file holds the rows' features, labels and texts: treat it as the data."""
        content = self._content
        if content.fitted:
            raise ValueError("these rows were placed on a map: save that atlas, or write these rows with write")
        kept = dict.fromkeys(filter(None, [*content.identifiers, content.label, content.text]))
        frames = {"columns": content.columns[list(kept)], "results": content.results, "markers": self.markers}
        facts = {name: getattr(content, name) for name in ("label", "identifiers", "text", "title", "scores", "notes")}
        stored: dict[str, Any] = {"atlas": json.dumps(facts | {"version": FORMAT_VERSION, "levels": list(self.levels)})}
        stored |= {f"atlas.{n}": np.frombuffer(as_parquet(f), np.uint8) for n, f in (frames | self.levels).items()}
        stored |= {} if content.neighbours is None else {"atlas.neighbours": content.neighbours.astype(np.int32)}
        self._map.save(path, self._recipe.to_arrays() | stored)

    def _slots(self) -> Slots:
        content, rows, fit = self._content, self._rows, self._searched
        graph = distances = None
        if rows and fit and (near := fit.neighbours) is not None:
            points = rows.X if isinstance(rows.X, np.ndarray) else fit.rows[fit.places]
            lengths, ends = neighbour_distances(points, near).ravel(), np.arange(len(near) + 1) * near.shape[1]
            graph, distances = fit.graph, sparse.csr_array((lengths, near.ravel(), ends), (len(near), len(near)))
        components = rows.components if rows else {}
        return Slots(content.coordinates, content.results, self.levels, self.markers, components, graph, distances)

    def __repr__(self) -> str:
        return f"<Atlas of {self._content.title}: {len(self.table):,} rows, {len(self.clusters):,} clusters>"

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()


def _content(
    rows: Input, Z: np.ndarray, findings: Findings, neighbours: np.ndarray | None, scores: dict[str, float]
) -> MapContent:
    prepared, genes = rows.prepared, None
    if expression := prepared.expression:
        names = gene_names(expression)
        where = {name: position for position, name in reversed(list(enumerate(names)))}
        markers = findings.markers.sort_values("level", key=lambda level: level != DEFAULT, kind="stable")["feature"]
        wanted = [*(getattr(prepared.steps.recipe, "kept_names", None) or ()), *names]
        known = ([name for name in dict.fromkeys(listed) if name in where] for listed in (markers, wanted))
        genes = Genes(next(known), next(known), lambda asked: expression.columns([where[name] for name in asked]))
    return MapContent(
        Z,
        prepared.frame,
        findings.results,
        rows.source.verbatim,
        prepared.steps.label,
        prepared.steps.identifiers,
        prepared.text,
        findings.levels,
        neighbours,
        genes,
        prepared.images,
        title=rows.title,
        scores=scores,
        notes=rows.notes,
    )


def _warn(shape: tuple[int, int], notes: Sequence[str]) -> None:
    for note in notes:
        if note.startswith("Warning"):
            warnings.warn(note.removeprefix("Warning: "), stacklevel=3)
