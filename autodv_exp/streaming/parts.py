"""A folder of Parquet parts as one table, of which a chunk of rows at a time is in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pyarrow.parquet

from autodv_exp._utils.memory import available_memory
from autodv_exp.columns.names import matched
from autodv_exp.files.data import Data
from autodv_exp.files.folders import ordered_parts
from autodv_exp.files.frames import SPARK_TIMES, flattened, from_arrow, parquet_dataset
from autodv_exp.files.options import InputOptions
from autodv_exp.validation import BYTES_A_ROW, MOST_ROWS

BYTES_A_VALUE = 16  # as it is read, converted and made a feature
CHUNK_BYTES, CHUNK_ROWS = 2**27, 50_000
POSITION = "autodv position"  # a column that shows which rows the reader kept


@dataclass(frozen=True)
class ParquetPart:
    """One file, with all that a worker needs to read it as a part of the table."""

    path: Path
    name: str  # its path within the folder
    number: int
    start: int  # the position of its first row in the table
    rows: int
    keys: dict[str, Any]  # the values of its folders, such as year=2024
    schema: pa.Schema  # the table's
    chunk_rows: int

    def chunks(self, only: str | None = None) -> Iterator[tuple[int, pa.Table]]:
        """Runs of rows, each with the position of its first. With `only`, other columns need not be read."""
        wanted = [field for field in self.schema if only is None or f"{only}.".startswith(f"{field.name}.")]
        schema, start = pa.schema(wanted, self.schema.metadata), self.start
        # Unless it is buffered, a whole row group is read at once, and that may be the whole file.
        settings = {"buffer_size": 2**16, "pre_buffer": False, "coerce_int96_timestamp_unit": SPARK_TIMES}
        with pyarrow.parquet.ParquetFile(self.path, **settings) as file:
            stored = dict.fromkeys(name for name in file.schema_arrow.names if name in set(schema.names))
            for rows in file.iter_batches(self.chunk_rows, columns=list(stored), use_threads=False):
                columns = [
                    rows[name] if name in stored else pa.repeat(self.keys.get(name), len(rows)) for name in schema.names
                ]
                yield start, flattened(pa.table(columns, schema.names).cast(schema))
                start += len(rows)


@dataclass(frozen=True)
class PartedTable:
    """The parts in order. Only their footers have been read."""

    folder: Path
    parts: list[ParquetPart]
    row_bytes: int  # about what a row takes while it is mapped

    @classmethod
    def open(cls, folder: Path) -> Self:
        folder = folder.resolve()
        if not folder.is_dir() or not (names := ordered_parts(folder)):
            raise ValueError(f"{folder} is not a folder of Parquet parts")
        with blamed(folder):
            dataset = parquet_dataset(folder, [folder / name for name in names])
        found, size, start = [], 0.0, 0
        for number, (name, fragment) in enumerate(zip(names, dataset.get_fragments(), strict=True)):
            footer = pyarrow.parquet.read_metadata(folder / name)
            keys = pyarrow.dataset.get_partition_keys(fragment.partition_expression)
            found.append((folder / name, name.as_posix(), number, start, footer.num_rows, keys))
            size, start = size + footer.num_rows * _row_bytes(footer), start + footer.num_rows
        if not start:
            raise ValueError(f"{folder}: there are no rows")
        row_bytes = BYTES_A_ROW + round(size / start)
        chunk_rows = int(np.clip(CHUNK_BYTES // row_bytes, 1, CHUNK_ROWS))
        schema = dataset.schema
        return cls(folder, [ParquetPart(*facts, schema, chunk_rows) for facts in found], row_bytes)

    def __len__(self) -> int:
        return self.parts[-1].start + self.parts[-1].rows

    def fits_in_memory(self, rows: int) -> bool:
        return rows <= MOST_ROWS and rows * self.row_bytes <= available_memory()

    def stamps(self) -> list[tuple[str, int, int]]:
        """What changes when a part is written again."""
        return [(part.name, *stamp(part.path)) for part in self.parts]


@contextmanager
def blamed(name: object) -> Iterator[None]:
    """Names a part or its folder in the errors of a block."""
    try:
        yield
    except (ValueError, OSError, pa.ArrowException) as error:
        raise ValueError(f"{name}: {error}") from error


def stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns


def as_data(table: pa.Table, options: InputOptions) -> tuple[Data | None, np.ndarray]:
    """The rows that can be mapped, and their positions in `table`. Those without a vector of finite numbers cannot."""
    table = table.append_column(POSITION, pa.array(np.arange(len(table))))
    for name in matched([options.part], table.column_names).values():
        table = table.filter(_has_numbers(table[name]))  # the reader refuses a column in which no row has
    if not len(table):
        return None, np.empty(0, int)
    data = from_arrow(table, options, whole=False)
    if data.matrix is not None and not (finite := np.isfinite(data.matrix).all(axis=1)).all():
        data = data.take(np.flatnonzero(finite))
    positions = data.frame[POSITION].to_numpy()
    added = [POSITION, *({"row"} & set(data.frame) - set(table.column_names))]  # the reader numbers them as well
    notes = [note for note in data.notes if note.subject != "lost rows"]
    return replace(data.drop(added), notes=notes, format="") if len(positions) else None, positions


def lengths_of(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The length of each list. Any other value counts as 1, and an empty cell as 0."""
    return pc.list_value_length(column).fill_null(0) if _is_list(column) else column.is_valid().cast(pa.int32())


def _has_numbers(column: pa.ChunkedArray) -> np.ndarray:
    lengths = lengths_of(column).to_numpy()
    if not _is_list(column) or not pa.types.is_floating(column.type.value_type):
        return lengths > 0
    finite = np.isfinite(pc.list_flatten(column).to_numpy())
    filled = lengths > 0
    filled[filled] = np.logical_or.reduceat(finite, (lengths.cumsum() - lengths)[filled])
    return filled


def _is_list(column: pa.ChunkedArray) -> bool:
    return hasattr(column.type, "value_field") and not pa.types.is_map(column.type)


def _row_bytes(footer: pyarrow.parquet.FileMetaData) -> float:
    """Going by the first row group. A list counts by its values, and text by its bytes too."""
    if not footer.num_row_groups or not (group := footer.row_group(0)).num_rows:
        return BYTES_A_VALUE * footer.num_columns
    columns = [group.column(at) for at in range(group.num_columns)]
    text = sum(column.total_uncompressed_size for column in columns if column.physical_type == "BYTE_ARRAY")
    return (BYTES_A_VALUE * sum(column.num_values for column in columns) + 2 * text) / group.num_rows
