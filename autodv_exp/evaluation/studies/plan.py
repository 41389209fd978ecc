"""The plan of some studies, shown before they run."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from autodv_exp.evaluation.studies.runner import StudyPart
from autodv_exp.evaluation.studies.study import Run
from autodv_exp.runner.plan import describe
from zoo.plan import Plan


def describe_studies(parts: Iterable[StudyPart], profile: str, data: Path | None, online: bool = False) -> str:
    plan = Plan(data)
    for part in parts:
        with suppress(Exception):  # the run meets the same fault, reports it, and goes on with the rest
            part.study.plan(Run(part.name, profile, data, Path(), online), plan)
    return describe(plan, profile)
