"""Settles what is mapped, the columns, the matrix or the texts, and tells what that leaves out."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from autodv_exp.columns.names import plain
from autodv_exp.columns.types import ColumnType, may_be_codes, prose
from autodv_exp.columns.values import as_numbers, number_blocks
from autodv_exp.files.column_types import COLUMNS_AS_TYPED, REASONS
from autodv_exp.files.count_tables import holds_counts
from autodv_exp.files.data import CONSTANT, Data, Schema
from autodv_exp.files.genes import only_genes
from autodv_exp.notes import Note, Option, listing, warning


def with_kind(data: Data, like: Schema | None = None) -> Data:
    """The data set as what the user asked for, or what a map was made from, or else what it looks like."""
    options, is_table = data.options, data.matrix is None and not data.images
    data = replace(data, notes=[*data.notes, *_respelled_classes(data)])
    data = replace(only_genes(data), only_genes=True) if like is None or like.only_genes else data
    if like:
        return _as_counts(data) if like.kind == "counts" and is_table else replace(data, kind=like.kind)
    if len(data.frame) < 2:
        raise ValueError("there is one row, and a map needs two or more")
    if data.text and (is_table or (options.encoder and options.text and not data.images)):
        return replace(data, kind="texts")
    if not is_table:
        return replace(data, kind=options.kind or data.kind)
    numbers = measurements(data)
    data.kind = options.kind or ("counts" if holds_counts(data.frame, numbers) else "table")
    lost = _content_left_out(data)
    if data.kind == "table":
        if not data.mapped:
            reasons = [note.message for note in lost or left_out_notes(data.left_out)]
            raise ValueError(f"no column is left to map: {'. '.join(reasons)}")
        data.notes += left_out_notes(data.left_out) + lost + _possible_codes(data)
        return data
    if not numbers:
        raise ValueError(f"{Option('kind', data.kind)} needs columns of numbers, and there are none")
    reasons_of = dict.fromkeys(data.mapped, "not numbers") | data.left_out
    data.left_out = {name: reasons_of[name] for name in pd.Index(reasons_of).difference(numbers, sort=False)}
    data.notes += left_out_notes(data.left_out) + lost
    if options.kind is None:
        text = f"Many columns of counts: taken as cells x genes, unless {Option('transpose', True)}"
        data.notes.append(Note("kind", text, Option("kind")))
    return _as_counts(data) if data.kind == "counts" else data


def measurements(data: Data) -> list[str]:
    """The columns of numbers that a table has for a matrix. A gene that no cell has is one of them."""
    mapped = set(data.mapped)
    return data.numeric([name for name in data.types if name in mapped or data.left_out.get(name) == CONSTANT])


def left_out_notes(left_out: dict[str, str]) -> list[Note]:
    """A note for each reason that keeps columns out of the map."""
    groups = defaultdict(list)
    for name, reason in left_out.items():
        groups[reason].append(name)
    return [Note("columns", f"Left out, {reason}: {listing(names)}") for reason, names in groups.items()]


def _as_counts(data: Data) -> Data:
    if not (genes := measurements(data)):
        raise ValueError("the map was made from counts, and this table has no column of numbers")
    matrix = np.hstack([block.T.copy() for _, block in number_blocks(data.frame, genes)])
    return replace(data.drop(genes), matrix=matrix, matrix_columns=genes, kind="counts")


def _guessed(data: Data, names: list[str]) -> list[str]:
    asked = {plain(name) for name in (*data.options.identifiers, *data.options.numbers)}
    return [name for name in names if plain(name) not in asked]


def _content_left_out(data: Data) -> list[Note]:
    """A warning if the columns that were left out unasked outweigh those that are mapped."""
    mapped = data.mapped
    unused = _guessed(data, [name for name, reason in data.left_out.items() if reason in REASONS.values()])
    sample = data.frame[unused].head(200).astype(str)
    bulky = [name for name in unused if sample[name].str.len().mean() > max(40, 10 * len(mapped))]
    texts = [name for name, length in prose(data.frame[unused]).items() if length > 10 * len(mapped)]
    if not (texts or bulky or len(unused) > max(2, len(mapped))):
        return []
    text = f"most of the table is not in the map: {listing(texts or bulky or unused)}"
    text += f". It shows only {listing(mapped)}" if mapped else ""
    if texts:
        return [warning("columns", f"{text}. To map the texts, add", Option("text", texts[0]))]
    return [warning("columns", f"{text}. They may be {Option('numbers')} or {Option('categories')}", Option("text"))]


def _possible_codes(data: Data) -> list[Note]:
    numbers = _guessed(data, [name for name in data.mapped[:COLUMNS_AS_TYPED] if data.types[name] == ColumnType.NUMBER])
    codes = [
        name for name in numbers if may_be_codes(as_numbers(data.frame[name]), first=name == data.frame.columns[0])
    ]
    text = f"these are mapped as numbers, and may be identifiers or codes: {listing(codes)}. If so, name them with"
    return [warning("columns", f"{text} {Option('categories')} or", Option("identifiers", codes[0]))] if codes else []


def _respelled_classes(data: Data) -> list[Note]:
    """A warning if classes differ only in letter case, accents or spaces."""
    spellings = defaultdict(list)
    for value in () if data.classes is None else data.classes.dropna().unique()[:5000]:
        if isinstance(value, str):
            spellings[re.sub(r"\.$|(?<=[^\W\d])-(?=[^\W\d])", "", plain(value))].append(repr(value))
    alike = [" and ".join(values) for values in spellings.values() if len(values) > 1]
    return (
        [warning("label", f"classes of {data.label} that differ only in spelling: {listing(alike)}")] if alike else []
    )
