"""Adds a split's data sets, images and teacher's maps to the plan."""

from dataclasses import replace

from autodv_exp.paper.data.subsets import Split
from autodv_exp.paper.teachers import Teacher
from zoo.plan import Plan

SECONDS = {"tsne": 4e-6, "umap": 2e-6}
"""For each row and iteration of a trial, on one core of an AMD EPYC: the times of Table 1 in docs/results.md."""


def add_split(plan: Plan, split: Split) -> None:
    """Draws the subsets from dummies of the image sets, which tells the images that they use."""
    if not plan.is_new(repr(split)):
        return
    entries = [entry for entry in split.entries() if plan.load(**{k: v for k, v in entry.items() if k != "classes"})]
    if entries:  # beside other sets, they get their share of the subsets, and the count is only near the true one
        count = max(1, split.count * len(entries) // len(split.datasets))
        replace(split, datasets=list(entries), count=count).draw(plan.load)  # type: ignore[arg-type]


def add_maps(plan: Plan, split: Split, teacher: Teacher, subsets: range) -> None:
    """The teacher's maps of some of the split's subsets."""
    if teacher.method in SECONDS and subsets and plan.is_new(repr((split, teacher.recipe(), subsets))):
        iterations = teacher.tsne_iterations if teacher.method == "tsne" else teacher.umap_epochs
        rows = len(subsets) * (split.min_rows + split.max_rows) / 2
        seconds = SECONDS[teacher.method] * rows * iterations * max(teacher.trials, 1)
        plan.step("Teachers' maps of up to {:,} subsets, less those that are cached", len(subsets), seconds)
