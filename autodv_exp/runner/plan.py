"""Adds an experiment's work to the plan. A data module takes part by having a method `plan(plan, stage)`."""

from autodv_exp.runner.experiment import Experiment
from autodv_exp.runner.settings import build_datamodule
from zoo.plan import Plan


def add_data(plan: Plan, experiment: Experiment, stage: str | None) -> None:
    """The data of fit, validate, test or predict, or with None of them all."""
    if plan.is_new((repr(experiment.config["data"]), stage)):
        datamodule = build_datamodule(experiment.config)
        if hasattr(datamodule, "plan"):
            datamodule.plan(plan, stage)


def add_training(plan: Plan, experiment: Experiment) -> None:
    if not plan.is_new(experiment.folder):
        return
    if experiment.finished:
        plan.step("Networks that are trained already: {}")
    else:
        add_data(plan, experiment, "fit")
        plan.step("Networks to train, in a time that their progress bars will tell: {}")
