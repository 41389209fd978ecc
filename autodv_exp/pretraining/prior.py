"""A wide prior over synthetic data sets, for the layout network to learn from: classes, continua and noise."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

Kind = Literal["classes", "continuum", "noise"]
KINDS: tuple[Kind, ...] = ("classes", "continuum", "noise")


class Sample(NamedTuple):
    """Rows, and the truth about them: labels if they have classes, else their places along the continuum or noise."""

    X: np.ndarray
    truth: np.ndarray


def draw(kind: Kind, rows: int, rng: Generator) -> Sample:
    X, truth = {"classes": _classes, "continuum": _continuum, "noise": _noise}[kind](rows, rng)
    return Sample(X.astype(np.float32), truth)


def _between(low: float, high: float, rng: Generator) -> float:
    """Log-uniform."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _standardised(X: np.ndarray) -> np.ndarray:
    return (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-9)


def _mixed(X: np.ndarray, columns: int, rng: Generator) -> np.ndarray:
    return X @ rng.normal(size=(X.shape[1], columns)) / np.sqrt(X.shape[1])


def _classes(rows: int, rng: Generator) -> Sample:
    count = int(_between(2, 17, rng))
    shares = rng.dirichlet(np.full(count, _between(0.8, 30, rng)))
    labels = rng.choice(count, rows, p=shares)
    latent = (_branches if rng.random() < 0.15 else _clusters)(labels, count, rng)
    latent = (latent - latent.mean(axis=0)) / latent.std()
    if rng.random() < 0.4:
        latent = _mixed(np.tanh(_mixed(latent, 64, rng) * _between(0.5, 2, rng) + rng.normal(size=64)), 32, rng)
        latent = (latent - latent.mean(axis=0)) / latent.std()
    X = [_embedding, _embedding, _table, _table, _counts][rng.integers(5)](latent, rng)
    if rng.random() < 0.15:  # near-copies
        copies = rng.choice(rows, int(rows * _between(0.01, 0.08, rng)) + 2, replace=False)
        X[copies] = X[copies[0]] + 0.02 * X.std() * rng.normal(size=X[copies].shape)
        labels[copies] = labels[copies[0]]
    if rng.random() < 0.2:  # outliers, which lie together half of the time
        far = rng.choice(rows, int(rows * _between(0.003, 0.03, rng)) + 1, replace=False)
        X[far] += _between(1, 6, rng) * X.std() * rng.normal(size=(rng.choice([1, len(far)]), X.shape[1]))
    return Sample(X, labels)


def _clusters(labels: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """Classes in families, each with its own shape, size and modes."""
    dims = int(_between(3, 40, rng))
    families = rng.normal(size=(int(rng.integers(1, count // 2 + 2)), dims)) * rng.uniform(0, 1.2)
    centres = families[rng.integers(len(families), size=count)] + rng.normal(size=(count, dims))
    centres *= _between(2, 5.5, rng) / np.sqrt(dims)
    latent, decay, tails = np.empty((len(labels), dims)), rng.uniform(0, 0.9), _between(4, 60, rng)
    for label, centre in enumerate(centres):
        n = int(np.sum(labels == label))
        spread = np.arange(1, dims + 1) ** -decay
        spread *= _between(0.7, 1.4, rng) / np.sqrt(np.mean(spread**2))
        cloud = rng.normal(size=(n, dims)) * spread / np.sqrt(rng.chisquare(tails, (n, 1)) / tails)
        if rng.random() < 0.3:
            cloud[:, 1] += rng.uniform(0, 0.6) * cloud[:, 0].clip(-3 * spread[0], 3 * spread[0]) ** 2 / spread[0]
        if rng.random() < 0.3:
            modes = rng.normal(size=(int(rng.integers(2, 6)), dims)) * rng.uniform(0.3, 0.9)
            cloud = 0.7 * cloud + modes[rng.integers(len(modes), size=n)]
        latent[labels == label] = centre + cloud @ np.linalg.qr(rng.normal(size=(dims, dims)))[0]
    return latent


def _branches(labels: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """A tree with a class on each branch, as in the lineages of cells."""
    dims = int(_between(4, 20, rng))
    ends = np.zeros((count + 1, dims))
    parents = np.array([rng.integers(branch + 1) for branch in range(count)])
    for branch, parent in enumerate(parents):
        ends[branch + 1] = ends[parent] + rng.normal(size=dims) / np.sqrt(dims)
    along = rng.beta(rng.uniform(1, 4), 1.5, (len(labels), 1))
    places = (1 - along) * ends[parents[labels]] + along * ends[labels + 1]
    return places + _between(0.04, 0.2, rng) * rng.normal(size=places.shape)


def _embedding(latent: np.ndarray, rng: Generator) -> np.ndarray:
    """Features of a neural network: many columns, strong directions that ignore the class, rows of uneven length."""
    rows, columns = len(latent), int(_between(48, 400, rng))
    style = _mixed(rng.normal(size=(rows, int(_between(1, 30, rng)))), columns, rng) * _between(0.1, 1, rng)
    spectrum = np.arange(1, columns + 1) ** -rng.uniform(0.1, 0.6)
    noise = rng.normal(size=(rows, columns)) * spectrum / np.sqrt(np.mean(spectrum**2)) * _between(0.3, 2, rng)
    clarity = np.exp(rng.uniform(0, 0.4) * rng.normal(size=(rows, 1)))
    X = _mixed(latent, columns, rng) * clarity + style + noise
    return X / np.linalg.norm(X, axis=1, keepdims=True) if rng.random() < 0.5 else X


def _table(latent: np.ndarray, rng: Generator) -> np.ndarray:
    """Standardised numbers, some skewed or coarse, one-hot categories, and columns that say nothing."""
    rows, columns = len(latent), int(_between(5, 60, rng))
    categorical, idle = rng.choice([0, 0, 0.3, 1]), rng.choice([0, 0.2, 0.6]) * (columns > 12)
    noise, skew, coarse = _between(0.1, 0.9, rng), rng.uniform(0, 0.7), rng.choice([0, 0.3, 1])
    parts = []
    for _ in range(columns):
        levels = int(rng.integers(2, 5)) if rng.random() < categorical else 1
        values = _mixed(latent, levels, rng) * (rng.random() >= idle) + noise * rng.normal(size=(rows, levels))
        if levels > 1:
            parts.append(np.eye(levels)[values.argmax(axis=1)])
            continue
        values = _standardised(values)
        if rng.random() < 0.4:
            values = np.exp(skew * values.clip(-5, 5)) + 1e-3 * values
        if rng.random() < coarse:
            values = np.round(_standardised(values) * _between(0.5, 3, rng) + rng.random())
        parts.append(_standardised(values))
    return np.hstack(parts)


def _counts(latent: np.ndarray, rng: Generator) -> np.ndarray:
    """Single cells: sparse counts at uneven depth, normalised, logged and reduced to principal components."""
    genes = 300
    rates = np.exp((_mixed(latent, genes, rng) * _between(0.3, 1.2, rng)).clip(-5, 5) + rng.normal(size=genes))
    depth = _between(60, 1500, rng) * np.exp(rng.uniform(0.2, 0.7) * rng.normal(size=(len(latent), 1)))
    counts = rng.poisson(rates / rates.sum(axis=1, keepdims=True) * depth)
    X = np.log1p(counts / (counts.sum(axis=1, keepdims=True) + 1) * 2000)
    X -= X.mean(axis=0)
    return X @ np.linalg.eigh(X.T @ X)[1][:, -50:]


def _continuum(rows: int, rng: Generator) -> Sample:
    """A ring, curve, tree, sheet, roll or slab in one piece, bent into more dimensions."""
    u, v, w = rng.random((3, rows))
    shape = rng.choice(["ring", "curve", "tree", "sheet", "roll", "slab"], p=[0.25, 0.15, 0.15, 0.15, 0.2, 0.1])
    if shape == "ring":
        X = places = np.c_[np.cos(2 * np.pi * u), np.sin(2 * np.pi * u) * rng.uniform(0.6, 1)]
    elif shape == "curve":
        X = np.c_[3 * u, np.sin(u[:, None] * rng.uniform(1, 9, 4) + rng.uniform(0, 6, 4)) * rng.uniform(0, 0.6, 4)]
        places = 3 * u[:, None]
    elif shape == "tree":
        arms = rng.normal(size=(int(rng.integers(3, 7)), int(_between(3, 12, rng))))
        arms /= np.linalg.norm(arms, axis=1, keepdims=True)
        X = places = arms[rng.integers(len(arms), size=rows)] * u[:, None]
    elif shape == "roll":
        turn = 1.5 * np.pi * (1 + rng.uniform(0.8, 2) * u)
        X = np.c_[turn * np.cos(turn), turn * np.sin(turn), v * rng.uniform(8, 25)] / 10
        places = np.c_[turn**2 / 20, X[:, 2]]
    else:
        places = np.c_[u * rng.uniform(1, 3), v, w * (shape == "slab") * rng.uniform(0.1, 0.6)]
        X = np.c_[places, np.sin(_mixed(places, 3, rng) * 3) * rng.uniform(0, 0.4)]
    X = np.c_[X, np.zeros((rows, int(_between(1, 40, rng)) - 1))]
    noise = rng.choice([0, _between(0.01, 0.2, rng)]) / np.sqrt(X.shape[1])
    return Sample(X + noise * rng.normal(size=X.shape), places)


def _noise(rows: int, rng: Generator) -> Sample:
    """One cloud of independent columns, round or stretched, at times seen through many more columns."""
    size = (rows, int(_between(2, 12, rng) if rng.random() < 0.45 else _between(12, 300, rng)))
    X = getattr(rng, ("normal", "normal", "normal", "uniform", "uniform", "laplace")[rng.integers(6)])(size=size)
    if rng.random() < 0.5:
        X *= np.arange(1, size[1] + 1) ** -rng.uniform(0, 1.2)
    if rng.random() < 0.4:
        X = _mixed(X, int(_between(8, 200, rng)), rng)
        X += _between(0.05, 1.5, rng) * X.std() * rng.normal(size=X.shape)
    return Sample(X, X)
