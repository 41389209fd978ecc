"""Whether a gap on the map is a gap in the data: real and simulated continua, some with islands beside them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

import zoo
from autodv_exp.evaluation.benchmark.differences import beside_ours
from autodv_exp.evaluation.benchmark.methods import METHODS, result
from autodv_exp.pretraining import validation
from autodv_exp.pretraining.cases import Case, Mixture

REAL = ("paul15",)
SIMULATED, ROWS = 12, (800, 3000)


def cases(data: Path | None) -> Iterator[Case]:
    for name in zoo.available(REAL, data=data):
        X = zoo.load(name, data=data, download=True, preprocess="pca", min_share=0).X
        yield Case(name, "continuum", X, np.zeros(len(X), int))
    rng = np.random.default_rng(2**40)  # no seed of training or validation
    for _ in range(SIMULATED):
        yield Mixture({}).case("continuum", ROWS, rng)._replace(source="simulated")


def run(data: Path | None) -> pd.DataFrame:
    return pd.DataFrame(
        {"case": number, "data": case.source, "method": name, **validation.measure(case, result(name, method, case.X))}
        for number, case in enumerate(tqdm(list(cases(data)), desc="Gaps", disable=None))
        for name, method in METHODS.items()
    )


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    real = runs[runs.data != "simulated"].pivot(index="method", columns="data", values="false_gap")
    titles = {"false_gap": "False gap, simulated", "true_gap": "True gap, simulated"}
    simulated = beside_ours(runs[runs.data == "simulated"], titles).set_index("Method")
    return simulated.join(real.add_prefix("False gap, "))
