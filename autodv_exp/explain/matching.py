"""Which clusters of a new map continue those of an earlier one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from autodv_exp.explain.labelling import Labelling
from autodv_exp.explain.transfer import transfer

LINK = 0.3  # two clusters are linked if they have this share of the smaller one in common
CHANGES = ["earlier", "earlier_name", "cluster", "name", "change", "rows"]


@dataclass(frozen=True, eq=False)
class Counterparts:
    """For each row of one map, the nearest rows of another, and how far they are."""

    rows: np.ndarray
    distances: np.ndarray

    def labels(self, theirs: np.ndarray) -> np.ndarray:
        """What the other map's rows vote for."""
        return transfer(theirs, self.rows, self.distances)[0]


@dataclass(frozen=True, eq=False)
class Overlap:
    """What earlier clusters and present ones have in common, seen from both maps.

    The rows of a topic that came are nearest to some earlier cluster all the same, as those of one that went are to a
    present one. Only what both sides agree on is in common.
    """

    earlier: Labelling
    present: np.ndarray
    carried: np.ndarray  # for each present row, the earlier cluster that it lies in
    landing: Counterparts  # of the earlier rows, among the present ones

    @cached_property
    def counts(self) -> np.ndarray:
        """The present rows, by earlier and present cluster."""
        return self._crossed(self.carried, self.present)

    @cached_property
    def links(self) -> np.ndarray:
        """The share of all rows that two clusters have in common, or 0 if that is little of either."""
        before, now = self.earlier.clusters, self.present
        common = np.minimum(self.counts / len(now), self._crossed(before, self.landing.labels(now)) / len(before))
        sizes = (np.bincount(side[side >= 0]) / len(side) for side in (before, now))
        return np.where(common >= LINK * np.minimum.outer(*sizes), common, 0)

    def continued(self) -> Labelling:
        """The present clusters under the earlier ones' numbers and given names. Others get numbers never used before.

        A cluster that a user named is neither split nor merged.
        """
        from scipy.optimize import linear_sum_assignment

        links, given = self.links, self.earlier.given
        heirs = {int(new): int(old) for old, new in zip(*linear_sum_assignment(-links), strict=True) if links[old, new]}
        for new, old in enumerate(links.argmax(axis=0)):
            if links[old, new] and old in given and heirs.get(new) not in given:
                heirs[new] = int(old)
        unmatched = [new for new in range(links.shape[1]) if new not in heirs]
        heirs |= {new: len(links) + rank for rank, new in enumerate(unmatched)}
        clusters = np.array([*(heirs[new] for new in range(links.shape[1])), -1])[self.present]
        for old in given - set(heirs.values()):
            clusters[(self.carried == old) & (links[old].any())] = old
        kept = given.intersection(np.unique(clusters).tolist())
        return Labelling(clusters, {number: self.earlier.names[number] for number in kept}, kept)

    def changes(self, present: Labelling) -> pd.DataFrame:
        """A row for each link between an earlier and a present cluster, and for each cluster that has none."""
        linked, found = self.links > 0, []
        words = {(False, False): "kept", (True, False): "split", (False, True): "merged", (True, True): "regrouped"}
        for old, name in self.earlier.names.items():
            for new in np.flatnonzero(linked[old]).tolist():
                change = words[linked[old].sum() > 1, linked[:, new].sum() > 1]
                found.append([old, name, new, present.names[new], change, self.counts[old, new]])
            if not linked[old].any():
                found.append([old, name, None, None, "went", 0])
        for new, name in present.names.items():
            if not linked[:, new].any():
                found.append([None, None, new, name, "came", (self.present == new).sum()])
        return pd.DataFrame(found, columns=CHANGES).astype({"earlier": "Int64", "cluster": "Int64"})

    def _crossed(self, before: np.ndarray, now: np.ndarray) -> np.ndarray:
        counts = np.zeros((self.earlier.clusters.max() + 2, self.present.max() + 2), np.int64)
        np.add.at(counts, (before, now), 1)
        return counts[:-1, :-1]  # without the rows in no cluster
