"""A map's coordinates as a file, with one row for each row of the input."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from autodv_exp._utils.storage import atomic
from autodv_exp.files.read import ending
from autodv_exp.prepare.features import Prepared

RESULTS = ("x", "y", "z", "reliability")
EXCEL_ROWS = 2**20 - 1
# What a spreadsheet would run as a formula; a signed number, or signs alone, are harmless.
FORMULA = r"[=@\t\r]|[+-](?![+-]*$|\d*[.,]?\d+(?:[eE][+-]?\d+)?$)"


def output_name(name: str) -> str:
    """The name of an input column beside the results: one that is called y becomes y_input."""
    return f"{name}_input" if name in RESULTS else name


def result_table(prepared: Prepared, Z: np.ndarray, reliability: np.ndarray | None) -> pd.DataFrame:
    """Identifiers, label, coordinates and reliability."""
    steps = prepared.steps
    kept = prepared.frame[steps.identifiers + ([] if steps.label is None else [steps.label])]
    table = kept.rename(columns=output_name).assign(**dict(zip(RESULTS, Z.T, strict=False)))
    return table if reliability is None else table.assign(reliability=reliability.round(2))


def write_map(path: Path, origin: Path, prepared: Prepared, Z: np.ndarray, reliability: np.ndarray | None) -> None:
    """Writes the format that `path` ends in. `origin` is the input, of which an .h5ad output is a copy."""
    table, kind = result_table(prepared, Z, reliability), ending(path)
    with atomic(path) as temporary:
        if kind == ".h5ad":
            shutil.copyfile(origin, temporary)
            _add_to_h5ad(temporary, Z, reliability)
        elif kind == ".npy":
            with temporary.open("wb") as file:
                np.save(file, Z)
        elif kind == ".parquet":
            table.to_parquet(temporary, index=False)
        elif kind == ".xlsx":
            _write_workbook(temporary, table)
        else:
            for name in table.select_dtypes(exclude=["number", "bool", "datetime"]):
                text = table[name].astype("string")
                table[name] = text.mask(text.str.match(FORMULA, na=False), "'" + text)
            names = [f"'{name}" if re.match(FORMULA, name) else name for name in table]
            table.to_csv(temporary, sep="\t" if ".tsv" in kind else ",", index=False, header=names)


def _add_to_h5ad(path: Path, Z: np.ndarray, reliability: np.ndarray | None) -> None:
    import h5py
    from anndata.io import write_elem

    with h5py.File(path, "r+") as file:
        if "obsm" not in file:
            write_elem(file, "obsm", {})
        write_elem(file["obsm"], "X_autodv", Z)
        if reliability is not None:
            write_elem(file["obs"], "autodv_reliability", reliability)
            order = dict.fromkeys([*file["obs"].attrs["column-order"], "autodv_reliability"])
            file["obs"].attrs["column-order"] = list(order)


def _write_workbook(path: Path, table: pd.DataFrame) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(table) > EXCEL_ROWS:
        raise ValueError(f"a sheet holds at most {EXCEL_ROWS:,} rows: write a .csv or .parquet file")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("map")

    def cell(value: object) -> object:
        if pd.isna(value) or isinstance(value, int | float | np.number):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", str(value)))
        text.data_type = "s"  # openpyxl would take =1+1 for a formula
        return text

    for row in (table.columns, *table.itertuples(index=False)):
        sheet.append([cell(value) for value in row])
    book.save(path)
