"""A map as one HTML page that needs no network: plotly.js, the data, and page.js to join them."""

import base64
import json
import re
import zlib
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from autodv_exp._utils.storage import atomic
from autodv_exp.files.write import FORMULA, RESULTS, output_name, result_table
from autodv_exp.metrics.sampling import sample_rows
from autodv_exp.metrics.trust import MEANINGS
from autodv_exp.plots.colours import GREY, PLAIN, SCALE, class_name, classes
from autodv_exp.prepare.columns import is_continuous
from autodv_exp.prepare.features import Prepared

MOST_POINTS = 250_000
MOST_CELLS = 12_000_000
MOST_COLUMNS = 2000
MOST_BENEATH = 30_000


def write_page(
    path: Path,
    title: str,
    prepared: Prepared,
    Z: np.ndarray,
    reliability: np.ndarray | None,
    scores: dict[str, float],
    beneath: np.ndarray | None = None,
) -> list[str]:
    """Writes the page, and returns a sentence for each limit that kept something off it."""
    rows = np.sort(sample_rows(len(Z), MOST_POINTS))
    results = result_table(prepared, Z, reliability).iloc[rows]
    others = [name for name in prepared.frame if output_name(name) not in results]
    room = min(MOST_COLUMNS, MOST_CELLS // len(rows))
    limits = [f"It shows {len(rows):,} of the {len(Z):,} rows, drawn at random"] if len(rows) < len(Z) else []
    limits += [f"It leaves out the last {len(others) - room:,} columns"] if len(others) > room else []
    table = pd.concat([results, prepared.frame[others[:room]].iloc[rows].rename(columns=output_name)], axis=1)
    identifiers = [output_name(name) for name in prepared.steps.identifiers]
    label = prepared.steps.label and output_name(prepared.steps.label)

    data = {
        "title": title,
        "axes": list("xyz"[: Z.shape[1]]),
        "rows": _packed(rows + 1, "<i4"),
        "columns": [_column(name, column, exact=name in identifiers) for name, column in table.items()],
        "results": list(results),
        "colourBy": label or ("reliability" if reliability is not None else None),
        "beneath": []
        if beneath is None
        else [_packed(a, "<f4") for a in beneath[sample_rows(len(beneath), MOST_BENEATH)].T],
        "scores": [
            {"name": name, "value": f"{value:.2f}", "meaning": MEANINGS[name]} for name, value in scores.items()
        ],
        "notes": prepared.notes,
        "limits": limits,
        "colours": {"plain": PLAIN, "grey": GREY, "scale": SCALE},
        "formula": FORMULA,
    }
    parts = {
        "plotly": files("plotly").joinpath("package_data/plotly.min.js").read_text("utf-8"),
        "script": files(__package__).joinpath("page.js").read_text("utf-8"),
        "data": json.dumps(data).replace("<", r"\u003c"),  # so that no text can close its <script> element
    }
    template = files(__package__).joinpath("page.html").read_text("utf-8")
    with atomic(path) as temporary:
        temporary.write_text(re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], template), "utf-8")
    return limits


def _column(name: str, column: pd.Series, exact: bool) -> dict[str, Any]:
    """A quantity as numbers; any other column as its distinct values, with the class that each is coloured as."""
    if name in RESULTS or (not exact and is_continuous(column)):
        values = column.to_numpy(np.float64, na_value=np.nan)
        return {"name": name, "numbers": _packed(np.where(np.isfinite(values), values, np.nan), "<f4")}
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    groups, names, colours = classes(column)
    group_of_value = np.zeros(len(distinct), int)
    group_of_value[codes] = groups
    return {
        "name": name,
        "codes": _packed(codes, "<i4"),
        "values": ["" if pd.isna(value) else class_name(value) for value in distinct],
        "groups": _packed(group_of_value, "<i4"),
        "names": names,
        "colours": colours,
    }


def _packed(values: Any, dtype: str) -> str:
    with np.errstate(over="ignore"):
        return base64.b64encode(zlib.compress(np.ascontiguousarray(values, dtype).tobytes(), 1)).decode()
