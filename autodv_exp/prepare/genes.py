"""Finds a map's genes in a new file, by whichever of their identifiers and symbols the two share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from autodv_exp.notes import Note, listing, warning

Names = Sequence[str] | None


def locate(wanted: Sequence[Names], present: Sequence[Names], n_fitted: int, n_present: int) -> np.ndarray | None:
    """The column of each wanted gene, or -1. Each side may spell its genes in several ways.

    Where a side has no names the result is None, and genes go by their position.
    """
    found = [_distinct(own).get_indexer(_distinct(names)) for names in wanted if names for own in present if own]
    if not found and n_present != n_fitted:
        raise ValueError(f"the map was made from {n_fitted:,} genes, but this has {n_present:,}")
    return max(found, key=lambda columns: (columns >= 0).sum(), default=None)


def report_lacking(columns: np.ndarray, names: Names) -> list[Note]:
    """A warning if some of the genes that make the map were not found, and an error if most."""
    if not names or not (lacking := columns < 0).any():
        return []
    if lacking.mean() > 0.5:
        shown = listing((name.partition("\t")[0] for name in np.array(names)[lacking]), 4)
        raise ValueError(f"most of the genes that the map was made from are missing: {shown}")
    text = f"{lacking.sum():,} of the map's variable genes are not in this file, and count as zero"
    return [warning("features", text)]


def distinct(genes: Names, positions: np.ndarray) -> list[str] | None:
    """Some of the genes' names, of which each repeat is still told from the others."""
    return None if genes is None else _distinct(genes)[positions].tolist()


def _distinct(genes: Sequence[str]) -> pd.Index:
    """Gene names, with a number after each repeat."""
    names = pd.Series(list(genes), dtype=str)
    if names.is_unique:
        return pd.Index(names)
    repeat = names.groupby(names).cumcount()
    return pd.Index(names.where(repeat == 0, names + "\t" + repeat.astype(str)))
