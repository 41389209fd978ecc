"""Weights & Biases, offline unless asked."""

import os

from lightning.pytorch.loggers import WandbLogger


class Wandb(WandbLogger):
    """Logs into the run's folder, with no account or prompt. `wandb sync` uploads such a run later.

    Args:
        online: Whether to send the run to the W&B account that is logged in.
        project: The W&B project.
        group: Runs of a group are shown together.
        tags: The run's tags.
        name: The run's name; by default its folder's.
        save_dir: By default the run's folder.
    """

    def __init__(
        self,
        online: bool = False,
        project: str = "autodv",
        group: str | None = None,
        tags: list[str] | None = None,
        name: str | None = None,
        save_dir: str = ".",
    ) -> None:
        if not online:
            os.environ.setdefault("WANDB_ERROR_REPORTING", "false")  # else even an offline run reports to a server
        settings = {"console": "off", "silent": not online}
        mode = "online" if online else "offline"
        super().__init__(name, save_dir, project=project, group=group, tags=tags, mode=mode, settings=settings)
