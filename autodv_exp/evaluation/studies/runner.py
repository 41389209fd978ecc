"""Reads a study's YAML, runs its parts, and writes its page."""

import pkgutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml

from autodv_exp.evaluation.studies.study import Run, Study, write_text
from autodv_exp.runner.config import EXPERIMENTS, PROFILES

KEYS = {"title", "base", "class_path", "init_args", "local", "profiles", "parts"}


class Part(NamedTuple):
    name: str
    title: str
    study: Study


def known() -> dict[str, Path]:
    """The studies that come with the package, in the paper's order: table2 before table10."""
    folder = EXPERIMENTS / "studies"
    paths = sorted(folder.glob("*.yaml"), key=lambda path: (path.stem.rstrip("0123456789"), len(path.stem), path.stem))
    return {path.stem: path for path in paths}


def find(name: str) -> Path:
    if name in known():
        return known()[name]
    if Path(name).is_file():
        return Path(name)
    raise ValueError(f"There is no study or file {name!r}. The studies are: {', '.join(known())}.")


def read(path: Path) -> dict[str, Any]:
    try:
        return _checked(yaml.safe_load(path.read_text(encoding="utf-8")), path)
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {error}") from error


def _checked(spec: Any, path: Path) -> dict[str, Any]:
    if not isinstance(spec, dict):
        raise ValueError(f"{path}: a study, and each of its parts, is a mapping with the keys {sorted(KEYS)}.")
    for kind, given, allowed in (("key", spec, KEYS), ("profile", spec.get("profiles", {}), PROFILES)):
        for unknown in set(given) - set(allowed):
            raise ValueError(f"{path}: unknown {kind} {unknown!r}. Choose from: {', '.join(sorted(allowed))}.")
    return spec


def _layers(spec: dict[str, Any], profile: str, local: bool, seen: tuple[Path, ...]) -> Iterator[dict[str, Any]]:
    """The settings of a study in the order in which they replace one another."""
    if "base" in spec:
        base = find(spec["base"])
        if base in seen:
            raise ValueError(f"{base} is its own base.")
        yield from _layers(read(base), profile, local, (*seen, base))
    yield {key: spec[key] for key in ["class_path"] if key in spec}
    yield spec.get("init_args", {})
    yield spec.get("local", {}) if local else {}
    yield spec.get("profiles", {}).get(profile, {})


def load(path: Path, profile: str, local: bool) -> list[Part]:
    """The parts of a study, with their settings checked. A study without `parts` is one part."""
    spec, parts = read(path), []
    for suffix, part in (spec.get("parts") or {"": {}}).items():
        layers = [layer for one in (spec, _checked(part, path)) for layer in _layers(one, profile, local, ())]
        settings = {key: value for layer in layers for key, value in layer.items()}
        try:
            study = pkgutil.resolve_name(
                settings.pop("class_path", "autodv_exp.evaluation.studies.comparison.Comparison")
            )(**settings)
        except (TypeError, ValueError, AttributeError) as error:
            raise ValueError(f"{path}: {error}") from error
        parts.append(Part("_".join(filter(None, [path.stem, suffix])), part.get("title", ""), study))
    return parts


def execute(path: Path, parts: list[Part], profile: str, data: Path | None, folder: Path, online: bool) -> list[Run]:
    """Runs the parts, then writes NAME.md with all their results, and NAME.csv with all their main tables."""
    runs, page = [], [f"# {read(path).get('title', path.stem)}", f"Profile: {profile}."]
    if profile == "smoke":
        page[-1] += " It only shows that the study runs: its figures mean nothing."
    for part in parts:
        run = Run(part.name, profile, data, folder, online, group=path.stem)
        with run.attempt(part.name):
            part.study.run(run)
        run.write_latex()
        runs.append(run)
        page += [f"## {part.title or part.name}", run.markdown()] if part.name != path.stem else [run.markdown()]
    write_text(folder / f"{path.stem}.md", "\n\n".join(page) + "\n")
    tables = [run.tables[run.name].assign(part=run.name) for run in runs if run.name in run.tables]
    if tables and parts[0].name != path.stem:
        write_text(folder / f"{path.stem}.csv", pd.concat(tables).set_index("part").to_csv(float_format="%.6g"))
    return runs
