"""What learning adds: the shipped model with each learned part put back to its start, on the validation sources."""

from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from autodv_exp.evaluation.benchmark.quality import false_clusters, scores
from autodv_exp.layout.network import LayoutNetwork, shipped
from autodv_exp.pretraining.cases import Mixture
from autodv_exp.pretraining.rewards import Judge
from autodv_exp.runner.config import find, layered

# Each variant, and the beginnings of the names of the weights that it puts back.
VARIANTS = {
    "trained": (),
    "without the edge verdicts": ("edges.head",),
    "without the data set's verdict": ("edges.set_head",),
    "without learning the style for classes": ("sketch.classes",),
    "without learning the plain style": ("sketch.plain",),
    "untrained": ("",),
}


def run(data: Path | None) -> pd.DataFrame:
    settings = layered(find("pretrain.yaml"), "cpu", local=False)["data"]
    mixture, rng = Mixture({}, data), np.random.default_rng(1)  # other cases than training watched
    sources = [source for source, count in settings["validation"].items() for _ in range(2 * count)]
    start = LayoutNetwork.untrained().weights
    networks = {
        name: LayoutNetwork(shipped().weights | {key: start[key] for key in start if key.startswith(parts)})
        for name, parts in VARIANTS.items()
    }
    rows = []
    for index, source in enumerate(tqdm(sources, desc="Ablation", disable=None)):
        case = mixture.case(source, settings["rows"]["validation"], rng)
        for name, network in networks.items():
            Z = network.embed(case.X, 2)[0]
            if case.kind == "classes":
                found = scores(case.X, case.truth, Z)
            elif case.kind == "noise":
                found = {"false_clusters": false_clusters(Z)}
            else:
                found = {"tears": Judge(case).scores(Z)["tears"]}
            rows.append({"case": index, "source": source, "variant": name, **found})
    return pd.DataFrame(rows)


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    variants = runs.groupby("variant", sort=False)
    by_case = runs.pivot_table("nmi", "case", "variant")
    return (
        variants[["nmi", "seen", "rho", "tears"]]
        .mean()
        .assign(false_clusters=variants.false_clusters.max())
        .assign(nmi_change_error=by_case.sub(by_case.trained, axis=0).sem())
    )
