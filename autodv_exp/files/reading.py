"""What a reader is told."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """What a user may say about a file where it does not speak for itself."""

    part: str | None = None
    header: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    transpose: bool = False
    encoder: str | None = None  # the model for images or texts
    text: str | None = None  # the column of texts
    missing: Sequence[str | float] = ()  # values that stand for an empty cell, such as -999
    quote: str | None = None  # the character around cells of delimited text, or "none"
