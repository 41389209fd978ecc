"""Methods side by side on the same cases: most of the paper's tables, ablations and galleries."""

import itertools
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from autodv_exp.evaluation.studies import charts, scores
from autodv_exp.evaluation.studies.baselines import Training
from autodv_exp.evaluation.studies.cases import Setup, StudyCase, from_zoo, subsets
from autodv_exp.evaluation.studies.methods import REFERENCE, SEARCHED, Column, Mapper
from autodv_exp.evaluation.studies.shipped import SEEN_MARK, SHIPPED, describe_shipped, seen_by_shipped
from autodv_exp.evaluation.studies.study import Run, Study
from zoo.plan import Plan

FACTS = ["case", "dataset", "rows", "classes"]
RECORD = [*FACTS, "method", "metric", "value"]

log = logging.getLogger(__name__)


@dataclass(kw_only=True)
class Comparison(Study):
    """Scores each method on each set of cases, and writes a table, a chart and, if asked, a gallery.

    Args:
        experiment: The YAML that the methods learn from, and whose subsets are the cases.
        overrides: Changes to it.
        methods: Each a name, or a mapping with `name`, `method` and its own `experiment`, `overrides`, `profile` or
            `options`.
        cases: By title, either `split` with its own `experiment` if need be, or a zoo set's `name` and settings.
        rows: The most rows taken from a zoo set.
        gallery: How many of each title's cases are drawn.
        baselines: Changes to `baselines.Training`.
        projection: The width that rows are randomly projected to for the baselines, if the sets differ in it.
        published: The paper's figures, by measure and method.
    """

    experiment: str = "image.yaml"
    overrides: dict[str, Any] = field(default_factory=dict)
    methods: list[str | dict[str, Any]] = field(default_factory=list)
    cases: dict[str, dict[str, Any]] = field(default_factory=lambda: {"test": {"split": "test"}})
    rows: int | None = None
    measures: list[str] = field(default_factory=lambda: ["nmi", "sc"])
    gallery: int = 0
    baselines: dict[str, Any] = field(default_factory=dict)
    projection: int | None = None
    published: dict[str, dict[str, str | float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        scores.check(self.measures)
        self.training = Training(**self.baselines, projection=self.projection)
        self.columns = [self._column(**({"method": one} if isinstance(one, str) else one)) for one in self.entries()]
        self.names = [column.name for column in self.columns]
        if not self.names or len(set(self.names)) < len(self.names):
            raise ValueError("methods must list at least one method, each under a name of its own.")

    def entries(self) -> list[str | dict[str, Any]]:
        return self.methods

    def plan(self, run: Run, plan: Plan) -> None:
        for column in self.columns:
            column.plan(run, plan)
        for spec in self.cases.values():
            self._plan_cases(run, plan, **spec)

    def run(self, run: Run) -> None:
        mappers = {}
        for column in self.columns:
            log.info("%s: %s", run.name, column.name)
            with run.attempt(column.name):
                mappers[column.name] = column.prepare(run, self.training)

        scored, strips = {title: pd.DataFrame(columns=RECORD) for title in self.cases}, []
        for title, spec in self.cases.items():
            with run.attempt(f"The {title} cases"):
                scored[title], drawn = self._score(run, title, self._cases(run, **spec), dict(mappers))
                strips += drawn

        records = pd.concat(scored, names=["cases"]).reset_index("cases")
        summary = pd.concat({title: self._summarise(found) for title, found in scored.items()}, names=["cases"])
        summary = summary.reset_index("cases")
        seen = seen_by_shipped(records["dataset"]) if SHIPPED in self.names else []
        marks = {(title, SHIPPED): SEEN_MARK for title in records["cases"][records["dataset"].isin(seen)]}
        shown = charts.side_by_side(summary, self.names, self.published, marks)
        run.table(summary if len(self.cases) > 1 else summary.drop(columns="cases"), shown=shown)
        run.table(errors := standard_errors(records), "errors", charts.with_errors(errors, self.published, marks))
        run.records(records, "cases")
        run.records(differences(records), "differences")
        run.note("Figures are in percent: the mean ± the standard deviation over the cases, then its standard error.")
        for line in describe_shipped(seen) if SHIPPED in self.names else ():
            run.note(line)
        run.figure(charts.chart(summary, self.names))
        if strips:
            run.figure(charts.gallery(strips, self.names), "gallery")

    def _setup(self, experiment: str | None, overrides: dict[str, Any] | None, profile: str | None = None) -> Setup:
        return Setup(experiment or self.experiment, {**self.overrides, **(overrides or {})}, profile)

    def _column(
        self,
        method: str,
        name: str | None = None,
        experiment: str | None = None,
        overrides: dict[str, Any] | None = None,
        profile: str | None = None,
        options: dict[str, Any] | None = None,
    ) -> Column:
        return Column(name or method, method, self._setup(experiment, overrides, profile), options or {})

    def _cases(
        self, run: Run, split: str | None = None, experiment: str | None = None, **entry: Any
    ) -> Iterator[StudyCase]:
        if split is None:
            return from_zoo(run, self.rows, **entry)
        teachers = [SEARCHED[column.method] for column in self.columns if column.method in SEARCHED]
        return subsets(run, self._setup(experiment, **{"overrides": None, **entry}), split, teachers)

    def _plan_cases(
        self, run: Run, plan: Plan, split: str | None = None, experiment: str | None = None, **entry: Any
    ) -> None:
        if split is None:
            plan.add(most_rows=self.rows, **entry)
            return
        teachers = [SEARCHED[column.method] for column in self.columns if column.method in SEARCHED]
        for teacher in teachers or [""]:
            self._setup(experiment, entry.get("overrides")).plan(run, plan, teacher, split)

    def _score(
        self, run: Run, title: str, cases: Iterator[StudyCase], mappers: dict[str, Mapper]
    ) -> tuple[pd.DataFrame, list[charts.Strip]]:
        """A method that fails on one case is left out altogether, as a mean over the rest would flatter it."""
        records, strips, facts = [], [], []
        for number, case in enumerate(tqdm(cases, f"{run.name}: {title}", unit=" cases", leave=False, disable=None)):
            fact, maps = (number, case.dataset, len(case.X), case.n_classes), {}
            for column in (column for column in self.columns if column.name in mappers):
                with run.attempt(f"{column.name} on {title}"):
                    Z = mappers[column.name](case)
                    found = scores.score(case, Z, self.measures, case.taught.get(REFERENCE.get(column.method, "-")))
                    records += [(*fact, column.name, metric, value) for metric, value in found.items()]
                    maps[column.name] = Z
            mappers = {name: mappers[name] for name in maps}
            facts.append((*fact, case.origin))
            label = f"{title}: {len(case.X)} rows" + (f", {case.n_classes} classes" if case.n_classes > 1 else "")
            strips.append(charts.Strip(label, case.X[:, -1].copy() if case.labels is None else case.labels, maps))
        if not facts:
            raise ValueError("no subset passes the teachers' filter")
        about, scored = pd.DataFrame(facts, columns=[*FACTS, "origin"]), pd.DataFrame(records, columns=RECORD)
        run.note(f"{title}: {_describe(about)}")
        by_size = about.sort_values(["classes", "rows"]).index
        middles = [part[len(part) // 2] for part in np.array_split(by_size, max(self.gallery, 1)) if len(part)]
        return scored[scored["method"].isin(mappers)], [strips[i] for i in middles[: self.gallery]]

    def _summarise(self, scored: pd.DataFrame) -> pd.DataFrame:
        """Mean and spread. A method that failed has a row with neither; a measure that does not apply has no row."""
        found = {key: values.astype(float) for key, values in scored.groupby(["method", "metric"])["value"]}
        failed = set(self.names) - set(scored["method"])
        rows = [
            (method, metric, *found.get((method, metric), pd.Series(dtype=float)).agg(["mean", "std"]))
            for metric in self.measures
            for method in self.names
            if method in failed or (method, metric) in found
        ]
        return pd.DataFrame(rows, columns=["method", "metric", "mean", "std"])


def standard_errors(records: pd.DataFrame) -> pd.DataFrame:
    values = records.astype({"value": float}).groupby(["cases", "method", "metric"], sort=False)["value"]
    return values.agg(mean="mean", standard_error="sem", count="count").reset_index()


def differences(records: pd.DataFrame) -> pd.DataFrame:
    """Each method less each later one, case by case. Cases differ far more than methods, so the spreads mislead."""
    rows = []
    for (cases, metric), found in records.groupby(["cases", "metric"], sort=False):
        values = found.pivot(index="case", columns="method", values="value").astype(float)
        for method, other in itertools.combinations(found["method"].unique(), 2):
            rows.append((cases, metric, method, other, *(values[method] - values[other]).agg(["mean", "sem"])))
    return pd.DataFrame(rows, columns=["cases", "metric", "method", "other", "mean", "standard_error"])


def _describe(about: pd.DataFrame) -> str:
    rows, classes = ("-".join(map(str, sorted({about[n].min(), about[n].max()}))) for n in ("rows", "classes"))
    origins = dict.fromkeys(re.sub(r", seed=\d+", "", origin) for origin in about["origin"])
    return f"{len(about)} case{'s' * (len(about) > 1)}, {rows} rows, {classes} classes, from {'; '.join(origins)}."


@dataclass(kw_only=True)
class Sweep(Comparison):
    """An ablation: `method` is trained once for each of the `values` of the experiment's key `factor`.

    `values` is a list, or a mapping from titles to values. The other `methods` follow them in the table.
    `in_step` maps further keys to lists, which hold their setting for each of the values. `curve` names a measure to
    draw against the values, and `axis` what those are.
    """

    method: str
    factor: str
    values: list[Any] | dict[str, Any]
    in_step: dict[str, list[Any]] = field(default_factory=dict)
    curve: str | None = None
    axis: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.curve not in (None, *self.measures):
            raise ValueError(f"The curve's measure {self.curve!r} is not among the measures {self.measures}.")

    def entries(self) -> list[str | dict[str, Any]]:
        values = self.values if isinstance(self.values, dict) else {value: value for value in self.values}
        varied = {self.factor: list(values.values()), **self.in_step}
        if any(len(settings) != len(values) for settings in varied.values()):
            raise ValueError(f"Each list in `in_step` needs one setting for each of the {len(values)} values.")
        arms = [
            {"name": str(name), "method": self.method, "overrides": {key: varied[key][i] for key in varied}}
            for i, name in enumerate(values)
        ]
        return [*arms, *self.methods]

    def run(self, run: Run) -> None:
        run.tags.append(self.factor)
        run.note(f"{self.method} on {self.experiment}, with `{'`, `'.join([self.factor, *self.in_step])}` varied.")
        super().run(run)
        if self.curve:
            errors = run.tables[f"{run.name}_errors"]
            arms = errors[errors["method"].isin(self.names[: len(self.values)]) & (errors["metric"] == self.curve)]
            run.figure(charts.curve(arms, self.axis or self.factor, f"{self.curve} of {self.method} (%)"), "curve")
