"""Trains the layout network in three stages: the edge network, the sketch's layers, and the growth's layers."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from lightning import LightningModule
from lightning.pytorch.loggers import WandbLogger
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from autodv_exp.layout import edge_network, graph, growth, sketch
from autodv_exp.layout.kernels.torch_backend import TorchBackend
from autodv_exp.layout.network import FORMAT_VERSION, KIND, LayoutNetwork
from autodv_exp.layout.styles import STYLES
from autodv_exp.plots.static import gallery
from autodv_exp.pretraining.cases import Case
from autodv_exp.pretraining.data import Cases
from autodv_exp.pretraining.evolution import Weights, ascent
from autodv_exp.pretraining.rewards import Judge, reward

STAGES = ("edges", "sketch", "growth")
SOLID_SHARE = 0.12  # of the cases, drawn in 3-D
PICTURES = 8


class LayoutModule(LightningModule):
    """
    Args:
        epochs: The epochs of each stage: edges, sketch and growth. Their sum is the trainer's max_epochs.
        learning_rates: The first rate for edges, and for each style of the other stages. It falls to 0 over the stage.
        worth: What each score of a map adds to its reward.
        pairs: The pairs of perturbed weights that draw each case.
    """

    def __init__(
        self, epochs: dict[str, int], learning_rates: dict[str, float], worth: dict[str, float], pairs: int = 4
    ) -> None:
        super().__init__()
        self.epochs, self.learning_rates, self.worth, self.pairs = epochs, learning_rates, worth, pairs
        first = LayoutNetwork.untrained().weights
        self.names = list(first)
        self.values = nn.ParameterList(torch.tensor(value) for value in first.values())

    @property
    def cases(self) -> Cases:
        return cast(Any, self.trainer).datamodule

    @property
    def tensors(self) -> dict[str, Tensor]:
        return dict(zip(self.names, self.values, strict=True))

    @property
    def network(self) -> LayoutNetwork:
        weights = {name: value.detach().numpy().copy() for name, value in self.tensors.items()}
        return LayoutNetwork(weights, tuple(self.cases.mixture.shares))

    def setup(self, stage: str) -> None:
        if sorted(self.epochs) != sorted(STAGES) or sum(self.epochs.values()) != self.trainer.max_epochs:
            raise ValueError(f"model.epochs must give {', '.join(STAGES)} epochs that add up to trainer.max_epochs.")

    def configure_optimizers(self) -> OptimizerLRScheduler:
        def share_left(stage: str) -> Callable[[int], float]:
            begin = sum(self.epochs[earlier] for earlier in STAGES[: STAGES.index(stage)])
            return lambda step: min(1, max(0, 1 - (step / self.cases.steps - begin) / max(self.epochs[stage], 1)))

        rates = {part.replace("_", "."): rate for part, rate in self.learning_rates.items()}
        groups = [
            {"params": [value for name, value in self.tensors.items() if name.startswith(part)], "lr": rate}
            for part, rate in rates.items()
        ]
        optimizer = torch.optim.Adam(groups)
        shares = [share_left(part.partition(".")[0]) for part in rates]
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, shares)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

    def training_step(self, step: int) -> Tensor:
        stage = [stage for stage in STAGES for _ in range(self.epochs[stage])][self.current_epoch]
        rng = self.cases.generator(self.current_epoch, step)
        case = self.cases.training_case(stage, rng)
        if stage == "edges":
            loss = edge_loss(self.tensors, case, graph.build(case.X))
            self.log("train/edge_loss", loss, batch_size=1, on_epoch=True)
            return loss

        network, judge, dims = self.network, Judge(case), 3 if rng.random() < SOLID_SHARE else 2
        part, state = (sketch, network.read(case.X)) if stage == "sketch" else (growth, network.plant(case.X, dims))

        def worth_of(weights: Weights) -> float:
            return reward(judge.scores(part.draw(weights, state, dims)), self.worth)

        style = STYLES[round(state.plainness)]
        gradient, mean = ascent(network.weights, f"{stage}.{style}", worth_of, self.pairs, rng)
        self.log(f"train/{stage}_reward", mean, batch_size=1, on_epoch=True)
        # A loss whose gradient is the estimate, so that all stages share one optimiser.
        return -torch.stack([(self.tensors[name] * torch.tensor(v)).sum() for name, v in gradient.items()]).sum()

    def on_validation_epoch_start(self) -> None:
        self.maps: dict[str, np.ndarray] = {}

    def validation_step(self, case: Case) -> None:
        Z = self.network.embed(case.X, 2)[0]
        self.log_dict({f"validation/{name}": float(v) for name, v in Judge(case).scores(Z).items()}, batch_size=1)
        if len(self.maps) < PICTURES and case.source not in self.maps and isinstance(self.logger, WandbLogger):
            self.maps[case.source] = Z
            figure = gallery({case.source: Z}, case.truth if case.kind == "classes" else None)
            self.logger.log_image(f"validation/{case.source}", [figure], step=self.global_step)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        network = self.network
        weights = {name: torch.tensor(value) for name, value in network.weights.items()}
        facts = {"kind": KIND, "format_version": FORMAT_VERSION, "sources": list(network.sources)}
        checkpoint["layout"] = facts | {"weights": weights}

    def on_train_end(self) -> None:
        self.network.save(Path(self.trainer.default_root_dir) / "weights.safetensors")


def edge_loss(weights: dict[str, Tensor], case: Case, of: graph.Graph) -> Tensor:
    """Cross-entropy on which edges stay inside a class, and on whether there are classes. Without, all edges do.

    Seeing classes that are not there costs more than missing them.
    """
    edges, whole = edge_network.forward(weights, graph.Graph(*map(torch.as_tensor, of)), TorchBackend("cpu"))
    classed = case.kind == "classes"
    inside = case.truth[of.targets] == case.truth[:, None] if classed else np.ones(of.targets.shape)
    set_loss = cross_entropy(whole, torch.tensor(float(classed)))
    return cross_entropy(edges, torch.tensor(inside, dtype=torch.float32)) + (0.2 if classed else 0.8) * set_loss
