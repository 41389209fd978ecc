"""Excel and OpenDocument workbooks, read by calamine."""

import datetime
import re
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from autodv_exp.columns.names import plain
from autodv_exp.files.data import Data
from autodv_exp.files.grid import from_grid
from autodv_exp.files.header import HEAD_ROWS, find_header
from autodv_exp.files.limits import archive_size, check_memory
from autodv_exp.files.options import InputOptions
from autodv_exp.files.vectors import take_vectors
from autodv_exp.notes import Note, Option, listing

MOST_CELLS = 100_000_000
BYTES_A_CELL = 200
_FILLED_CELL = re.compile(rb"""\br=["']([A-Z]+)(\d+)["'][^>/]*><(?!/)""")


def read_workbook(path: Path, options: InputOptions) -> Data:
    """A sheet of a workbook: the one asked for, or else the visible one with the most filled cells."""
    zipped, merges = zipfile.is_zipfile(path), path.suffix.lower() != ".ods"  # calamine gives no merged cells of those
    if zipped:
        _check_size(path)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            asked = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            if options.part is not None:
                asked = [name for name in book.sheet_names if plain(name) == plain(options.part)]
            if not asked:
                raise ValueError(f"there is no sheet {options.part!r}. The sheets are: {listing(book.sheet_names, 30)}")
            sheets = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in asked]
    except PasswordError:
        raise ValueError("the workbook has a password: save a copy without one") from None
    sheets = [sheet for sheet in sheets if sheet.end]
    if not sheets:
        raise ValueError("the sheet is empty")
    sheet = max(sheets, key=_filled_cells) if len(sheets) > 1 else sheets[0]

    values = np.array(sheet.to_python(skip_empty_area=False), dtype=object)
    ranges = sheet.merged_cell_ranges if merges else ()
    merged = [(top, bottom, left) for (top, left), (bottom, _) in ranges if bottom > top]
    filled = values != ""
    for top, bottom, column in merged:
        values[top : bottom + 1, column : column + 1] = values[top : top + 1, column : column + 1]
    is_number = np.frompyfunc(lambda value: isinstance(value, float), 1, 1)(values).astype(bool)
    cells = np.frompyfunc(_cell_text, 1, 1)(values)
    for column, digits in _zero_padding(path, sheet.name).items() if zipped else ():
        cells[is_number[:, column], column] = [text.zfill(digits) for text in cells[is_number[:, column], column]]
    cells[~filled.any(axis=1)] = ""  # below a title that is merged down the page
    cells, is_number = cells[:, filled.any(axis=0)], is_number[:, filled.any(axis=0)]

    header = find_header(cells[:HEAD_ROWS].tolist(), cells.shape[1], options.header)
    if others := [other.name for other in sheets if other is not sheet]:
        choice = f"{Option('part')} chooses another: {listing(others)}"
        header.notes.insert(0, Note("file", f"Sheet {sheet.name!r}, the largest; {choice}"))
    if any(top >= header.start for top, _, _ in merged):
        header.notes.append(Note("values", "A cell that is merged down a column gives its value to each of its rows"))
    if options.decimal == "," or any(re.search(r"\d,\d[^,]*$", text) for text in set(cells[~is_number])):
        # Beside numbers typed as text, a true 1.234 must not pass for one with a thousands point.
        cells[is_number] = [re.sub(r"^-?[1-9]\d{0,2}\.\d{3}$", r"\g<0>0", text) for text in cells[is_number]]
    table = pa.table([pa.array(column[header.start :], pa.large_string()) for column in cells.T], header.names)
    return take_vectors(from_grid(table, header, options, ambiguous=","), replace(options, part=None))


def _filled_cells(sheet: CalamineSheet) -> int:
    return sum(len(row) - row.count("") for row in sheet.iter_rows())


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return f"{value} 00:00:00" if type(value) is datetime.date else str(value)


def _zero_padding(path: Path, name: str) -> dict[int, int]:
    """The columns of codes that a format such as 00000 shows with leading zeros, and their digits."""
    with zipfile.ZipFile(path) as archive:
        if "xl/styles.xml" not in archive.namelist() or not re.search(rb'Code="00+"', archive.read("xl/styles.xml")):
            return {}
    from openpyxl import load_workbook  # calamine does not give formats

    with path.open("rb") as file:
        cells = (cell for row in load_workbook(file, read_only=True)[name].iter_rows(max_row=HEAD_ROWS) for cell in row)
        filled = [cell for cell in cells if cell.value is not None]
        return {cell.column - 1: len(cell.number_format) for cell in filled if re.fullmatch("00+", cell.number_format)}


def _check_size(path: Path) -> None:
    """Calamine lays a sheet out in full, up to its last cell, and ends the process if it lacks the memory."""
    size, total = archive_size(path, of_text=True), 0
    check_memory(2 * size)
    with zipfile.ZipFile(path) as archive:
        for name in (name for name in archive.namelist() if "worksheets/" in name):
            columns, last_row = {b""}, 0
            with archive.open(name) as sheet:
                tail = b""
                while block := sheet.read(2**22):
                    for column, row in _FILLED_CELL.findall(tail + block):
                        columns.add(column)
                        last_row = max(last_row, int(row))
                    tail = block[-200:]
                    last_column = max(columns, key=lambda letters: (len(letters), letters)).decode()
                    span = last_row * sum(26**i * (ord(letter) - 64) for i, letter in enumerate(last_column[::-1]))
                    if total + span > MOST_CELLS:
                        raise ValueError(
                            f"a sheet reaches to column {last_column} and row {last_row:,}, and the limit is "
                            f"{MOST_CELLS:,} cells. Delete any stray cell out there, or save the table as CSV"
                        )
                total += span if last_row else 0
    check_memory(BYTES_A_CELL * total)
