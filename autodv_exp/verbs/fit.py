"""From prepared rows to their map, its scores and its findings."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from autodv_exp._utils.threads import meanwhile
from autodv_exp.explain.align import aligned
from autodv_exp.explain.findings import examine
from autodv_exp.files.data import Data
from autodv_exp.fitted import FittedMap
from autodv_exp.metrics import trust
from autodv_exp.notes import Note, Option, Severity
from autodv_exp.prepare.pipeline import Pipeline
from autodv_exp.prepare.step import Features
from autodv_exp.verbs.align import Alignment
from autodv_exp.verbs.rows import MappedRows
from autodv_exp.verbs.selection import index_of, positions

Report = Callable[[tuple[int, int], Sequence[str]], None]
FEWEST_OF_A_SUBSET = 10
FEWEST_OF_A_BATCH = 5  # on average, for Harmony


def tell(features: Features, report: Report | None) -> None:
    """Hands the notes to `report`, or else raises those that are warnings."""
    if report:
        return report(features.X.shape, list(map(str, features.notes)))
    for note in features.notes:
        if note.level == Severity.WARNING:
            warnings.warn(note.message, stacklevel=3)


def fit(
    data: Data,
    pipeline: Pipeline,
    features: Features,
    *,
    n_components: int,
    model: str | Path | None,
    device: str,
    verbose: bool = False,
    clusters: bool = True,
    alignment: Alignment | None = None,
) -> MappedRows:
    """Draws the map and examines it. An alignment sets its look."""
    X, start = features.X, alignment.start if alignment else None
    fitted = FittedMap.fit(X, n_components, model=model, device=device, verbose=verbose, start=start)
    # A paper checkpoint draws without a graph.
    searched = FittedMap.fit(X, device=device) if fitted.layout is None and model else fitted
    scores, others = meanwhile(trust.score_map, X, fitted.embedding, data.classes), dict(features.scores)
    if alignment:
        fitted.embedding, others["Distance moved"] = aligned(fitted.embedding, alignment.start, alignment.trusted)
    reliability = meanwhile(trust.reliability, X, fitted.embedding, searched.neighbours)
    findings = examine(data, features, searched, fitted.embedding, clusters)
    findings.results.insert(0, "reliability", reliability().round(2))
    return MappedRows(
        data=data,
        pipeline=pipeline,
        map=fitted,
        findings=findings,
        neighbours=searched.neighbours,
        scores=scores() | others,
        notes=[
            *features.notes,
            *([Note("clusters", no_groups())] if findings.tree and findings.tree.counts.max() == 1 else []),
        ],
        prepared=features,
        searched=searched,
    )


def no_groups() -> str:
    """What is said of one cloud."""
    return f"No groups were found: the rows form one cloud. A finer cut gives its segments: {Option('n_clusters', 6)}"


def subset(rows: MappedRows, chosen: Any, report: Report | None = None) -> MappedRows:
    """Some rows mapped afresh, with the map's settings. Their table keeps its index."""
    if not rows.is_encoded:
        rows.require_data("subset")
    if len(kept := positions(rows, chosen)) < FEWEST_OF_A_SUBSET:
        hint = ". A list of numbers means positions of rows: for several clusters, give their names"
        raise ValueError(
            f"a subset needs {FEWEST_OF_A_SUBSET} rows, and this has {len(kept)}" + hint * isinstance(chosen, list)
        )
    data = replace(rows.data.take(kept), index=index_of(rows)[kept], notes=[])
    if rows.is_encoded:  # a vector does not depend on the other rows
        pipeline, features = rows.pipeline, Features(rows.features.X[kept])
    else:
        pipeline, features = Pipeline.fit(_with_usable_batches(data))
    tell(features, report)
    settings = {name: rows.map.parameters[name] for name in ("n_components", "model", "device")}
    return fit(data, pipeline, features, **settings, verbose=report is not None)


def _with_usable_batches(data: Data) -> Data:
    """Rows of one batch need no correction, and too few for their batches allow none."""
    if not data.batch or 2 <= data.frame[data.batch].nunique() <= len(data.frame) / FEWEST_OF_A_BATCH:
        return data
    return replace(data, batch=None, left_out=data.left_out | {data.batch: "one batch, or too few rows to correct"})
