"""From a file's rows to the features that are mapped, in steps that `place` repeats on another file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.prepare.columns import Role, as_numbers, assign_roles, find_column, is_continuous, listing, plain, tidy
from autodv_exp.prepare.counts import CountsRecipe, Expression
from autodv_exp.prepare.source import Kind, Source
from autodv_exp.prepare.tables import TableRecipe, describe_left_out, select
from autodv_exp.prepare.texts import TextRecipe

FORMAT_VERSION = 1
USUAL_LABELS = ("label", "labels", "class", "target", "celltype", "assignedcluster")
FEWEST_GENES = 1000
RECIPES: dict[str, Any] = {"table": TableRecipe, "counts": CountsRecipe, "texts": TextRecipe}


@dataclass(frozen=True)
class Choices:
    """What a user may say about the columns, in place of the guesses."""

    label: str | None = None
    identifiers: Sequence[str] = ()
    ignore: Sequence[str] = ()
    numbers: Sequence[str] = ()
    categories: Sequence[str] = ()
    kind: Kind | None = None


@dataclass(frozen=True)
class Steps:
    """All that is done between reading a file and mapping it."""

    label: str | None
    identifiers: list[str]
    features: list[str] | None  # the names of the matrix's columns, where they have names
    recipe: TableRecipe | CountsRecipe | TextRecipe | None

    def to_arrays(self) -> dict[str, np.ndarray | str]:
        """The steps as plain values, to be stored beside a fitted map."""
        fields = {"label": self.label, "identifiers": self.identifiers, "features": self.features}
        stored = self.recipe.to_arrays() if self.recipe else {}
        return {**stored, "steps": json.dumps({"version": FORMAT_VERSION, **fields})}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Any]) -> Self:
        """The steps that `to_arrays` stored. A map that was saved from Python has none: its rows go in as they are."""
        if "steps" not in stored:
            return cls(None, [], None, None)
        fields = json.loads(stored["steps"])
        if (version := fields.pop("version")) != FORMAT_VERSION:
            raise ValueError(f"the map's steps have format version {version}; this release reads {FORMAT_VERSION}")
        recipe = next((kind for key, kind in RECIPES.items() if key in stored), None)
        return cls(**fields, recipe=recipe and recipe.from_arrays(stored))


@dataclass(frozen=True)
class Prepared:
    """A file, ready to be mapped."""

    X: Any
    frame: pd.DataFrame  # every column that describes the rows, with identifiers and classes as they were typed
    steps: Steps
    notes: list[str]
    text: str | None = None  # the column of `frame` that holds the texts: those mapped, or those beside the vectors
    expression: Expression | None = None
    source: Source | None = None

    @property
    def images(self) -> list[Path] | None:
        """Each row's image."""
        return self.source.images if self.source else None

    def typed(self, name: str) -> pd.Series:
        """A column of `frame` as it was typed: $1,200 where `frame` has 1200.0."""
        return self.source.typed(name) if self.source and name in self.source.verbatim else self.frame[name]

    @property
    def labels(self) -> pd.Series | None:
        """The label column, which may have gaps, and may be a quantity."""
        return None if self.steps.label is None else self.frame[self.steps.label]

    @property
    def classes(self) -> pd.Series | None:
        """The label column, unless it is a quantity."""
        return None if self.labels is None or is_continuous(self.labels) else self.labels


def prepare(source: Source, choices: Choices) -> Prepared:
    """Works out the steps for a file, and takes them."""
    frame, notes = source.frame, list(source.notes)
    if len(frame) < 2:
        raise ValueError("the file has one row, and a map needs two or more")
    label = _label(frame, choices)
    if label is not None:
        notes.append(f"Label: {label}" + ("" if choices.label else ", going by its name (see --label)"))
    kind, features = choices.kind or source.kind, source.features
    recipe: TableRecipe | CountsRecipe | TextRecipe | None = None
    if source.text and (source.matrix is None or source.encoder):
        recipe, features, kind = TextRecipe.fit(source.text, source.encoder), None, "array"
        roles = assign_roles(frame.drop(columns=source.text), label=label, identifiers=choices.identifiers)
        identifiers = [n for n in roles if n == source.identifier or roles[n] == Role.IDENTIFIER]
    elif source.matrix is not None:
        if choices.ignore or choices.numbers or choices.categories:
            raise ValueError("--ignore, --numbers and --categories are for tables, and this file holds a matrix")
        identifiers = [find_column(name, frame.columns) for name in choices.identifiers]
        roles = assign_roles(frame, label=label) if not identifiers and not source.identifier else {}
        identifiers = identifiers or [n for n in frame if n == source.identifier or roles.get(n) == Role.IDENTIFIER]
        if kind == "table":
            recipe = TableRecipe.fit(table := _as_table(source), numbers=list(table))
    else:
        asked = {key: value for key, value in vars(choices).items() if key not in ("label", "kind")}
        if source.identifier and source.identifier not in (label, *(n for names in asked.values() for n in names)):
            asked["identifiers"] = [source.identifier, *choices.identifiers]
        roles = assign_roles(frame, label=label, **asked)
        numeric = {name for name, dtype in frame.dtypes.items() if dtype.kind in "biuf"}
        features = [n for n in roles if roles[n] == Role.NUMBER or (roles[n] == Role.CONSTANT and n in numeric)]
        kind = choices.kind or ("counts" if _holds_counts(frame, features) else "table")
        identifiers = [name for name in roles if roles[name] == Role.IDENTIFIER]
        if kind == "table":
            recipe, features = TableRecipe.from_roles(frame, roles), None
        elif not features:
            raise ValueError(f"--as {kind} needs columns of numbers, and there are none")
        else:
            roles = {name: roles[name] for name in frame.columns.difference(features, sort=False)}
            if text := [name for name in roles if roles[name] == Role.CATEGORY]:
                notes.append(f"Left out, not numbers: {listing(text)}")
        notes += describe_left_out(roles)
    if kind == "counts":
        if source.matrix is None and choices.kind is None:
            notes.append("Many columns of whole numbers, mostly zero: taken as cells x genes (see --as, --transpose)")
        recipe = CountsRecipe.fit(_matrix(source, features), features, verbose=True)
    return repeat(replace(source, notes=notes), Steps(label, identifiers, features, recipe))


def repeat(source: Source, steps: Steps) -> Prepared:
    """Takes known steps on a file. Its columns may come in any order, and it need not have the label."""
    frame, recipe = source.frame, steps.recipe
    loosely = {plain(name): name for name in frame}
    label, *identifiers = (
        name if name in frame else loosely.get(plain(name or "")) for name in (steps.label, *steps.identifiers)
    )
    text, expression = source.text, None
    if isinstance(recipe, TextRecipe):
        text = text or find_column(recipe.column, frame.columns)
        X, notes = recipe.apply(source.typed(text)), recipe.describe(source.typed(text))
    elif isinstance(recipe, TableRecipe):
        table = frame if source.matrix is None else _as_table(source)
        X, notes = recipe.apply(table), recipe.describe(table)
    elif isinstance(recipe, CountsRecipe):
        genes = source.features
        if source.matrix is None:
            genes = [name for name in _numeric_columns(frame) if name not in (label, *identifiers)]
            frame = frame.drop(columns=genes)
        matrix = _matrix(source, genes)
        expression = Expression(matrix, genes, recipe.state)
        X, notes = recipe.apply(matrix, genes), [line[0].upper() + line[1:] for line in recipe.describe(matrix, genes)]
    else:
        X = _matrix(source, steps.features)
        X = X if sparse.issparse(X) else np.asarray(X)
        notes = [f"{X.shape[1]:,} columns of numbers, taken as they are"]

    found = [name for name in identifiers if name] or [name for name in [source.identifier] if name]
    as_typed = {name: source.verbatim[name].to_pandas() for name in found if name in source.verbatim}
    if label in source.verbatim and not is_continuous(frame[label]):
        typed = source.verbatim[label].to_pandas()
        as_typed[label] = typed.map({value: tidy(value) or None for value in typed.unique()})
    steps = replace(steps, label=label, identifiers=[name for name in found if name != label])
    return Prepared(X, frame.assign(**as_typed), steps, source.notes + notes, text, expression, source)


def _label(frame: pd.DataFrame, choices: Choices) -> str | None:
    if choices.label:
        return find_column(choices.label, frame.columns)
    taken = {plain(name) for name in (*choices.identifiers, *choices.ignore, *choices.numbers, *choices.categories)}
    by_name = {plain(name): name for name in frame}
    return next((by_name[usual] for usual in USUAL_LABELS if usual in by_name and usual not in taken), None)


def _numeric_columns(frame: pd.DataFrame) -> list[str]:
    return [name for name, dtype in frame.dtypes.items() if dtype.kind in "biuf"]


def _holds_counts(frame: pd.DataFrame, columns: list[str]) -> bool:
    if len(columns) < FEWEST_GENES or not set(columns) <= set(_numeric_columns(frame)):
        return False
    values = frame.head(1000)[columns].to_numpy(np.float64, na_value=np.nan)
    return bool(values.min() == 0 and values.max() > 1 and (values % 1 == 0).all() and (values == 0).mean() > 0.5)


def _matrix(source: Source, names: list[str] | None) -> Any:
    """The file's matrix, or else the named columns of its table, or else all that hold numbers."""
    if source.matrix is None:
        if not (names := names or _numeric_columns(source.frame)):
            raise ValueError("the map was made from numbers, and this table has no column of them")
        return np.column_stack([as_numbers(column) for column in select(source.frame, names).values()])
    if not names or not source.features or source.features == names:
        return source.matrix
    where = {name: position for position, name in enumerate(source.features)}
    if lacking := [name for name in names if name not in where]:
        raise ValueError(f"the file lacks columns that the map was made from: {listing(lacking)}")
    matrix = source.matrix if sparse.issparse(source.matrix) else np.asarray(source.matrix)
    return matrix[:, [where[name] for name in names]]


def _as_table(source: Source) -> pd.DataFrame:
    if sparse.issparse(source.matrix):
        raise ValueError("--as table would make a sparse matrix dense: use --as counts or --as array")
    return pd.DataFrame(np.asarray(source.matrix)).rename(columns=lambda position: f"column{position + 1}")
