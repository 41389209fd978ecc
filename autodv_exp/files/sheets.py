"""Tables that are a grid of typed cells: delimited text and workbooks."""

import codecs
import csv
import gzip
import json
import re
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from autodv_exp.files.header import HEAD_ROWS, Header, distinct_names, find_header
from autodv_exp.files.numbers import decimal_mark, typed
from autodv_exp.files.reading import Reading
from autodv_exp.prepare.columns import listing, plain
from autodv_exp.prepare.source import Source

SEPARATORS = "\t;|, "  # on a tie, the earlier one: a comma or a space may well stand inside a cell
_SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|mean|average)\W*")
_REMARK = re.compile(r"#.*|```.*|.*[^\W\d] .* .*|\w+: .*")


def read_delimited(path: Path, reading: Reading) -> Source:
    """A CSV or TSV file, gzipped or not."""
    try:
        return _read_delimited(path, reading)
    except UnicodeError:
        raise ValueError(
            f"this is not {reading.encoding or 'UTF-8'} text. If it is a table, name its encoding: "
            "--encoding cp1252 is right for Excel's CSV in Western Europe and the Americas"
        ) from None


def _read_delimited(path: Path, reading: Reading) -> Source:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rb") as raw:
        encoding = codecs.lookup(reading.encoding or json.detect_encoding(raw.read(4))).name
    with opener(path, "rt", encoding=encoding) as text:
        lines = list(islice(text, HEAD_ROWS))
    if not "".join(lines).strip():
        raise ValueError("the file is empty")
    separator = reading.separator or max(SEPARATORS, key=lambda candidate: _regularity(lines, candidate))
    rows = csv.reader(lines, delimiter=separator)
    head, lines_above = [], [0]
    for row in rows:
        head.append(row)
        lines_above.append(rows.line_num)
    width = _usual_width(head)[0]
    header = find_header(head, width, reading.header)
    if not any("".join(row).strip() for row in head[header.start :]) and len(lines) < HEAD_ROWS:
        raise ValueError("the file has column names, but no rows below them")

    ragged: list[pyarrow.csv.InvalidRow] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    with opener(path, "rb") as raw:
        table = pyarrow.csv.read_csv(
            raw,
            pyarrow.csv.ReadOptions(
                column_names=header.names,
                skip_rows=lines_above[header.start],
                encoding="utf-8-sig" if encoding == "utf-8" else encoding,
                use_threads=False,
                block_size=2**26,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(header.names, pa.string())),
        )
    remarks = [row for row in ragged if row.text.replace(separator, "").strip()]
    for bad in remarks:
        if not bad.text.startswith("#") and not (bad.actual_columns == 1 and _REMARK.fullmatch(bad.text)):
            raise ValueError(
                f"row {bad.number:,} has {bad.actual_columns:,} cells where the others have {width:,} "
                f"({bad.text[:40]!r}). Is the file cut short, or is {separator!r} not its --separator?"
            )
    if remarks:
        header.notes.append(
            f"Left out, lines that are not rows: {listing((repr(row.text[:40]) for row in remarks), 3)}"
        )
    # 1,234 in a file of commas has a thousands mark, and 1.234 is in doubt only among semicolons.
    return _from_cells(table, header, reading, doubtful={",": "", ";": ".,"}.get(separator, ","))


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest number of cells in a row, the larger on a tie, and how many rows have it."""
    widths = Counter(len(row) for row in rows if "".join(row).strip())
    return max(widths.items(), key=lambda item: (item[1], item[0]), default=(1, 0))


def _regularity(lines: list[str], separator: str) -> float:
    try:
        width, rows = _usual_width(list(csv.reader(lines, delimiter=separator)))
    except csv.Error:  # a cell of over 128 kB is a whole row
        return -1
    return (separator == ",") / 2 if width == 1 else rows / (2 if separator == " " else 1)


def read_workbook(path: Path, reading: Reading) -> Source:
    """A sheet of an Excel workbook: the one asked for, or else the one with the most cells."""
    with pd.ExcelFile(path, engine="openpyxl") as book:
        asked = [name for name in book.sheet_names if reading.part is None or plain(name) == plain(reading.part)]
        if not asked:
            raise ValueError(f"there is no sheet {reading.part!r}. The sheets are: {listing(book.sheet_names, 30)}")
        sheets = book.parse(asked, header=None, dtype=object, na_filter=False)
    name = max(sheets, key=lambda name: sheets[name].size)
    if sheets[name].empty:
        raise ValueError("the sheet is empty")
    cells = sheets[name].map(_cell_text)
    cells = cells.loc[:, (cells != "").any()]
    header = find_header(cells.head(HEAD_ROWS).to_numpy().tolist(), cells.shape[1], reading.header)
    if others := [other for other in sheets if other != name and not sheets[other].empty]:
        header.notes.insert(0, f"Sheet {name!r}, the largest; --part chooses another: {listing(others)}")
    columns = [pa.array(column[header.start :], pa.string()) for column in cells.to_numpy().T]
    return _from_cells(pa.table(columns, header.names), header, reading, doubtful=",")


def _cell_text(value: object) -> str:
    """A cell as text. A true number never looks like one with a thousands point."""
    if isinstance(value, float):
        return "" if np.isnan(value) else re.sub(r"^-?[1-9]\d{0,2}\.\d{3}$", r"\g<0>0", repr(value))
    return str(value)


def _from_cells(table: pa.Table, header: Header, reading: Reading, doubtful: str) -> Source:
    """Drops what is not a row of data, and turns the columns of numbers into numbers."""
    names, notes = header.names, header.notes
    columns = [pc.utf8_trim_whitespace(column.combine_chunks()) for column in table.columns]
    n_filled, n_names = np.zeros((2, len(table)), int)
    for name, column in zip(names, columns, strict=True):
        n_filled += pc.binary_length(column).to_numpy() > 0
        n_names += pc.equal(column, name).to_numpy(zero_copy_only=False)
    repeats = (n_names > 1) & (n_names >= n_filled)
    rows = np.flatnonzero((n_filled > 0) & ~repeats)
    if len(rows) and (gaps := (n_filled[: rows[-1]] == 0).sum()):
        notes.append(f"Left out, empty rows: {gaps:,}")
    if repeats.any():
        notes.append(f"Left out, repeats of the header: {repeats.sum():,}")
    while len(rows) > 1 and (footer := _footer(columns, rows[-1], n_filled)):
        notes.append(f"Left out, a last row that is not data: {footer[:40]!r}")
        rows = rows[:-1]
    if len(rows) < len(table):
        columns = [column.take(rows) for column in columns]
    if reading.transpose:
        grid = np.array([column.to_numpy(zero_copy_only=False) for column in columns])
        columns = [pa.array(column, pa.string()) for column in (names[1:], *grid[1:].T)]
        names = distinct_names(["", *grid[0]])

    sample = pa.concat_arrays([column[:: 1 + len(column) * len(columns) // 50_000] for column in columns])
    decimal = reading.decimal or decimal_mark(sample.unique())
    if decimal == "," and not reading.decimal:
        notes.append("Numbers are read with a decimal comma (see --decimal)")
    verbatim = dict(zip(names, columns, strict=True))
    nothing = pa.scalar(None, pa.string())
    values = {
        name: typed(name, pc.if_else(pc.equal(cells, ""), nothing, cells), decimal, doubtful)
        for name, cells in verbatim.items()
        if not re.fullmatch(r"index|column\d+", name) or pc.any(pc.not_equal(cells, "")).as_py()
    }
    return Source(pd.DataFrame(values), verbatim=verbatim, notes=notes)


def _footer(columns: list[pa.Array], row: int, n_filled: np.ndarray) -> str | None:
    """The text that marks a row as a total or a remark: a word such as Total, which its column has nowhere else."""
    for column in columns[:3]:
        text = column[row].as_py()
        marked = _SUMMARY.fullmatch(text) or (n_filled[row] == 1 and len(columns) > 2 and _REMARK.fullmatch(text))
        if marked and pc.sum(pc.equal(column, text)).as_py() == 1:
            return text
    return None
