"""What a user may say about the input, and which of that carries over from a map to new rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, Literal, Self

import numpy as np

from autodv_exp.notes import Option

Kind = Literal["table", "counts", "array", "texts"]
MOST_WEIGHT = 1000
OF_ANY_INPUT = ("encoder", "missing")
OF_ONE_FAMILY = ("part", "header", "decimal", "quote", "encoding", "transpose")
OF_ONE_FORMAT = ("separator",)
FAMILIES = {".tsv": ".csv", ".txt": ".csv", ".xlsm": ".xlsx", ".pth": ".pt"}
FOR_NEW_ROWS = (*OF_ANY_INPUT, *OF_ONE_FAMILY, *OF_ONE_FORMAT, "text", "label", "batch", "annotations", "ignore")
OF_THESE_ROWS = ("label", "batch", "annotations")  # these may be data themselves, and are not kept


@dataclass(frozen=True)
class InputOptions:
    """The keywords of `explore` on its input. Whatever is not given is guessed."""

    part: str | None = None
    header: int | None = None
    separator: str | None = None
    decimal: str | None = None
    quote: str | None = None  # the character around cells of delimited text, or "none"
    encoding: str | None = None
    transpose: bool | None = None
    missing: Sequence[str | float] = ()  # values that stand for an empty cell, such as -999
    encoder: str | None = None  # the model for images or texts
    annotations: Any = None  # a second table, which describes the rows
    label: Any = None  # a column's name, or a value for each row
    batch: Any = None  # the same
    text: str | None = None
    identifiers: Sequence[str] = ()
    numbers: Sequence[str] = ()
    categories: Sequence[str] = ()
    ignore: Sequence[str] = ()  # dropped on reading
    show: Sequence[str] = ()  # out of the map, and in the results
    weights: Mapping[str, float] | Literal["equal"] | None = None  # of a table's columns; the strongest has 1
    kind: Kind | None = None

    def __post_init__(self) -> None:
        if self.kind not in (None, "table", "counts", "array"):
            raise ValueError(f"{Option('kind')} takes table, counts or array, not {self.kind!r}")
        if isinstance(self.weights, Mapping) and all(isinstance(weight, Real) for weight in self.weights.values()):
            object.__setattr__(self, "weights", {str(name): float(weight) for name, weight in self.weights.items()})
            if not all(0 <= weight <= MOST_WEIGHT for weight in self.weights.values()):
                raise ValueError(f"{Option('weights')} takes numbers from 0 to {MOST_WEIGHT:,}")
        elif self.weights is not None and not (isinstance(self.weights, str) and self.weights == "equal"):
            raise ValueError(f"{Option('weights')} takes 'equal', or a number for each of some columns")

    @classmethod
    def of(cls, keywords: Mapping[str, Any], allowed: Sequence[str] | None = None) -> Self:
        """A user's keywords. Where a list is due, one value will do."""
        defaults = {field.name: field.default for field in fields(cls) if allowed is None or field.name in allowed}
        if unknown := [name for name in keywords if name not in defaults]:
            raise TypeError(f"there is no option {unknown[0]!r}. Those for the input are: {', '.join(defaults)}")
        given = {name: value for name, value in keywords.items() if value is not None}
        lists = {
            name: [value] if np.isscalar(value) else value for name, value in given.items() if defaults[name] == ()
        }
        given |= {name: [np.asarray(item).item() for item in items] for name, items in lists.items()}
        return cls(**given)

    def given(self) -> dict[str, Any]:
        """The options that say something, and can be stored."""
        plain = {name: value for name, value in vars(self).items() if name not in OF_THESE_ROWS}
        return {name: value for name, value in plain.items() if value not in (None, (), [])}

    def carried(self, own_format: str | None, new_format: str | None) -> dict[str, Any]:
        """Those on reading that were given for one format of file and make sense for another."""
        alike = FAMILIES.get(own_format or "", own_format) == FAMILIES.get(new_format or "", new_format)
        names = (*OF_ANY_INPUT, *OF_ONE_FAMILY * alike, *OF_ONE_FORMAT * (own_format == new_format))
        return {name: value for name, value in self.given().items() if name in names}
