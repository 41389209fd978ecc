"""The parametric baselines: one function from a row to a point, learned on the training subsets.

They get what AutoDV gets: the same subsets and teachers, its activations and optimiser, and a checkpoint chosen by NMI
on the validation subsets. Each subset is centred and scaled by itself, as AutoDV's graphs are blind to both.
"""

import copy
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from autodv_exp import peers
from autodv_exp._utils.pca import leading_axes
from autodv_exp.metrics.clustering import nmi

UMAP_A, UMAP_B = 1.577, 0.895
NEGATIVE_SAMPLES = 5
EDGES_A_ROW = 10
VALIDATE_EVERY = 5  # epochs; and after each of the first five, where a baseline is often at its best

Weights = dict[str, np.ndarray]


@dataclass(frozen=True)
class Training:
    """How the baselines are trained. `projection` is the width that rows are randomly projected to, if any."""

    layers: int = 10
    width: int = 512
    epochs: int = 100
    learning_rates: Sequence[float] = (1e-3, 1e-4)
    projection: int | None = None

    def __post_init__(self) -> None:
        if min(self.layers, self.width, self.epochs, len(self.learning_rates)) < 1:
            raise ValueError(f"The baselines need sizes of 1 or more, and a learning rate: {self}")

    def inputs(self, X: np.ndarray, columns: int | None = None) -> np.ndarray:
        """The rows as a baseline takes them. `columns` is the width that it already expects."""
        X = X - X.mean(axis=0)
        if self.projection:
            X = X @ _projection(X.shape[1], self.projection)
        if columns and X.shape[1] != columns:
            raise ValueError(f"the sets have {columns} and {X.shape[1]} columns: give the study a `projection`")
        return (X / (X.std() or 1)).astype(np.float32)


class TaughtRows(NamedTuple):
    """Rows as `Training.inputs` gives them, with the teacher's map and setting."""

    X: np.ndarray
    labels: np.ndarray
    Z: np.ndarray
    setting: float


@lru_cache(maxsize=8)
def _projection(columns: int, width: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((columns, width), np.float32)


class Baseline(nn.Module):
    """A multi-layer perceptron. A subclass says what it is trained for."""

    def __init__(self, columns: int, training: Training) -> None:
        super().__init__()
        self.encoder = _perceptron(columns, 2, training)

    def target(self, subset: TaughtRows) -> tuple[np.ndarray, ...]:
        """What `loss` needs beside the rows; worked out once for each subset."""
        return ()

    def loss(self, X: Tensor, *target: Tensor) -> Tensor:
        raise NotImplementedError

    @torch.no_grad()
    def embed(self, X: np.ndarray) -> np.ndarray:
        return self.encoder(torch.tensor(X, device=next(self.parameters()).device)).cpu().numpy()


class Autoencoder(Baseline):
    def __init__(self, columns: int, training: Training) -> None:
        super().__init__(columns, training)
        self.decoder = _perceptron(2, columns, training)

    def loss(self, X: Tensor, *target: Tensor) -> Tensor:
        return functional.mse_loss(self.decoder(self.encoder(X)), X)


class Inductive(Baseline):
    """i-tSNE and i-UMAP: regression on the teacher's z-scored coordinates."""

    def target(self, subset: TaughtRows) -> tuple[np.ndarray, ...]:
        return (((subset.Z - subset.Z.mean(axis=0)) / subset.Z.std(axis=0)).astype(np.float32),)

    def loss(self, X: Tensor, *target: Tensor) -> Tensor:
        return functional.mse_loss(self.encoder(X), target[0])


class ParametricUmap(Baseline):
    """UMAP's cross-entropy on sampled edges of each subset's fuzzy graph, at the teacher's n_neighbors."""

    def target(self, subset: TaughtRows) -> tuple[np.ndarray, ...]:
        from sklearn.neighbors import NearestNeighbors

        k = min(int(subset.setting), len(subset.X) - 1)
        distances, indices = NearestNeighbors(n_neighbors=k).fit(subset.X).kneighbors(subset.X)
        edges = peers.umap_graph(subset.X, indices, distances).tocoo()
        return np.stack([edges.row, edges.col]), edges.data

    def loss(self, X: Tensor, *target: Tensor) -> Tensor:
        edges, weights = target
        Z = self.encoder(X)
        head, tail = edges[:, torch.multinomial(weights, EDGES_A_ROW * len(X), replacement=True)]
        strangers = torch.randint(len(X), (NEGATIVE_SAMPLES, len(head)), device=X.device)

        def log_odds(others: Tensor) -> Tensor:
            squared = (Z[head] - Z[others]).square().sum(dim=-1)
            return -torch.log(UMAP_A * (squared + 1e-3) ** UMAP_B)

        return -(functional.logsigmoid(log_odds(tail)) + functional.logsigmoid(-log_odds(strangers)).sum(dim=0)).mean()


def _perceptron(inputs: int, outputs: int, training: Training) -> nn.Sequential:
    widths = [inputs, *[training.width] * (training.layers - 1)]
    hidden = [(nn.Linear(a, b), nn.LayerNorm(b), nn.SELU()) for a, b in itertools.pairwise(widths)]
    return nn.Sequential(*itertools.chain(*hidden), nn.Linear(widths[-1], outputs))


def train(
    kind: type[Baseline], training: Training, subsets: list[TaughtRows], validation: list[TaughtRows], seed: int = 0
) -> Weights:
    """The weights with the best validation NMI, over the learning rates and epochs. One subset makes a step."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    best_score, best, chosen, targets = -np.inf, {}, {}, None
    for learning_rate in training.learning_rates:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            model = kind(subsets[0].X.shape[1], training).to(device)
            targets = targets or [model.target(subset) for subset in subsets]
            optimizer = torch.optim.AdamW(model.parameters(), learning_rate, fused=True)
            schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, training.epochs * len(subsets))
            for epoch in trange(training.epochs, desc=f"{kind.__name__} at {learning_rate}", leave=False, disable=None):
                for i in torch.randperm(len(subsets)).tolist():
                    batch = [torch.tensor(array, device=device) for array in (subsets[i].X, *targets[i])]
                    optimizer.zero_grad()
                    model.loss(*batch).backward()
                    nn.utils.clip_grad_norm_(model.parameters(), 1)
                    optimizer.step()
                    schedule.step()
                if VALIDATE_EVERY <= epoch < training.epochs - 1 and (epoch + 1) % VALIDATE_EVERY:
                    continue
                score = float(np.mean([nmi(model.embed(subset.X), subset.labels) for subset in validation]))
                if score >= best_score:  # of equals, the longest trained
                    best_score, best = score, copy.deepcopy(model.state_dict())
                    chosen = {"validation_nmi": score, "learning_rate": learning_rate, "epoch": epoch + 1}
    return {name: torch.as_tensor(value).cpu().numpy() for name, value in (chosen | best).items()}


def restore(kind: type[Baseline], training: Training, weights: Weights) -> Callable[[np.ndarray], np.ndarray]:
    with torch.device("meta"):
        model = kind(weights["encoder.0.weight"].shape[1], training)
    model.load_state_dict({name: torch.tensor(weights[name]) for name in model.state_dict()}, assign=True)
    return model.embed


def principal_axes(subsets: Iterable[TaughtRows]) -> np.ndarray:
    """The first two principal axes of all the subsets' rows together, one a column."""
    scatter = sum(subset.X.T.astype(np.float64) @ subset.X for subset in subsets)
    return leading_axes(np.asarray(scatter), 2)[1].copy()
