"""How a column is coloured, the same in pictures and on the page: as classes, or along a scale."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from autodv_exp.columns.types import ColumnType, is_continuous
from autodv_exp.columns.values import as_numbers

MOST_STEPS = 12  # a quantity with no more values than this has a legend entry for each
MOST_SORTED = 1000
PLAIN = "#35608d"
GREY = "#c4c4c4"
# Six of Okabe and Ito's colours. Each further one is as far as can be in CAM02-UCS from white, grey and all before it,
# under the worst of normal vision and Machado's simulations of protanopia, deuteranopia and tritanopia.
PALETTE = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#4b3c1e", "#78005a", "#0ff087", "#4b00b4",
    "#785a78", "#9678ff", "#1e5a4b", "#96b469", "#874b00", "#5a784b", "#b40f69", "#698787", "#d2d23c", "#96d2e1",
    "#96874b", "#5a5af0", "#c39696", "#872d3c", "#b43cc3", "#c3c3ff", "#2d960f", "#f05a69", "#e196ff", "#2d4b00",
    "#692d87", "#00d2b4", "#a596c3", "#2d3c69", "#ff875a", "#a55a69", "#e1b4d2", "#d2b487", "#ff69e1", "#5a5a96",
    "#c32d3c", "#6987c3", "#004bb4", "#00a5b4", "#5a3c4b", "#ffa5a5", "#007887", "#870f00", "#786900", "#782dd2",
    "#3c5a69", "#3cc34b", "#96e15a", "#00782d", "#c34b96", "#78a587", "#5a5a2d", "#962d87", "#b469e1", "#a569a5",
    "#78b4b4", "#d2873c", "#b49600", "#87e1b4", "#693c2d", "#96b4d2", "#a5785a", "#008778", "#b44b1e", "#7896ff",
    "#d27878", "#875aa5", "#ff78a5", "#2dd2f0", "#5a7896", "#d269d2", "#ffb478", "#69a54b", "#f096d2", "#87c31e",
    "#691e3c", "#1e5a87", "#873c1e", "#d23c69", "#87b4ff", "#a5a578", "#3cb496", "#69872d", "#c3c369", "#783c5a",
    "#a5c3a5", "#a57800", "#e15a3c", "#4b2d78", "#875ad2", "#4b695a", "#b487b4", "#8778b4", "#8700b4", "#96004b",
]  # fmt: skip
# Steps along viridis, for quantities.
SCALE = [
    "#440154", "#471365", "#482374", "#46327e", "#424186", "#3c4f8a", "#365c8d",
    "#30698e", "#2b748e", "#27808e", "#228b8d", "#1f978b", "#1fa287", "#27ad81",
    "#38b977", "#4ec36b", "#67cc5c", "#84d44b", "#a5db36", "#c5e021", "#e5e419",
]  # fmt: skip


@dataclass(frozen=True)
class Classes:
    """Each row's class number, and the classes' names and colours. Rows with no value are a last class, named ""."""

    codes: np.ndarray
    names: list[str]
    colours: list[str]


@dataclass(frozen=True)
class Scale:
    """Each row's quantity, NaN where it has none. Dates are in seconds since 1970."""

    numbers: np.ndarray
    dates: bool = False


def label_colouring(labels: Any) -> Classes | Scale:
    """For labels without a type: classes, even if they are numbered, unless they are plainly a quantity."""
    values = pd.Series(labels)
    scale = as_scale(values)
    return scale if scale and (scale.dates or is_continuous(values)) else as_classes(values)


def as_classes(values: pd.Series, known: Sequence[str] = ()) -> Classes:
    """Classes in natural order, or in that of an ordered categorical, which is coloured along the scale.

    The `known` classes come first, and have the colours that they would have if they were all there and alone.
    """
    codes, distinct = pd.factorize(as_text(values).replace("", None))
    names = list(distinct)
    ordered = isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered
    known = [name for name in known or (map(class_name, values.cat.categories) if ordered else ()) if name]
    others = set(names).difference(known)
    order = [*known, *sorted(others, key=_natural if len(others) <= MOST_SORTED else None)]
    place = {name: position for position, name in enumerate(order)}
    places, renumbered = np.unique([place[name] for name in names] + [len(order)], return_inverse=True)
    palette = along_scale(len(order)) if ordered else PALETTE
    gap = int((codes < 0).any())
    return Classes(
        renumbered[codes],
        [order[position] for position in places[:-1]] + [""] * gap,
        [palette[position % len(palette)] for position in places[:-1]] + [GREY] * gap,
    )


def as_steps(scale: Scale) -> Classes | None:
    """A quantity with few values as classes, coloured along the scale."""
    known = np.isfinite(scale.numbers)
    if scale.dates or not 0 < len(distinct := np.unique(scale.numbers[known])) <= MOST_STEPS:
        return None
    codes = np.where(known, np.searchsorted(distinct, scale.numbers), len(distinct))
    gap = int(not known.all())
    return Classes(codes, [*map(class_name, distinct)] + [""] * gap, along_scale(len(distinct)) + [GREY] * gap)


def along_scale(steps: int) -> list[str]:
    return [SCALE[round(at)] for at in np.linspace(0, len(SCALE) - 1, steps)]


def as_scale(values: pd.Series, column_type: ColumnType | None = None) -> Scale | None:
    """The quantity that a column holds, if it is one of numbers or dates. Codes and identifiers are none."""
    if column_type not in (None, ColumnType.NUMBER, ColumnType.FLAG, ColumnType.DATE):
        return None
    if values.dtype.kind in "iuf":
        plain = isinstance(values.dtype, np.dtype)  # which needs no search for missing values
        return Scale(values.to_numpy(np.float64) if plain else values.to_numpy(np.float64, na_value=np.nan))
    return Scale(as_numbers(values), dates=values.dtype.kind == "M") if values.dtype.kind in "mM" else None


def as_text(values: pd.Series) -> pd.Series:
    """Each value as the name of a class, and None where there is none."""
    if values.dtype == object and pd.api.types.infer_dtype(values) != "string":
        values = values.map(class_name, na_action="ignore")  # lists and dicts cannot be factorized
    codes, distinct = pd.factorize(values)
    return pd.Series(np.array([*map(class_name, distinct), None], object)[codes], dtype=object)


def class_name(value: object) -> str:
    """A value as the name of a class: 3.0 is 3, and midnight is left off a date."""
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return str(int(value) if isinstance(value, float | np.floating) and value.is_integer() else value)


def _natural(name: str) -> tuple[float, list[str], str]:
    """A key that puts -1 before 2, and type2 before type10."""
    number = float(name) if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", name) else np.inf
    return number, [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())], name
