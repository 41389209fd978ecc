"""Whether a gap on the map is a gap in the data: real and simulated continua, some with islands beside them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

import zoo
from autodv_exp.evaluation.benchmark.methods import METHODS, timed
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
        {"case": number, "data": case.source, "method": name, **validation.measure(case, timed(method, case.X)[0])}
        for number, case in enumerate(tqdm(list(cases(data)), desc="Gaps", disable=None))
        for name, method in METHODS.items()
    )


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    false = runs.pivot_table("false_gap", "method", "data", sort=False).add_prefix("False gap, ")
    true = runs.groupby("method").true_gap.mean().rename("True gap, simulated")
    simulated = runs[runs.data == "simulated"].pivot(index="case", columns="method", values="false_gap")
    error = simulated.sub(simulated.pop("AutoDV"), axis=0).sem().rename("SE of its change")
    return false.join([error, true]).rename_axis(index="Method", columns=None)
