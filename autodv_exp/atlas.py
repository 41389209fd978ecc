"""`explore`: from any data to its map, its named clusters and its audit. The commands call this too."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from autodv_exp._utils.storage import check_not_input
from autodv_exp._utils.tensor_files import damage_named
from autodv_exp.cluster.tree import DEFAULT
from autodv_exp.files.options import FOR_NEW_ROWS, InputOptions
from autodv_exp.files.read import read
from autodv_exp.notes import Note, Option
from autodv_exp.prepare.pipeline import Pipeline
from autodv_exp.verbs import edit, fit, outputs, place, store
from autodv_exp.verbs.align import Alignment
from autodv_exp.verbs.fit import Report
from autodv_exp.verbs.rows import MappedRows

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from autodv_exp.plots.content import MapContent
    from autodv_exp.plots.page import Page
    from autodv_exp.plots.widget import MapWidget
    from autodv_exp.verbs.contrast import GroupContrast


def explore(
    data: Any,
    label: Any = None,
    *,
    dims: int = 2,
    batch: Any = None,
    align: Atlas | str | Path | None = None,
    clusters: bool = True,
    n_clusters: int | None = None,
    model: str | Path | None = None,
    device: str = "auto",
    report: Report | None = None,
    **options: Any,
) -> Atlas:
    """Maps a path, DataFrame, AnnData, array or list of texts, finds its clusters and names them.

    Args:
        data: The rows. They are never written to.
        label: A column's name, or a value for each row. It colours the map and is no part of it.
        dims: 2 or 3.
        batch: A column's name, or a value for each row. Differences between its batches are corrected with Harmony.
        align: An earlier atlas, or its file, of like rows or of these rows in another representation. The new map
            looks like it, and its clusters keep their numbers and given names.
        clusters: False leaves out the clusters and their names.
        n_clusters: That many clusters, in place of the number that the data suggests.
        model: As for `AutoDV`.
        device: As for `AutoDV`.
        report: Called before the fit with the features' shape and the notes, which then raise no warnings.
        **options: The flags of `autodv embed` on reading and columns, such as `text="body"` or `ignore=["price"]`.
    """
    if dims not in (2, 3):
        raise ValueError(f"dims must be 2 or 3, not {dims!r}. For more dimensions, use AutoDV(n_components)")
    if n_clusters is not None:
        edit.check_count(n_clusters)
        if not clusters:
            raise ValueError(f"{Option('n_clusters')} needs the clusters that {Option('clusters', False)} leaves out")
    earlier = None if align is None else (align if isinstance(align, Atlas) else load(align))._rows
    if earlier is not None and (drawn := earlier.coordinates.shape[1]) != dims:
        raise ValueError(f"the map to align with has {drawn} dimensions, and this has {dims} (see {Option('dims')})")
    given = read(data, InputOptions.of(options | {"label": label, "batch": batch}))
    pipeline, features = Pipeline.fit(given)
    fit.tell(features, report)
    alignment = None if earlier is None else Alignment.of(earlier, given)
    settings: dict[str, Any] = {"n_components": dims, "model": model, "device": device, "verbose": report is not None}
    rows = fit.fit(given, pipeline, features, **settings, clusters=clusters, alignment=alignment)
    rows = rows if n_clusters is None else edit.cut(rows, n_clusters)
    return Atlas(alignment.continued(rows) if alignment else rows)


def load(path: str | Path) -> Atlas:
    """Opens a map from `Atlas.save`, `autodv embed --save` or `AutoDV.save`."""
    with damage_named(path):
        return Atlas(store.load(path))


@dataclass(frozen=True, eq=False, repr=False)
class Atlas:
    """A map with all that is known of its rows. `explore` and `load` make one. No method changes it."""

    _rows: MappedRows

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each input row: identifiers, label, coordinates, then what was found."""
        return outputs.table_of(self._rows)

    @property
    def results(self) -> pd.DataFrame:
        """The columns of `table` that follow the coordinates, under names that no column of the input changes."""
        return self._rows.findings.results.copy()

    @property
    def clusters(self) -> pd.DataFrame:
        """A row for each cluster of the default level: its size, name, kind, and what sets it apart.

        After `place`, it has the shares before and now, and any new groups. It is a copy: see `rename`.
        """
        return self.levels.get(DEFAULT, pd.DataFrame(columns=["cluster", "size", "name", "kind", "evidence"]))

    @property
    def levels(self) -> dict[str, pd.DataFrame]:
        """Such a table for each of the columns `cluster_coarse`, `cluster` and `cluster_fine`."""
        return {level: table.copy() for level, table in self._rows.findings.levels.items()}

    @property
    def markers(self) -> pd.DataFrame:
        """Each cluster's genes, words or columns, best first, with Cohen's d and the means inside and outside."""
        return self._rows.findings.markers.copy()

    @property
    def changes(self) -> pd.DataFrame | None:
        """With `align`: which of the earlier clusters were kept, split or merged, and which came or went."""
        return None if self._rows.changes is None else self._rows.changes.copy()

    @property
    def scores(self) -> dict[str, float]:
        """How far the map can be trusted. After `place`: the share of rows in new groups, and the labels' accuracy."""
        return dict(self._rows.scores)

    @property
    def notes(self) -> list[str]:
        """What was done to the input."""
        return list(map(str, self._rows.notes))

    def rename(self, names: Mapping[Any, str]) -> Atlas:
        """Names clusters, as in `{3: "beta", 7: "beta"}`. Those with one name become one, under the least number."""
        return Atlas(edit.rename(self._rows, names))

    def cut(self, n_clusters: int) -> Atlas:
        """That many clusters, from the tree, numbered from 0. A cluster that stays the same keeps its given name."""
        return Atlas(edit.cut(self._rows, n_clusters))

    def assign(self, rows: Any, name: str | int) -> Atlas:
        """Makes some rows a cluster, or moves them to the cluster of that name or number.

        `rows` is a mask, a DataFrame such as `table.query(...)` or its index, a list of positions from 0 or of
        identifiers, a cluster's number or name, or a list of clusters' names.
        """
        return Atlas(edit.assign(self._rows, rows, name))

    def apply_edits(self, edits: str | Path | Mapping[str, Any]) -> Atlas:
        """Applies the names and selections from this atlas's page: its file of edits, or a widget's `edits`."""
        return Atlas(edit.apply_edits(self._rows, edits))

    def subset(self, rows: Any, *, report: Report | None = None) -> Atlas:
        """Maps some rows afresh, with their own features and the same batches and settings. `rows` as for `assign`."""
        return Atlas(fit.subset(self._rows, rows, report))

    def place(self, data: Any, label: Any = None, *, report: Report | None = None, **options: Any) -> Atlas:
        """Puts new rows on the map, which does not move. They are read and prepared as its own rows were."""
        base = self._rows.fitted
        new = read(data, InputOptions.of(options | {"label": label}, FOR_NEW_ROWS), base.pipeline.schema)
        fit.tell(features := base.pipeline.apply(new), report)
        return Atlas(place.place(base, new, features))

    def contrast(self, column: Any, *, sample: Any = None) -> GroupContrast:
        """Compares groups of rows: each cluster's share in each group, and what differs inside each cluster.

        Args:
            column: The groups, as a column's name or a value for each row. Dates are divided into periods.
            sample: The same for what was sampled, such as donors, where one gives many rows. The sample is then the
                unit of all tests. For cells it is by default a column such as `sample` or `donor`, or the batch.
        """
        from autodv_exp.verbs.contrast import contrast

        return contrast(self._rows, column, sample)

    def profile(self, features: Sequence[str] | str | None = None) -> pd.DataFrame:
        """A row for each cluster: its size, and each column's median or shares, and its markers' means.

        `features` names the columns, genes or phrases to give in place of those.
        """
        from autodv_exp.verbs.profile import profile

        return profile(self._rows, features).table

    def plot_profile(self, path: str | Path | None = None, *, features: Sequence[str] | str | None = None) -> Figure:
        """The profile as a heat map, or for genes as a dot plot. `path` ends in .png, .svg or .pdf."""
        from autodv_exp.verbs.profile import profile

        return self._saved(profile(self._rows, features).picture(), path)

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
        self._rows.require_columns([colour] if isinstance(colour, str) else () if colour is None else colour)
        figure = static.picture(self._content, colour, ax=ax, title=title, vmin=vmin, vmax=vmax, names=names)
        return self._saved(figure, path)

    def page(self, path: str | Path | None = None, *, genes: Sequence[str] = ()) -> Page:
        """A page to explore, which works offline and shows inline in a notebook. It holds `genes` if not all fit."""
        from autodv_exp.plots.page import Page

        page = Page(self._content, genes)
        if path:
            check_not_input(path, self._rows.inputs)
            page.save(Path(path))
        return page

    def widget(self, *, genes: Sequence[str] = ()) -> MapWidget:
        """The page as a notebook widget, whose `selection` Python can read and set. It needs the `widget` extra."""
        from autodv_exp.plots.widget import MapWidget

        return MapWidget(self.page(genes=genes), len(self.table))

    def write(self, path: str | Path, *, source: str | Path | None = None) -> None:
        """Writes `table` in the format that `path` ends in.

        An .h5ad is a copy of the input with the results added. After `load`, `source` names that input.
        """
        outputs.write(self._rows, Path(path), Path(source) if source else self._rows.data.path)

    def annotate(self, adata: Any, key_added: str | None = None) -> None:
        """Adds the results to the AnnData that these rows came from, in place, where scanpy looks for them."""
        outputs.annotate(self._rows, adata, key_added)

    def save(self, path: str | Path) -> None:
        """Keeps the atlas for `load`. The file holds the rows' columns, counts and texts: treat it as the data."""
        store.save(self._rows, path)

    @property
    def _content(self) -> MapContent:
        return self._rows.content

    def __repr__(self) -> str:
        return f"<Atlas of {self._rows.data.title}: {len(self._rows):,} rows, {len(self.clusters):,} clusters>"

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()

    def _saved(self, figure: Figure, path: str | Path | None) -> Figure:
        from autodv_exp.plots import static

        if path:
            check_not_input(path, self._rows.inputs)
            static.save(figure, path, dpi=300)
        return figure


def notes_on(atlas: Atlas, subject: str) -> list[Note]:
    """For the commands: the notes of one subject, as values. Those from an atlas's file have the subject "saved"."""
    return [note for note in atlas._rows.notes if note.subject == subject]
