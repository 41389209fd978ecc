"""How a run was started: its command, its seed and the commits that it ran at. Weights carry this, with no path."""

import json
import shlex
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from autodv_exp._utils.storage import write_text

FILE, FORMAT_VERSION = "origin.json", 1
CHECKOUT = Path(__file__).parents[2]


def record_origin(
    folder: Path, config: Path, profile: str, overrides: Mapping[str, Any], data: bool, seed: int
) -> None:
    """A run that is resumed at another commit lists both."""
    options = [f"--{key}={_without_folder(value)}" for key, value in overrides.items()]
    command = ["autodv", "fit", "--config", config.name, "--profile", profile, *["--data", "DIR"] * data, *options]
    commits = list(dict.fromkeys([*origin_of(folder).get("commits", ()), _commit()]))
    origin = {"command": shlex.join(command), "seed": seed, "commits": commits}
    write_text(folder / FILE, json.dumps({"format_version": FORMAT_VERSION, "origin": origin}))


def origin_of(folder: Path) -> dict[str, Any]:
    path = folder / FILE
    return json.loads(path.read_bytes())["origin"] if path.exists() else {}


def _without_folder(value: Any) -> str:
    return Path(value).name if isinstance(value, str | Path) else json.dumps(value, default=_without_folder)


def _commit() -> str:
    """Marked as dirty if the checkout has changes. Outside a checkout, the release."""
    command = ["git", f"--git-dir={CHECKOUT / '.git'}", "describe", "--always", "--dirty", "--exclude=*"]
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=True).stdout.strip()
    return version("autodv-exp")
