"""Methods side by side on the same cases: most of the paper's tables, ablations and galleries."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from autodv_exp.evaluation.studies import charts, scores
from autodv_exp.evaluation.studies.baselines import Training
from autodv_exp.evaluation.studies.cases import Setup, StudyCase, from_zoo, subsets
from autodv_exp.evaluation.studies.errors import differences, standard_errors
from autodv_exp.evaluation.studies.methods import PAPER, REFERENCE, SEARCHED, Column, Mapper
from autodv_exp.evaluation.studies.shipped import SEEN_MARK, SHIPPED, describe_shipped, seen_by_shipped
from autodv_exp.evaluation.studies.study import Run, Study
from autodv_exp.runner.config import merged
from autodv_exp.runner.devices import train_side_by_side
from zoo.plan import Plan

FACTS = ["case", "dataset", "rows", "classes"]
RECORD = [*FACTS, "method", "metric", "value", "seed"]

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
        headline: The measures that the table with standard errors shows; by default all.
        gallery: How many of each title's cases are drawn.
        baselines: Changes to `baselines.Training`.
        projection: The width that rows are randomly projected to for the baselines, if the sets differ in it.
        published: The paper's figures, by measure and method.
        seeds: Each network is trained from each of these, and the standard errors count their spread.
    """

    experiment: str = "image.yaml"
    overrides: dict[str, Any] = field(default_factory=dict)
    methods: list[str | dict[str, Any]] = field(default_factory=list)
    cases: dict[str, dict[str, Any]] = field(default_factory=lambda: {"test": {"split": "test"}})
    rows: int | None = None
    measures: list[str] = field(default_factory=lambda: ["nmi", "sc"])
    headline: list[str] | None = None
    gallery: int = 0
    baselines: dict[str, Any] = field(default_factory=dict)
    projection: int | None = None
    published: dict[str, dict[str, str | float]] = field(default_factory=dict)
    seeds: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        scores.check(self.measures)
        if not set(self.headline or ()) <= set(self.measures):
            raise ValueError(f"The headline {self.headline} is not among the measures {self.measures}.")
        self.training = Training(**self.baselines, projection=self.projection)
        self.columns = [self._column(**({"method": one} if isinstance(one, str) else one)) for one in self.entries()]
        if not self.names or len(set(self.names)) < len(self.names):
            raise ValueError("methods must list at least one method, each under a name of its own.")
        if not all(isinstance(seed, int) and self.seeds.count(seed) == 1 for seed in self.seeds):
            raise ValueError(f"seeds must list different whole numbers, not {self.seeds}.")
        self.teachers = [SEARCHED[column.method] for column in self.columns if column.method in SEARCHED]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def seeded(self) -> list[Column]:
        return [seeded for column in self.columns for seeded in column.seeded(self.seeds)]

    def keep_only(self, methods: Sequence[str]) -> None:
        for unknown in sorted(set(methods) - set(self.names)):
            raise ValueError(f"The study has no method {unknown!r}. Choose from: {', '.join(self.names)}.")
        self.columns = [column for column in self.columns if column.name in methods]

    def entries(self) -> list[str | dict[str, Any]]:
        return self.methods

    def plan(self, run: Run, plan: Plan) -> None:
        for column in self.seeded:
            column.plan(run, plan)
        for spec in self.cases.values():
            self._plan_cases(run, plan, **spec)

    def run(self, run: Run) -> None:
        mappers = self._prepare(run)
        scored, strips = {title: pd.DataFrame(columns=RECORD) for title in self.cases}, []
        for title, spec in self.cases.items():
            with run.attempt(f"The {title} cases"):
                scored[title], drawn = self._score(run, title, self._cases(run, **spec), dict(mappers))
                strips += drawn

        records = pd.concat(scored, names=["cases"]).reset_index("cases")
        summary = pd.concat({title: self._summarise(found) for title, found in scored.items()}, names=["cases"])
        summary = summary.reset_index("cases")
        shipped = [column.name for column in self.columns if column.method == SHIPPED]
        seen = seen_by_shipped(records["dataset"]) if shipped else []
        marks = {
            (title, name): SEEN_MARK for title in records["cases"][records["dataset"].isin(seen)] for name in shipped
        }
        shown = charts.side_by_side(summary, self.names, self.published, marks)
        run.table(summary if len(self.cases) > 1 else summary.drop(columns="cases"), shown=shown)
        errors = standard_errors(records)
        headline = errors[errors["metric"].isin(self.headline or self.measures)]
        run.table(errors, "errors", charts.with_errors(headline, self.published, marks))
        run.records(records, "cases")
        run.records(differences(records), "differences")
        run.note("Figures are in percent: the mean ± the standard deviation over the cases, then its standard error.")
        if len(self.seeds) > 1:
            run.note(f"Each network is trained from the seeds {self.seeds}, whose spread counts in both.")
        for line in describe_shipped(seen) if shipped else ():
            run.note(line)
        run.figure(charts.chart(summary, self.names))
        if strips:
            run.figure(charts.gallery(strips, self.names), "gallery")

    def _prepare(self, run: Run) -> dict[str, dict[int, Mapper]]:
        """Each method that could be made ready, from each of its seeds."""
        if run.side_by_side:
            with suppress(Exception):  # the loop below takes up what is unfinished, and reports its fault
                experiments = [column.experiment(run) for column in self.seeded if column.method in PAPER]
                train_side_by_side(experiments, run.side_by_side, run.group, run.tags)
        mappers = {}
        for column in self.columns:
            log.info("%s: %s", run.name, column.name)
            with run.attempt(column.name):
                mappers[column.name] = {
                    one.seed(run): one.prepare(run, self.training) for one in column.seeded(self.seeds)
                }
        return mappers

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
        return subsets(run, self._setup(experiment, **{"overrides": None, **entry}), split, self.teachers)

    def _plan_cases(
        self, run: Run, plan: Plan, split: str | None = None, experiment: str | None = None, **entry: Any
    ) -> None:
        if split is None:
            plan.add(most_rows=self.rows, **entry)
            return
        for teacher in self.teachers or [""]:
            self._setup(experiment, entry.get("overrides")).plan(run, plan, teacher, split)

    def _score(
        self, run: Run, title: str, cases: Iterator[StudyCase], mappers: dict[str, dict[int, Mapper]]
    ) -> tuple[pd.DataFrame, list[charts.Strip]]:
        """A method that fails on one case is left out altogether, as a mean over the rest would flatter it."""
        records, strips, facts = [], [], []
        for number, case in enumerate(tqdm(cases, f"{run.name}: {title}", unit=" cases", leave=False, disable=None)):
            fact, maps = (number, case.dataset, len(case.X), case.n_classes), {}
            for column in (column for column in self.columns if column.name in mappers):
                with run.attempt(f"{column.name} on {title}"):
                    drawn = {seed: mapper(case) for seed, mapper in mappers[column.name].items()}
                    for seed, Z in drawn.items():
                        found = scores.score(case, Z, self.measures, case.taught.get(REFERENCE.get(column.method, "-")))
                        records += [(*fact, column.name, metric, value, seed) for metric, value in found.items()]
                    maps[column.name] = next(iter(drawn.values()))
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

    def describe(self) -> str:
        return f"with `{'`, `'.join([self.factor, *self.in_step])}` varied"

    def run(self, run: Run) -> None:
        run.tags.append(self.factor)
        run.note(f"{self.method} on {self.experiment}, {self.describe()}.")
        super().run(run)
        if self.curve:
            errors = run.tables[f"{run.name}_errors"]
            arms = errors[errors["method"].isin(list(map(str, self.values))) & (errors["metric"] == self.curve)]
            run.figure(charts.curve(arms, self.axis or self.factor, f"{self.curve} of {self.method} (%)"), "curve")


@dataclass(kw_only=True)
class Cumulative(Sweep):
    """An ablation whose changes add up. `values` maps titles to overrides, and each run also has all earlier ones.

    `start` is the profile that the changes are made to; by default the study's.
    """

    values: dict[str, Any]
    factor: str = "cumulative"
    start: str | None = None

    def entries(self) -> list[str | dict[str, Any]]:
        if not (isinstance(self.values, dict) and all(isinstance(change, dict) for change in self.values.values())):
            raise ValueError("values must map each step's title to its overrides.")
        _, *changes = accumulate([{}, *self.values.values()], merged)
        arms = [
            {"name": str(name), "method": self.method, "overrides": overrides, "profile": self.start}
            for name, overrides in zip(self.values, changes, strict=True)
        ]
        return [*arms, *self.methods]

    def describe(self) -> str:
        return "each row with its own change and all those above it" + f", made to {self.start}" * bool(self.start)
