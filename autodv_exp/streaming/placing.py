"""From each part to its file of results. A row's results depend on that row and the saved map alone."""

import json
import threading
from dataclasses import asdict, dataclass, field
from functools import lru_cache, partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from autodv_exp._utils.storage import atomic
from autodv_exp.columns.names import matched
from autodv_exp.explain.findings import carry_over
from autodv_exp.files.data import Data
from autodv_exp.files.frames import flattened
from autodv_exp.files.options import InputOptions
from autodv_exp.files.read import read
from autodv_exp.notes import Note, Severity, naming_flags
from autodv_exp.streaming.parts import ParquetPart, PartedTable, as_data, blamed, stamp
from autodv_exp.streaming.results import MAP, ResultsFolder
from autodv_exp.streaming.workers import Workers
from autodv_exp.verbs import store
from autodv_exp.verbs.outputs import AXES
from autodv_exp.verbs.place import positioned

LABELS = ("suggested_label", "predicted_label")
_loading = threading.Lock()  # a worker's threads share one copy of the map


@dataclass
class Tally:
    """What became of some rows. A file of results has its own in its metadata."""

    fitted: int = 0
    placed: int = 0
    novel: int = 0
    warnings: dict[str, str] = field(default_factory=dict)  # the first of each kind

    def add(self, other: "Tally") -> None:
        self.fitted, self.placed = self.fitted + other.fitted, self.placed + other.placed
        self.novel += other.novel
        self.warnings |= {kind: text for kind, text in other.warnings.items() if kind not in self.warnings}


def place_all(table: PartedTable, results: ResultsFolder, workers: Workers) -> Tally:
    """Writes the files of results that are not there yet, and counts what all hold."""
    missing = [part for part in table.parts if not results.part(part.number).exists()]
    for _ in workers.run("Placing", [partial(place_part, part, results) for part in missing]):
        pass
    _placer.cache_clear()
    total = Tally()
    for part in table.parts:
        footer = pyarrow.parquet.read_metadata(results.part(part.number))
        total.add(Tally(**json.loads(footer.metadata[b"autodv"])))
    return total


def place_part(part: ParquetPart, results: ResultsFolder) -> None:
    """Writes one file, whole or not at all. It may be run twice."""
    with _loading:
        placer = _placer(results, stamp(results.current / MAP))
    tally, empty = Tally(), flattened(part.schema.empty_table())
    with blamed(part.name), naming_flags(), atomic(results.part(part.number)) as temporary:
        schema = placer.results_of(part, part.start, empty)[0].schema
        with pyarrow.parquet.ParquetWriter(temporary, schema) as writer:
            for start, rows in part.chunks():
                found, more = placer.results_of(part, start, rows)
                writer.write_table(found)
                tally.add(more)
            writer.add_key_value_metadata({"autodv": json.dumps(asdict(tally))})


class PartPlacer:
    """The sample's map. It seeks no new groups: those of one part would be numbered unlike those of the next."""

    def __init__(self, results: ResultsFolder) -> None:
        self.base, self.positions = store.load(results.current / MAP), results.fitted()
        labels = self.base.data.labels
        self.label_type = None if labels is None else pa.array(labels.astype(object), from_pandas=True).type
        self.of_sample = self._as_arrow(self.base.coordinates, self.base.findings.results, fitted=True)
        of_others = self._place(self.base.data.take(np.arange(1)))[0]
        self.columns = pa.unify_schemas([of_others.schema, self.of_sample.schema], promote_options="permissive")

    def results_of(self, part: ParquetPart, start: int, rows: pa.Table) -> tuple[pa.Table, Tally]:
        """A row for each of these. The sample's keep what the fit found, and one without a vector stays empty."""
        low, high = self.positions.searchsorted([start, start + len(rows)])
        found, at = [self.columns.empty_table(), self.of_sample[low:high]], self.positions[low:high] - start
        others, tally = np.setdiff1d(np.arange(len(rows)), at), Tally(fitted=len(at))
        schema = self.base.pipeline.schema
        data, kept = as_data(rows.take(others), schema.options)
        if data is not None:
            placed, notes = self._place(read(data, InputOptions(), schema))
            found.append(placed)
            at = np.r_[at, others[kept]]
            tally.placed, tally.novel = len(placed), int(placed["novel"].to_numpy().sum())
            kinds = {note.option.keyword if note.option else note.text: note for note in notes}
            tally.warnings = {kind: f"{part.name}: {note.message}" for kind, note in kinds.items()}
        order = pd.Index(at).get_indexer(np.arange(len(rows)))
        table = pa.concat_tables(found, promote_options="permissive").take(pa.array(order, mask=order < 0))
        return self._with_own(table, part, start, rows), tally

    def _place(self, data: Data) -> tuple[pa.Table, list[Note]]:
        base, features = self.base, self.base.pipeline.apply(data)
        warnings = [note for note in features.notes if note.level == Severity.WARNING]
        if any(note.subject == "batches" for note in warnings):
            raise ValueError("it has a batch of which the sample holds no row with a vector. Take a larger sample")
        placed = positioned(base, features)
        results = carry_over(base.findings, base.data.labels, base.originals, placed)
        return self._as_arrow(placed.embedding, results, fitted=False), warnings

    def _as_arrow(self, coordinates: np.ndarray, results: pd.DataFrame, *, fitted: bool) -> pa.Table:
        """With types that do not depend on the values, and with `near_copy_of` as a position in the table."""
        columns = dict(zip(AXES, coordinates.T.astype(np.float32), strict=False))
        columns["fitted"] = np.full(len(results), fitted)
        for name, values in results.items():
            if name in LABELS or name == "cluster_name":
                kind = self.label_type if name in LABELS else pa.string()
                columns[name] = pa.array(values.astype(object), kind, from_pandas=True)
            elif name == "near_copy_of":
                columns[name] = pa.array(self.positions).take(pa.array(values))
            else:
                columns[name] = pa.array(values)
        return pa.table(columns)

    def _with_own(self, found: pa.Table, part: ParquetPart, start: int, rows: pa.Table) -> pa.Table:
        """Puts first where each row came from, and its identifiers and label, exactly as the part has them."""
        data = self.base.data
        names = [*data.identifiers, *filter(None, [data.label])]
        sources = matched(names, rows.column_names)
        index = (part.schema.pandas_metadata or {}).get("index_columns", ())  # one without a name was given one
        columns = {"row": np.arange(start, start + len(rows)), "part": pa.repeat(part.name, len(rows))}
        reserved = (*columns, *AXES, "reliability")
        columns |= {name + "_input" * (name in reserved): rows[sources.get(name) or index[0]] for name in names}
        return pa.table(columns | {name + "_autodv" * (name in columns): found[name] for name in found.column_names})


@lru_cache(maxsize=1)
def _placer(results: ResultsFolder, stamp: object) -> PartPlacer:
    return PartPlacer(results)
