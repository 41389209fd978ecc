"""Tables to features: numbers standardised, categories one-hot, empty cells filled."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from autodv_exp.prepare.columns import Role, as_categories, as_numbers, assign_roles, listing, plain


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
        for name in recipe.columns(Role.NUMBER):
            values = as_numbers(frame[name])
            if np.isnan(values).all():
                raise ValueError(f"column {name!r} holds no numbers")
            median = float(np.nanmedian(values))
            values = np.nan_to_num(values, nan=median)
            recipe.numbers[name] = (median, float(values.mean()), float(values.std()) or 1.0)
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
        columns = select(frame, [*self.numbers, *self.categories])
        features = np.empty((self.width, len(frame)), np.float32)
        for start, (name, (median, mean, deviation)) in enumerate(self.numbers.items()):
            features[start] = (np.nan_to_num(as_numbers(columns[name]), nan=median) - mean) / deviation
        start = len(self.numbers)
        for name, shares in self.categories.items():
            values = as_categories(columns[name])
            block = features[start : start + len(shares)]
            block[:] = values.set_categories(list(shares)).codes == np.arange(len(shares))[:, None]
            block[:, values.isna()] = np.array(list(shares.values()))[:, None]
            start += len(shares)
        return np.ascontiguousarray(features.T)

    def describe(self, frame: pd.DataFrame) -> list[str]:
        """A few lines on what `apply` does to this table, with every value that it cannot take as it stands."""
        columns = select(frame, [*self.numbers, *self.categories])
        empty, unreadable, unseen, mixed = {}, [], [], []
        for name in self.numbers:
            gaps = np.isnan(as_numbers(columns[name]))
            empty[name] = gaps.sum()
            if gaps.any() and len(strays := as_categories(columns[name][gaps]).dropna()):
                unreadable.append(f"{name} ({len(strays):,}, such as {strays[0]!r})")
        for name, shares in self.categories.items():
            values = as_categories(columns[name])
            empty[name] = values.isna().sum()
            if new := [repr(value) for value in values.categories if value not in shares]:
                unseen.append(f"{name} ({listing(new, 3)})")
            if sum(value.lstrip("+-<>~ ")[:1].isdigit() for value in shares) > len(shares) / 2:
                mixed.append(f"{name} ({listing(map(repr, shares), 3)})")
        findings = {
            f"Numbers, standardised ({len(self.numbers):,})": list(self.numbers),
            f"Categories, one-hot ({len(self.categories):,})": list(self.categories),
            f"Empty cells, filled ({sum(empty.values()):,})": [name for name in empty if empty[name]],
        }
        doubts = {
            "Warning: cells that hold no finite number count as empty": unreadable,
            "Warning: these look partly like numbers, and are taken as categories": mixed,
            "Warning: categories that the map has not seen match none": unseen,
        }
        return [f"{title}: {listing(names)}" for title, names in findings.items() if names] + [
            f"{title}: {listing(names, 30)}" for title, names in doubts.items() if names
        ]

    def to_arrays(self) -> dict[str, np.ndarray | str]:
        """The recipe as plain values."""
        return {"table": json.dumps(asdict(self))}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Any]) -> Self:
        """The recipe that `to_arrays` stored."""
        fields = json.loads(stored["table"])
        roles = {name: Role(role) for name, role in fields["roles"].items()}
        return cls(roles, {name: tuple(values) for name, values in fields["numbers"].items()}, fields["categories"])


def select(frame: pd.DataFrame, names: Sequence[str]) -> dict[str, pd.Series]:
    """The named columns, in whatever letter case the table has them."""
    loosely = {} if set(names) <= set(frame.columns) else {plain(name): name for name in frame.columns}
    found = {name: name if name in frame.columns else loosely.get(plain(name)) for name in names}
    if lacking := [name for name in names if found[name] is None]:
        raise ValueError(f"the table lacks columns that the map was made from: {listing(lacking, 30)}")
    return {name: frame[found[name]] for name in names}


def describe_left_out(roles: Mapping[str, Role]) -> list[str]:
    """A line for each reason that keeps columns out of the features."""
    reasons = [role for role in Role if role not in (Role.NUMBER, Role.CATEGORY, Role.LABEL)]
    groups = {reason: [name for name in roles if roles[name] == reason] for reason in reasons}
    return [f"Left out, {reason}: {listing(names)}" for reason, names in groups.items() if names]
