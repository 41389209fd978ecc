"""Adds the columns of a second table to a file's rows: labels for an array, or cell types for a 10x folder."""

from dataclasses import replace

import pandas as pd

from autodv_exp.prepare.columns import listing
from autodv_exp.prepare.source import Source


def annotate(source: Source, table: Source) -> Source:
    """Matches rows by identifier where the file has one and a column of the table holds it, or else by their order."""
    if table.matrix is not None:
        raise ValueError("--annotations must be a table")
    if source.matrix is None:
        raise ValueError("--annotations is for arrays, cells and folders: a table can hold its own columns")
    added, how = table.frame, "in order"
    identifiers = source.frame[source.identifier] if source.identifier else pd.Series()
    as_text = {name: table.verbatim[name].to_pandas() if name in table.verbatim else added[name] for name in added}
    if key := next((name for name, column in as_text.items() if column.isin(identifiers).any()), None):
        if as_text[key].duplicated().any():
            raise ValueError(f"column {key!r} of the annotations names some rows more than once")
        added = added.drop(columns=key).set_index(as_text[key]).reindex(identifiers).reset_index(drop=True)
        how = f"by {key}; {(~identifiers.isin(as_text[key])).sum():,} rows have none"
    elif len(added) != len(source.frame):
        raise ValueError(
            f"the annotations have {len(added):,} rows for {len(source.frame):,}, and no identifier in common with them"
        )
    notes = [*source.notes, *(f"Annotations: {note}" for note in table.notes), f"Annotations, {how}: {listing(added)}"]
    return replace(source, frame=source.frame.assign(**added), notes=notes)
