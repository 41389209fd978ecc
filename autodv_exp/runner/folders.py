"""Which folder a run lives in: the one that holds a run of equal settings and data, or else a new one."""

from collections.abc import Callable
from functools import cache
from glob import escape
from pathlib import Path

import yaml

from autodv_exp._utils.storage import digest, write_text
from autodv_exp.runner.config import Config, merged
from autodv_exp.runner.migration import migrated
from autodv_exp.runner.settings import completed

SETTINGS, DATA = "config.yaml", "data.digest"
# Settings that leave the trained weights as they are, and so do not tell runs apart.
INCIDENTAL = {
    "data": ("test", "jobs", "scheduler", "workers"),
    "trainer": ("default_root_dir", "logger", "log_every_n_steps", "enable_progress_bar", "enable_model_summary"),
}


def find(name: str, settings: Config, fingerprint: Callable[[], str | None]) -> Path:
    """The run's folder, NAME-DIGEST. `fingerprint` reads the data, and is called only if a folder has recorded one.

    A folder is known by the settings in it, not by its digest, which changes whenever a class moves or gains a setting.
    """
    root, key = Path(settings["trainer"]["default_root_dir"]), _key(settings)
    new = root / f"{name}-{key[:8]}"
    experiment = name.rpartition("-")[0]  # of any profile, as settings may move from one to another
    for folder in sorted(root.glob(f"{escape(experiment)}-*"), key=lambda folder: (folder != new, folder)):
        if (folder / SETTINGS).exists() and _stored_key((folder / SETTINGS).read_bytes()) == key:
            if not (folder / DATA).exists() or (folder / DATA).read_text(encoding="utf-8") == fingerprint():
                return folder
            new = root / f"{name}-{digest([key, fingerprint()])[:8]}"
    return new


def record_settings(folder: Path, settings: Config) -> None:
    write_text(folder / SETTINGS, yaml.safe_dump(settings, sort_keys=False))


def record_data(folder: Path, fingerprint: str | None) -> None:
    if fingerprint and not (folder / DATA).exists():
        write_text(folder / DATA, fingerprint)


def _key(settings: Config) -> str:
    shaping = merged({}, settings)
    for section, keys in INCIDENTAL.items():
        shaping[section] = {key: value for key, value in shaping[section].items() if key not in keys}
    return digest(shaping)


@cache
def _stored_key(text: bytes) -> str | None:
    """None for a run that cannot be this one, such as one whose classes are gone."""
    try:
        return _key(completed(migrated(dict(yaml.safe_load(text)))))
    except (ValueError, TypeError, yaml.YAMLError):
        return None
