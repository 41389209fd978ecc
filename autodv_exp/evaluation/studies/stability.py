"""Theorem 1: how far the map moves as the rows are perturbed, beside the terms of the bound."""

import itertools
import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.linalg import eigvalsh
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist, squareform

from autodv_exp.evaluation.cache import cached
from autodv_exp.evaluation.studies.baselines import Training
from autodv_exp.evaluation.studies.cases import Setup, StudyCase, subsets
from autodv_exp.evaluation.studies.methods import PAPER, Column, fit
from autodv_exp.evaluation.studies.shipped import SHIPPED, describe_shipped
from autodv_exp.evaluation.studies.study import Run, Study
from autodv_exp.paper.graphs.encodings import Encoding
from autodv_exp.paper.networks.mapper import PaperMapper
from zoo.plan import Plan


@dataclass(kw_only=True)
class Stability(Study):
    """Adds Gaussian noise to the first `count` test subsets. A level is its size relative to the centred rows.

    `profile` is that of the experiment, if not the study's: the theorem is about the graphs of Eq. 2.
    """

    experiment: str
    methods: list[str]
    levels: list[float]
    count: int = 10
    profile: str | None = None

    def plan(self, run: Run, plan: Plan) -> None:
        setup = Setup(self.experiment, profile=self.profile)
        setup.plan(run, plan, None, "test")
        for method in self.methods:
            Column(method, method, setup).plan(run, plan)

    def run(self, run: Run) -> None:
        setup = Setup(self.experiment, profile=self.profile)
        cases = list(itertools.islice(subsets(run, setup, "test"), self.count))
        pairs = [(level, case, perturbed(case, level)) for level in self.levels for case in cases]
        moves, shipped = [], any(Column(method, method, setup).method == SHIPPED for method in self.methods)
        for method in self.methods:
            with run.attempt(method):
                mapper = Column(method, method, setup).prepare(run, Training())
                moves += [
                    {"method": method, "level": level, **movement(a.X, b.X, mapper(a), mapper(b))}
                    for level, a, b in pairs
                ]
        found = pd.DataFrame(moves).groupby(["method", "level"], sort=False).agg(["mean", "std"])
        found.columns = [name if kind == "mean" else f"{name}_std" for name, kind in found.columns]
        run.table(found.reset_index())
        run.note(f"{len(cases)} test subsets of {'; '.join(dict.fromkeys(case.origin for case in cases))}.")
        run.note("moved: the change of the map over its spread. aligned: the same after a Procrustes fit.")
        run.note("gain: the change of the map over that of the rows, which the theorem bounds by factor × L.")
        for line in describe_shipped(case.dataset for case in cases) if shipped else ():
            run.note(line)
        run.figure(_chart(found.reset_index()))

        for method in (method for method in self.methods if method in PAPER):
            network = PaperMapper.load(fit(run, setup, method)).network
            norms = [np.linalg.norm(W.detach().cpu().numpy(), 2) for W in network.parameters() if W.ndim == 2]
            run.note(f"{method}: L, taken as the product of its weights' norms, is 1e{np.log10(norms).sum():.0f}.")
        encoding = setup.open(run).datamodule.encoding
        terms = [
            cached({"bound": encoding, "of": [a.key, b.key]}, partial(bound_terms, a.X, b.X, encoding))
            for _, a, b in pairs
        ]
        frame = pd.DataFrame(terms).astype(float).assign(level=[level for level, _, _ in pairs])
        run.table(frame.groupby("level").median().reset_index(), "bound")
        run.note("The bound's terms are medians over the subsets, each for the graph that makes the bound largest.")


def perturbed(case: StudyCase, level: float) -> StudyCase:
    noise = np.random.default_rng(0).normal(size=case.X.shape)
    size = level * np.linalg.norm(case.X - case.X.mean(axis=0)) / np.linalg.norm(noise)
    return replace(case, X=(case.X + size * noise).astype(np.float32))


def movement(X: np.ndarray, other_X: np.ndarray, Z: np.ndarray, other_Z: np.ndarray) -> dict[str, Any]:
    change = np.linalg.norm(Z - other_Z)
    return {
        "moved": change / np.linalg.norm(Z - Z.mean(axis=0)),
        "aligned": np.sqrt(procrustes(Z, other_Z)[2]),
        "gain": change / np.linalg.norm(X - other_X),
    }


def bound_terms(X: np.ndarray, other_X: np.ndarray, encoding: Encoding) -> dict[str, float]:
    """The terms of Eq. 9. Its right side is `factor` × L × the change of the rows.

    c belongs to the graph that is encoded. With a shared encoding, the narrowest graph gives the rest of the factor.
    """
    if encoding.neighbours:
        raise ValueError("Eq. 9 does not bound graphs with `neighbours`. Give the study `profile: exact`.")
    squared = [pdist(rows, "sqeuclidean") for rows in (X, other_X)]
    size, graphs = min(encoding.size, len(X) - 1), []
    shared, bandwidths = encoding.shared_bandwidth, encoding.bandwidths
    widths = [(shared, min(bandwidths))] if shared else [(width, width) for width in bandwidths]
    for gamma, graph_gamma in np.median(squared[0]) * np.array(widths):
        ours, theirs = (eigvalsh(np.exp(-squareform(pairs) / gamma))[::-1] for pairs in squared)
        # The gap to the rest of the spectrum. The paper's also counts values above the other graph's largest,
        # and so is 0 whenever that is the smaller of the two.
        gap, smallest = max(ours[size - 1] - theirs[size], 0), max(min(ours[size - 1], theirs[size - 1]), 0)
        with np.errstate(divide="ignore"):
            c = np.divide(2 * np.sqrt(2 * ours[0]), gap) + np.sqrt(np.divide(size, smallest)) / 2
        factor = 2 * len(bandwidths) * np.sqrt(2 * len(X) / math.e) * (c / np.sqrt(gamma) + 1 / np.sqrt(graph_gamma))
        graphs.append(
            {"gamma": gamma, "gap": gap, "lambda_max": ours[0], "lambda_min": smallest, "c": c, "factor": factor}
        )
    return max(graphs, key=lambda terms: terms["factor"])


def _chart(found: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for ax, measure in zip(figure.subplots(1, 2, sharey=True), ("moved", "aligned"), strict=True):
        for method, curve in found.groupby("method", sort=False):
            ax.plot(curve["level"], curve[measure], marker="o", label=method)
        ax.set(xscale="log", yscale="log", xlabel="noise, relative to the rows", title=measure)
    ax.legend(fontsize=8)
    return figure
