"""The genes of all points, which after `place` are those of two inputs, and how many of them a page holds."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from autodv_exp.plots.content import Genes, MapContent

MOST_VALUES = 20_000_000  # that are not zero. Each takes about three bytes of a page
TRIED = 100  # genes, from which it is judged how many will fit


class JoinedGenes:
    """The genes of the fitted rows and of the new ones, matched by name. `names` has the most wanted first."""

    def __init__(self, parts: Sequence[MapContent]) -> None:
        self._parts = parts
        held: list[Genes] = [part.genes for part in parts if part.genes]
        self.markers = list(dict.fromkeys(name for genes in held for name in genes.markers))
        self.names = list(dict.fromkeys([*self.markers, *(name for genes in held for name in genes.others)]))
        self.known = [{*part.genes.markers, *part.genes.others} if part.genes else set() for part in parts]

    def read(self, names: Sequence[str]) -> sparse.csc_array:
        """Points x genes, with zeros where a part lacks the gene."""
        blocks = []
        for part, known in zip(self._parts, self.known, strict=True):
            places = [place for place, name in enumerate(names) if name in known]
            own = part.genes.read([names[at] for at in places]) if part.genes and places else (len(part.coordinates), 0)
            spread = sparse.eye_array(len(names), dtype=np.float32, format="csr")[places]
            blocks.append(sparse.csr_array(own, dtype=np.float32) @ spread)
        return sparse.vstack(blocks, format="csc")

    def values(self, name: str) -> np.ndarray:
        """One gene in every point, and NaN where it is not known."""
        known = np.repeat([name in known for known in self.known], [len(part.coordinates) for part in self._parts])
        return np.where(known, self.read([name]).toarray()[:, 0], np.nan)

    def fitting(self, wanted: Sequence[str]) -> tuple[list[str], sparse.csc_array]:
        """The wanted genes and the markers, then as many others as there is room for; and their matrix."""
        first = dict.fromkeys([*wanted, *self.markers])
        names = [*first, *(name for name in self.names if name not in first)]
        if len(names) * sum(len(part.coordinates) for part in self._parts) > 5 * MOST_VALUES:  # too many to just try
            tried = names[:: len(names) // TRIED + 1]
            filled = np.cumsum(np.diff(self.read(tried).indptr)) * len(names) / len(tried)
            names = names[: max(len(first), (np.sum(filled <= 2 * MOST_VALUES) + 1) * len(names) // len(tried))]
        matrix = self.read(names)
        room = max(len(first), int(np.sum(matrix.indptr[1:] <= MOST_VALUES)))
        return names[:room], matrix[:, :room]
