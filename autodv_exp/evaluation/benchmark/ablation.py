"""What each part of the shipped model adds, on the validation sources: it is switched off, or put back to its start."""

from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from autodv_exp.layout import landmarks, refinement
from autodv_exp.layout.layers import Settings
from autodv_exp.layout.network import LayoutNetwork, shipped
from autodv_exp.pretraining import validation
from autodv_exp.pretraining.cases import Case
from autodv_exp.pretraining.data import Cases
from autodv_exp.runner.config import find, layered

Change = Callable[[dict[str, np.ndarray]], None]

OFF = -20.0  # the logarithm of nothing
LARGE_ROWS = 6000, 12000
LARGE_CASES = {"mnist": 2, "mnist_pixels": 1, "cbmc": 2, "classes": 3, "continuum": 6, "noise": 1}


def untrained(*patterns: str) -> Change:
    start = LayoutNetwork.untrained().weights
    return lambda weights: weights.update({n: start[n] for n in start if any(fnmatch(n, p) for p in patterns)})


def set_to(value: float, name: str, *index: int | slice) -> Change:
    return lambda weights: weights[name].__setitem__(index, value)


def no_setting(stage: str, setting: str) -> Change:
    return set_to(OFF, f"{stage}.opening.knots", slice(None), Settings._fields.index(setting))


def no_exaggeration(stage: str) -> Change:
    """Its anchor term, the rows' first output, holds every row at its start."""
    return set_to(-OFF, f"{stage}.early.rows.bias", 0)


def no_refinement(weights: dict[str, np.ndarray]) -> None:
    no_exaggeration("refinement")(weights)
    no_setting("refinement", "step")(weights)


SMALL = {
    "Untrained": untrained("*"),
    "Without the edge network": untrained("edges.*"),
    "Without the same-class probability": untrained("edges.same_class*"),
    "Without the regimes": untrained("edges.regimes*"),
    "Without learned edge weights": untrained("landmarks.*.edges.*"),
    "Without learned row weights": untrained("landmarks.*.rows.*"),
    "Without a learned schedule": untrained("*.knots", "*.slopes"),
    "Without early exaggeration": no_exaggeration("landmarks"),
    "Without the class springs": no_setting("landmarks", "class_attraction"),
    "Without the anchor term": no_setting("landmarks", "anchor"),
    "Without the contraction": set_to(OFF, "landmarks.contraction.rows.bias", 0),
}
LARGE = {
    "Without early exaggeration": no_exaggeration("refinement"),
    "Without the class springs": no_setting("refinement", "class_attraction"),
    "Without the anchor term": no_setting("refinement", "anchor"),
    "Without any refinement": no_refinement,
}


def validation_data(data: Path | None) -> Cases:
    settings = layered(find("pretrain.yaml"), "cpu", local=False)["data"]
    return Cases(settings["train"], settings["validation"], settings["rows"], data=data)


def run(data: Path | None) -> pd.DataFrame:
    cases, rng = validation_data(data), np.random.default_rng(0)
    mixture = cases.mixtures[1]
    sources = [
        name for name, count in LARGE_CASES.items() for _ in range(count) if name in (*mixture.shares, "classes")
    ]
    large = [mixture.draw(LARGE_ROWS, rng, at_least=landmarks.MOST_ROWS + 1, source=source) for source in sources]
    small = cases.validation_cases(draw=1)  # other cases than training watched
    return pd.concat([_compare(SMALL, small).assign(size="small"), _compare(LARGE, large).assign(size="large")])


def _compare(changes: dict[str, Change], cases: list[Case]) -> pd.DataFrame:
    networks = {"Trained": shipped()}
    for name, change in changes.items():
        change(weights := {key: value.copy() for key, value in (refinement.WEIGHTS | shipped().weights).items()})
        networks[name] = LayoutNetwork(weights)
    return validation.compare(networks, tqdm(cases, desc="Ablation", disable=None))


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    return pd.concat({size: validation.summarise(own) for size, own in runs.groupby("size", sort=False)})


def tables(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {f"ablation_{size}": validation.titled(validation.summarise(own)) for size, own in runs.groupby("size")}
