"""Delimited text. The first rows show its separator and header; pyarrow parses it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from autodv_exp.columns.names import plain, with_columns
from autodv_exp.files.data import ANNOTATIONS, Data
from autodv_exp.files.grid import REMARK, from_grid
from autodv_exp.files.header import HEAD_ROWS, Header, find_header
from autodv_exp.files.limits import check_memory, text_size
from autodv_exp.files.options import InputOptions
from autodv_exp.files.streams import encoding_of, open_bytes, open_text
from autodv_exp.files.vectors import take_vectors
from autodv_exp.notes import Note, Option, listing, warning

# On a tie, the earlier one: a comma or a space may well stand inside a cell. The last two line columns up.
SEPARATORS = ("\t", ";", "|", ",", r"[ \t]{2,}|\t", r"[ \t]+", " ")
QUOTE = '"'
LONGEST_ROW = 2**26  # bytes
MOST_COLUMNS = 2_000_000
BYTES_A_CELL = 40  # while reading, beside three copies of the text
_PREAMBLE = re.compile(r'"?![A-Za-z]+_\w|##\w+=|sep=.$')  # GEO's series matrices, VCF and its kin, a hint for Excel
_GEO = "!series_matrix_table_begin"


@dataclass(frozen=True)
class Dialect:
    separator: str  # a character, or a pattern for runs of blanks
    quote: str | None

    @property
    def delimiter(self) -> str:
        """What stands between the cells of `lines`."""
        return self.separator if len(self.separator) == 1 else "\t"

    @property
    def name(self) -> str:
        """The separator, for a message."""
        return repr(self.separator) if len(self.separator) == 1 else "a run of spaces"

    def lines(self, text: Iterable[str]) -> Iterable[str]:
        """The lines, with a tab for each run of blanks that lines columns up."""
        if len(self.separator) == 1:
            return text
        gap = re.compile(rf'("[^"]*")|{self.separator}')
        return (gap.sub(lambda found: found[1] or "\t", line.strip()) + "\n" for line in text)

    def rows(self, text: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        """The cells of each row."""
        quoting: Any = csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE
        return csv.reader(
            self.lines(text), delimiter=self.delimiter, quotechar=self.quote, quoting=quoting, strict=strict
        )


def read_delimited(path: Path, options: InputOptions) -> Data:
    """A CSV, TSV or other delimited file, compressed or not."""
    quote = None if options.quote == "none" else options.quote or QUOTE
    if quote and (len(quote) > 1 or not quote.isascii()):
        raise ValueError(f"{Option('quote')} takes one ASCII character, or none")
    size = text_size(path)
    with open_text(path, options.encoding) as text:
        preamble, lines = _first_lines(text)
    if not "".join(lines).strip():
        raise ValueError("the file is empty")
    if re.fullmatch(r'\[?\{"[^"]*": ?.*\}\]?\s*', lines[0]):
        raise ValueError("these are JSON records: give them as a file whose name ends in .jsonl or .json")
    if options.text and ".txt" in path.name.lower() and not _has_column(lines, options.text):
        return _read_lines(path, options)
    with _long_cells():
        dialect = _find_dialect(lines, options.separator, quote)
        rows = dialect.rows(lines)
        head: list[list[str]] = [[] for _ in preamble]
        lines_above = list(range(len(preamble) + 1))
        for row in islice(rows, HEAD_ROWS):
            head.append(row)
            lines_above.append(len(preamble) + rows.line_num)  # type: ignore[attr-defined]
    width = _usual_width(head)[0]
    if width > MOST_COLUMNS:
        raise ValueError(f"the rows have {width:,} cells, and the limit is {MOST_COLUMNS:,}")
    cells_a_byte = sum(map(len, head)) / sum(map(len, lines[: lines_above[-1] - len(preamble)]))
    check_memory(size * (3 + BYTES_A_CELL * cells_a_byte))
    if quotes_checked := options.quote is None and lines_above[-1] > len(head):
        _refuse_open_quote(path, options, dialect)
    header = find_header(head, width, options.header)
    if not any("".join(row).strip() for row in head[header.start :]) and len(head) < HEAD_ROWS:
        raise ValueError("the file has column names, but no rows below them")

    table = _parse(path, options, dialect, header, skip=lines_above[header.start])
    if options.quote is None and not quotes_checked and _spans_lines(table):
        _refuse_open_quote(path, options, dialect)
    # 1,234 in a file of commas has a thousands mark, and 1.234 is in doubt only among semicolons.
    data = from_grid(table, header, options, ambiguous={",": "", ";": ".,"}.get(dialect.separator, ","))
    if any(line.startswith(_GEO) for line in preamble):
        _add_geo_samples(data, preamble, bool(options.transpose))
    return take_vectors(data, options)


def _has_column(lines: list[str], name: str) -> bool:
    return any(plain(cell.strip('" \n')) == plain(name) for line in lines[:20] for cell in re.split(r"[\t;|,]", line))


def _read_lines(path: Path, options: InputOptions) -> Data:
    """A text on each line."""
    with open_text(path, options.encoding) as text:
        texts = {number: line.strip() for number, line in enumerate(text, 1) if line.strip()}
    frame = pd.DataFrame({"line": list(texts), options.text: list(texts.values())})
    return Data(frame, identifiers=["line"], notes=[Note("rows", "Each line that is not empty is a text")])


def _first_lines(text: IO[str]) -> tuple[list[str], list[str]]:
    """The lines above the table that only programs read, and enough of those below to hold its first rows."""
    preamble: list[str] = []
    lines: list[str] = []
    size = quotes = rows = 0
    while rows < HEAD_ROWS and size < LONGEST_ROW and (line := text.readline(LONGEST_ROW)):
        if len(line) == LONGEST_ROW:
            raise ValueError(f"a line is longer than the limit of {LONGEST_ROW // 2**20} MB")
        if not lines and (_PREAMBLE.match(line) or (preamble and not line.strip())):
            preamble.append(line)
            continue
        lines.append(line)
        size, quotes = size + len(line), quotes + line.count('"')
        rows += quotes % 2 == 0 or size > 2**20  # a quoted cell may span lines
    return preamble, lines


@contextmanager
def _long_cells() -> Iterator[None]:
    """Lifts the csv module's limit on a cell, which a document or a vector may pass."""
    usual = csv.field_size_limit(2 * LONGEST_ROW)
    try:
        yield
    finally:
        csv.field_size_limit(usual)


def _find_dialect(lines: list[str], separator: str | None, quote: str | None) -> Dialect:
    """The separator that gives the largest share of rows one length. Spaces count half, unless commas are decimal."""
    sample = lines[: max(20, int(np.searchsorted(np.cumsum([len(line) for line in lines]), 2**20)))]
    whole = "".join(sample)

    def regularity(separator: str) -> float:
        blanks = len(separator) > 1
        if ("  " if blanks else separator) not in whole and not (blanks and re.search(r"(?m)^ | $", whole)):
            return (separator == ",") / 1000
        rows = [row for row in islice(Dialect(separator, quote).rows(sample), HEAD_ROWS) if "".join(row).strip()]
        width, alike = _usual_width(rows)
        if width == 1:
            return (separator == ",") / 1000
        if " " not in separator:
            return alike / len(rows)
        cells = [cell for row in rows for cell in row[:50]]
        figures = sum(bool(re.match(r"[-+]?\.?\d", cell)) for cell in cells)
        if figures < len(cells) / 2 and (alike < 0.8 * len(rows) or len(rows[0]) == 1):  # the words of texts
            return 0
        decimals = [bool(re.fullmatch(r"-?\d+,\d+", cell)) for cell in cells if "," in cell]
        return alike / len(rows) / (1 if sum(decimals) > len(decimals) / 2 else 2)

    choices = SEPARATORS if separator is None else SEPARATORS[-3:] if separator == " " else (separator,)
    return Dialect(max(choices, key=regularity), quote)


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest number of cells in a row, the larger on a tie, and how many rows have it."""
    widths = Counter(len(row) for row in rows if "".join(row).strip())
    return max(widths.items(), key=lambda item: (item[1], item[0]), default=(1, 0))


def _parse(path: Path, options: InputOptions, dialect: Dialect, header: Header, skip: int) -> pa.Table:
    """Every cell as text. A line of another length is a remark, which is noted, or else an error."""
    ragged: list[pyarrow.csv.InvalidRow] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    raw: IO[bytes]
    if len(dialect.separator) == 1:
        raw, encoding = open_bytes(path), encoding_of(path, options.encoding)
    else:
        with open_text(path, options.encoding) as text:
            raw, encoding = io.BytesIO("".join(dialect.lines(text)).encode()), "utf-8"
    with raw:
        table = pyarrow.csv.read_csv(
            raw,
            pyarrow.csv.ReadOptions(
                column_names=header.names, skip_rows=skip, encoding=encoding, use_threads=False, block_size=LONGEST_ROW
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char=dialect.quote or False,
                newlines_in_values=True,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(header.names, pa.large_string())),
        )
    remarks = [row for row in ragged if row.text.replace(dialect.delimiter, "").strip()]
    for bad in remarks:
        if len(re.split(r"[\r\n]+", bad.text.strip())) > 1 and options.quote is None:
            raise _open_quote(bad.number, bad.text)
        if not bad.text.startswith(("#", "!", '"!')) and not (bad.actual_columns == 1 and REMARK.fullmatch(bad.text)):
            raise ValueError(
                f"row {bad.number:,} has {bad.actual_columns:,} cells where the others have {len(header.names):,} "
                f"({bad.text[:40]!r}). Is the file cut short, or is {dialect.name} not its {Option('separator')}?"
            )
    if remarks:
        shown = listing((repr(row.text[:40]) for row in remarks), 3)
        header.notes.append(Note("lost rows", f"Left out, lines that are not rows ({len(remarks):,})", cases=shown))
    return table


def _refuse_open_quote(path: Path, options: InputOptions, dialect: Dialect) -> None:
    """A stray quote, as in "6 inch, makes one cell of all up to the next quote, or to the end of the file.

    Either that cell does not end as a quoted cell must, or its lines look like rows.
    """
    with open_text(path, options.encoding) as text, _long_cells():
        lines: list[str] = []
        rows = dialect.rows((lines.append(line) or line for line in text), strict=True)  # type: ignore[func-returns-value]
        for number in count(1):
            lines.clear()
            try:
                if (cells := next(rows, None)) is None:
                    return
                swallowed = len(lines) > 1 and _look_like_rows(lines, len(cells), dialect.delimiter)
            except csv.Error:
                swallowed = len([line for line in lines if line.strip()]) > 1
            if swallowed:
                raise _open_quote(number, lines[0])


def _look_like_rows(lines: list[str], width: int, delimiter: str) -> bool:
    """Whether lines have a row's number of separators. Prose has a comma or two on many a line, so that takes more."""
    alike = sum(line.count(delimiter) == width - 1 for line in lines)
    fewest = 2 if width > 4 or delimiter == "\t" else 8
    return width > 1 and alike >= max(fewest, 0.9 * len(lines)) and not any(line[0] == " " for line in lines[1:])


def _spans_lines(table: pa.Table) -> bool:
    contents = (bytes(chunk.buffers()[2] or b"") for column in table.columns for chunk in column.chunks)
    return any(b"\n" in content or b"\r" in content for content in contents)


def _open_quote(row: int, text: str) -> ValueError:
    return ValueError(
        f"row {row:,} has a quote that takes in the lines below it ({text.strip().splitlines()[0][:40]!r}). "
        f"Close it, or give {Option('quote', 'none')} if quotes are plain text here, "
        f"or {Option('quote', QUOTE)} if the cell is meant so"
    )


def _add_geo_samples(data: Data, preamble: list[str], transposed: bool) -> None:
    """What a GEO series matrix says of each sample, such as its title and tissue."""
    if not transposed:
        text = "the rows of a GEO series matrix are genes. To map the samples, add"
        data.notes.append(warning("rows", text, Option("transpose", True)))
        return
    for key, *values in csv.reader(filter(str.strip, preamble), delimiter="\t"):
        if len(values) == len(data.frame) and re.match(r"!Sample_(title|source_name|characteristics)", key):
            name = key.removeprefix("!Sample_")
            if "characteristics" in key and len(fields := {value.partition(": ")[0] for value in values}) == 1:
                name, values = fields.pop(), [value.partition(": ")[2] for value in values]
            if name not in data.frame:
                data.frame = with_columns(data.frame, {name: values})
                data.left_out[name] = ANNOTATIONS
