"""The loss and the paper's four scores as a torchmetrics Metric, which gathers them from all ranks."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torchmetrics import Metric

from autodv_exp.metrics.clustering import nmi, silhouette
from autodv_exp.paper.data.samples import TaughtGraph

NAMES = ("loss", "nmi", "nmi_precision", "silhouette", "silhouette_precision")


class MapScores(Metric):
    """Means over subsets of the loss, and over labelled ones of NMI, silhouette and their ratios to the teacher's."""

    full_state_update = False
    totals: Tensor
    counts: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.add_state("totals", torch.zeros(len(NAMES)), dist_reduce_fx="sum")
        self.add_state("counts", torch.zeros(len(NAMES)), dist_reduce_fx="sum")

    def update(self, maps: Sequence[Tensor], losses: Sequence[Tensor], batch: Sequence[TaughtGraph]) -> None:
        for Z, loss, sample in zip(maps, losses, batch, strict=True):
            self.totals[0] += loss
            self.counts[0] += 1
            if sample.labels is None:
                continue
            ours, teacher, labels = Z.cpu().numpy(), sample.target.cpu().numpy(), sample.labels.cpu().numpy()
            scores = self.totals.new_tensor([nmi(ours, labels), silhouette(ours, labels)])
            references = self.totals.new_tensor([sample.teacher_nmi, silhouette(teacher, labels)])
            values = torch.stack([scores, scores / references], dim=1).flatten()
            self.totals[1:] += values.nan_to_num(0, 0, 0)
            self.counts[1:] += values.isfinite()  # a ratio to 0 is left out

    def compute(self) -> dict[str, Tensor]:
        return {
            name: total / count for name, total, count in zip(NAMES, self.totals, self.counts, strict=True) if count
        }
