"""Tables to features: numbers standardised, categories one-hot, empty cells filled."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from autodv_exp.prepare.columns import BOUND, Role, as_categories, assign_roles, listing, number_blocks, plain
from autodv_exp.prepare.doubts import stray_values

FAR = 10  # standard deviations


@dataclass(frozen=True)
class TableRecipe:
    """What is done to each column of a table. An empty cell gets its column's median, or its categories' shares."""

    roles: dict[str, Role]
    numbers: dict[str, tuple[float, float, float]]  # the median, mean and standard deviation
    categories: dict[str, dict[str, float]]  # the share of the rows that has each value

    @classmethod
    def fit(cls, frame: pd.DataFrame, **asked: Any) -> Self:
        """Learns the steps from a table. `asked` goes to `assign_roles`, which guesses at the columns not named."""
        return cls.from_roles(frame, assign_roles(frame, **asked))

    @classmethod
    def from_roles(cls, frame: pd.DataFrame, roles: dict[str, Role]) -> Self:
        """Learns the steps from a table whose columns have their roles."""
        recipe = cls(roles, {}, {})
        for names, block in number_blocks(frame, recipe.columns(Role.NUMBER)):
            gaps = np.isnan(block)
            if gaps.all(axis=1).any():
                raise ValueError(f"column {names[int(gaps.all(axis=1).argmax())]!r} holds no numbers")
            medians = (np.nanmedian if gaps.any() else np.median)(block, axis=1)
            block = np.where(gaps, medians[:, None], block)
            for name, median, mean, deviation in zip(names, medians, block.mean(1), block.std(1), strict=True):
                recipe.numbers[name] = (float(median), float(mean), float(deviation) or 1.0)
        for name in recipe.columns(Role.CATEGORY):
            counts = as_categories(frame[name]).value_counts()
            recipe.categories[name] = (counts / counts.sum()).to_dict()
        if not recipe.width:
            raise ValueError(f"no column is left to map. {'. '.join(describe_left_out(roles))}")
        return recipe

    @property
    def width(self) -> int:
        """The number of features."""
        return len(self.numbers) + sum(map(len, self.categories.values()))

    def columns(self, role: Role) -> list[str]:
        """The columns that have this role."""
        return [name for name in self.roles if self.roles[name] == role]

    def apply(self, frame: pd.DataFrame) -> np.ndarray:
        """The features of a table that has the fitted columns, in any order. An unseen category matches none."""
        frame = select(frame, [*self.numbers, *self.categories])
        features = np.empty((self.width, len(frame)), np.float32)
        start = 0
        for names, block in number_blocks(frame, list(self.numbers)):
            median, mean, deviation = np.array([self.numbers[name] for name in names]).T[:, :, None]
            features[start : start + len(names)] = (np.where(np.isnan(block), median, block) - mean) / deviation
            start += len(names)
        for name, shares in self.categories.items():
            values = self._categories(name, frame[name])
            block = features[start : start + len(shares)]
            block[:] = values.set_categories(list(shares)).codes == np.arange(len(shares))[:, None]
            block[:, values.isna()] = np.array(list(shares.values()))[:, None]
            start += len(shares)
        return np.ascontiguousarray(features.T)

    def _categories(self, name: str, column: pd.Series) -> pd.Categorical:
        """A column's categories, with 1.10 as the known 1.1 unless it is known itself, and the other way round."""
        values, known = as_categories(column), self.categories[name]
        by_number = {float(value): value for value in known if re.fullmatch(r"-?\d+\.\d+", value)}
        new = [value for value in values.categories if value not in known and re.fullmatch(r"-?\d+\.\d+", value)]
        respelled = {value: by_number[float(value)] for value in new if float(value) in by_number}
        return pd.Categorical(pd.Series(values, dtype=object).replace(respelled)) if respelled else values

    def describe(self, frame: pd.DataFrame) -> list[str]:
        """A few lines on what `apply` does to this table, with every value that it cannot take as it stands."""
        frame = select(frame, [*self.numbers, *self.categories])
        empty: dict[str, int] = {}
        strays: dict[str, tuple[float, int]] = {}
        far, bounds, unreadable, unseen, mixed = [], [], [], [], []
        blank = np.ones(len(frame), bool)
        for names, block in number_blocks(frame, list(self.numbers)):
            gaps = np.isnan(block)
            blank &= gaps.all(axis=0)
            empty |= dict(zip(names, gaps.sum(axis=1), strict=True))
            strays |= stray_values(names, block)
            _, mean, deviation = np.array([self.numbers[name] for name in names]).T[:, :, None]
            outside = (np.abs(block - mean) > FAR * deviation).sum(axis=1) > max(2, len(frame) / 2)
            far += [names[row] for row in np.flatnonzero(outside).tolist()]
            for row, dtype in enumerate(frame.dtypes[list(names)]):
                name = names[row]
                if empty[name] and len(cells := frame[name][gaps[row]].dropna()):
                    unreadable += _example(name, list(as_categories(cells).dropna()))
                if dtype.kind in "OU":
                    cells = frame[name][~gaps[row]].astype(str)
                    bounds += _example(name, [cell for cell in cells if re.search(BOUND, cell.strip())])
        for name, shares in self.categories.items():
            values = self._categories(name, frame[name])
            empty[name] = values.isna().sum()
            blank &= values.isna()
            if new := [repr(value) for value in values.categories if value not in shares]:
                unseen.append(f"{name} ({listing(new, 3)})")
            if sum(value.lstrip("+-<>~ ")[:1].isdigit() for value in shares) > len(shares) / 2:
                mixed.append(f"{name} ({listing(map(repr, shares), 3)})")
        findings = {
            f"Numbers, standardised ({len(self.numbers):,})": list(self.numbers),
            f"Categories, one-hot ({len(self.categories):,})": list(self.categories),
            f"Empty cells, filled ({sum(empty.values()):,})": [name for name in empty if empty[name]],
            "Bounds, taken as their number": bounds,
        }
        doubts = {
            "cells that hold no finite number count as empty": unreadable,
            "these look partly like numbers, and are taken as categories": mixed,
            "rows without any value, such as headings, share one point": [
                f"row {i + 1:,}" for i in np.flatnonzero(blank)
            ],
            "categories that the map has not seen match none": unseen,
            "most values lie far from all that the map was made from. Is it another unit, or --decimal?": far,
        }
        lines = [f"{title}: {listing(names)}" for title, names in findings.items() if names]
        lines += [f"Warning: {title}: {listing(names, 30)}" for title, names in doubts.items() if names]
        if strays:
            cases = listing(f"{name} ({value:.12g} in {count:,} rows)" for name, (value, count) in strays.items())
            lines.append(
                f"Warning: a value far from the others hides their spread: {cases}. "
                f"If it stands for an empty cell, add --missing {next(iter(strays.values()))[0]:.12g}"
            )
        return lines

    def to_arrays(self) -> dict[str, np.ndarray | str]:
        """The recipe as plain values."""
        return {"table": json.dumps(asdict(self))}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Any]) -> Self:
        """The recipe that `to_arrays` stored."""
        fields = json.loads(stored["table"])
        roles = {name: Role(role) for name, role in fields["roles"].items()}
        return cls(roles, {name: tuple(values) for name, values in fields["numbers"].items()}, fields["categories"])


def _example(name: str, cells: list[str]) -> list[str]:
    return [f"{name} ({len(cells):,}, such as {cells[0]!r})"] if cells else []


def select(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """A table that has the named columns under those names, in whatever letter case `frame` has them."""
    if set(names) <= set(frame.columns):
        return frame
    loosely = {plain(name): name for name in frame.columns}
    found = {name: name if name in frame.columns else loosely.get(plain(name)) for name in names}
    if lacking := [name for name in names if found[name] is None]:
        raise ValueError(f"the table lacks columns that the map was made from: {listing(lacking, 30)}")
    return frame[list(found.values())].set_axis(list(found), axis=1)


def describe_left_out(roles: Mapping[str, Role]) -> list[str]:
    """A line for each reason that keeps columns out of the features."""
    reasons = [role for role in Role if role not in (Role.NUMBER, Role.CATEGORY, Role.LABEL)]
    groups = {reason: [name for name in roles if roles[name] == reason] for reason in reasons}
    return [f"Left out, {reason}: {listing(names)}" for reason, names in groups.items() if names]
