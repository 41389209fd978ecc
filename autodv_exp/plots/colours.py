"""The colours of classes, the same in pictures and on the page."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from autodv_exp.prepare.columns import MOST_CLASSES

PLAIN = "#35608d"
GREY = "#c4c4c4"
# Ten familiar colours, then thirty that are each as far as can be from all before them and from white and grey.
PALETTE = [
    "#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#bcbd22", "#17becf", "#2b2b3d",
    "#3c00b4", "#780069", "#005a1e", "#00f096", "#5a5aff", "#c30fa5", "#87a5ff", "#780000", "#879669", "#871ec3",
    "#ffc378", "#003c87", "#ffb4ff", "#c38787", "#ff3c87", "#b45aff", "#5a3c00", "#5a4b78", "#008778", "#96f000",
    "#a5004b", "#786900", "#4bf0e1", "#005a69", "#7896b4", "#69c387", "#0087ff", "#b45a87", "#f069ff", "#c3e196",
]  # fmt: skip
# Steps along viridis, for quantities.
SCALE = [
    "#440154", "#471365", "#482374", "#46327e", "#424186", "#3c4f8a", "#365c8d",
    "#30698e", "#2b748e", "#27808e", "#228b8d", "#1f978b", "#1fa287", "#27ad81",
    "#38b977", "#4ec36b", "#67cc5c", "#84d44b", "#a5db36", "#c5e021", "#e5e419",
]  # fmt: skip


def classes(labels: Any, class_names: Sequence[str] | None = None) -> tuple[np.ndarray, list[str], list[str]]:
    """Each row's class number, and the classes' names and colours.

    Classes come in natural order. Those beyond the largest forty share a grey one, as do rows without a label.
    """
    codes, values = pd.factorize(pd.Series(labels))
    names = [class_name(value) if class_names is None else str(class_names[value]) for value in values]
    largest = np.argsort(-np.bincount(codes[codes >= 0], minlength=len(names)), kind="stable")[:MOST_CLASSES]
    shown = sorted(largest, key=lambda code: _natural(names[code]))
    rest = [f"({len(names) - len(shown):,} others)"] if len(names) > len(shown) else []
    rest += ["(no label)"] if (codes < 0).any() else []
    renumbered = np.full(len(names) + 1, len(shown))
    renumbered[shown] = np.arange(len(shown))
    renumbered[-1] = len(shown) + len(rest) - 1
    return renumbered[codes], [names[code] for code in shown] + rest, PALETTE[: len(shown)] + [GREY] * len(rest)


def class_name(value: object) -> str:
    """A value as the name of a class: 3.0 is 3."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _natural(name: str) -> tuple[float, list[str]]:
    """A key that puts -1 before 2, and type2 before type10."""
    number = float(name) if re.fullmatch(r"-?\d+(\.\d+)?", name) else np.inf
    return number, [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]
