"""A table with a row for each cluster: its size, and its medians, shares or levels of genes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from autodv_exp.cluster.tree import DEFAULT
from autodv_exp.columns.names import find_column, plain
from autodv_exp.columns.types import ColumnType
from autodv_exp.explain.variables import of_columns, variables_of
from autodv_exp.files.data import CONSTANT, Data
from autodv_exp.verbs.rows import MappedRows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MARKERS = 3  # of each cluster, unless others are asked for
MOST_SHOWN = 24  # columns in a heat map, unless others are asked for
MOST_VALUES = 20  # of a category: the commonest
DESCRIBED = (ColumnType.NUMBER, ColumnType.FLAG, ColumnType.CATEGORY, ColumnType.CODE)


@dataclass(frozen=True)
class Profile:
    """Each frame has a row for each cluster."""

    clusters: pd.DataFrame  # number, name, size and share
    values: pd.DataFrame  # medians, shares, and the mean levels of genes
    standing: pd.DataFrame  # how far the cluster stands above all rows, in standard deviations
    shares: frozenset[str]  # the columns of `values` that are shares
    expressed: pd.DataFrame  # for each gene among them, the share of the cells that have it
    shown: list[str]  # the columns of `values` that a picture has

    @property
    def table(self) -> pd.DataFrame:
        return self.clusters.join(self.values, rsuffix="_input")

    def picture(self) -> Figure:
        """A dot plot if all that is to be shown are genes, and else a heat map."""
        from autodv_exp.plots.profile import dot_plot, heat_map

        shown = self.shown
        if not shown:
            raise ValueError("these rows have no named columns, genes or phrases to draw")
        if set(shown) <= set(self.expressed):
            return dot_plot(self.clusters, self.values[shown], self.expressed[shown])
        return heat_map(self.clusters, self.values[shown], self.standing[shown], self.shares)


def described_columns(data: Data) -> list[str]:
    """Those that have a median or shares, whether they are mapped or only shown."""
    return [name for name, found in data.types.items() if found in DESCRIBED and data.left_out.get(name) != CONSTANT]


def profile(rows: MappedRows, features: Sequence[str] | str | None = None) -> Profile:
    """Of the named columns, genes or phrases, or else of all columns and of each cluster's first markers."""
    labelling, data = rows.labelling, rows.data
    if not rows.is_encoded:
        rows.require_data("a profile")
    markers = rows.findings.markers[rows.findings.markers["level"] == DEFAULT]
    first = markers.groupby("cluster").head(MARKERS)["feature"].unique().tolist()
    columns, others = described_columns(data), first
    if features is not None:
        asked, by_plain = [features] if isinstance(features, str) else list(features), {plain(n): n for n in columns}
        columns = [by_plain[plain(name)] for name in asked if plain(name) in by_plain]
        others = [name for name in asked if plain(name) not in by_plain]
    own, shares = _of_columns(data, columns)
    if features is not None:
        own = own.drop(columns=[f"{name} is empty" for name in columns], errors="ignore")
    genes, marked, marked_shares = _of_markers(rows, others, must_exist=features is not None)
    values = pd.concat([genes, marked, own], axis=1)
    values, shares = values.loc[:, ~values.columns.duplicated()], shares | marked_shares

    clusters, by_mean = labelling.clusters, [name for name in values if name in shares or name in genes]
    usual = values.drop(columns=by_mean).groupby(clusters).median().join(values[by_mean].groupby(clusters).mean())
    # Ranks keep a skewed column's few large values from setting its scale.
    scaled = values.drop(columns=by_mean).rank().join(values[by_mean])
    standing = (scaled.groupby(clusters).mean() - scaled.mean()) / scaled.std()
    sizes = np.bincount(labelling.compact + 1)[1:]
    names = [labelling.names[number] for number in labelling.numbers]
    table = pd.DataFrame({"cluster": labelling.numbers, "name": names, "size": sizes, "share": sizes / len(rows)})
    usual, standing, expressed = (
        frame.loc[labelling.numbers].reset_index(drop=True)
        for frame in (usual[values.columns], standing[values.columns], (genes > 0).groupby(clusters).mean())
    )
    shown = list(values) if features is not None else [*genes, *marked] or _most_telling(standing)
    return Profile(table, usual, standing, frozenset(shares), expressed, shown)


def _most_telling(standing: pd.DataFrame) -> list[str]:
    """The columns in which any cluster stands out most, in the table's order."""
    best = standing.abs().max().nlargest(MOST_SHOWN).dropna()
    return [name for name in standing if name in best]


def _of_columns(data: Data, names: list[str]) -> tuple[pd.DataFrame, set[str]]:
    """Numbers as they are, and 0 or 1 for each flag and each common value of a category."""
    parts, shares = [pd.DataFrame(index=data.frame.index)], set()
    for name in names:
        variables = of_columns(data, [name], negated=False)
        part = pd.DataFrame(variables.values, columns=variables.names)
        parts.append(part[part.columns[np.sort(np.argsort(-part.sum().to_numpy(), kind="stable")[:MOST_VALUES])]])
        shares |= set(np.array(variables.names, object)[variables.is_share])
    return pd.concat(parts, axis=1), shares


def _of_markers(rows: MappedRows, names: list[str], must_exist: bool) -> tuple[pd.DataFrame, pd.DataFrame, set[str]]:
    """The values of genes; those of phrases or of an array's columns; and which of the latter are shares."""
    data, nothing = rows.data, pd.DataFrame(index=range(len(rows)))

    def among(known: Iterable[str]) -> list[str]:
        choices = dict.fromkeys([*known, *described_columns(data)])
        return list(dict.fromkeys(find_column(name, choices) for name in names if must_exist or name in choices))

    if genes := rows.content.genes:
        found = among(genes.others)
        return (pd.DataFrame(genes.read(found).toarray(), columns=found) if found else nothing), nothing, set()
    if not data.text and (data.matrix is None or data.images):
        among([])
        return nothing, nothing, set()
    variables = variables_of(replace(data, label=None), rows.features, rows.labelling.clusters)
    found = [name for name in among(variables.names) if name in variables.names]
    columns = np.array([list(variables.names).index(name) for name in found], int)
    values = pd.DataFrame(variables.block(np.arange(len(variables.rows)), columns), variables.rows, found)
    return nothing, values.reindex(nothing.index), set(values.columns[variables.is_share[columns]])
