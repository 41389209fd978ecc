"""Which folder a run lives in: the one that holds a run of equal settings and data, or else a new one."""

from collections.abc import Callable, Iterator
from functools import cache
from glob import escape
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from autodv_exp._utils.storage import digest, write_text
from autodv_exp.runner.config import Config, as_list, merged
from autodv_exp.runner.migration import migrated
from autodv_exp.runner.settings import completed

SETTINGS, DATA = "config.yaml", "data.digest"
# Settings that leave the trained weights as they are, and so do not tell runs apart.
INCIDENTAL = {
    "data": ("data", "test", "jobs", "scheduler", "workers"),
    "trainer": ("default_root_dir", "logger", "log_every_n_steps", "enable_progress_bar", "enable_model_summary"),
}
OWN_CALLBACKS = "autodv_exp.paper.callbacks."  # these only draw, or run whether they are listed or not


class StoredRun(NamedTuple):
    folder: Path
    data: str | None
    """The data folder that it was given."""
    differences: dict[str, tuple[Any, Any]]
    """For each dotted key that shapes the weights and differs, the run's value and the one that was asked for."""


def find(name: str, settings: Config, fingerprint: Callable[[], str | None]) -> Path:
    """The run's folder, NAME-DIGEST. `fingerprint` reads the data, and is called only if there is a run to tell apart.

    A folder is known by the settings in it, not by its digest, which changes whenever a class moves or gains a setting.
    Its data is known by the rows, wherever they lie now.
    """
    root, key = Path(settings["trainer"]["default_root_dir"]), digest(_shaping(settings))
    new, data = root / f"{name}-{key[:8]}", merged({}, settings)["data"].get("data")
    equal = [run for run in stored_runs(name, settings) if not run.differences]
    for run in sorted(equal, key=lambda run: run.folder != new):
        recorded = run.folder / DATA
        if recorded.read_text(encoding="utf-8") == fingerprint() if recorded.exists() else run.data == data:
            return run.folder
    return root / f"{name}-{digest([key, fingerprint() or data])[:8]}" if equal else new


def stored_runs(name: str, settings: Config) -> Iterator[StoredRun]:
    """The experiment's runs at any profile, as settings may move from one to another."""
    root, asked = Path(settings["trainer"]["default_root_dir"]), _shaping(settings)
    for path in sorted(root.glob(f"{escape(name.rpartition('-')[0])}-*/{SETTINGS}")):
        if stored := _stored_settings(path.read_bytes()):
            yield StoredRun(path.parent, stored["data"].get("data"), dict(_differences(_shaping(stored), asked)))


def record_settings(folder: Path, settings: Config) -> None:
    write_text(folder / SETTINGS, yaml.safe_dump(settings, sort_keys=False))


def record_data(folder: Path, fingerprint: str | None) -> None:
    if fingerprint and not (folder / DATA).exists():
        write_text(folder / DATA, fingerprint)


def _shaping(settings: Config) -> Config:
    shaping = merged({}, settings)
    for section, keys in INCIDENTAL.items():
        shaping[section] = {key: value for key, value in shaping[section].items() if key not in keys}
    listed = as_list(settings["trainer"]["callbacks"])
    shaping["trainer"]["callbacks"] = [one for one in listed if not one["class_path"].startswith(OWN_CALLBACKS)]
    return shaping


def _differences(stored: Any, asked: Any, key: str = "") -> Iterator[tuple[str, tuple[Any, Any]]]:
    if isinstance(stored, dict) and isinstance(asked, dict) and stored.get("class_path") == asked.get("class_path"):
        for name in stored | asked:
            yield from _differences(stored.get(name), asked.get(name), f"{key}.{name}".lstrip("."))
    elif digest(stored) != digest(asked):  # as stored, where 1 and 1.0 are one batch and all of them
        yield key, (stored, asked)


@cache
def _stored_settings(text: bytes) -> Config | None:
    """None for a run that cannot be this one, such as one whose classes are gone."""
    try:
        return merged({}, completed(migrated(dict(yaml.safe_load(text)))))
    except (ValueError, TypeError, KeyError, yaml.YAMLError):
        return None
