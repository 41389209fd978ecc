"""From what a user hands over to the features that are mapped, by a recipe that is repeated on new rows."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from autodv_exp.files.read import ending, load
from autodv_exp.files.reading import Reading
from autodv_exp.files.remembered import Remembered
from autodv_exp.metrics.batches import integration
from autodv_exp.prepare.batches import Harmony
from autodv_exp.prepare.columns import find_column, listing, plain
from autodv_exp.prepare.counts import CountsRecipe, as_it_comes, state_of
from autodv_exp.prepare.features import Choices, Prepared, Steps, prepare, repeat
from autodv_exp.prepare.source import DataSource

READING = [setting.name for setting in fields(Reading)]
CHOICES = [choice.name for choice in fields(Choices) if choice.name != "label"]
OPTIONS = [*READING, *CHOICES, "annotations"]
LISTS = ("identifiers", "ignore", "numbers", "categories", "missing")


@dataclass(frozen=True)
class Recipe:
    """All that is done between the user's data and the map."""

    reading: Remembered
    steps: Steps
    harmony: Harmony | None = None

    def read(self, data: Any, label: Any, options: Mapping[str, Any]) -> "Input":
        """New rows, read and prepared as the map's own were."""
        given = _given(options, [*READING, "annotations", "batch"])
        batch, annotations = given.pop("batch", None), given.pop("annotations", None)
        if batch is not None and not self.harmony:
            raise ValueError("this map was made without --batch")
        source, label = _column(self.reading.load(data, given, annotations), label, self.steps.label or "label")
        source, batch = _column(source, batch, self.harmony.column if self.harmony else "batch")
        recipe = replace(self, steps=replace(self.steps, label=label)) if label else self
        return _from(data, recipe.repeat(source, batch))

    def repeat(self, source: DataSource, batch: str | None = None) -> "Input":
        """Rows that have been read, prepared as the map's own were."""
        if not self.harmony:
            prepared = repeat(source, self.steps)
            return Input(prepared.X, prepared, source, self, prepared.notes)
        batch = batch or next((name for name in source.frame if plain(name) == plain(self.harmony.column)), None)
        prepared = repeat(source, self.steps)
        X, unseen = self.harmony.apply(prepared.X, source.typed(batch) if batch else None)
        notes = [f"Batches, corrected as the map's own were: {batch}"] if batch else []
        if unseen:
            which = listing(unseen) if batch else f"all rows, as there is no column {self.harmony.column!r}"
            notes.append(f"Warning: new batches are corrected from their rows here, which takes 100 or more: {which}")
        return Input(X, prepared, source, self, prepared.notes + notes)

    def to_arrays(self) -> dict[str, np.ndarray | str]:
        """The recipe as plain values, to be stored beside a fitted map."""
        correction = self.harmony.to_arrays() if self.harmony else {}
        return self.steps.to_arrays() | {"reading": self.reading.to_text()} | correction

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Any]) -> Self:
        """The recipe that `to_arrays` stored. A map saved by the estimator has none: rows go in as they are."""
        harmony = Harmony.from_arrays(stored) if "harmony" in stored else None
        return cls(Remembered.from_text(str(stored.get("reading", "{}"))), Steps.from_arrays(stored), harmony)


@dataclass(frozen=True)
class Input:
    """Rows that are ready to be mapped."""

    X: Any  # the features of `prepared`, with any batches corrected
    prepared: Prepared
    source: DataSource
    recipe: Recipe
    notes: list[str]
    scores: dict[str, float] = field(default_factory=dict)
    title: str = "AutoDV"
    path: Path | None = None
    index: pd.Index | None = None  # that of a DataFrame or an AnnData

    @property
    def components(self) -> dict[str, np.ndarray]:
        """The principal components of cells, before and after a correction, under the names that scanpy gives them."""
        found = {"X_pca": self.prepared.X} if isinstance(self.recipe.steps.recipe, CountsRecipe) else {}
        return found | ({"X_pca_harmony": self.X} if self.recipe.harmony else {})


def prepare_input(data: Any, label: Any, batch: Any, options: Mapping[str, Any]) -> Input:
    """Reads the data, works out its recipe and follows it. `options` are the fields of `Reading` and `Choices`."""
    given = _given(options, OPTIONS)
    settings = {name: given[name] for name in READING if name in given}
    source, label = _column(load(data, Reading(**settings), given.get("annotations")), label, "label")
    source, batch = _column(source, batch, "batch")
    choices = Choices(label, **{name: given[name] for name in CHOICES if name in given})
    if batch and batch != label and source.matrix is None:
        choices = replace(choices, ignore=[*choices.ignore, batch])
    prepared = prepare(source, choices)
    if settings.get("part") and source.kind == "array" and (hasattr(data, "obsm") or _is_h5ad(data)):
        with suppress(ValueError):  # an entry of obsm is mapped, and the genes, if there are any, name its clusters
            cells = load(data, Reading())
            prepared = replace(prepared, expression=as_it_comes(cells.matrix, cells.features, state_of(cells.matrix)))
    recipe = Recipe(Remembered.of(data, settings), prepared.steps)
    if not batch:
        return _from(data, Input(prepared.X, prepared, source, recipe, prepared.notes))

    batches = source.typed(batch).rename(batch)
    harmony = Harmony.fit(prepared.X, batches)
    X = harmony.apply(prepared.X, batches)[0]
    before, after = (integration(features, batches, prepared.classes) for features in (prepared.X, X))
    scores = {
        f"{name} {when}": found[name] for name in before for when, found in (("before", before), ("after", after))
    }
    notes = [*prepared.notes, f"Batches, corrected with Harmony: {batch} ({len(harmony.batches):,})"]
    return _from(data, Input(X, prepared, source, replace(recipe, harmony=harmony), notes, scores))


def _given(options: Mapping[str, Any], known: list[str]) -> dict[str, Any]:
    """The options that say something. Where a list is due, one value will do."""
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"there is no option {unknown[0]!r}. Those for the input are: {', '.join(known)}")
    given = {name: value for name, value in options.items() if value is not None}
    given |= {name: [given[name]] if np.isscalar(given[name]) else list(given[name]) for name in LISTS if name in given}
    return {name: value for name, value in given.items() if name not in LISTS or value}


def _column(source: DataSource, column: Any, name: str) -> tuple[DataSource, str | None]:
    """The name of a column that was given by its name, or as values: those are added to the rows."""
    if column is None or np.isscalar(column):
        return source, None if column is None else find_column(str(column), source.frame.columns)
    if np.ndim(column) != 1 or len(column) != len(source.frame):
        raise ValueError(f"{name} must be a column's name, or one value for each of the {len(source.frame):,} rows")
    values = pd.Series(column).reset_index(drop=True)
    name = values.name if isinstance(values.name, str) else name
    if name in source.frame and not source.frame[name].astype(str).equals(values.astype(str)):
        name = f"{name}_given"
    return replace(source, frame=source.frame.assign(**{name: values})), name


def _is_h5ad(data: Any) -> bool:
    return isinstance(data, str | os.PathLike) and ending(Path(data)) == ".h5ad"


def _from(data: Any, rows: Input) -> Input:
    if isinstance(data, str | os.PathLike):
        return replace(rows, title=Path(data).resolve().name, path=Path(data))
    index = data.index if isinstance(data, pd.DataFrame | pd.Series) else getattr(data, "obs_names", None)
    if index is None or len(index) != rows.X.shape[0]:
        return replace(rows, title=type(data).__name__)
    return replace(rows, title=type(data).__name__, index=index.set_names([None] * index.nlevels))
