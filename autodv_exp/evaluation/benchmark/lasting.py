"""The share of rows that keep their cluster's number when the data doubles, with and without `align`."""

from pathlib import Path

import pandas as pd

from autodv_exp.atlas import explore
from autodv_exp.evaluation.benchmark.differences import with_error
from autodv_exp.evaluation.benchmark.new_groups import labelled_sets

SETS = ("baron_human_2k", "cbmc", "text_googlenews", "text_agnews", "sklearn_digits", "mnist", "letter")


def run(data: Path | None) -> pd.DataFrame:
    results = []
    for name, X, labels, options in labelled_sets(SETS, data):
        half = len(labels) // 2
        before = explore(X[:half], **options)
        line = {"data": name, "clusters before": len(before.clusters)}
        for column, earlier in (("kept without align", None), ("kept with align", before)):
            after = explore(X, align=earlier, **options)
            kept = after.results["cluster"][:half] == before.results["cluster"]
            line |= {"clusters after": len(after.clusters), column: kept.mean()}
        results.append(line)
    return pd.DataFrame(results)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    table = runs.set_index("data").astype(object)
    table.loc["Mean", runs.columns[-2:]] = runs[runs.columns[-2:]].mean()
    table.loc["Mean", "gain"] = with_error(runs["kept with align"] - runs["kept without align"])
    return table
