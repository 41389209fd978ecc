"""The convergence study: how maps settle as they see more of the data."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

import zoo
from autodv_exp._utils.storage import digest
from autodv_exp.evaluation.cache import cached
from autodv_exp.evaluation.studies.convergence_plots import curves
from autodv_exp.evaluation.studies.convergence_runs import HELD_OUT, METHODS, SAMPLINGS, Growth, summarise
from autodv_exp.evaluation.studies.shipped import describe_shipped
from autodv_exp.evaluation.studies.study import Run, Study
from zoo.plan import Plan

SHOWN = [("kn", 10), ("fn", 10), ("epsilon", 0.01), ("lda", 0), ("apd_full", 0), ("apd_previous", 0)]
HEADLINE = {  # each measure, its k, and the place of its fraction
    "Distance to the full map, from the least sample": ("apd_full", 0, 0),
    "Distance to the full map, from the largest": ("apd_full", 0, -2),
    "Distance between two seeds' full maps": ("apd_seeds", 0, -1),
    "KN precision, k = 10": ("kn", 10, -1),
    "FN precision, k = 10": ("fn", 10, -1),
    "LDA score": ("lda", 0, -1),
}
LATE = 0.7
"""The fraction from which a stable LDA score is looked for."""


@dataclass
class Convergence(Study):
    datasets: list[str]
    fractions: list[float]
    seeds: int
    rows: int | None = None
    methods: list[str] = field(default_factory=lambda: list(METHODS))

    def __post_init__(self) -> None:
        if unknown := [method for method in self.methods if method not in METHODS]:
            raise ValueError(f"There is no method {unknown[0]!r}. Choose from: {', '.join(METHODS)}.")

    def plan(self, run: Run, plan: Plan) -> None:
        for name in self.datasets:
            plan.add(name)

    def run(self, run: Run) -> None:
        frames: list[pd.DataFrame] = []
        for name in self.datasets:
            with run.attempt(name):
                frames += self._measure(run, zoo.load(name, data=run.data, download=True))
        if not frames:
            return
        runs = pd.concat(frames, ignore_index=True)
        summary = summarise(runs)
        for name, of_dataset in summary.groupby("dataset", sort=False):
            run.figure(curves(of_dataset, f"{name}: mean and standard deviation over {self.seeds} seeds"), name)
        run.table(summary, shown=self._overview(summary))
        headline = _headline(summary, sorted(set(self.fractions)))
        run.table(headline, "headline", self._by_method(headline, ["dataset", "quantity"]))
        claims = _claims(runs)
        run.table(claims, "claims", self._by_method(claims, ["quantity", "dataset"]))
        if "AutoDV" in self.methods:
            for line in describe_shipped(self.datasets):
                run.note(line)
        run.note("Spreads are standard deviations over seeds; in the last table, over seeds and samplings.")

    def _measure(self, run: Run, dataset: zoo.Dataset) -> Iterator[pd.DataFrame]:
        growth = Growth(dataset.X, dataset.labels, self.fractions, self.seeds, self.rows)
        held_out, pool = map(len, growth.split)
        run.note(f"{dataset.name}: {dataset.origin}. {held_out:,} rows ({HELD_OUT:.0%}) held out; pool of {pool:,}.")
        data = digest(dataset.X if isinstance(dataset.X, np.ndarray) else [dataset.X.data, dataset.X.indices])
        for method, sampling in product(self.methods, SAMPLINGS):
            with run.attempt(f"{method} on {sampling} samples of {dataset.name}"):
                frame = growth.measure(method, sampling, lambda key, compute: cached({**key, "of": data}, compute))
                yield frame.assign(dataset=dataset.name)

    def _overview(self, summary: pd.DataFrame) -> pd.DataFrame:
        """Each main measure at the first and last fraction that has it, for random samples."""
        chosen = summary[(summary["sampling"] == "random") & summary.set_index(["measure", "at"]).index.isin(SHOWN)]
        chosen = chosen.sort_values(["dataset", "measure", "fraction"], key=_as_they_come)
        fractions = chosen.groupby("measure")["fraction"]
        ends = chosen[
            chosen["fraction"].eq(fractions.transform("min")) | chosen["fraction"].eq(fractions.transform("max"))
        ]
        names = [
            f"{measure} at {at:g}" if at else measure for measure, at in zip(ends["measure"], ends["at"], strict=True)
        ]
        return self._by_method(ends.assign(measure=names), ["dataset", "measure", "fraction"])

    def _by_method(self, frame: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
        spreads = ["" if pd.isna(std) else f" ± {std:.2f}" for std in frame["std"]]
        cells = frame.assign(cell=[f"{mean:.2f}{spread}" for mean, spread in zip(frame["mean"], spreads, strict=True)])
        table = cells.pivot_table("cell", keys, "method", aggfunc="first", sort=False)
        order = pd.MultiIndex.from_frame(frame[keys].drop_duplicates())
        return table.reindex(order, columns=self.methods).fillna("failed").reset_index()


def _headline(summary: pd.DataFrame, fractions: list[float]) -> pd.DataFrame:
    """The few figures that sum up each set's random samples."""
    wanted = [(quantity, measure, at, fractions[place]) for quantity, (measure, at, place) in HEADLINE.items()]
    random = summary[summary["sampling"] == "random"]
    found = pd.DataFrame(wanted, columns=["quantity", "measure", "at", "fraction"]).astype({"at": float}).merge(random)
    found = found.sort_values("dataset", key=_as_they_come, kind="stable")
    return found[["dataset", "quantity", "method", "mean", "std"]]


def _claims(runs: pd.DataFrame) -> pd.DataFrame:
    """The quantities that the study's claims are about."""
    records = []
    for (dataset, method), of_method in runs.groupby(["dataset", "method"], sort=False):
        per_run = pd.DataFrame([_quantities(one) for _, one in of_method.groupby(["sampling", "seed"])])
        records += [(name, dataset, method, values.mean(), values.std()) for name, values in per_run.items()]
        records.append(("share of points where sampling matters", dataset, method, _sampling_effect(of_method), np.nan))
    claims = pd.DataFrame(records, columns=["quantity", "dataset", "method", "mean", "std"])
    return claims.sort_values("quantity", key=_as_they_come, kind="stable")


def _as_they_come(column: pd.Series) -> pd.Series:
    """A sort key that groups equal names in the order of their first appearance, and leaves numbers as they are."""
    return column if column.dtype.kind == "f" else pd.Series(pd.factorize(column)[0])


def _quantities(one: pd.DataFrame) -> dict[str, float]:
    """Of one seed's maps. A change is from the first fraction to the last."""
    table = one.pivot(index="fraction", columns=["measure", "at"], values="value")
    first, last = table.iloc[0], table.iloc[-1]
    change = last - first
    small, large = (stats.linregress(*(row[name].dropna() for name in ("kn", "fn"))) for row in (first, last))
    lda = table.get(("lda", 0), pd.Series(np.nan, table.index))
    full, unaligned, previous = (table[name, 0].dropna() for name in ("apd_full", "apd_full_unaligned", "apd_previous"))
    return {
        "change of ε-precision, ε = 0.01": change["epsilon", 1e-2],
        "rows with no map neighbour, ε = 0.01, last fraction": last["no_neighbour", 1e-2],
        "change of ε-precision, ε = 1e-6": change["epsilon", 1e-6],
        "change of KN precision, k = 10": change["kn", 10],
        "change of FN precision, k = 10": change["fn", 10],
        "correlation of FN with KN over k, last fraction": large.rvalue,
        "slope of FN on KN, first fraction": small.slope,
        "slope of FN on KN, last fraction": large.slope,
        "LDA score, last over first": lda.iloc[-1] / lda.iloc[0],
        "LDA score, relative spread over fractions": lda.std() / lda.mean(),
        f"LDA score, relative spread from {LATE}": lda.loc[LATE:].std() / lda.loc[LATE:].mean(),
        "distance to the full map, first fraction": full.iloc[0],
        "distance to the full map, last but one": full.iloc[-1],
        "unaligned distance to the full map, first fraction": unaligned.iloc[0],
        "unaligned distance to the full map, last but one": unaligned.iloc[-1],
        "distance to the previous map, first step": previous.iloc[0],
        "distance to the previous map, last step": previous.iloc[-1],
        "distance between two seeds' full maps": last.get(("apd_seeds", 0), np.nan),
    }


def _sampling_effect(runs: pd.DataFrame) -> float:
    """The share of the main curves' points where the samplings differ in a paired t-test at 5%: 0.05 by chance."""
    chosen = runs[(runs["fraction"] < 1) & runs.set_index(["measure", "at"]).index.isin(SHOWN)]
    values = chosen.pivot(index=["measure", "fraction"], columns=["sampling", "seed"], values="value").dropna()
    if runs["sampling"].nunique() < 2 or runs["seed"].nunique() < 2:
        return np.nan
    return float((stats.ttest_rel(values["random"], values["stratified"], axis=1).pvalue < 0.05).mean())
