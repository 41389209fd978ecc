"""The plan of some studies, shown before they run."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from autodv_exp.evaluation.studies.runner import StudyPart
from autodv_exp.evaluation.studies.study import Run
from zoo.plan import Plan


def describe_studies(parts: Iterable[StudyPart], profile: str, data: Path | None, online: bool = False) -> str:
    """The plan as text, or "" if the work is short, as that of the smoke profile always is."""
    if profile == "smoke":
        return ""
    plan = Plan(data)
    for part in parts:
        with suppress(Exception):  # the run meets the same fault, reports it, and goes on with the rest
            part.study.plan(Run(part.name, profile, data, Path(), online), plan)
    return plan.describe()
