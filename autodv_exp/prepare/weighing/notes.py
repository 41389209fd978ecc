"""What the user is told of a table's weights, and of the values that were taken for empty cells."""

from collections.abc import Mapping

import numpy as np

from autodv_exp.notes import Note, Option, listing, warning
from autodv_exp.prepare.table_values import plain_number
from autodv_exp.prepare.weighing.weights import Weighing


def weight_notes(weighing: Weighing, names: list[str]) -> list[Note]:
    """`names` has each feature's column. A category is shown with the largest weight among its values."""

    def columns(which: np.ndarray) -> list[str]:
        return list(dict.fromkeys(names[feature] for feature in np.flatnonzero(which)))

    carrying: dict[str, float] = {}
    for feature in np.argsort(-weighing.weights, kind="stable"):
        if not weighing.aside[feature]:
            carrying.setdefault(names[feature], weighing.weights[feature])
    aside = [name for name in columns(weighing.aside & ~weighing.asked) if name not in carrying]
    dropped = columns(weighing.aside & weighing.asked)
    weights = listing((f"{name} {weight:.2f}" for name, weight in carrying.items()), 20)
    notes = [Note("features", f"Columns that carry the map, with their weights ({len(carrying):,}): {weights}")]
    for title, listed, option in (
        ("Set aside, as they say little or nothing about the other columns", aside, Option("weights")),
        ("Set aside, as asked", dropped, None),
        ("Skewed, and taken on a log scale", columns((weighing.scales.knee > 0) & ~weighing.aside), None),
        ("Coordinates, which keep their relative scale", columns(weighing.shared & ~weighing.aside), None),
    ):
        notes += [Note("features", f"{title} ({len(listed):,}): {listing(listed, 20)}", option)] if listed else []
    if weighing.independent and len(set(names)) > 1:
        notes.append(Note("features", "No column was found to depend on another, or to hold groups by itself"))
    return notes


def code_notes(codes: Mapping[str, list[float]], counts: Mapping[str, int]) -> list[Note]:
    """`counts` has the number of cells of each column that held one of its codes."""
    if not (met := [name for name in codes if counts[name]]):
        return []
    cases = listing(f"{name} ({listing(map(plain_number, codes[name]))} in {counts[name]:,} rows)" for name in met)
    text = (
        f"a value stands apart as a code for an empty cell does, and the map takes it as empty: {cases}. If it is "
        f"real, name its column with {Option('numbers')}. To leave it out of the figures too, add"
    )
    return [warning("values", text, Option("missing", plain_number(codes[met[0]][0])))]
