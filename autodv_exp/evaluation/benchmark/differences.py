"""Scores beside AutoDV's. Cases differ far more than methods do, so a difference is taken case by case."""

import pandas as pd

OURS = "AutoDV"


def beside_ours(runs: pd.DataFrame, titles: dict[str, str], case: str = "case", digits: int = 3) -> pd.DataFrame:
    """A row for each method and a column for each score: `mean (difference from AutoDV's ± its standard error)`."""
    columns = {}
    for score, title in titles.items():
        scores = runs.pivot(index=case, columns="method", values=score).dropna(axis=0, how="all")
        gaps = scores.sub(scores[OURS], axis=0).drop(columns=OURS).dropna(axis=1, how="all")
        cells = scores.mean().dropna().map(f"{{:.{digits}f}}".format)
        if len(scores) > 1:
            cells[gaps.columns] += [f" ({with_error(gaps[method], digits)})" for method in gaps]
        columns[title] = cells
    methods = pd.Index(runs["method"].unique())
    return pd.DataFrame(columns, methods).set_axis(methods.str.replace("*", r"\*")).rename_axis("Method").reset_index()


def with_error(differences: pd.Series, digits: int = 3) -> str:
    return f"{differences.mean():+.{digits}f} ± {differences.sem():.{digits}f}"
