"""Table 6: the data sets, as the loaders give them."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

import zoo
from autodv_exp.evaluation.studies.study import Run, Study
from zoo.plan import Plan


@dataclass(kw_only=True)
class Datasets(Study):
    """Summarises `names`, by default the paper's sets, and `stand_ins` after them.

    A set that a local data folder lacks is listed as absent, which is no failure.
    """

    names: list[str] | None = None
    stand_ins: list[str] = field(default_factory=list)
    published: dict[str, str] = field(default_factory=dict)

    def plan(self, run: Run, plan: Plan) -> None:
        for name in self._names():
            plan.add(name, most_rows=1)  # one row tells the width

    def _names(self) -> list[str]:
        return [*(self.names or (name for name in zoo.names() if zoo.source(name).paper)), *self.stand_ins]

    def run(self, run: Run) -> None:
        rows = []
        for name in self._names():
            rows.append({"name": name, "paper": self.published.get(name, "-"), "origin": "failed"})
            if run.data and not zoo.at_hand(name, data=run.data):
                rows[-1]["origin"] = "absent from the data folder"
                continue
            with run.attempt(name):
                dataset = zoo.load(name, data=run.data, download=True, lazy=True)
                classes = 0 if dataset.labels is None else len(np.unique(dataset.labels))
                shape = {"rows": dataset.X.shape[0], "dims": dataset.X.shape[1], "classes": classes}
                rows[-1] |= shape | {"origin": dataset.origin}
        frame = pd.DataFrame(rows, columns=["name", "rows", "dims", "classes", "paper", "origin"])
        run.table(frame.astype(dict.fromkeys(["rows", "dims", "classes"], "Int64")).astype(object))
        run.note("The paper's column gives its rows / dims / classes.")
