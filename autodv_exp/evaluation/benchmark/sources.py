"""Would more labelled data help? Short trainings on more and more real sources, scored on the validation ones."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from autodv_exp.evaluation.benchmark.ablation import validation_data
from autodv_exp.layout.network import LayoutNetwork
from autodv_exp.pretraining import validation
from autodv_exp.pretraining.prior import KINDS
from autodv_exp.runner.experiment import Experiment

COUNTS = (0, 3, 12, None)  # of real sources, beside the prior; None is all
SHORT = {
    "model.epochs": {"edges": 10, "landmarks": 5},
    "data.rows": {"edges": [100, 700], "landmarks": [120, 1000]},
    "trainer.max_epochs": 15,
}


def run(data: Path | None) -> pd.DataFrame:
    cases = validation_data(data)
    real = {name: share for name, share in cases.mixture.shares.items() if name not in KINDS}
    order = np.random.default_rng(0).permutation(list(real)).tolist()
    networks = {}
    for chosen in (order[:count] for count in COUNTS):
        scale = sum(real.values()) / max(sum(real[name] for name in chosen), 1e-9)
        shares = {name: round(share * scale * (name in chosen), 3) for name, share in real.items()}
        experiment = Experiment("pretrain.yaml", "cpu", data, SHORT | {"data.train": shares})
        experiment.fit()
        networks[str(len(chosen))] = LayoutNetwork.load(experiment.folder / "weights.safetensors")
    return validation.compare(networks, cases.validation_cases(draw=1))


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    return validation.summarise(runs)


def tables(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {"sources": validation.titled(summary(runs)).rename(columns={"Model": "Real sources"})}


def plot(runs: pd.DataFrame) -> Figure:
    scores = summary(runs)
    figure = Figure((9, 2.6), layout="constrained")
    for ax, name in zip(figure.subplots(1, 3), ("nmi", "seen", "false_gap"), strict=True):
        errors = scores.nmi_error.fillna(0) if name == "nmi" else None
        ax.errorbar(scores.index.astype(int), scores[name], errors, marker="o", capsize=3)
        ax.set(xlabel="Real training sources", title=validation.TITLES[name])
    return figure
