"""What a data set is, and what a loader has to provide."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from zoo.errors import DatasetError
from zoo.store import Remote, Store

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows, with their classes where the set has any."""

    name: str
    X: Any
    """float32, a row per item: an array, or CSR for raw counts. After `load(lazy=True)`, it may be `LazyRows`."""
    labels: np.ndarray | None
    """int64 indices into `class_names`."""
    class_names: tuple[str, ...]
    domain: str
    origin: str
    """One line that names the data and what was done to it, and any stand-in as one."""
    group: str
    """Sets with the same group share rows or a study: keep them on one side of a split."""


@dataclass(kw_only=True)
class Source(ABC):
    """A loader. Subclasses write `load`, whose keyword arguments are the set's settings."""

    name: str
    domain: str = "tabular"
    about: str = ""
    group: str = ""
    """Defaults to the set's own name."""
    paper: bool = False
    """Whether the set is in Table 6 of the AutoDV paper."""
    continuum: bool = False
    """Whether the labels cut up a continuum, as stages or ages do, so that a map should show no gaps between them."""
    stand_in_for: str = ""
    """The set that this one is offered for, when that one cannot be had."""
    credit: str = ""
    licence: str = ""
    file: str = ""
    """A ready copy of the set, relative to the data folder."""

    def __post_init__(self) -> None:
        self.group = self.group or self.name

    @abstractmethod
    def load(self, store: Store) -> Dataset:
        """Reads the set, taking any files from `store`."""

    def remotes(self) -> Sequence[Remote]:
        """The publisher's files that `load` needs when there is no ready copy."""
        return ()

    def at_hand(self, store: Store) -> bool:
        """Whether the set's files are there without a download."""
        if store.find(self.file):
            return True
        remotes = self.remotes()
        return all(store.holds(remote) for remote in remotes) if remotes else not self.file

    def available(self, store: Store) -> bool:
        """Whether the set is at hand or can be downloaded, which nothing is while a data folder is named."""
        return self.at_hand(store) or (bool(self.remotes()) and not store.data)

    def dataset(self, X: Any, classes: Any = None, *, class_names: Any = None, how: str = "") -> Dataset:
        """Makes the result. `classes` holds each row's class as any value, or as an index into `class_names`."""
        import numpy as np
        from sklearn.utils import check_array

        from autodv_exp.prepare.lazy_rows import LazyRows

        if not isinstance(X, LazyRows):
            X = check_array(X, accept_sparse="csr", dtype=np.float32, input_name=self.name)
        rows = len(X) if isinstance(X, LazyRows) else X.shape[0]
        labels, names = None, []
        if classes is not None:
            present, labels = np.unique(np.asarray(classes), return_inverse=True)
            if labels.shape != (rows,):
                raise DatasetError(f"{self.name} has {rows} rows but {labels.size} labels.")
            labels = labels.astype(np.int64)
            names = [str(value if class_names is None else class_names[value]) for value in present]
        origin = "; ".join(part for part in (self.about or self.name, how) if part)
        return Dataset(self.name, X, labels, tuple(names), self.domain, origin, self.group)


def drawn(rows: int, count: int | None) -> np.ndarray:
    """The positions of `count` random rows, or of all. The seed and the generator are those of the ready copies."""
    import numpy as np

    return np.random.RandomState(0).permutation(rows)[:count]
