"""The plan of some studies, shown before they run."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from autodv_exp.evaluation.studies.runner import StudyPart
from autodv_exp.evaluation.studies.study import Run
from zoo.plan import Plan


def describe_studies(parts: Iterable[StudyPart], new_run: Callable[[str], Run]) -> str:
    """The plan as text, or "" if the work is short, as that of the smoke profile always is."""
    runs = [(part.study, new_run(part.name)) for part in parts]
    if runs[0][1].profile == "smoke":
        return ""
    plan = Plan(runs[0][1].data)
    for study, run in runs:
        with suppress(Exception):  # the run meets the same fault, reports it, and goes on with the rest
            study.plan(run, plan)
    return plan.describe()
