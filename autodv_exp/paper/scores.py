"""The paper's four scores as a torchmetrics Metric."""

import torch
from torch import Tensor
from torchmetrics import Metric

from autodv_exp.metrics.clustering import nmi, silhouette
from autodv_exp.paper.data.samples import TaughtGraph

NAMES = ("nmi", "nmi_precision", "silhouette", "silhouette_precision")


class MapScores(Metric):
    """Means over labelled subsets of NMI and silhouette, and of their ratios to the teacher's."""

    full_state_update = False
    totals: Tensor
    counts: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("totals", torch.zeros(len(NAMES)), dist_reduce_fx="sum")
        self.add_state("counts", torch.zeros(len(NAMES)), dist_reduce_fx="sum")

    def update(self, Z: Tensor, sample: TaughtGraph) -> None:
        if sample.labels is None:
            return
        ours, teacher, labels = Z.cpu().numpy(), sample.target.cpu().numpy(), sample.labels.cpu().numpy()
        scores = self.totals.new_tensor([nmi(ours, labels), silhouette(ours, labels)])
        references = self.totals.new_tensor([sample.teacher_nmi, silhouette(teacher, labels)])
        values = torch.stack([scores, scores / references], dim=1).flatten()
        self.totals += values.nan_to_num(0, 0, 0)
        self.counts += values.isfinite()  # a ratio to 0 is left out

    def compute(self) -> dict[str, Tensor]:
        return {
            name: total / count for name, total, count in zip(NAMES, self.totals, self.counts, strict=True) if count
        }
