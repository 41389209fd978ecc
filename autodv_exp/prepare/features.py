"""From a file's rows to the features that are mapped, in steps that `place` repeats on another file."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.prepare.columns import (
    Role,
    as_numbers,
    assign_roles,
    find_column,
    is_continuous,
    listing,
    number_blocks,
    plain,
    tidy,
)
from autodv_exp.prepare.counts import CountsRecipe, Expression
from autodv_exp.prepare.doubts import are_codes, content_left_out, has_leading_zeros, prose, respelled_classes
from autodv_exp.prepare.source import DataSource, Kind
from autodv_exp.prepare.tables import TableRecipe, describe_left_out, select
from autodv_exp.prepare.texts import TextRecipe

FORMAT_VERSION = 2  # 1 had no texts, no `fractions`, and no total of normalised counts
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
    fractions: bool | None = None  # whether the numbers were fractions; whole ones would then be other data

    def to_arrays(self) -> dict[str, np.ndarray | str]:
        """The steps as plain values, to be stored beside a fitted map."""
        fields = {name: value for name, value in vars(self).items() if name != "recipe"}
        stored = self.recipe.to_arrays() if self.recipe else {}
        return {**stored, "steps": json.dumps({"version": FORMAT_VERSION, **fields})}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Any]) -> Self:
        """The steps that `to_arrays` stored. A map that was saved from Python has none: its rows go in as they are."""
        if "steps" not in stored:
            return cls(None, [], None, None)
        fields = json.loads(stored["steps"])
        if (version := fields.pop("version")) not in range(1, FORMAT_VERSION + 1):
            raise ValueError(f"the map's steps have format version {version}; this release reads 1 to {FORMAT_VERSION}")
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
    source: DataSource | None = None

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


def prepare(source: DataSource, choices: Choices) -> Prepared:
    """Works out the steps for a file, and takes them."""
    if len(source.frame) < 2:
        raise ValueError("the file has one row, and a map needs two or more")
    source = replace(source, notes=list(source.notes))
    if source.vectors and plain(source.vectors) in map(plain, choices.ignore):
        choices = replace(choices, ignore=[name for name in choices.ignore if plain(name) != plain(source.vectors)])
        source.notes.remove(f"The vectors in column {source.vectors!r}")
        source.matrix, source.kind = None, "table"
    label = _label(source.frame, choices)
    if label is not None:
        source.notes.append(f"Label: {label}" + ("" if choices.label else ", going by its name (see --label)"))
    if source.text and (source.matrix is None or source.encoder):
        steps = Steps(label, _identifiers(source, choices, label), None, TextRecipe.fit(source.text, source.encoder))
    elif source.matrix is not None:
        steps = _steps_for_matrix(source, choices, label)
    else:
        steps = _steps_for_table(source, choices, label)
    return repeat(source, replace(steps, fractions=_holds_fractions(source, steps)))


def repeat(source: DataSource, steps: Steps) -> Prepared:
    """Takes known steps on a file. Its columns may come in any order, and it need not have the label."""
    frame, recipe, text, expression = source.frame, steps.recipe, source.text, None
    label, *identifiers = _own_names([steps.label, *steps.identifiers], frame)
    if isinstance(recipe, TextRecipe):
        text = text or find_column(recipe.column, frame.columns)
        X, notes = recipe.apply(source.typed(text)), recipe.describe(source.typed(text))
    elif isinstance(recipe, TableRecipe):
        frame = _with_codes(source, _own_names(list(recipe.categories), frame))
        table = frame if source.matrix is None or (source.vectors and not _of_matrix(recipe)) else _as_table(source)
        X, notes = recipe.apply(table), recipe.describe(table)
    elif isinstance(recipe, CountsRecipe):
        genes = source.features
        if source.matrix is None:
            genes = [name for name in _numeric_columns(frame) if name not in (label, *identifiers, *source.annotations)]
            frame = frame.drop(columns=genes)
        matrix = _matrix(source, genes)
        expression = recipe.expression(matrix, genes)
        X, lines = (
            recipe.project(expression),
            recipe.describe(matrix, genes, rescaled=bool(recipe.total and expression.total)),
        )
        notes = [line[0].upper() + line[1:] for line in lines]
    else:
        X = _matrix(source, steps.features)
        X = X if sparse.issparse(X) else np.asarray(X)
        notes = [f"{X.shape[1]:,} columns of numbers, taken as they are"]
    if steps.fractions and _holds_fractions(source, steps) is False:
        notes.append("Warning: these are whole numbers, and the map was made from fractions. Normalise them alike")
    if not text and source.kind == "array":
        text = next((name for name in prose(frame) if name != label), None)
        notes += [f"The texts in column {text!r} describe the rows (see --text)"] if text else []

    found = [name for name in identifiers if name] or [name for name in [source.identifier] if name]
    as_typed = {name: source.typed(name) for name in (*found, text) if name in source.verbatim}
    if label is not None:
        as_typed[label] = _classes_as_typed(frame[label], source.typed(label))
        notes += respelled_classes(as_typed[label])
    steps = replace(steps, label=label, identifiers=[name for name in found if name != label])
    return Prepared(X, frame.assign(**as_typed), steps, source.notes + notes, text, expression, source)


def _steps_for_matrix(source: DataSource, choices: Choices, label: str | None) -> Steps:
    if choices.numbers or choices.categories:
        raise ValueError("--numbers and --categories are for tables, and this file holds a matrix")
    for name in choices.ignore:
        find_column(name, source.frame.columns)
    kind, identifiers = choices.kind or source.kind, _identifiers(source, choices, label)
    recipe: TableRecipe | CountsRecipe | None = None
    if kind == "table":
        recipe = TableRecipe.fit(table := _as_table(source), numbers=list(table))
    elif kind == "counts":
        recipe = CountsRecipe.fit(source.matrix, source.features, verbose=True)
    return Steps(label, identifiers, source.features, recipe)


def _steps_for_table(source: DataSource, choices: Choices, label: str | None) -> Steps:
    frame, notes = source.frame, source.notes
    asked = {key: getattr(choices, key) for key in ("identifiers", "ignore", "numbers", "categories")}
    named = [label, *(find_column(name, frame.columns) for names in asked.values() for name in names)]
    if source.identifier and source.identifier not in named:
        asked["identifiers"] = [source.identifier, *choices.identifiers]
    roles = assign_roles(frame, label=label, **asked)
    roles |= {name: Role.ANNOTATION for name in source.annotations if name not in named}
    identifiers = [name for name in roles if roles[name] == Role.IDENTIFIER]
    numeric = set(_numeric_columns(frame))
    features = [n for n in roles if roles[n] == Role.NUMBER or (roles[n] == Role.CONSTANT and n in numeric)]
    kind = choices.kind or ("counts" if _holds_counts(frame, features) else "table")
    warnings = content_left_out(frame, roles, named)
    if kind == "table":
        categories = [name for name in roles if roles[name] == Role.CATEGORY]
        numbers = [name for name in roles if roles[name] == Role.NUMBER]
        if warnings and not numbers and not categories:
            raise ValueError(f"no column is left to map: {warnings[0].removeprefix('Warning: ')}")
        recipe = TableRecipe.from_roles(_with_codes(source, categories), roles)
        guessed = [name for name in numbers[:100] if name in source.verbatim and name not in named]
        if codes := [name for name in guessed if has_leading_zeros(source.verbatim[name][:200].to_pylist())]:
            warnings.append(f"Warning: these look like codes, and are taken as numbers: {listing(codes)} (see --id)")
        notes += describe_left_out(roles) + warnings
        return Steps(label, identifiers, None, recipe)

    if not features:
        raise ValueError(f"--as {kind} needs columns of numbers, and there are none")
    roles = {name: roles[name] for name in frame.columns.difference(features, sort=False)}
    if text := [name for name in roles if roles[name] == Role.CATEGORY]:
        notes.append(f"Left out, not numbers: {listing(text)}")
    notes += describe_left_out(roles) + warnings
    if kind == "array":
        return Steps(label, identifiers, features, None)
    if choices.kind is None:
        notes.append("Many columns of whole numbers, mostly zero: taken as cells x genes (see --as, --transpose)")
    return Steps(label, identifiers, features, CountsRecipe.fit(_matrix(source, features), features, verbose=True))


def _label(frame: pd.DataFrame, choices: Choices) -> str | None:
    if choices.label:
        return find_column(choices.label, frame.columns)
    taken = {plain(name) for name in (*choices.identifiers, *choices.ignore, *choices.numbers, *choices.categories)}
    by_name = {plain(name): name for name in frame}
    return next((by_name[usual] for usual in USUAL_LABELS if usual in by_name and usual not in taken), None)


def _identifiers(source: DataSource, choices: Choices, label: str | None) -> list[str]:
    """The identifiers among the columns that stand beside a matrix or texts."""
    if choices.identifiers or source.identifier:
        return [find_column(name, source.frame.columns) for name in choices.identifiers or [source.identifier or ""]]
    roles = assign_roles(source.frame, label=label)
    found = [name for name in roles if roles[name] == Role.IDENTIFIER]
    return [name for name in found if name != source.text] or found


def _own_names(names: Sequence[str | None], frame: pd.DataFrame) -> list[Any]:
    """What a table calls these columns, in whatever letter case; None for those that it lacks."""
    loosely = {} if all(name is None or name in frame for name in names) else {plain(name): name for name in frame}
    return [name if name is None or name in frame else loosely.get(plain(name)) for name in names]


def _with_codes(source: DataSource, categories: Sequence[str]) -> pd.DataFrame:
    """The table, with categories that are coded as numbers spelled as they were typed: 1.10 is not 1.1."""
    codes = {}
    for name in categories:
        if name in source.verbatim and (numbers := source.frame[name]).dtype.kind == "f":
            typed = source.typed(name)
            codes[name] = typed.where(typed.str.fullmatch(r"\d+(\.\d+)?") & (as_numbers(typed) == numbers), numbers)
    return source.frame.assign(**codes) if codes else source.frame


def _classes_as_typed(values: pd.Series, typed: pd.Series) -> pd.Series:
    """A label as it was typed, but for stray spaces. A quantity stays numbers."""
    if is_continuous(values) and (typed.dtype.kind != "O" or not are_codes(typed)):
        return values
    spellings = {value: tidy(value) or None for value in typed.dropna().unique() if isinstance(value, str)}
    if any(value != spelling for value, spelling in spellings.items()):
        return typed.astype(object).map(lambda value: spellings.get(value, value))
    return typed


def _numeric_columns(frame: pd.DataFrame) -> list[str]:
    return [name for name, dtype in frame.dtypes.items() if dtype.kind in "biuf"]


def _holds_counts(frame: pd.DataFrame, columns: list[str]) -> bool:
    if len(columns) < FEWEST_GENES or not set(columns) <= set(_numeric_columns(frame)):
        return False
    values = frame.head(1000)[columns].to_numpy(np.float64, na_value=np.nan)
    return bool(values.min() == 0 and values.max() > 1 and (values % 1 == 0).all() and (values == 0).mean() > 0.5)


def _holds_fractions(source: DataSource, steps: Steps) -> bool | None:
    """True if the values other than zero are mostly fractions, False if none is; None if mixed, few, or counts."""
    if isinstance(steps.recipe, CountsRecipe | TextRecipe):
        return None
    if source.matrix is None:
        names = steps.features or (list(steps.recipe.numbers) if steps.recipe else [])
        values = _matrix(replace(source, frame=source.frame.head(100)), names[:500]) if names else np.empty(0)
    else:
        values = source.matrix[:100]
        values = values.data if sparse.issparse(values) else values
    values = values[np.isfinite(values) & (values != 0)]
    share = (values % 1 != 0).mean() if len(values) >= 100 else np.nan
    return True if share > 0.9 else False if share == 0 else None


def _matrix(source: DataSource, names: list[str] | None) -> Any:
    """The file's matrix, or else the named columns of its table, or else all that hold numbers."""
    if source.matrix is None:
        if not (names := names or _numeric_columns(source.frame)):
            raise ValueError("the map was made from numbers, and this table has no column of them")
        return np.hstack([block.T.copy() for _, block in number_blocks(select(source.frame, names), names)])
    if not names or not source.features or source.features == names:
        return source.matrix
    where = {name: position for position, name in enumerate(source.features)}
    if lacking := [name for name in names if name not in where]:
        raise ValueError(f"the file lacks columns that the map was made from: {listing(lacking)}")
    matrix = source.matrix if sparse.issparse(source.matrix) else np.asarray(source.matrix)
    return matrix[:, [where[name] for name in names]]


def _as_table(source: DataSource) -> pd.DataFrame:
    if sparse.issparse(source.matrix):
        raise ValueError("--as table would make a sparse matrix dense: use --as counts or --as array")
    return pd.DataFrame(np.asarray(source.matrix)).rename(columns=lambda position: f"column{position + 1}")


def _of_matrix(recipe: TableRecipe) -> bool:
    return list(recipe.roles) == [f"column{position + 1}" for position in range(len(recipe.numbers))]
