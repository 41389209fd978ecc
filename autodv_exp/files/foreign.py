"""Formats of other programs that one call of a library reads. SPSS, Loom and FCS need the `formats` extra."""

import warnings
from dataclasses import replace
from pathlib import Path

import pandas as pd

from autodv_exp.files.data import SHOWN, Data
from autodv_exp.files.frames import from_frame
from autodv_exp.files.options import InputOptions
from autodv_exp.notes import Note


def read_stata(path: Path, options: InputOptions) -> Data:
    """A Stata file, with its value labels in place of their codes."""
    return from_frame(pd.read_stata(path), options)


def read_spss(path: Path, options: InputOptions) -> Data:
    """An SPSS file, with its value labels in place of their codes."""
    import pyreadstat

    try:
        return from_frame(pyreadstat.read_sav(str(path), apply_value_formats=True)[0], options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise OSError(error) from error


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

    try:
        flow = flowio.FlowData(str(path))
    except flowio.exceptions.FlowIOException as error:
        raise OSError(error) from error
    names = [marker or channel for marker, channel in zip(flow.pns_labels, flow.pnn_labels, strict=True)]
    data = from_frame(pd.DataFrame(flow.as_array(), columns=names), options)
    time = {} if flow.time_index is None else {data.frame.columns[flow.time_index]: SHOWN}
    return replace(data, left_out=time, notes=[*data.notes, Note("values", "The channels are not compensated")])
