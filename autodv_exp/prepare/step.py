"""A fitted step from a data set towards its features, and what the steps hand to each other."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from autodv_exp.notes import Note

if TYPE_CHECKING:
    from autodv_exp.files.data import Data
    from autodv_exp.prepare.expression import Expression
    from autodv_exp.prepare.raw_counts import RawCounts


@dataclass(frozen=True)
class Features:
    """What the steps have made of a data set so far. The first step gets its matrix, or None for a table."""

    X: Any
    notes: list[Note] = field(default_factory=list)
    expression: Expression | None = None  # the genes of cells
    counts: RawCounts | None = None  # those of cells, over the map's genes
    novelty: Callable[[], np.ndarray] | None = None  # of new rows, where a step knows better than the features
    components: dict[str, np.ndarray] = field(default_factory=dict)  # by scanpy's names, such as X_pca
    scores: dict[str, float] = field(default_factory=dict)
    groupless: bool = False  # whether the columns are known to be independent, so that any gaps are only their steps

    def then(self, X: Any, notes: Iterable[Note] = (), **more: Any) -> Self:
        """These features after one more step."""
        return replace(self, X=X, notes=[*self.notes, *notes], **more)


class Step(ABC):
    """A frozen dataclass of what was learned. Its fields are stored: arrays as they are, and all else as JSON."""

    @classmethod
    @abstractmethod
    def fit(cls, data: Data, features: Features) -> Self:
        """Learns the step from a map's own rows."""

    @abstractmethod
    def apply(self, data: Data, features: Features) -> Features:
        """Takes the step, on those rows or on new ones."""

    @classmethod
    def fit_apply(cls, data: Data, features: Features) -> tuple[Self, Features]:
        """Both, for a step to override where they share work."""
        step = cls.fit(data, features)
        return step, step.apply(data, features)
