"""Trains the shipped model in three stages: the edge network, the landmarks' layout, and the merge network."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from lightning import LightningModule
from lightning.pytorch.loggers import WandbLogger
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from torch import Tensor, nn

from autodv_exp._utils.storage import write_text
from autodv_exp.cluster import merging
from autodv_exp.layout import edge_network, forces, graph, landmarks
from autodv_exp.layout.kernels.backend import CPU
from autodv_exp.layout.network import FORMAT_VERSION, KIND, LayoutNetwork, shipped
from autodv_exp.models import load_model
from autodv_exp.plots.static import gallery
from autodv_exp.pretraining import validation
from autodv_exp.pretraining.cases import Case
from autodv_exp.pretraining.data import STAGES, Cases, check_stages
from autodv_exp.pretraining.evolution import ascent
from autodv_exp.pretraining.gradients import DifferentiableBackend, detached
from autodv_exp.pretraining.losses import edge_loss
from autodv_exp.pretraining.merges import Examples, examples_of
from autodv_exp.pretraining.rewards import Scorer
from autodv_exp.runner.origin import origin_of

EARLY = "landmarks.early"
SOLID_SHARE = 0.1  # of the cases, drawn in 3-D
EDGE_LOSS_WEIGHT = 0.1  # beside the reward
WARM_UP = 0.01  # the share of a stage in which the learning rate rises
DECAY = 0.6  # the share in which it falls to 0
PICTURES = 8
MERGE_BATCH = 512
MERGE_WEIGHT_DECAY = 1.2  # with less, it learns the few real sources by heart, and runs the groups of others together


def _dimensions(rng: np.random.Generator) -> int:
    return 3 if rng.random() < SOLID_SHARE else 2


class LayoutModule(LightningModule):
    """
    Args:
        epochs: The epochs of each stage: edges, landmarks and, if wanted, merges. They are scaled to the
            trainer's max_epochs.
        learning_rates: The highest rate of each stage, and `end_to_end` for the edge network in the second.
        worth: The weight of each score in a map's reward.
        pairs: The pairs of perturbed early layers that draw each case, for the evolution strategies.
        start: The weights to start from: "shipped", a weights.safetensors or a checkpoint. By default, untrained
            ones. A merge network that is trained always starts anew.
        merge_cases: The cases that each epoch adds to the merge network's examples, until its learning rate falls.
    """

    def __init__(
        self,
        epochs: dict[str, int],
        learning_rates: dict[str, float],
        worth: dict[str, float],
        pairs: int = 1,
        start: str | None = None,
        merge_cases: int = 80,
    ) -> None:
        super().__init__()
        check_stages("model.epochs", epochs)
        check_stages("model.learning_rates", learning_rates, "end_to_end")
        self.epochs, self.learning_rates, self.worth = {"merges": 0} | epochs, learning_rates, worth
        self.pairs, self.merge_cases, self.examples = pairs, merge_cases, dict[int, Examples]()
        needed = STAGES if self.epochs["merges"] else STAGES[:-1]
        if missing := [stage for stage in needed if stage not in self.epochs or stage not in self.learning_rates]:
            raise ValueError(f"model.epochs and model.learning_rates must both give {', '.join(missing)}.")
        first = load_model(None if start == "shipped" else start) if start else LayoutNetwork.untrained()
        if not isinstance(first, LayoutNetwork):
            raise ValueError(f"{start} holds the paper's network, and not a layout network.")
        trained = {name: value for name, value in first.weights.items() if not name.startswith(merging.PREFIX)}
        trained |= merging.initial_weights(np.random.default_rng(0)) if self.epochs["merges"] else {}
        self.names, self.first = sorted(trained), first
        self.values = nn.ParameterList(torch.tensor(trained[name]) for name in self.names)
        for name in {f"{merging.PREFIX}centre", f"{merging.PREFIX}scale"} & set(trained):
            self.tensors[name].requires_grad_(False)

    @property
    def cases(self) -> Cases:
        return cast(Any, self.trainer).datamodule

    @property
    def tensors(self) -> dict[str, Tensor]:
        return dict(zip(self.names, self.values, strict=True))

    @property
    def network(self) -> LayoutNetwork:
        weights = {name: value.detach().numpy().copy() for name, value in self.tensors.items()}
        sources = dict.fromkeys([*self.first.sources, *self.cases.mixture.shares])
        return LayoutNetwork(self.first.weights | weights, tuple(sources))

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

        groups = [
            {"params": [value], "weight_decay": MERGE_WEIGHT_DECAY * name.startswith(merging.PREFIX)}
            for name, value in self.tensors.items()
        ]
        optimizer = torch.optim.AdamW(groups, lr=1, betas=(0.9, 0.99))
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, [rate_of(name) for name in self.names])
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}

    def on_train_epoch_start(self) -> None:
        """The merge network meets new cases with the weights that it has now, and keeps all earlier examples (DAgger).

        They are kept in the run's folder, and not in its checkpoints, which would grow to hundreds of megabytes.
        """
        folder, met = Path(self.trainer.default_root_dir) / "examples", len(self.examples)
        for epoch in range(self.current_epoch + 1):
            stage, done = self.stage_at((epoch + 1) * self.cases.steps - 1)
            if stage == "merges" and epoch not in self.examples and (done <= 1 - DECAY or not self.examples):
                if not (path := folder / f"{epoch}.safetensors").exists():
                    self._new_examples(epoch).save(path)
                self.examples[epoch] = Examples.load(path)
        if len(self.examples) > met:
            self.replayed, first = Examples.joined(self.examples.values()), next(iter(self.examples.values()))
            features = torch.from_numpy(first.features).float()
            self.tensors[f"{merging.PREFIX}centre"].copy_(features.mean(0))
            self.tensors[f"{merging.PREFIX}scale"].copy_(features.std(0) + 0.03)

    def _new_examples(self, epoch: int) -> Examples:
        network, found = self.network, []
        for number in range(self.merge_cases):
            rng = self.cases.generator(epoch, self.cases.steps + number)
            found.append(examples_of(self.cases.training_case("merges", rng), network, _dimensions(rng), rng))
        return Examples.joined(filter(None, found))

    def _merge_loss(self, rng: np.random.Generator) -> Tensor:
        drawn = rng.integers(len(self.replayed.targets), size=MERGE_BATCH)
        features, targets = (torch.from_numpy(part[drawn]).float() for part in self.replayed)
        loss = nn.functional.binary_cross_entropy_with_logits(merging.logits(self.tensors, features), targets)
        self.log("train/merge_loss", loss, batch_size=1, on_step=False, on_epoch=True)
        return loss

    def training_step(self, step: int) -> Tensor:
        stage, _ = self.stage_at(self.current_epoch * self.cases.steps + step)
        rng, backend = self.cases.generator(self.current_epoch, step), DifferentiableBackend()
        if stage == "merges":
            return self._merge_loss(rng)
        case, dims = self.cases.training_case(stage, rng), _dimensions(rng)
        of_case = graph.build(case.X)
        predictions = edge_network.predict(self.tensors, of_case, backend)
        loss = edge_loss(predictions, case, of_case.targets)
        self.log("train/edge_loss", loss, batch_size=1, on_step=False, on_epoch=True)
        if stage == "edges":
            return loss
        inputs = landmarks.inputs_of(of_case, predictions, backend)
        plan = landmarks.plan(self.tensors, of_case, inputs, dims, backend)
        start = landmarks.initial_map(of_case, dims)
        return EDGE_LOSS_WEIGHT * loss + self._layout_loss(inputs, plan, start, Scorer(case, rng), rng)

    def _layout_loss(
        self,
        inputs: forces.Inputs,
        plan: landmarks.Opening,
        start: np.ndarray,
        scorer: Scorer,
        rng: np.random.Generator,
    ) -> Tensor:
        """The reward's negative, and a term whose gradient is the estimate for early exaggeration."""
        early = {name: value for name, value in self.tensors.items() if name.startswith(EARLY)}
        weights, fixed_inputs, fixed_plan = detached((early, inputs, plan))

        def reward_at(shifted: Mapping[str, np.ndarray]) -> float:
            Z = landmarks.opened(fixed_plan, landmarks.gathered(shifted, fixed_inputs, start, CPU), CPU)
            return scorer.reward(torch.from_numpy(Z.T), self.worth).item()

        # Only what is the same in all rows is perturbed. The chain rule takes its estimate on to the regimes.
        evolved = {name: value for name, value in early.items() if ".edges." in name}
        evolved[f"{EARLY}.rows.bias"] = forces.row_outputs(early, EARLY, inputs).mean(1, keepdim=True)
        estimate = ascent(reward_at, weights, evolved, self.pairs, rng)
        gathered = torch.from_numpy(landmarks.gathered(weights, fixed_inputs, start, CPU))
        reward = scorer.reward(landmarks.opened(plan, gathered, DifferentiableBackend()).T, self.worth)
        self.log("train/reward", reward, batch_size=1, on_step=False, on_epoch=True)
        return -reward - sum((value * torch.from_numpy(estimate[name])).sum() for name, value in evolved.items())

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
                "This checkpoint holds an earlier layout network, so its run cannot be resumed. Move the run folder "
                "away, and give the checkpoint as --model.start to train on from its weights."
            )

    def on_train_end(self) -> None:
        folder = Path(self.trainer.default_root_dir)
        replace(self.network, origin=origin_of(folder)).save(folder / "weights.safetensors")
        if self.current_epoch == self.trainer.max_epochs:
            runs = validation.compare({"shipped": shipped(), "trained": self.network}, self.cases.validation_cases())
            write_text(folder / "comparison.csv", runs.to_csv(index=False))
            table = validation.titled(validation.summarise(runs)).round(3).to_string(na_rep="", index=False)
            self.print(f"On what was held back ({', '.join(runs.source.unique())}):\n{table}")
            self.print(f"Weights: {folder / 'weights.safetensors'}")
