"""Gives each column of a data set its one type: the one asked for, the one that it had in the map, or a guess."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from autodv_exp.columns import types
from autodv_exp.columns.dates import as_dates
from autodv_exp.columns.names import IDENTIFIER_NAME, find_column, matched, plain, tidy
from autodv_exp.columns.types import ColumnType
from autodv_exp.columns.values import BOUND, as_categories, as_flags, as_numbers, missing_words, number_blocks
from autodv_exp.files.data import CONSTANT, SHOWN, Data, Schema
from autodv_exp.notes import Note, Option, listing, warning

USUAL_LABELS = ("label", "labels", "class", "target", "celltype", "assignedcluster")
ASKED = {"identifiers": ColumnType.IDENTIFIER, "numbers": ColumnType.NUMBER, "categories": ColumnType.CATEGORY}
REASONS = {
    ColumnType.IDENTIFIER: "identifiers",
    ColumnType.DATE: "dates and times",
    ColumnType.TEXT: "text with too many values",
}
TICKED = "ticked"  # the spelling of a flag whose cells are filled for yes and empty for no
COLUMNS_AS_TYPED = 200  # only the first are searched for leading zeros: a call for each gene would take seconds


def with_types(data: Data, like: Schema | None = None) -> Data:
    """The data set with its types, its label, and its values converted. `like` is that of a map that it goes on."""
    data = replace(data, frame=data.frame.copy(deep=False), verbatim=dict(data.verbatim), notes=list(data.notes))
    asked = _asked(data)
    shown = [find_column(name, data.frame.columns) for name in data.options.show]
    data.text = data.text or (data.options.text and find_column(data.options.text, data.frame.columns))
    known = _adopt(data, like) if like else {}
    if not like:
        _choose_label(data, [*asked, *shown])
    given = dict.fromkeys(data.identifiers, ColumnType.IDENTIFIER) | known | asked
    ticked = _tick_boxes(data, [name for name in data.frame if name not in given and name != data.label])
    data.spellings = data.spellings | dict.fromkeys(ticked, TICKED)
    given |= dict.fromkeys(ticked, ColumnType.FLAG)
    data.types = _guessed(data, [name for name in data.frame if name not in given]) | given
    data.types = {name: data.types[name] for name in data.frame}
    if data.label and data.label not in known | asked:
        data.types[data.label] = _type_of_label(data, data.label)
    if data.batch and data.batch != data.label:
        data.types[data.batch] = ColumnType.CODE if data.frame[data.batch].dtype.kind in "iuf" else ColumnType.CATEGORY
    data.identifiers = _identifiers(data, asked, like)
    if not data.text and data.kind == "array":
        data.text = next((name for name in types.prose(data.frame) if name != data.label), None)
        if data.text:
            data.notes.append(Note("columns", f"The texts in column {data.text!r} describe the rows", Option("text")))
    if data.text and data.text != data.label:
        data.types[data.text] = ColumnType.TEXT
    described = {name: reason for name, reason in data.left_out.items() if name not in asked}
    _convert(data, set(known), set(asked), noted=set(like.mapped if like else data.types) - {*described, *shown})
    data.left_out = _left_out(data, known | asked) | described | dict.fromkeys(shown, SHOWN)
    data.left_out = {name: reason for name, reason in data.left_out.items() if name not in (data.label, data.batch)}
    return data


def _asked(data: Data) -> dict[str, ColumnType]:
    asked: dict[str, ColumnType] = {}
    for option, wanted in ASKED.items():
        for name in (find_column(name, data.frame.columns) for name in getattr(data.options, option)):
            if asked.setdefault(name, wanted) != wanted:
                raise ValueError(f"column {name!r} is given two types: {asked[name]} and {wanted}")
            if wanted == ColumnType.NUMBER and np.isnan(as_numbers(data.frame[name])).all():
                raise ValueError(f"column {name!r} holds no numbers")
    coded = [name for name in asked if asked[name] == ColumnType.CATEGORY and data.frame[name].dtype.kind in "iuf"]
    return asked | dict.fromkeys(coded, ColumnType.CODE)


def _adopt(data: Data, like: Schema) -> dict[str, ColumnType]:
    """Takes over what a map says of the columns that the new rows have too, and gives their types."""
    own = matched([*like.types, like.label, like.batch, like.text], data.frame.columns)
    data.label, data.batch = data.label or own.get(like.label or ""), data.batch or own.get(like.batch or "")
    data.text = data.text or own.get(like.text or "")
    data.spellings = {own[name]: spelling for name, spelling in like.spellings.items() if name in own}
    data.left_out = data.left_out | {own[name]: reason for name, reason in like.left_out.items() if name in own}
    known = {own[name]: found for name, found in like.types.items() if name in own}
    if like.kind == "array" and not like.mapped and data.matrix is None and not data.images:
        # A map of an array knows no columns, and takes all of a table's numbers.
        known = dict.fromkeys(data.frame.select_dtypes("number"), ColumnType.NUMBER) | known
    return known | ({data.label: like.types[like.label]} if data.label and like.label in like.types else {})


def _choose_label(data: Data, taken: list[str]) -> None:
    free = {plain(name): name for name in data.frame if name not in taken}
    if data.label:
        data.notes.append(Note("label", f"Label: {data.label}"))
    elif found := next((free[usual] for usual in USUAL_LABELS if usual in free), None):
        data.label = found
        data.notes.append(Note("label", f"Label: {found}, going by its name", Option("label")))


def _tick_boxes(data: Data, names: list[str]) -> list[str]:
    """Columns of one value and empty cells, where the value is in the name or a neighbour is ticked in other rows."""
    filled = data.frame.notna()
    single = {}
    for name in pd.Index(names).intersection(filled.columns[filled.any() & ~filled.all()], sort=False):
        if len(values := data.frame[name].dropna().unique()) == 1:
            single[name] = plain(values[0])
    boxes = {name for name, value in single.items() if len(value) > 1 and plain(name).endswith(value)}
    for pair in pairwise(data.frame.columns):
        if single.keys() >= set(pair) and not filled[pair[0]].equals(filled[pair[1]]):
            boxes.update(pair)
    return [name for name in single if name in boxes]


def _guessed(data: Data, names: list[str]) -> dict[str, ColumnType]:
    frame = data.frame
    guessed: dict[str, ColumnType] = {}
    numeric = {name for name, dtype in frame.dtypes.items() if dtype.kind in "iuf"}
    for some, block in number_blocks(frame, [n for n in names if n in numeric and not IDENTIFIER_NAME.search(n)]):
        guessed |= {name: types.type_of_numbers(name, values) for name, values in zip(some, block, strict=True)}
    guessed |= {name: types.guess_type(name, frame[name]) for name in names if name not in guessed}
    if guessed.get(first := next(iter(frame), "")) == ColumnType.NUMBER and types.count_rows(as_numbers(frame[first])):
        guessed[first] = ColumnType.IDENTIFIER
    for name in [name for name in names if guessed[name] == ColumnType.NUMBER][:COLUMNS_AS_TYPED]:
        if types.are_long_keys(data.verbatim.get(name, frame[name].array)):
            guessed[name] = ColumnType.IDENTIFIER
            continue
        if name in data.verbatim:
            coded = types.has_leading_zeros(data.verbatim[name])
        elif coded := name not in numeric and pd.api.types.infer_dtype(frame[name]) == "string":
            # Where values have types, digits were kept as text for a reason, unless all the table's numbers are text.
            cells = frame[name].dropna()
            coded = cells.str.fullmatch(r"\d*").all() and (bool(numeric) or types.has_leading_zeros(pa.array(cells)))
        guessed[name] = ColumnType.CODE if coded else ColumnType.NUMBER
    return guessed


def _type_of_label(data: Data, name: str) -> ColumnType:
    """A label is classes, however many and even if they are numbered, unless it is plainly a quantity."""
    found, column, cells = data.types[name], data.frame[name], data.verbatim.get(name)
    if found in (ColumnType.FLAG, ColumnType.DATE, ColumnType.CODE):
        return found
    if found != ColumnType.NUMBER and column.dtype.kind not in "iuf":
        return ColumnType.CATEGORY
    coded = cells is not None and (types.has_leading_zeros(cells) or types.are_section_numbers(cells))
    quantity = not coded and types.is_continuous(pd.Series(as_numbers(column), name=name))
    return ColumnType.NUMBER if quantity else ColumnType.CODE


def _identifiers(data: Data, asked: dict[str, ColumnType], like: Schema | None) -> list[str]:
    """All of a table's. Beside a matrix or texts: those asked for, or else the reader's, or else those guessed."""
    found = [name for name in data.types if data.types[name] == ColumnType.IDENTIFIER]
    if like:
        found = list(matched(like.identifiers, data.frame.columns).values()) or data.identifiers
    elif data.kind == "table" and data.matrix is None and not data.text:
        found = [name for name in found if name in asked or name not in data.left_out]
    else:
        others = [name for name in found if name != data.text]
        found = [name for name in found if name in asked] or data.identifiers or others or found
    return [name for name in found if name != data.label]


def _convert(data: Data, fixed: set[str], asked: set[str], noted: set[str]) -> None:
    """Brings each column to the form of its type. What that does to the `noted` columns is told."""
    frame, bounds, unreadable = data.frame, [], []
    for name, dtype in frame.dtypes.items():
        found = data.types[name]
        if data.spellings.get(name) == TICKED:
            frame[name] = frame[name].notna() & (as_flags(frame[name]) != 0)
            continue
        if found in (ColumnType.NUMBER, ColumnType.FLAG) and dtype.kind in "iuf":
            continue
        column = frame[name]
        if found == ColumnType.DATE:
            frame[name] = column if dtype.kind == "M" else _dates(data, name)
        elif found == ColumnType.NUMBER:
            frame[name] = numbers = as_numbers(column)
            if name in noted and dtype.kind in "OU":
                cells = column[column.notna() & ~column.isin(missing_words(column))].astype(str)
                is_number = ~np.isnan(numbers[cells.index])
                unreadable += _example(name, cells[~is_number])
                bounds += _example(name, cells[is_number & [bool(re.search(BOUND, cell.strip())) for cell in cells]])
        elif name == data.label:
            frame[name] = _without_stray_spaces(data.as_typed(name))
        elif found in (ColumnType.IDENTIFIER, ColumnType.TEXT):
            frame[name] = data.as_typed(name) if name in (*data.identifiers, data.text) else column
        else:
            if name not in fixed and dtype.kind in "OU" and column.isin(["NA"]).any() and not _writes_na(data):
                _settle_na(data, name, asked=name in asked, noted=name in noted)
            frame[name] = _category(data, name, fixed=name in fixed)
        if found in (ColumnType.NUMBER, ColumnType.DATE) and name not in data.verbatim and dtype.kind in "OU":
            data.verbatim[name] = pa.array(column.astype("string").fillna("").astype(object), pa.large_string())
    if bounds:
        data.notes.append(Note("values", f"Bounds, taken as their number: {listing(bounds)}"))
    if unreadable:
        text = "cells that hold no finite number count as empty"
        data.notes.append(warning("values", text, cases=listing(unreadable, 30)))


def _dates(data: Data, name: str) -> pd.Series:
    dates, orders = as_dates(data.frame[name], known := data.spellings.get(name))
    data.spellings = data.spellings | {name: orders[0]}
    if known not in orders and {order[:2] for order in orders} >= {"%d", "%m"}:
        first = "day" if orders[0].startswith("%d") else "month"
        data.notes.append(Note("values", f"The dates in column {name!r} are taken with the {first} first"))
    return dates


def _category(data: Data, name: str, *, fixed: bool) -> pd.Series:
    """A category, code or flag, with digits as they were typed (1.10 is not 1.1), and no words for an empty cell."""
    column = data.as_typed(name) if name == data.batch else data.frame[name]
    if column.dtype.kind == "f" and name in data.verbatim:
        typed = data.as_typed(name)
        return typed.where(typed.str.fullmatch(r"\d+(\.\d+)?", na=False) & (as_numbers(typed) == column), column)
    if column.dtype.kind not in "OU":
        return column
    words = missing_words(column)
    column = column.mask(column.isin([word for word in words if word != data.spellings.get(name)]))
    is_digits = data.types[name] == ColumnType.FLAG and not fixed and not np.isnan(as_numbers(column)).all()
    return pd.Series(as_numbers(column)) if is_digits and pd.api.types.infer_dtype(column) != "boolean" else column


def _settle_na(data: Data, name: str, *, asked: bool, noted: bool) -> None:
    """NA is a value where it looks like the others, as among EU and APAC, or where they were asked to be categories."""
    values = pd.Series(data.frame[name].dropna().unique()).astype(str)
    values = values[~values.isin(missing_words(values))]
    if data.types[name] != ColumnType.CATEGORY or len(values) < 1:
        return
    if asked or values.str.fullmatch("[A-Z]{2,5}").mean() > 0.5:
        data.spellings = data.spellings | {name: "NA"}
        data.notes.append(Note("values", f"NA is one of the values of column {name!r}", Option("missing")))
    elif noted and sum(column.isin(["NA"]).any() for _, column in data.frame.select_dtypes(object).items()) < 2:
        text = f"NA in column {name!r} is taken as empty. If it is a value, add"
        data.notes.append(warning("values", text, Option("categories", name)))


def _writes_na(data: Data) -> bool:
    """Whether a column of numbers shows that NA is this file's word for an empty cell."""
    numbers = [name for name in data.verbatim if data.types[name] == ColumnType.NUMBER][:COLUMNS_AS_TYPED]
    return any(data.verbatim[name].index("NA").as_py() >= 0 for name in numbers)


def _without_stray_spaces(classes: pd.Series) -> pd.Series:
    spellings = {value: tidy(value) or None for value in classes.dropna().unique() if isinstance(value, str)}
    if all(value == spelling for value, spelling in spellings.items()):
        return classes
    return classes.astype(object).map(lambda value: spellings.get(value, value))


def _example(name: str, cells: pd.Series) -> list[str]:
    return [f"{name} ({len(cells):,}, such as {cells.iloc[0]!r})"] if len(cells) else []


def _left_out(data: Data, settled: dict[str, ColumnType]) -> dict[str, str]:
    """Why columns are not for the map. One whose type is `settled` as a feature's is mapped, whatever it holds."""
    reasons = {name: REASONS[found] for name, found in data.types.items() if found in REASONS}
    guessed = [name for name in data.types if name not in reasons and name not in settled]
    numbers = data.numeric(guessed)
    for names, block in number_blocks(data.frame, numbers):
        varies = np.fmax.reduce(block, axis=1) > np.fmin.reduce(block, axis=1)
        reasons |= {name: CONSTANT for name, kept in zip(names, varies, strict=True) if not kept}
    for name in pd.Index(guessed).difference(numbers, sort=False):
        if (count := len(as_categories(data.frame[name]).categories)) < 2:
            reasons[name] = CONSTANT
        elif types.too_many(count, len(data.frame)):
            reasons[name] = "codes with too many values"
    return reasons | {name: REASONS[ColumnType.DATE] for name in guessed if types.DATE_NAME.search(name)}
