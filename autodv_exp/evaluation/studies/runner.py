"""Reads a study's YAML, runs its parts, and writes its page."""

import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from autodv_exp._utils.storage import write_text
from autodv_exp.evaluation.studies.study import Run, Study
from autodv_exp.runner.config import EXPERIMENTS, layers, read

KEYS = {"title", "base", "class_path", "init_args", "local", "profiles", "parts"}
COMPARISON = "autodv_exp.evaluation.studies.comparison.Comparison"


class StudyPart(NamedTuple):
    name: str
    title: str
    study: Study


def known() -> dict[str, Path]:
    """The studies that come with the package, in the paper's order: table2 before table10."""
    folder = EXPERIMENTS / "studies"
    paths = sorted(folder.glob("*.yaml"), key=lambda path: (path.stem.rstrip("0123456789"), len(path.stem), path.stem))
    return {path.stem: path for path in paths}


def find(name: str, beside: Path = Path()) -> Path:
    """The built-in study of that name, or else the file of that path."""
    for path in (known().get(name), Path(name), beside / name):
        if path and path.is_file():
            return path.resolve()
    raise ValueError(f"There is no study or file {name!r}. The studies are: {', '.join(known())}.")


def load(path: Path, profile: str, local: bool) -> list[StudyPart]:
    """The parts of a study, with their settings checked. A study without `parts` is one part."""
    spec, parts = _checked(read(path), path), []
    for suffix, part in (spec.get("parts") or {"": {}}).items():
        settings = {"class_path": COMPARISON}
        for content in (spec, _checked(part, path)):
            for layer in layers(content, path, profile, local, find):  # a later value replaces an earlier one whole
                settings |= {key: value for key, value in layer.items() if key not in ("title", "parts", "init_args")}
                settings |= layer.get("init_args") or {}
        try:
            study = pkgutil.resolve_name(settings.pop("class_path"))(**settings)
        except (TypeError, ValueError, AttributeError) as error:
            raise ValueError(f"{path}: {error}") from error
        parts.append(StudyPart("_".join(filter(None, [path.stem, suffix])), part.get("title", ""), study))
    return parts


def narrowed(parts: list[StudyPart], names: list[str] | None, methods: list[str] | None) -> list[StudyPart]:
    """The parts of those names, each with those methods alone. None stands for all."""
    chosen = [part for part in parts if not names or part.name in names]
    if not chosen:
        raise ValueError(f"--parts names none of {', '.join(part.name for part in parts)}.")
    if methods:
        for part in chosen:
            part.study.keep_only(methods)
    return chosen


def _checked(spec: Any, path: Path) -> dict[str, Any]:
    if not isinstance(spec, dict):
        raise ValueError(f"{path}: a study, and each of its parts, is a mapping with the keys {sorted(KEYS)}.")
    for unknown in spec.keys() - KEYS:
        raise ValueError(f"{path}: unknown key {unknown!r}. Choose from: {', '.join(sorted(KEYS))}.")
    return spec


def execute(path: Path, parts: list[StudyPart], new_run: Callable[..., Run]) -> list[Run]:
    """Runs the parts, then writes NAME.md with all their results, and NAME.csv with all their main tables."""
    runs = [new_run(part.name, group=path.stem) for part in parts]
    profile, folder = runs[0].profile, runs[0].folder
    page = [f"# {read(path).get('title', path.stem)}", f"Profile: {profile}."]
    if profile == "smoke":
        page[-1] += " It only shows that the study runs, on bundled data such as digits: its figures mean nothing."
    for part, run in zip(parts, runs, strict=True):
        if run.overrides:
            run.note(f"Overrides: {', '.join(f'`{key}={value}`' for key, value in run.overrides.items())}.")
        with run.attempt(part.name):
            part.study.run(run)
        run.write_latex()
        page += [f"## {part.title or part.name}", run.markdown()] if part.name != path.stem else [run.markdown()]
    write_text(folder / f"{path.stem}.md", "\n\n".join(page) + "\n")
    tables = [run.tables[run.name].assign(part=run.name) for run in runs if run.name in run.tables]
    if tables and parts[0].name != path.stem:
        write_text(folder / f"{path.stem}.csv", pd.concat(tables).set_index("part").to_csv(float_format="%.6g"))
    return runs
