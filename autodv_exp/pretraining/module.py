"""Trains the layout network in three stages: the edge network alone, the landmark layout end to end, the refinement."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from lightning import LightningModule
from lightning.pytorch.loggers import WandbLogger
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor, nn

from autodv_exp._utils.storage import write_text
from autodv_exp.layout import edge_network, graph, landmarks, refinement
from autodv_exp.layout.kernels.backend import CPU
from autodv_exp.layout.network import FORMAT_VERSION, KIND, LayoutNetwork, shipped
from autodv_exp.plots.static import gallery
from autodv_exp.pretraining import validation
from autodv_exp.pretraining.cases import Case
from autodv_exp.pretraining.data import STAGES, Cases, check_stages
from autodv_exp.pretraining.evolution import ascent
from autodv_exp.pretraining.gradients import DifferentiableBackend
from autodv_exp.pretraining.losses import edge_loss
from autodv_exp.pretraining.rewards import Scorer

SOLID_SHARE = 0.1  # of the cases, drawn in 3-D
EDGE_LOSS_WEIGHT = 0.1  # beside the reward
WARM_UP = 0.01  # the share of a stage in which the learning rate rises
DECAY = 0.6  # the share in which it falls to 0
PICTURES = 8


class LayoutModule(LightningModule):
    """
    Args:
        epochs: The epochs of each stage: edges, landmarks and refinement. They are scaled to the trainer's max_epochs.
        learning_rates: The highest rate of each stage, and `end_to_end` for the edge network in the second.
        worth: The weight of each score in a map's reward.
        pairs: The pairs of perturbed early layers that draw each case, for the evolution strategies.
        start: The weights to start from: "shipped", or a weights.safetensors. By default, untrained ones.
    """

    def __init__(
        self,
        epochs: dict[str, int],
        learning_rates: dict[str, float],
        worth: dict[str, float],
        pairs: int = 1,
        start: str | None = None,
    ) -> None:
        super().__init__()
        check_stages("model.epochs", epochs)
        check_stages("model.learning_rates", learning_rates, "end_to_end")
        self.epochs, self.learning_rates, self.worth = epochs, learning_rates, worth
        self.pairs = pairs
        if missing := [stage for stage in STAGES if stage not in self.epochs or stage not in self.learning_rates]:
            raise ValueError(f"model.epochs and model.learning_rates must both give {', '.join(missing)}.")
        first = shipped() if start == "shipped" else LayoutNetwork.load(start) if start else LayoutNetwork.untrained()
        if first.format_version != FORMAT_VERSION:
            raise ValueError(f"{start} is of format {first.format_version}: it still draws, but cannot be trained on.")
        self.names, self.earlier_sources = sorted(first.weights), first.sources
        self.values = nn.ParameterList(torch.tensor(first.weights[name]) for name in self.names)

    @property
    def cases(self) -> Cases:
        return cast(Any, self.trainer).datamodule

    @property
    def tensors(self) -> dict[str, Tensor]:
        return dict(zip(self.names, self.values, strict=True))

    @property
    def network(self) -> LayoutNetwork:
        weights = {name: value.detach().numpy().copy() for name, value in self.tensors.items()}
        return LayoutNetwork(weights, tuple(dict.fromkeys([*self.earlier_sources, *self.cases.mixture.shares])))

    def stage_at(self, step: int) -> tuple[str, float]:
        """The stage of a step, and the share of that stage that is done."""
        ends = np.cumsum([0, *(self.epochs[stage] for stage in STAGES)])
        last = cast(int, self.trainer.max_epochs) * self.cases.steps
        now = (min(step, last - 1) + 0.5) / last * ends[-1]
        index = int(np.searchsorted(ends, now)) - 1
        return STAGES[index], float((now - ends[index]) / (ends[index + 1] - ends[index]))

    def configure_optimizers(self) -> OptimizerLRScheduler:
        def rate_of(name: str) -> Callable[[int], float]:
            def rate(step: int) -> float:
                stage, done = self.stage_at(step)
                rates = self.learning_rates
                highest = rates[stage] if name.startswith(stage) else rates.get("end_to_end", rates["edges"] / 4)
                many_inputs = name.endswith(("states", "slopes"))
                return highest * (0.3 if many_inputs else 1) * min(1, done / WARM_UP, (1 - done) / DECAY)

            return rate

        optimizer = torch.optim.Adam([{"params": [value]} for value in self.values], lr=1, betas=(0.9, 0.99))
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, [rate_of(name) for name in self.names])
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

    def training_step(self, step: int) -> Tensor:
        stage, _ = self.stage_at(self.current_epoch * self.cases.steps + step)
        rng, backend = self.cases.generator(self.current_epoch, step), DifferentiableBackend()
        case, dims = self.cases.training_case(stage, rng), 3 if rng.random() < SOLID_SHARE else 2
        if stage == "refinement":
            initial, regimes = self.network.initialise(case.X, dims)
            case = case.reordered(initial.order)
            on_all_rows = refinement.forces(self.tensors, initial, regimes, backend)
            return self._layout_loss(refinement.draw, on_all_rows, initial.start, Scorer(case, rng), rng)

        of_case = graph.build(case.X)
        predictions = edge_network.predict(self.tensors, of_case, backend)
        loss = edge_loss(predictions, case, of_case.targets)
        self.log("train/edge_loss", loss, batch_size=1, on_step=False, on_epoch=True)
        if stage == "edges":
            return loss
        forces = landmarks.forces(self.tensors, of_case, predictions, dims, backend)
        start = landmarks.initial_map(of_case, dims)
        return EDGE_LOSS_WEIGHT * loss + self._layout_loss(landmarks.draw, forces, start, Scorer(case, rng), rng)

    def _layout_loss(
        self,
        draw: Callable[..., Any],
        forces: landmarks.LandmarkForces | refinement.RefinementForces,
        start: np.ndarray,
        scorer: Scorer,
        rng: np.random.Generator,
    ) -> Tensor:
        """The reward's negative, and a term whose gradient is the estimate for early exaggeration."""
        backend = DifferentiableBackend()
        early = forces.early._replace(outputs=backend.get(forces.early.outputs))
        fixed = type(forces)(early, *map(backend.get, forces[1:]))

        def reward_at(shift: np.ndarray) -> float:
            Z = draw(fixed, early.shifted(shift, CPU).draw(start, CPU), CPU)
            return scorer.reward(torch.from_numpy(Z.T), self.worth).item()

        estimate = backend.put(ascent(reward_at, len(early.outputs), self.pairs, rng))
        reward = scorer.reward(draw(forces, early.draw(start, CPU), backend).T, self.worth)
        self.log("train/reward", reward, batch_size=1, on_step=False, on_epoch=True)
        return -reward - forces.early.outputs.mean(1) @ estimate

    def on_after_backward(self) -> None:
        """One case whose gradient overflows must not end a long run."""
        if not all(value.grad is None or value.grad.isfinite().all() for value in self.values):
            self.zero_grad()

    def on_validation_epoch_start(self) -> None:
        self.pictured: set[str] = set()

    def validation_step(self, case: Case) -> None:
        Z = self.network.embed(case.X, 2).embedding
        self.log_dict({f"validation/{name}": v for name, v in validation.measure(case, Z).items()}, batch_size=1)
        if len(self.pictured) < PICTURES and case.source not in self.pictured and isinstance(self.logger, WandbLogger):
            self.pictured.add(case.source)
            figure = gallery({case.source: Z}, case.labels)
            self.logger.log_image(f"validation/{case.source}", [figure], step=self.global_step)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        network = self.network
        weights = {name: torch.tensor(value) for name, value in network.weights.items()}
        facts = {"kind": KIND, "format_version": FORMAT_VERSION, "sources": list(network.sources)}
        checkpoint["layout"] = facts | {"weights": weights}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        if checkpoint["layout"]["format_version"] != FORMAT_VERSION:
            raise ValueError(
                "This checkpoint holds an earlier layout network. It still draws maps as AutoDV(model=...), but its "
                "training cannot go on: move its run folder away to start anew."
            )

    def on_train_end(self) -> None:
        folder = Path(self.trainer.default_root_dir)
        self.network.save(folder / "weights.safetensors")
        if self.current_epoch == self.trainer.max_epochs:
            runs = validation.compare({"shipped": shipped(), "trained": self.network}, self.cases.validation_cases())
            write_text(folder / "comparison.csv", runs.to_csv(index=False))
            table = validation.titled(validation.summarise(runs)).round(3).to_string(na_rep="", index=False)
            self.print(f"On what was held back ({', '.join(runs.source.unique())}):\n{table}")
            self.print(f"Weights: {folder / 'weights.safetensors'}")
