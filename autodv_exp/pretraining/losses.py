"""The edge network's supervised loss, which training keeps beside the reward."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from autodv_exp.layout.edge_network import REGIMES, Predictions
from autodv_exp.pretraining.cases import Case
from autodv_exp.pretraining.prior import OUTLIER


def edge_loss(predictions: Predictions, case: Case, targets: np.ndarray) -> Tensor:
    """Cross-entropy on which edges stay inside a class, and on each row's regime. A continuum is one class."""
    if case.kind == "stages":
        return 0 * predictions.same_class.sum()
    labels = case.labels
    inside = (labels[targets] == labels[:, None]) & (labels != OUTLIER)[:, None]
    regimes = {name: (labels == 0) & (case.kind == name) for name in REGIMES} | {"outlier": labels == OUTLIER}
    truths = (torch.tensor(t, dtype=torch.float32) for t in (inside, np.stack([regimes[name] for name in REGIMES], 1)))
    return cross_entropy(predictions.same_class, next(truths)) + cross_entropy(predictions.regimes, next(truths))
