"""Shards: what training needs of one subset, on disk.

A shard is two files, each named by a digest of all that shapes it: the teacher's map, and the graph (distances and
positional encodings). So teachers share graphs, and another encoding never repeats a search.
"""

import errno
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from autodv_exp._utils.storage import atomic, cache_folder, digest
from autodv_exp.paper.data.subsets import Subset
from autodv_exp.paper.graphs.encodings import EncodedGraph, Encoding
from autodv_exp.paper.graphs.kernels import require_memory, scaled_distances
from autodv_exp.paper.teachers import Lesson, Teacher

FORMAT = 1
GRAPH_BYTES_A_PAIR = 24


def shards_folder() -> Path:
    return cache_folder().resolve() / "shards"


@dataclass(frozen=True)
class Part:
    """One file of a shard."""

    path: Path
    recipe: dict[str, Any]

    @classmethod
    def of(cls, folder: Path, subset_key: str, settings: dict[str, Any]) -> "Part":
        return cls.named_by(folder, {"format": FORMAT, "subset": subset_key, **settings})

    @classmethod
    def named_by(cls, folder: Path, recipe: dict[str, Any]) -> "Part":
        return cls(folder / f"{digest(recipe)[:20]}.npz", recipe)

    def write(self, arrays: dict[str, Any], facts: dict[str, Any]) -> None:
        try:
            with atomic(self.path) as temporary:
                np.savez(temporary, about=json.dumps({"recipe": self.recipe, **facts}), **arrays)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise OSError(
                f"The disk of {self.path.parent} is full. Free some space or point AUTODV_CACHE elsewhere, "
                "and run again: finished shards are kept."
            ) from error

    def read(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The arrays and the facts, once their checksums and recipe are found right."""
        way_out = "Delete it and run again: only this file is made anew."
        try:
            with self.path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as file:
                arrays = dict(file)
            facts = json.loads(str(arrays.pop("about")))
            recipe = facts.pop("recipe")
        except (BadZipFile, EOFError, KeyError, ValueError, NotImplementedError) as error:
            raise ValueError(f"The shard {self.path} is damaged, or is no shard. {way_out}") from error
        if recipe != self.recipe:
            raise ValueError(f"The shard {self.path} was made for other data, settings or format. {way_out}")
        return arrays, facts


@dataclass(frozen=True)
class Shard:
    """The two files of a subset. It holds no data."""

    n_rows: int
    lesson: Part
    graph: Part

    @classmethod
    def of(cls, folder: Path, subset: Subset, teacher: Teacher, encoding: Encoding) -> "Shard":
        lesson = Part.of(folder / "maps", subset.key, teacher.recipe())
        return cls(len(subset.rows), lesson, Part.of(folder / "graphs", subset.key, encoding.recipe()))

    def read_lesson(self) -> tuple[Lesson, np.ndarray | None]:
        """The teacher's map, and the labels."""
        arrays, facts = self.lesson.read()
        return Lesson(arrays["Z"], facts["setting"], facts["nmi"], facts["trials"]), arrays.get("labels")

    def read_graph(self) -> EncodedGraph:
        return EncodedGraph(**self.graph.read()[0])

    def kept_by(self, teacher: Teacher) -> bool:
        """Whether the map passes the teacher's filter, which unlabelled subsets do."""
        nmi = self.read_lesson()[0].nmi
        return nmi is None or nmi >= teacher.min_nmi

    def complete(self, subset: Subset, teacher: Teacher, encoding: Encoding | None) -> None:
        """Writes the files that are missing; the graph only if there is an encoding."""
        provenance = {"dataset": subset.dataset, "origin": subset.origin}
        if encoding and not self.graph.path.exists():  # first, as it is the one that may not fit
            require_memory(self.n_rows, GRAPH_BYTES_A_PAIR, "Lower the split's max_rows.")
            self.graph.write(encoding(scaled_distances(subset.X))._asdict(), provenance)
        if not self.lesson.path.exists():
            labels = subset.labels
            facts = asdict(teacher.teach(subset.X, labels))
            arrays = {"Z": facts.pop("Z")} | ({} if labels is None else {"labels": labels})
            self.lesson.write(arrays, facts | provenance)
