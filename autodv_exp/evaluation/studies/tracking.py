"""Studies in Weights & Biases: their tables and pictures, and a dashboard for each ablation."""

from collections.abc import Iterator
from typing import Any

import wandb

from autodv_exp._utils.storage import digest
from autodv_exp.evaluation.studies import runner
from autodv_exp.evaluation.studies.comparison import Sweep
from autodv_exp.evaluation.studies.study import Run
from autodv_exp.runner.logging import Wandb

PROJECT = "autodv"
CURVES = ("train/loss_epoch", "validation/nmi")
MAP = "validation/map_0"


def log_study(name: str, runs: list[Run]) -> None:
    """One W&B run with the results of all parts, in the group of the study's training runs."""
    first = runs[0]
    tags = sorted({first.profile, *(tag for run in runs for tag in run.tags)})
    logger = Wandb(first.online, PROJECT, name, tags, f"{name}-{first.profile}", str(first.folder.resolve()))
    try:
        for run in runs:
            for title, frame in run.tables.items():
                logger.log_table(f"tables/{title}", dataframe=frame.astype(object).where(frame.notna(), None))
            for title, path in run.figures.items():
                logger.log_image(f"pictures/{title}", [str(path)])
    finally:
        wandb.finish()


def dashboards(entity: str) -> list[Any]:
    """A workspace for each ablation, on the runs of its study that are tagged with its factor."""
    import wandb_workspaces.reports.v2 as panels
    import wandb_workspaces.workspaces as ws

    workspaces = []
    for study, path in runner.known().items():
        for part in runner.load(path, "paper", local=False):
            if not isinstance(part.study, Sweep):
                continue
            results: list[Any] = [
                panels.WeavePanelSummaryTable(table_name=f"tables/{part.name}"),
                panels.MediaBrowser(media_keys=[f"pictures/{part.name}", MAP]),
            ]
            sections = [
                ws.Section(name="Results", panels=results, is_open=True),
                ws.Section(name="Training", panels=[panels.LinePlot(x="epoch", y=[y]) for y in CURVES], is_open=True),
            ]
            runs = ws.RunsetSettings(filters=ws.And(ws.Metric("Group") == study, ws.Tags().isin([part.study.factor])))
            name = f"{part.name}: {part.study.factor}"
            workspaces.append(ws.Workspace(entity, PROJECT, name=name, sections=sections, runset_settings=runs))
    return workspaces


def publish_dashboards(entity: str | None) -> Iterator[str]:
    """Saves the dashboards to the account that is logged in, each over its earlier self, and gives their addresses."""
    try:
        for workspace in dashboards(entity or wandb.Api().default_entity or ""):
            _take_over_view(workspace)
            yield workspace.save().url
    except Exception as error:  # W&B's transports share no class of error
        cause = str(error).strip().rstrip(".") or type(error).__name__
        raise ValueError(
            f"The dashboards could not be saved to W&B: {cause}. Run `wandb login`, or `make report` for a local page."
        ) from error


def _take_over_view(workspace: Any) -> None:
    """W&B names a new view at random. A name that follows from the title lets the next run find the view."""
    workspace._internal_name = f"nw-{digest(workspace.name)[:11]}-v"
    try:
        workspace._internal_id = workspace.from_url(workspace.url)._internal_id
    except ValueError as error:
        if "not found" not in str(error):
            raise
