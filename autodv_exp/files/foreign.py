"""Formats of other programs that one call of a library reads. All but Zarr need the `formats` extra."""

import warnings
from dataclasses import replace
from pathlib import Path

import pandas as pd

from autodv_exp.files.data import SHOWN, Data
from autodv_exp.files.frames import from_frame
from autodv_exp.files.options import InputOptions
from autodv_exp.notes import Note


def read_statistics(path: Path, options: InputOptions) -> Data:
    """A file of Stata, SPSS or SAS. Labels stand in for a column's codes if all its values have one."""
    import pyreadstat

    ending = path.suffix.lower()[1:]
    reader = getattr(pyreadstat, f"read_{ {'zsav': 'sav', 'xpt': 'xport'}.get(ending, ending) }")
    frame, about = reader(str(path), encoding=options.encoding)
    for name, labels in about.variable_value_labels.items():
        if frame[name].dropna().isin(labels).all():  # a scale with labels at its ends stays numbers
            frame[name] = frame[name].map(labels)
    # SPSS and SAS keep all numbers as floats, which would make 1001.0 of an identifier.
    frame = frame.convert_dtypes(convert_string=False, convert_boolean=False, convert_floating=False)
    return from_frame(frame, options)


def read_zarr(path: Path, options: InputOptions) -> Data:
    """An AnnData in a Zarr folder."""
    import anndata

    from autodv_exp.files.cells import from_anndata

    if not (path / "obs").exists():
        raise ValueError("this Zarr folder holds no AnnData. Open an array with zarr.open, and pass it to explore")
    return from_anndata(anndata.read_zarr(path), options)


def read_loom(path: Path, options: InputOptions) -> Data:
    """A Loom file's main matrix, or one of its layers."""
    import anndata

    from autodv_exp.files.cells import from_anndata

    with warnings.catch_warnings(action="ignore"):  # of gene names that repeat
        return from_anndata(anndata.io.read_loom(path, X_name=""), options)


def read_fcs(path: Path, options: InputOptions) -> Data:
    """A cytometer's events, with a column for each channel under its marker's name. Time is no part of the map."""
    import flowio

    flow = flowio.FlowData(str(path))
    names = [marker or channel for marker, channel in zip(flow.pns_labels, flow.pnn_labels, strict=True)]
    data = from_frame(pd.DataFrame(flow.as_array(), columns=names), options)
    time = {} if flow.time_index is None else {data.frame.columns[flow.time_index]: SHOWN}
    return replace(data, left_out=time, notes=[*data.notes, Note("values", "The channels are not compensated")])
