"""Compares groups of rows, such as conditions or periods: in the clusters' shares, and inside each cluster."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.explain.differences import Members, differences
from autodv_exp.explain.limma import Design
from autodv_exp.explain.shares import crossed, shares_of_rows, shares_of_samples
from autodv_exp.explain.significance import RATE, q_values
from autodv_exp.explain.variables import gene_names, of_columns, variables_of
from autodv_exp.notes import Note, Option, Severity, warning
from autodv_exp.verbs.grouping import Grouping, design_of, groups_of, samples_of, why_untested
from autodv_exp.verbs.profile import described_columns
from autodv_exp.verbs.rows import MappedRows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEAST_EFFECT = 0.2  # Cohen's d of a difference that is listed
UNTESTED = 10  # the largest differences of a cluster and group that are listed where there are no p-values
TESTS = ["cluster", "name", "group", "feature", "effect", "inside", "outside", "p", "q"]


@dataclass(frozen=True, eq=False, repr=False)
class GroupContrast:
    """What `Atlas.contrast` found. Each group is compared with all the others.

    Attributes:
        column: The name of the groups.
        shares: A row for each cluster and group: its `rows`, their `share` of the group, a 95% interval from `low` to
            `high`, the p-value, and `q`, the false discovery rate.
        differences: What differs between the groups inside each cluster, largest first: the rows of `tests` with `q`
            under 0.05 and an effect of 0.2 or more. Where nothing could be tested, the ten largest effects.
        tests: A row for each cluster, group and feature, with Cohen's d and the means `inside` and `outside` the group.
        samples: Each cluster's share in each sample, where the samples are the units.
        notes: The method that was used, and its limits.
    """

    column: str
    shares: pd.DataFrame
    differences: pd.DataFrame
    tests: pd.DataFrame
    samples: pd.DataFrame | None
    notes: list[str]

    def plot(self, path: str | Path | None = None) -> Figure:
        """A picture of the shares with their intervals. `path` ends in .png, .svg or .pdf."""
        from autodv_exp.plots import shares, static

        figure = shares.picture(self.shares, self.samples, self.column)
        if path:
            static.save(figure, path, dpi=300)
        return figure

    def __repr__(self) -> str:
        moved = self.shares.loc[self.shares["q"] < RATE, "cluster"].nunique()
        found = f"{moved:,} clusters differ in share; {len(self.differences):,} differences inside clusters"
        return f"<Contrast of {self.column}: {found if self.shares['q'].notna().any() else 'no p-values'}>"


def contrast(rows: MappedRows, column: Any, sample: Any = None) -> GroupContrast:
    labelling, groups, samples = rows.labelling, groups_of(rows, column), samples_of(rows, sample)
    known = np.flatnonzero((groups.codes >= 0) & (True if samples is None else samples.codes >= 0))
    if len(np.unique(groups.codes[known])) < len(groups.names):
        raise ValueError(f"a group of {groups.column!r} has no row with a sample")
    design, units, notes = _units(rows, groups, samples, known)
    is_tested = not any(note.subject == "untested" for note in notes)
    if len(known) < len(rows):
        notes.append(Note("rows", f"Rows without a group or a sample are left out: {len(rows) - len(known):,}"))
    if groups.column in rows.data.mapped and rows.data.kind == "table":
        text = f"{groups.column!r} is a mapped column, so the clusters' shares may differ with it by construction"
        notes.append(warning("columns", text, Option("show")))

    clusters = pd.DataFrame({"cluster": labelling.numbers, "name": [labelling.names[n] for n in labelling.numbers]})
    dtype = pd.CategoricalDtype(groups.names, groups.ordered)
    counts = crossed(units if design else groups.codes[known], labelling.compact[known], len(clusters))
    shares = clusters.merge(pd.DataFrame({"group": pd.Categorical(groups.names, dtype=dtype)}), how="cross")
    shares = shares.join(shares_of_samples(counts, design) if design else shares_of_rows(counts))
    tests = pd.DataFrame(columns=TESTS)
    if rows.lacking and not rows.data.text:
        notes.append(
            warning("file", f"Differences inside clusters need the rows' {rows.lacking}, which the file lacks")
        )
    elif found := list(_tests(rows, groups, samples, known, design, units)):
        tests = _named(pd.concat(found, ignore_index=True), clusters, dtype)
    for table in (shares, tests):
        table["p"] = table["p"].astype(float) if is_tested else np.nan
        table["q"] = q_values(table["p"])
    for note in notes:
        if note.level == Severity.WARNING:
            warnings.warn(note.message, stacklevel=3)
    of_samples = _of_samples(counts, design, samples, clusters, dtype) if design and samples else None
    return GroupContrast(groups.column, shares, _listed(tests, is_tested), tests, of_samples, list(map(str, notes)))


def _units(
    rows: MappedRows, groups: Grouping, samples: Grouping | None, known: np.ndarray
) -> tuple[Design | None, np.ndarray, list[Note]]:
    """The design if samples are the units, each known row's unit, and a note on the method."""
    each_alone = np.arange(len(known))
    if samples is None and rows.are_cells:
        return None, each_alone, [warning("untested", why_untested(samples))]
    if samples is None or len(samples.names) == (samples.codes >= 0).sum():
        return None, each_alone, [Note("method", "Each row is a unit: Fisher's exact test, and Mann and Whitney's")]
    design, units = design_of(groups.codes[known], samples.codes[known])
    if design.contrast(0) is None:
        return None, each_alone, [warning("untested", why_untested(samples))]
    pairing = "paired" if design.is_paired else "unpaired"
    text = (
        f"Each {samples.column} is a unit ({len(np.unique(design.samples)):,}, {pairing}): linear models, as in limma"
    )
    return design, units, [Note("method", text)]


def _tests(
    rows: MappedRows,
    groups: Grouping,
    samples: Grouping | None,
    known: np.ndarray,
    design: Design | None,
    units: np.ndarray,
) -> Iterator[pd.DataFrame]:
    clusters, unit_of = np.full(len(rows), -1), np.full(len(rows), -1)
    clusters[known], unit_of[known] = rows.labelling.clusters[known], units
    compared = [1] if len(groups.names) == 2 else list(range(len(groups.names)))
    for number, own, members in _members(rows, clusters, [groups.column, samples.column if samples else ""]):
        members = replace(members, groups=groups.codes[own], units=unit_of[own] if design else None)
        if len(table := differences(members, design, compared)):
            yield table.assign(cluster=number)


def _members(rows: MappedRows, clusters: np.ndarray, skipped: list[str]) -> Iterator[tuple[int, np.ndarray, Members]]:
    """Each cluster's number, rows and values, which leave out the `skipped` columns. Texts may be a sample."""
    data, numbers, nothing = rows.data, np.unique(clusters[clusters >= 0]), np.zeros(0, int)
    if expression := rows.features.expression:
        genes = np.array(gene_names(expression))
        for number in numbers:
            own = np.flatnonzero(clusters == number)
            values, raw = sparse.vstack(list(expression.blocks(own)), "csr"), sparse.csr_array(expression.matrix[own])
            counts = raw if (raw.data % 1 == 0).all() else None
            yield number, own, Members(genes, values, np.zeros(len(genes), bool), nothing, None, True, counts)
        return
    if data.kind == "table" and data.matrix is None:
        variables = of_columns(data, [name for name in described_columns(data) if name not in skipped], negated=False)
    else:
        variables = variables_of(replace(data, label=None), rows.features, clusters)
    values = sparse.csr_array(variables.values) if sparse.issparse(variables.values) else variables.values
    for number in numbers:
        own = np.flatnonzero(clusters[variables.rows] == number)
        members = Members(np.array(variables.names, object), values[own], variables.is_share, nothing, None)
        yield number, variables.rows[own], members


def _named(tests: pd.DataFrame, clusters: pd.DataFrame, dtype: pd.CategoricalDtype) -> pd.DataFrame:
    """Of two groups, each feature stands under the one in which it is higher."""
    if len(dtype.categories) == 2:
        lower = tests["effect"] < 0
        tests.loc[lower, ["inside", "outside"]] = tests.loc[lower, ["outside", "inside"]].to_numpy()
        tests.loc[lower, tests.columns.intersection(["effect", "log2_fold_change"])] *= -1
        tests.loc[lower, "group"] = 0
    tests = tests.assign(group=pd.Categorical.from_codes(tests["group"], dtype=dtype), q=np.nan).merge(clusters)
    tests = tests.iloc[np.lexsort([-tests["effect"].abs(), tests["group"].cat.codes, tests["cluster"]])]
    return tests[[*TESTS, *tests.columns.difference(TESTS)]].reset_index(drop=True)


def _listed(tests: pd.DataFrame, is_tested: bool) -> pd.DataFrame:
    large = tests[tests["effect"].abs() >= LEAST_EFFECT]
    listed = (
        large[large["q"] < RATE] if is_tested else large.groupby(["cluster", "group"], observed=True).head(UNTESTED)
    )
    return listed.reset_index(drop=True)


def _of_samples(
    counts: np.ndarray, design: Design, samples: Grouping, clusters: pd.DataFrame, dtype: pd.CategoricalDtype
) -> pd.DataFrame:
    units = {
        "group": pd.Categorical.from_codes(design.groups, dtype=dtype),
        "sample": np.take(samples.names, design.samples),
    }
    table = clusters.merge(pd.DataFrame(units), how="cross")
    return table.assign(rows=counts[:, :-1].T.ravel(), share=(counts[:, :-1].T / counts.sum(axis=1)).ravel())
