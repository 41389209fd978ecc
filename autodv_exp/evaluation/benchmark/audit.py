"""Whether the audit finds faults that are planted in real data, and whether `confidence` is calibrated."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

import zoo
from autodv_exp.atlas import explore

SETS = ("sklearn_digits", "cifar10", "satimage", "pendigits")  # no setting of the audit was chosen on these
COUNTS = ("mouse_bladder",)  # raw counts, for the confidence alone
ROWS = 3000
STRANGERS, STRANGER_SPREAD = 20, 1.3  # rows of noise, and their spread as a multiple of each column's
COPIES, COPY_SPREAD = (3, 12, 60, 500), 0.01
SWAPPED, MINORITY = 0.05, 0.1
BINS = (0, 0.4, 0.6, 0.8, 0.9, 0.97, 1)


def run(data: Path | None) -> pd.DataFrame:
    """A row for each planted fault of each set, and one for each range of confidence."""
    results = []
    for name in (*SETS, *COUNTS):
        source, rng = zoo.load(name, data=data, download=True, lazy=True), np.random.default_rng(0)
        rows = rng.permutation(source.X.shape[0])[:ROWS]
        X, labels = source.X[rows], pd.factorize(np.asarray(source.labels)[rows])[0]
        found = [*_curve(X, labels, name in COUNTS), *(() if name in COUNTS else _faults(X, labels, rng))]
        results += [{"data": name} | line for line in found]
    return pd.DataFrame(results)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.dropna(subset="measure").pivot_table("value", "measure", "data", sort=False)


def tables(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    curve = runs.dropna(subset="confidence")
    cells = [f"{row.right:.2f} for {row.given:.2f} ({row.rows:,.0f})" for row in curve.itertuples()]
    wide = curve.assign(cell=cells).pivot(index="confidence", columns="data", values="cell")[curve["data"].unique()]
    return {
        "audit": summary(runs).rename_axis("Measure").reset_index(),
        "confidence": wide.rename_axis("Confidence").reset_index(),
    }


def _faults(X: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Iterator[dict[str, Any]]:
    """Strangers, copies and swapped labels are planted together, as they come in real data."""
    count, classes, spread = len(X), labels.max() + 1, X.std(axis=0)
    strangers = X.mean(axis=0) + STRANGER_SPREAD * spread * rng.normal(size=(STRANGERS, X.shape[1]))
    originals = np.repeat(rng.choice(count, len(COPIES), replace=False), COPIES)
    copies = X[originals] + COPY_SPREAD * spread * rng.normal(size=(len(originals), X.shape[1]))
    swapped = rng.random(count) < SWAPPED
    given = np.where(swapped, (labels + rng.integers(1, classes, count)) % classes, labels)
    table = _audited(np.vstack([X, strangers, copies]), [*given, *[None] * STRANGERS, *given[originals]])
    own, minority = table[:count], rng.random(count) < MINORITY
    doubted = own["suggested_label"].notna().to_numpy()
    measures = {
        "Near-copies traced to their original": table["near_copy_of"][-len(originals) :].fillna(-1) == originals,
        "Other rows called near-copies": own["near_copy_of"].notna(),
        "Strangers called outliers": table["outlier"][count : count + STRANGERS],
        "Other rows called outliers": own["outlier"],
        "F1 on swapped labels": f1_score(swapped, doubted),
        "The true label suggested": (own["suggested_label"] == [f"c{n}" for n in labels])[swapped & doubted],
        "F1 on labels that go to one other class": f1_score(
            swapped, _audited(X, (labels + swapped) % classes)["suggested_label"].notna()
        ),
        "Published labels doubted": _audited(X, labels)["suggested_label"].notna(),
        "Minority of an unrelated label doubted": _audited(X, minority)["suggested_label"][minority].notna(),
    }
    return ({"measure": name, "value": float(np.mean(values))} for name, values in measures.items())


def _audited(X: np.ndarray, labels: Any) -> pd.DataFrame:
    return explore(X, [None if label is None else f"c{label}" for label in labels], clusters=False).table


def _curve(X: Any, labels: np.ndarray, are_counts: bool) -> Iterator[dict[str, Any]]:
    """Every other row is fitted, and the rest are placed."""
    atlas = explore(X[::2], labels[::2], clusters=False, kind="counts" if are_counts else None)
    placed = atlas.place(X[1::2]).table
    placed["right"] = placed["predicted_label"] == labels[1::2]
    names = [f"{low:.2f} to {high:.2f}" for low, high in pairwise(BINS)]
    ranges = pd.cut(placed["confidence"], BINS, labels=names, include_lowest=True).astype(str)
    for name, rows in placed.groupby(ranges.mask(placed["novel"], "Novel rows")):
        yield {"confidence": name, "rows": len(rows), "given": rows["confidence"].mean(), "right": rows["right"].mean()}
