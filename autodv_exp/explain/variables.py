"""The values that tell clusters apart, for each kind of data: words, genes, or columns in their own units."""

import re
from collections import Counter
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from autodv_exp.columns.values import as_categories, number_blocks
from autodv_exp.explain.markers import Variables, some_of_each
from autodv_exp.files.data import Data
from autodv_exp.prepare.expression import Expression
from autodv_exp.prepare.step import Features

SAMPLE, FEWEST_OF_EACH = 10_000, 50  # of more rows than this, genes and words are read from some of each cluster
LETTERS = 2000  # read of each text
MOST_NAMELESS = 64  # a wider array without column names holds embeddings or pixels, whose columns mean little
WORD = re.compile(r"[^\W\d_][\w\u0300-\u036f\u0900-\u0dff]*(?:['\u2019]\w+)?")


def variables_of(data: Data, features: Features, clusters: np.ndarray) -> Variables:
    """What the finest clusters, and those made of them, are to be named by."""
    rows = np.arange(len(clusters))
    if data.text or features.expression:
        if len(rows) > SAMPLE:
            rows = some_of_each(clusters, max(FEWEST_OF_EACH, SAMPLE // (clusters.max() + 2)))
        if features.expression:
            blocks = sparse.vstack(list(features.expression.blocks(rows if len(rows) < len(clusters) else None)))
            return Variables("genes", gene_names(features.expression), blocks, rows)
        return _words(data.frame[data.text].iloc[rows], rows)
    if data.kind == "table" and data.matrix is None and not data.images:
        numbers = data.numeric(data.mapped)
        return _columns(data.frame, numbers, list(pd.Index(data.mapped).difference(numbers, sort=False)))
    values = data.matrix if data.kind == "table" and data.matrix is not None else features.X
    names = data.mapped if data.matrix is None and not data.images else data.matrix_columns
    if not names and values.shape[1] > MOST_NAMELESS and data.classes is not None:
        return _columns(data.frame, [], [str(data.label)])
    names = names or [f"column{number + 1}" for number in range(values.shape[1])]
    return Variables("columns", names, values, rows)


def gene_names(expression: Expression) -> list[str]:
    """The genes' names, or their numbers where they have none."""
    return expression.genes or [f"gene{number + 1}" for number in range(expression.matrix.shape[1])]


def _columns(frame: pd.DataFrame, numbers: list[str], categories: list[str]) -> Variables:
    columns: dict[str, Any] = {}
    for names, block in number_blocks(frame, numbers):
        columns.update(zip(names, block, strict=True))
    for name in categories:
        codes = as_categories(frame[name]).codes
        for code, row in zip(*np.unique(codes, return_index=True), strict=True):
            if code >= 0:
                columns[f"{name} = {str(frame[name].iloc[row]).strip()}"] = np.where(codes < 0, np.nan, codes == code)
    values = np.array(list(columns.values())).T
    return Variables("columns", list(columns), values, np.arange(len(frame)), frozenset(columns) - set(numbers))


def _words(texts: pd.Series, rows: np.ndarray) -> Variables:
    """Which texts hold which words. Words that one text alone holds, and English function words, are left out."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    meaningful = {"amount", "back", "bill", "call", "empty", "fire", "interest", "move", "name", "system", "top"}
    found = [set(WORD.findall(text[:LETTERS].lower())) for text in texts.astype("string").fillna("")]
    common = (word for word, count in Counter(chain.from_iterable(found)).items() if count > 1 and len(word) > 1)
    stop = ENGLISH_STOP_WORDS - meaningful
    words = sorted(word for word in common if word not in stop and not re.search(r"['\u2019]", word))
    places = {word: place for place, word in enumerate(words)}
    held = [[places[word] for word in own if word in places] for own in found]
    columns, ends = np.fromiter(chain.from_iterable(held), int), np.cumsum([0, *map(len, held)])
    return Variables(
        "words", words, sparse.csr_array((np.ones(len(columns)), columns, ends), (len(rows), len(words))), rows
    )
