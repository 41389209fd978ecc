"""The LightningModule that trains the paper's network."""

import math
from collections.abc import Callable
from typing import Any, cast

import torch
from lightning import Callback, LightningModule
from torch import Tensor

from autodv_exp.paper.callbacks import BestCheckpoint, FarWeightDecay
from autodv_exp.paper.data.module import TaughtSubsets
from autodv_exp.paper.data.samples import TaughtGraph
from autodv_exp.paper.graphs.encodings import Encoding
from autodv_exp.paper.losses import KL, Loss, Umap
from autodv_exp.paper.networks.base import Architecture, Network, stored_description
from autodv_exp.paper.networks.paper import PaperNetwork
from autodv_exp.paper.schedules import LinearDecay, Schedule
from autodv_exp.paper.scores import MapScores
from autodv_exp.peers import N_NEIGHBORS


class PaperModule(LightningModule):
    """Trains the network to draw its teacher's maps. The data module says what goes in and comes out.

    Args:
        architecture: The network's shape.
        loss: By default Eq. 8 for a UMAP teacher, and Eq. 7 for the others.
        learning_rate: AdamW's rate, which falls to 0 along a cosine.
        weight_decay: AdamW's decay.
        warmup: The share of the steps over which the rate first rises.
        shared_scale: Whether the teacher's map is divided by one standard deviation, or by one for each axis.
        target_scale: The standard deviation that the teacher's map is given. More stresses its small distances.
        schedule: Eq. 8's λ(t); by default the paper's linear decay.
        network: The network's class; by default the paper's.
    """

    network: Network
    loss: Loss

    def __init__(
        self,
        architecture: Architecture | None = None,
        loss: Loss | None = None,
        learning_rate: float = 1e-4,
        weight_decay: float = 0.01,
        warmup: float = 0.0,
        shared_scale: bool = False,
        target_scale: float = 1.0,
        schedule: Schedule | None = None,
        network: Callable[[Architecture, Encoding, int], Network] | None = None,
    ) -> None:
        super().__init__()
        self.architecture, self.chosen_loss = architecture or Architecture(), loss
        self.learning_rate, self.weight_decay, self.warmup = learning_rate, weight_decay, warmup
        self.shared_scale, self.target_scale = shared_scale, target_scale
        self.build_network, self.schedule = network or PaperNetwork, schedule or LinearDecay()
        self.far_weight = 1.0  # λ(t), which FarWeightDecay sets
        self.scores = MapScores()

    def configure_model(self) -> None:
        if not hasattr(self, "network"):
            data = cast(TaughtSubsets, cast(Any, self.trainer).datamodule)
            self.network = self.build_network(self.architecture, data.encoding, data.teacher.n_components)
            self.loss = self.chosen_loss or (Umap() if data.teacher.method == "umap" else KL())
            self.description = self.network.description()

    def configure_callbacks(self) -> list[Callback]:
        """Adds the two that the method needs. The others come too, or Lightning would drop every ModelCheckpoint."""
        listed = cast(Any, self.trainer).callbacks
        needed = (FarWeightDecay, BestCheckpoint)
        return [*listed, *(kind() for kind in needed if not any(isinstance(one, kind) for one in listed))]

    def forward(self, batch: list[TaughtGraph]) -> list[Tensor]:
        if not batch:  # a rank that has run out of validation subsets
            return []
        return self.network([sample.distances for sample in batch], [sample.encodings for sample in batch])

    def losses(self, maps: list[Tensor], batch: list[TaughtGraph], far_weight: float) -> list[Tensor]:
        """Each graph's loss, in full precision."""
        losses = []
        with torch.autocast(self.device.type, enabled=False):
            for Z, sample in zip(maps, batch, strict=True):
                near = neighbours(sample.distances, sample.setting) if self.loss.uses_neighbours else None
                target = self.target_scale * standardised(sample.target, self.shared_scale)
                losses.append(self.loss(Z, target, near, far_weight))
        return losses

    def training_step(self, batch: list[TaughtGraph], index: int) -> Tensor:
        loss = torch.stack(self.losses(self(batch), batch, self.far_weight)).mean()
        if not loss.isfinite():
            raise ValueError(f"The loss is {loss.item()} at step {self.global_step}. Lower model.learning_rate.")
        self.log("train/loss", loss, prog_bar=True, on_step=True, on_epoch=True, batch_size=len(batch), sync_dist=True)
        self.log("train/learning_rate", self.trainer.optimizers[0].param_groups[0]["lr"], batch_size=1)
        return loss

    def validation_step(self, batch: list[TaughtGraph], index: int) -> dict[str, list[Tensor]]:
        return {"maps": self._evaluate(batch)}

    def test_step(self, batch: list[TaughtGraph], index: int) -> None:
        self._evaluate(batch)

    def predict_step(self, batch: list[TaughtGraph], index: int) -> list[dict[str, Any]]:
        return [
            {"name": sample.key, "Z": Z, "teacher": sample.target, "labels": sample.labels}
            for Z, sample in zip(self(batch), batch, strict=True)
        ]

    def on_validation_epoch_end(self) -> None:
        self._log_scores("validation")

    def on_test_epoch_end(self) -> None:
        self._log_scores("test")

    def _evaluate(self, batch: list[TaughtGraph]) -> list[Tensor]:
        maps = self(batch)
        self.scores.update(maps, self.losses(maps, batch, 1.0), batch)
        return maps

    def _log_scores(self, split: str) -> None:
        self.log_dict({f"{split}/{name}": value for name, value in self.scores.compute().items()}, sync_dist=True)
        self.scores.reset()

    def configure_optimizers(self) -> Any:
        # Lightning refuses to clip a fused optimiser's gradients under mixed precision
        fused = not (self.trainer.gradient_clip_val and "mixed" in self.trainer.precision)
        optimizer = torch.optim.AdamW(
            self.parameters(), self.learning_rate, weight_decay=self.weight_decay, fused=fused or None
        )
        steps = max(1, self.trainer.estimated_stepping_batches)

        def factor(step: int) -> float:
            return min(1, (step + 1) / max(1, self.warmup * steps)) * (1 + math.cos(math.pi * step / steps)) / 2

        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, factor)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["paper_network"], checkpoint["ranks"] = self.description, self.trainer.world_size

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        if stored_description(checkpoint) != self.description:
            raise ValueError(
                "The checkpoint holds another network or encoding than this experiment describes. "
                "Give the config, profile and overrides that it was trained with."
            )
        ranks = self.trainer.world_size
        if self.trainer.state.fn == "fit" and checkpoint.get("ranks", ranks) != ranks:
            raise ValueError(
                f"This run began on {checkpoint['ranks']} devices, and cannot go on with {ranks}: the number of steps, "
                "and with it λ(t) and the learning rate, depends on them. Use as many, or move its folder away."
            )


def standardised(Z: Tensor, shared_scale: bool = False) -> Tensor:
    """The z-score of a map: for each axis, or with one scale, which does not depend on the map's rotation."""
    variance = Z.var(dim=0, correction=0)
    return (Z - Z.mean(dim=0)) / (variance.mean() if shared_scale else variance).sqrt().clamp(min=1e-12)


def neighbours(distances: Tensor, n_neighbors: float | None) -> Tensor:
    """Marks each row's nearest, itself among them as in UMAP, and all that tie with the last."""
    k = min(max(2, round(n_neighbors or N_NEIGHBORS)), len(distances))
    return distances <= distances.kthvalue(k, dim=1, keepdim=True).values
