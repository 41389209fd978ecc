"""From a data set to the features that are mapped, by one list of fitted steps that is repeated on new rows."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from autodv_exp.files.data import Data, Schema
from autodv_exp.notes import Option
from autodv_exp.prepare.arrays import AsGiven, ScaleCheck
from autodv_exp.prepare.batches import Harmony
from autodv_exp.prepare.counts import CountsPCA
from autodv_exp.prepare.images import CLIP, ImageEncoder
from autodv_exp.prepare.migration import migrated
from autodv_exp.prepare.profiles import CellProfiles
from autodv_exp.prepare.raw_counts import RawCounts
from autodv_exp.prepare.residuals import ResidualsPCA
from autodv_exp.prepare.step import Features, Step
from autodv_exp.prepare.tables import Standardise
from autodv_exp.prepare.texts import TextEncoder
from autodv_exp.prepare.weighing.step import Weigh

FORMAT_VERSION = 3
# Files name their steps by these keys, so a released one stays.
STEPS: dict[str, type[Step]] = {
    "images": ImageEncoder,
    "texts": TextEncoder,
    "scale check": ScaleCheck,
    "as given": AsGiven,
    "standardise": Standardise,
    "weigh": Weigh,
    "counts": CountsPCA,
    "count residuals": ResidualsPCA,
    "cell profiles": CellProfiles,
    "harmony": Harmony,
}
OF_KIND: dict[str, list[type[Step]]] = {
    "table": [ScaleCheck, Weigh],
    "array": [ScaleCheck, AsGiven],
    "counts": [ResidualsPCA, CellProfiles],
    "texts": [TextEncoder],
}


@dataclass(frozen=True)
class Pipeline:
    """The steps, and the schema of the data set that they were fitted to."""

    schema: Schema
    steps: list[Step]

    @classmethod
    def fit(cls, data: Data) -> tuple[Self, Features]:
        """Chooses the steps for a data set, fits them, and gives its features too."""
        if data.options.weights and data.kind != "table":
            raise ValueError(f"{Option('weights')} is for the columns of a table (see {Option('kind')})")
        steps, features = [], Features(data.matrix, data.notes)
        lacks_counts = data.kind == "counts" and not data.images and not RawCounts.behind(data.matrix)
        own = [CountsPCA] if lacks_counts else OF_KIND[data.kind]
        for chosen in [ImageEncoder] * bool(data.images) + own + [Harmony] * bool(data.batch):
            step, features = chosen.fit_apply(data, features)
            steps.append(step)
        return cls(data.schema, steps), features

    def apply(self, data: Data) -> Features:
        """The features of new rows, which are best read with `like=self.schema`."""
        features = Features(data.matrix, data.notes)
        if data.images and not isinstance(self.steps[0], ImageEncoder):  # a map of formats 1 and 2, or one of vectors
            features = ImageEncoder(data.options.encoder or CLIP, stretch=False).apply(data, features)
        for step in self.steps:
            features = step.apply(data, features)
        return features

    def to_arrays(self) -> dict[str, np.ndarray | str]:
        """The pipeline as plain values, to be stored beside a fitted map."""
        names, steps = {step: name for name, step in STEPS.items()}, []
        arrays: dict[str, np.ndarray] = {}
        for number, step in enumerate(self.steps):
            values = {part.name: getattr(step, part.name) for part in fields(step)}  # type: ignore[arg-type]
            own = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
            steps.append([names[type(step)], {name: value for name, value in values.items() if name not in own}])
            arrays |= {f"steps.{number}.{name}": value for name, value in own.items()}
        facts = {"version": FORMAT_VERSION, "schema": self.schema.to_plain(), "steps": steps}
        return {"steps": json.dumps(facts), **arrays}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Any]) -> Self:
        """What `to_arrays` stored, in this release or an earlier one. A map that the estimator saved has no steps."""
        facts = json.loads(stored.get("steps", '{"version": 1}'))
        if (version := facts["version"]) not in range(1, FORMAT_VERSION + 1):
            raise ValueError(f"the map's steps have format version {version}; this release reads 1 to {FORMAT_VERSION}")
        if version < 3:
            facts = migrated(facts, stored)
        steps = []
        for number, (name, values) in enumerate(facts["steps"]):
            prefix = f"steps.{number}."
            arrays = {key.removeprefix(prefix): value for key, value in stored.items() if key.startswith(prefix)}
            steps.append(STEPS[name](**values, **arrays))
        return cls(Schema.from_plain(facts["schema"]), steps)
