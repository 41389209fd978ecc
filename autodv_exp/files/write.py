"""A table of results as a file, with one row for each row of the input."""

import io
import re
from collections.abc import Collection
from gzip import GzipFile
from pathlib import Path

import numpy as np
import pandas as pd

from autodv_exp._utils.storage import atomic
from autodv_exp.files.streams import ending

DELIMITED = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
EXCEL_ROWS = 2**20 - 1
EXCEL_DIGITS = 15  # a longer whole number would be rounded, and is written as text
_CURRENCY = "$£¥\u20a0-\u20bf"
_AMOUNT = rf"[{_CURRENCY}]?\s?[.,]?\d[\d.,'\u2019\s]*(?:[eE][+-]?\d+\s?)?(?:[%‰{_CURRENCY}]|°?[A-Za-zμ]{{0,3}})"
# What a spreadsheet would run as a formula; a signed amount such as -$3,560.94, or signs alone, are harmless.
FORMULA = rf"[=@\t\r]|[+-](?![+-]*$|{_AMOUNT}$)"
_KEY = r"([-+@][\d-]*[A-Za-z_][\w-]*|\+[\d ().-]+)\Z"  # such as -aB3x, @ann or +1 (555) 0100, which can call nothing


def check_rows(path: Path, n_rows: int) -> None:
    """Refuses a format that cannot hold so many rows."""
    if ending(path) == ".xlsx" and n_rows > EXCEL_ROWS:
        raise ValueError(f"{path}: a sheet holds at most {EXCEL_ROWS:,} rows. Write a .csv or .parquet file")


def write_table(path: Path, table: pd.DataFrame, identifiers: Collection[str] = ()) -> None:
    """Writes Parquet, a workbook or delimited text, as `path` ends."""
    check_rows(path, len(table))
    table, kind = table.copy(deep=False), ending(path)
    with atomic(path) as temporary:
        if kind == ".parquet":
            temporary.write_bytes(as_parquet(table))
        elif kind == ".xlsx":
            _write_workbook(temporary, table)
        elif kind not in DELIMITED:
            raise ValueError(f"{path}: a table's name must end in {', '.join(DELIMITED)}, .parquet or .xlsx")
        else:
            for name in table.select_dtypes(exclude=["number", "bool", "datetime"]):
                text = table[name].astype("string")
                pattern = f"(?!{_KEY})(?:{FORMULA})" if name in identifiers else FORMULA
                table[name] = text.mask(text.str.match(pattern, na=False), "'" + text)
            names = [f"'{name}" if re.match(FORMULA, name) else name for name in table]
            with temporary.open("wb") as raw, GzipFile(path.name, "wb", 6, raw) if ".gz" in kind else raw as file:
                table.to_csv(file, sep="\t" if ".tsv" in kind else ",", index=False, header=names)


def as_parquet(table: pd.DataFrame) -> bytes:
    """The table without its index. Objects that mix numbers and text, or that a float would round, become text."""
    loose = [name for name, column in table.select_dtypes(["object", "category"]).items() if _is_loose(column)]
    return table.astype(dict.fromkeys(loose, "string")).to_parquet(index=False)


def _is_loose(column: pd.Series) -> bool:
    kind = pd.api.types.infer_dtype(cells := column.dropna().astype(object))
    return kind.startswith("mixed") or (kind == "integer" and cells.abs().max() > 2**53)


def _write_workbook(path: Path, table: pd.DataFrame) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("map")

    def cell(value: object) -> object:
        if pd.isna(value):
            return None
        too_long = isinstance(value, int | np.integer) and abs(int(value)) >= 10**EXCEL_DIGITS
        if isinstance(value, int | float | np.number | np.bool_) and not too_long:
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", str(value)))
        text.data_type = "s"  # openpyxl would take =1+1 for a formula
        return text

    for row in (table.columns, *table.itertuples(index=False)):
        sheet.append([cell(value) for value in row])
    book.save(content := io.BytesIO())  # on a full disk, openpyxl would leave files open and complain of them at exit
    path.write_bytes(content.getvalue())
