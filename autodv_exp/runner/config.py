"""Reads the YAML of an experiment or a study, and layers its base, its profile and overrides."""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

PROFILES = ("paper", "cpu", "exact", "quick", "smoke")
LIKE_CPU = ("exact", "quick")  # where a file has no keys for these, it gives those for cpu
_PACKAGE = Path(__file__).parents[1]
EXPERIMENTS = next(folder for root in (_PACKAGE, _PACKAGE.parent) if (folder := root / "experiments").is_dir())
Config = dict[str, Any]
Finder = Callable[[str, Path], Path]
"""From the name of a base, and the folder of the file that names it, to its path."""


def find(name: str | Path, beside: Path = Path()) -> Path:
    """The file of that path, or else the built-in experiment of that name."""
    for path in (beside / name, EXPERIMENTS / name, EXPERIMENTS.parent / name):
        if path.is_file():
            return path.resolve()
    built_in = ", ".join(sorted(path.name for path in EXPERIMENTS.glob("*.yaml")))
    raise FileNotFoundError(f"There is no experiment file {name}. The built-in ones: {built_in}.")


def layered(path: Path, profile: str, local: bool) -> Config:
    """The settings of an experiment's file at a profile."""
    return reduce(merged, layers(read(path), path, profile, local), {})


def layers(
    content: Config, path: Path, profile: str, local: bool, find: Finder = find, within: tuple[Path, ...] = ()
) -> Iterator[Config]:
    """The layers of a file's base, then its own keys, those for a local data folder, and those for the profile."""
    if profile not in PROFILES:
        raise ValueError(f"There is no profile {profile!r}. The profiles: {', '.join(PROFILES)}.")
    if path in within:
        raise ValueError(f"{path} is its own base.")
    own = dict(content)
    base, profiles, for_local = own.pop("base", None), own.pop("profiles", None) or {}, own.pop("local", None)
    if not isinstance(profiles, dict) or not profiles.keys() <= set(PROFILES):
        raise ValueError(f"{path}: `profiles` must map some of {', '.join(PROFILES)} to settings, not {profiles}.")
    if base:
        base = find(str(base), path.parent)
        yield from layers(read(base), base, profile, local, find, (*within, path))
    overlay = profiles.get(profile, profiles.get("cpu") if profile in LIKE_CPU else None)
    if isinstance(overlay, str):
        overlay = read(find(overlay, path.parent))
    for layer in (own, for_local if local else None, overlay):
        if not isinstance(layer, dict | None):
            raise ValueError(f"{path}: {layer!r} stands where a mapping of settings belongs.")
        yield layer or {}


def merged(config: Config, layer: Mapping[str, Any]) -> Config:
    """`config` with the layer's values. A key may be dotted, and with a + at its end it adds to a list.

    A new class_path drops the old one's arguments.
    """
    replaces = layer.get("class_path", config.get("class_path")) != config.get("class_path")
    result = {} if replaces else dict(config)
    for dotted, value in layer.items():
        key, _, rest = str(dotted).partition(".")
        value = {rest: value} if rest else value
        if key.endswith("+") and not rest:
            result[key[:-1]] = [*as_list(result.get(key[:-1])), *as_list(value)]
        elif key == "init_args" and isinstance(value, Mapping):
            result = merged(result, value)
        elif isinstance(value, Mapping):
            result[key] = merged(as_mapping(result.get(key)), value)
        else:
            result[key] = value
    return result


def as_mapping(value: Any) -> Config:
    """A setting that is to take arguments. A name alone is that of a class."""
    return value if isinstance(value, dict) else {"class_path": value} if isinstance(value, str) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def with_init_args(value: Any) -> Any:
    """The config in Lightning's form, where the keys beside a class_path stand under init_args."""
    if isinstance(value, list | tuple):
        return [with_init_args(item) for item in value]
    if not isinstance(value, dict):
        return value
    items = {key: with_init_args(item) for key, item in merged({}, value).items()}
    return {"class_path": items.pop("class_path"), "init_args": items} if "class_path" in items else items


def read(path: Path) -> Config:
    try:
        with path.open("rb") as stream:
            content = yaml.safe_load(stream)
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise ValueError(f"{path} must hold a mapping of settings, such as `base: image.yaml`.")
    return content
