"""Figure 1: how the NMI of t-SNE and UMAP depends on their one setting."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from autodv_exp import peers
from autodv_exp.evaluation.cache import cached
from autodv_exp.evaluation.studies.cases import Setup, StudyCase, subsets
from autodv_exp.evaluation.studies.study import Run, Study
from autodv_exp.metrics.clustering import nmi
from autodv_exp.paper.teachers import Teacher
from zoo.plan import Plan

TEACHERS = {
    "t-SNE": (Teacher("tsne", trials=0), "perplexity", peers.PERPLEXITY),
    "UMAP": (Teacher("umap", trials=0), "n_neighbors", peers.N_NEIGHBORS),
}


@dataclass(kw_only=True)
class Sensitivity(Study):
    """Maps the first `count` test subsets of each experiment at each of the `settings`, and at the default."""

    experiments: list[str]
    settings: list[int]
    count: int = 3
    overrides: dict[str, Any] = field(default_factory=dict)

    def plan(self, run: Run, plan: Plan) -> None:
        for experiment in self.experiments:
            self._setup(experiment).plan(run, plan, "pca", "test")

    def run(self, run: Run) -> None:
        rows = []
        for experiment in self.experiments:
            with run.attempt(experiment):
                for case in subsets(run, self._setup(experiment), "test", ["pca"]):
                    run.note(f"{case.dataset}: {case.origin}.")
                    title = f"{case.dataset}, {len(case.X)} rows, {case.n_classes} classes"
                    rows += [(title, method, *point) for method in TEACHERS for point in self._curve(case, method)]
        curves = pd.DataFrame(rows, columns=["case", "method", "setting", "nmi"])
        lines = [
            self._line(case, method, one) for (case, method), one in curves.groupby(["case", "method"], sort=False)
        ]
        run.table(curves, shown=pd.DataFrame(lines))
        run.note("NMI in percent. A setting too large for a subset is cut to the largest that it allows.")
        run.figure(self._chart(curves))

    def _setup(self, experiment: str) -> Setup:
        return Setup(experiment, {"data.teacher.min_nmi": 0, "data.test.count": self.count, **self.overrides})

    def _curve(self, case: StudyCase, method: str) -> list[tuple[int, float]]:
        def measure(teacher: Teacher) -> dict[str, float]:
            return {"nmi": 100 * nmi(teacher.teach(case.X).Z, case.labels)}  # type: ignore[arg-type]

        base, _, default = TEACHERS[method]
        teachers = {setting: replace(base, setting=setting) for setting in sorted({*self.settings, default})}
        return [
            (setting, float(cached({"nmi": teacher.recipe(), "of": case.key}, partial(measure, teacher))["nmi"]))
            for setting, teacher in teachers.items()
        ]

    def _line(self, case: str, method: str, curve: pd.DataFrame) -> dict[str, Any]:
        scores = curve.groupby("setting")["nmi"].mean().round(1)
        found = {"worst": scores.min(), "default": scores[TEACHERS[method][2]], "best": scores.max()}
        return {"case": case, "method": method, **found, "best setting": scores.idxmax()}

    def _chart(self, curves: pd.DataFrame) -> Figure:
        figure = Figure(figsize=(11, 3.8), layout="constrained")
        for ax, (method, (_, setting, default)) in zip(
            figure.subplots(1, 2, sharey=True), TEACHERS.items(), strict=True
        ):
            for case, curve in curves[curves["method"] == method].groupby("case", sort=False):
                ax.plot(curve["setting"], curve["nmi"], marker=".", label=case)
            ax.axvline(default, color="0.6", linestyle=":", label="default")
            ax.set(title=method, xscale="log", xlabel=setting, ylabel="NMI (%)")
            ax.set_xticks(self.settings, map(str, self.settings))
            ax.minorticks_off()
        figure.legend(*ax.get_legend_handles_labels(), loc="outside right upper", fontsize=8)
        return figure
