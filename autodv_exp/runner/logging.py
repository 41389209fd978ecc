"""Weights & Biases, offline unless asked. All sittings of an experiment, and its tests, are one run."""

import json
import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lightning.pytorch.loggers import WandbLogger

from autodv_exp._utils.storage import write_text
from autodv_exp._utils.tensor_files import check_format

LABELS, KIND, FORMAT = "wandb.json", "AutoDV run's W&B labels", 1
KEPT = ("id", "name", "project", "group", "tags")
FLUSH_SECONDS = 1.0  # what a killed offline run can lose; W&B's own interval is 15


class Wandb(WandbLogger):
    """Logs into the run's folder, with no account or prompt. `wandb sync` uploads such a run later.

    Args:
        online: Whether to send the run to the W&B account that is logged in.
        project: The W&B project; by default "autodv".
        group: Runs of a group are shown together.
        tags: The run's tags.
        name: The run's name; by default its folder's.
        save_dir: By default the run's folder.
        id: The W&B run to continue; by default the one that the run's folder records.
    """

    def __init__(
        self,
        online: bool = False,
        project: str | None = None,
        group: str | None = None,
        tags: list[str] | None = None,
        name: str | None = None,
        save_dir: str | None = None,
        id: str | None = None,
    ) -> None:
        if not online:
            os.environ.setdefault("WANDB_ERROR_REPORTING", "false")  # else even an offline run reports to a server
        settings = {"console": "off", "silent": not online, "x_transaction_log_flush_interval": FLUSH_SECONDS}
        options: dict[str, Any] = {"group": group, "tags": tags, "mode": "online" if online else "offline"}
        super().__init__(name, save_dir or ".", id=id, project=project or "autodv", settings=settings, **options)


def run_labels(folder: Path, group: str | None = None, tags: Sequence[str] = ()) -> dict[str, Any]:
    """Those of the folder's W&B run, or of a new one. Its id is random, so that a run trained anew is another run."""
    labels = {"id": secrets.token_hex(6), "name": folder.name, "group": group, "tags": [*tags]}
    if not (folder / LABELS).exists():
        return labels
    try:
        stored = dict(json.loads((folder / LABELS).read_bytes()))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{folder / LABELS} is damaged. Delete it, and the logs go on as a new W&B run.") from error
    check_format(folder / LABELS, stored, KIND, FORMAT)
    return labels | {key: stored[key] for key in KEPT if stored.get(key)}


def record_labels(folder: Path, labels: dict[str, Any]) -> None:
    kept = {key: labels[key] for key in KEPT if key in labels}
    write_text(folder / LABELS, json.dumps({"kind": KIND, "format_version": FORMAT, **kept}))
