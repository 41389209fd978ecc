"""Tables whose values have types: DataFrames, Parquet, Arrow and JSON."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from autodv_exp.columns.names import tidy, with_columns
from autodv_exp.files.data import Data
from autodv_exp.files.header import distinct_names
from autodv_exp.files.limits import check_memory, text_size
from autodv_exp.files.options import InputOptions
from autodv_exp.files.streams import format_of, open_text
from autodv_exp.files.summaries import summary_rows
from autodv_exp.files.vectors import take_vectors

SPARK_TIMES = "us"  # in nanoseconds, the date 9999-12-31 would wrap round
# These keep the rows of earlier versions among their Parquet files.
VERSIONED = {"_delta_log": "a Delta", ".hoodie": "a Hudi", "metadata/*.metadata.json": "an Iceberg"}
_WHOLE = re.compile(r"-?(0?\d|[1-9]\d{1,17})|__HIVE_DEFAULT_PARTITION__")  # month=01 is 1, but zip=00501 is not 501


def from_frame(frame: pd.DataFrame, options: InputOptions, *, whole: bool = True) -> Data:
    """A table, in which an index that is more than a count of the rows is the identifier.

    Only in a `whole` table can a row be seen to sum up the others.
    """
    frame = frame.T.infer_objects() if options.transpose else frame
    levels = 0 if isinstance(frame.index, pd.RangeIndex) else frame.index.nlevels
    names = [str(name or "") for name in frame.index.names[:levels]] + list(map(tidy, frame.columns))
    parts = [frame.index.to_frame(index=False).iloc[:, :levels], frame.reset_index(drop=True)]
    frame = pd.concat(parts, axis=1).set_axis(distinct_names(names), axis=1)
    data = take_vectors(Data(frame, identifiers=list(frame.columns[: min(1, levels)])), options)
    if whole and data.matrix is None and len(rows := summary_rows(data.frame, data.notes)) < len(frame):
        return data.take(rows)
    return data


def from_arrow(table: pa.Table, options: InputOptions, *, whole: bool = True) -> Data:
    """An Arrow table. Of what pandas noted in it, only the index is used: it cannot read all its own types back."""
    noted = table.schema.pandas_metadata or {}
    index = [name for name in noted.get("index_columns", ()) if name in table.column_names]
    table = flattened(table)
    frame = table.to_pandas(ignore_metadata=True, date_as_object=False)
    for position, column in enumerate(table.columns):
        if pa.types.is_integer(column.type) and column.null_count:  # as floats, long identifiers would change
            frame.isetitem(position, pd.array(column.to_pylist(), "UInt64" if column.type == "uint64" else "Int64"))
    if index:
        frame = frame.set_index(index).rename_axis([None if n.startswith("__index_level") else n for n in index])
    return from_frame(frame, options, whole=whole)


def flattened(table: pa.Table) -> pa.Table:
    """With the fields of structs as columns, such as meta.source."""
    while any(pa.types.is_struct(column.type) for column in table.columns):
        table = table.flatten()
    return table


def read_parquet(path: Path, options: InputOptions) -> Data:
    """A Parquet file."""
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path, coerce_int96_timestamp_unit=SPARK_TIMES) as file:
        check_memory(16 * file.metadata.num_rows * file.metadata.num_columns)
        return from_arrow(file.read(), options)


def parquet_dataset(folder: Path, parts: Sequence[Path]) -> Any:
    """Parquet files as one pyarrow data set, with a column for each level of folders such as year=2024."""
    import pyarrow.dataset

    root = next(path for path in (folder.resolve(), *folder.resolve().parents) if "=" not in path.name)
    if table := next((name for mark, name in VERSIONED.items() if any(folder.rglob(mark)) or any(root.glob(mark))), ""):
        raise ValueError(f"this is {table} table, whose files hold deleted rows too. Export it as plain Parquet")
    parquet = pyarrow.dataset.ParquetFileFormat(coerce_int96_timestamp_unit=SPARK_TIMES)
    files = list(map(str, parts))
    schemas = [part.physical_schema for part in pyarrow.dataset.dataset(files, format=parquet).get_fragments()]
    for path, schema in zip(parts, schemas, strict=True):
        if set(schema.names) != set(schemas[0].names):
            raise ValueError(f"{parts[0].name} and {path.name} have different columns, so are not parts of one table")
    levels = [level.split("=", 1) for path in parts for level in path.relative_to(folder).parent.parts if "=" in level]
    keys = {key: pa.int64() for key, _ in levels} | {key: pa.string() for key, v in levels if not _WHOLE.fullmatch(v)}
    added = pa.schema({key: kind for key, kind in keys.items() if key not in schemas[0].names})
    schema = pa.unify_schemas([*schemas, added], promote_options="permissive")
    hive = pyarrow.dataset.HivePartitioning(added)
    return pyarrow.dataset.dataset(files, schema, parquet, partitioning=hive, partition_base_dir=str(folder))


def read_arrow(path: Path, options: InputOptions) -> Data:
    """An Arrow file, also called Feather, or an Arrow stream, as Hugging Face's data sets are saved."""
    with path.open("rb") as file:
        opener = pa.ipc.open_file if file.peek().startswith(b"ARROW1") else pa.ipc.open_stream
        table = opener(file).read_all()
    table.validate(full=True)  # pyarrow trusts the file's offsets
    return from_arrow(table, options)


def read_json(path: Path, options: InputOptions) -> Data:
    """JSON Lines, or a JSON list. An object inside a record gives columns such as meta.source."""
    check_memory(3 * text_size(path))
    with open_text(path, options.encoding) as text:
        lines = text.readlines()
    start, is_json = "".join(lines[:5]).lstrip(), format_of(path) == ".json"
    if is_json and (start.startswith("{\n") or (start.startswith("{") and len(lines) == 1)):
        raise ValueError("this is one JSON object, not a list of records. From pandas, save with orient='records'")
    if start.startswith(("[" if is_json else "[\n", "[{")):
        records = json.loads("".join(lines), object_hook=_flat)
    else:
        records = [_record(line, number) for number, line in enumerate(lines, 1) if line.strip()]
    rows = [row if isinstance(row, dict) else {"text" if isinstance(row, str) else "vector": row} for row in records]
    frame = pd.DataFrame(rows, dtype=object)
    exact = [name for name in frame if pd.api.types.infer_dtype(frame[name]) == "integer" and frame[name].hasnans]
    frame = with_columns(frame.infer_objects(), frame[exact])  # as floats, long identifiers would change
    return from_frame(frame, options)


def _record(line: str, number: int) -> Any:
    try:
        return json.loads(line, object_hook=_flat)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {number:,} is not a JSON record ({error.msg}): {line.strip()[:40]!r}") from None


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": item for inner, item in value.items()}
        elif isinstance(value, list) and set(map(type, value)) == {float}:
            flat[key] = np.array(value)  # a quarter of the memory
        else:
            flat[key] = value
    return flat
