"""A cluster for each row, with the clusters' names, and the edits that a user makes to them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Self

import numpy as np
import pandas as pd

from autodv_exp.notes import listing

GIVEN = "name_given"  # a column of a table of clusters, once a user has named any
SAME = 0.9  # two clusters are the same if they share this much of the rows that either has


@dataclass(frozen=True, eq=False)
class Labelling:
    """The numbers may have gaps, since a cluster keeps its own when others go. -1 is no cluster."""

    clusters: np.ndarray
    names: Mapping[int, str] = field(default_factory=dict)  # a cluster without one is named by its markers
    given: frozenset[int] = frozenset()  # the clusters that a user named

    @classmethod
    def of(cls, clusters: np.ndarray, table: pd.DataFrame) -> Self:
        """From the rows' clusters, and the table of those."""
        numbers = table["cluster"].tolist()
        given = table["cluster"][table[GIVEN]].tolist() if GIVEN in table else ()
        return cls(clusters, dict(zip(numbers, table["name"], strict=True)), frozenset(given))

    @property
    def numbers(self) -> np.ndarray:
        """Those of the clusters that have rows, rising."""
        return np.unique(self.clusters[self.clusters >= 0])

    @property
    def compact(self) -> np.ndarray:
        """Each row's cluster as a position in `numbers`, or -1."""
        return np.where(self.clusters < 0, -1, self.numbers.searchsorted(self.clusters))

    def number_of(self, cluster: object) -> int:
        """The number of a cluster that is called by its number or its name."""
        by_name = {name: number for number, name in self.names.items()}
        if isinstance(cluster, str) and cluster in by_name:
            return by_name[cluster]
        number = int(cluster) if isinstance(cluster, str) and cluster.isdecimal() else cluster
        if isinstance(number, Integral) and not isinstance(number, bool) and int(number) in self.names:
            return int(number)
        known = listing((f"{number} ({name})" for number, name in self.names.items()), 12)
        raise ValueError(f"there is no cluster {cluster!r}. The clusters are: {known}")

    def renamed(self, names: Mapping[object, str]) -> Self:
        """Clusters that come to have one name become one, under the smallest of their numbers."""
        new = {self.number_of(cluster): _checked(name) for cluster, name in names.items()}
        wanted = dict(sorted({**self.names, **new}.items()))
        keepers = {name: number for number, name in reversed(wanted.items())}
        becomes = np.full(max(wanted, default=0) + 2, -1)
        becomes[list(wanted)] = [keepers[name] for name in wanted.values()]
        given = frozenset(keepers[wanted[number]] for number in (*self.given, *new))
        return type(self)(becomes[self.clusters], {keepers[name]: name for name in wanted.values()}, given)

    def assigned(self, rows: np.ndarray, cluster: int | str) -> Self:
        """These rows moved to a cluster. A name counts as given, and one that none has gets the next number."""
        names, given = dict(self.names), self.given
        if isinstance(cluster, str):
            name = _checked(cluster)
            number = self.number_of(name) if name in names.values() else max(names, default=-1) + 1
            names[number], given = name, given | {number}
        else:
            number = self.number_of(cluster)
        clusters = self.clusters.copy()
        clusters[rows] = number
        return type(self)(clusters, names, given)

    def without_outdated_names(self, before: Self) -> Self:
        """A name from markers may no longer hold for a cluster that is not the same as before, and so is dropped."""

        def is_the_same(number: int) -> bool:
            then, now = before.clusters == number, self.clusters == number
            return (then & now).sum() >= SAME * (then | now).sum()

        names = {number: name for number, name in self.names.items() if number in self.given or is_the_same(number)}
        return type(self)(self.clusters, names, self.given)

    def recut(self, clusters: np.ndarray) -> Self:
        """Other clusters of the same rows. One that is the same as before keeps a given name."""
        sizes, names = np.bincount(clusters[clusters >= 0]), {}
        for number in self.given:
            shared = np.bincount(clusters[(clusters >= 0) & (self.clusters == number)], minlength=len(sizes))
            alike = shared / (sizes + (self.clusters == number).sum() - shared)
            if alike.max() >= SAME:
                names[int(alike.argmax())] = self.names[number]
        return type(self)(clusters, names, frozenset(names))


def _checked(name: object) -> str:
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f"a cluster's name must be text that is not empty, not {name!r}")
    return name.strip()
