"""The points to draw as one table: the rows of a map, after those of the fitted map that they were placed on."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from autodv_exp.columns.types import ColumnType, is_continuous
from autodv_exp.plots.colours import GREY, PALETTE, Classes, Scale, as_classes, as_scale, as_text
from autodv_exp.plots.content import MapContent

LIKE_LABEL = ("predicted_label", "suggested_label")


def default_level(content: MapContent) -> str | None:
    """The middle one of the levels of clusters."""
    return list(content.clusters)[len(content.clusters) // 2] if content.clusters else None


class Points:
    """`table` has the column `row`, the user's columns, the coordinates and the results, under names that differ."""

    def __init__(self, content: MapContent) -> None:
        fitted = content.fitted
        label = content.label or (fitted.label if fitted else None)
        if fitted and fitted.label and label not in fitted.columns:  # the new rows' label goes by another name
            fitted = replace(fitted, columns=fitted.columns.rename(columns={fitted.label: label}))
        self.parts = [fitted, content] if fitted else [content]
        self.sizes = [len(part.coordinates) for part in self.parts]
        self.n_fitted = self.sizes[0] if fitted else 0
        self.coordinates = np.concatenate([part.coordinates for part in self.parts])
        self.axes = list("xyz"[: self.coordinates.shape[1]])
        self.clusters = content.clusters or self.parts[0].clusters

        own, results = self._stack([p.columns for p in self.parts]), self._stack([p.results for p in self.parts])
        if "near_copy_of" in results:
            results["near_copy_of"] += 1  # rows are counted from 1 here
        if fitted:
            results.insert(0, "origin", pd.Categorical.from_codes(np.repeat([0, 1], self.sizes), ["fitted", "new"]))
        if fitted and fitted.label and "predicted_label" in results:
            is_new = results["origin"] == "new"
            results["predicted_label"] = as_text(results["predicted_label"]).where(is_new, as_text(own[label]))
        row = pd.DataFrame({"row": np.concatenate([np.arange(1, size + 1) for size in self.sizes])})
        position = pd.DataFrame(dict(zip(self.axes, self.coordinates.T, strict=False)))
        names = _renamed(list(own), [*row, *position, *results])
        self.table = pd.concat([row, own.rename(columns=names), position, results], axis=1)
        self.own = {new: old for old, new in names.items()}
        self.types = {names[name]: found for p in self.parts for name, found in p.types.items() if name in names}
        self.label = names.get(label)
        self.text = names.get(content.text)
        self.identifiers = [names[name] for part in self.parts for name in part.identifiers if name in names]
        self.default_level = default_level(content) or default_level(self.parts[0])
        wanted = (content.label and self.label, "predicted_label", self.label, self.default_level, "reliability")
        self.default_colour = next((name for name in wanted if name in self.table), None)

    def _stack(self, frames: list[pd.DataFrame]) -> pd.DataFrame:
        frames = [f.reset_index(drop=True).reindex(range(size)) for f, size in zip(frames, self.sizes, strict=True)]
        if len(frames) == 1:
            return frames[0]
        # Whole numbers must not turn into floats where one of the two lacks the column.
        frames = [frame.convert_dtypes(convert_string=False, convert_floating=False) for frame in frames]
        order = dict.fromkeys(name for frame in reversed(frames) for name in frame)
        return pd.concat(frames, ignore_index=True)[list(order)]

    def typed(self, name: str) -> pa.Array | None:
        """A column as it was typed, if the reader kept that."""
        original = self.own.get(name)
        if not original or not any(original in part.verbatim for part in self.parts):
            return None
        if len(self.parts) == 1:
            whole = self.parts[0].verbatim[original]
            return whole if isinstance(whole, pa.LargeStringArray) else whole.cast(pa.large_string())
        pieces = []
        for part, start, size in zip(self.parts, (0, self.n_fitted), self.sizes, strict=False):
            cells = part.verbatim.get(original)
            cells = pa.array(as_text(self.table[name].iloc[start : start + size])) if cells is None else cells
            pieces += pa.chunked_array([cells]).cast(pa.large_string()).chunks
        return pa.concat_arrays(pieces)

    def colouring(self, name: str) -> Classes | Scale:
        values = self.table[name]
        if name == self.label:
            return self._label
        if name in LIKE_LABEL and self.label and isinstance(self._label, Classes):
            return as_classes(values, self._label.names)
        if name in self.clusters:
            return self._clusters(name)
        if name == "cluster_name" and self.default_level:
            return self._clusters(self.default_level)
        return as_scale(values, self.types.get(name)) or self._keeping_colours(values)

    def _clusters(self, level: str) -> Classes:
        """Clusters by name. Their colours go by their numbers, and so outlast the edits of others."""
        names = self.clusters[level].set_index("cluster")["name"]
        classes = as_classes(self.table[level].map(names), list(names))
        colours = {name: PALETTE[number % len(PALETTE)] for number, name in names.items()}
        return replace(classes, colours=[colours.get(name, GREY) for name in classes.names])

    @cached_property
    def _label(self) -> Classes | Scale:
        values, found = self.table[self.label], self.types.get(self.label or "")
        is_quantity = found in (ColumnType.NUMBER, ColumnType.DATE) if found else is_continuous(values)
        return (is_quantity and as_scale(values)) or self._keeping_colours(values)

    def _keeping_colours(self, values: pd.Series) -> Classes:
        return as_classes(values, as_classes(values.iloc[: self.n_fitted]).names if self.n_fitted else ())


def _renamed(own: list[str], taken: list[str]) -> dict[str | None, str]:
    """The name of each of the user's columns beside the results: one that is called y becomes y_input."""
    names: dict[str | None, str] = {}
    for name in own:
        new = str(name)
        while new in taken or (new != str(name) and new in own):
            new += "_input"
        names[name] = new
    return names
