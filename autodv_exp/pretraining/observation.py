"""How the prior's latent states are seen: as embeddings, tables or counts."""

import numpy as np
from numpy.random import Generator

from autodv_exp._utils.pca import principal_components


def observed(latent: np.ndarray, rng: Generator, *, counts: float, signal: float = 1) -> np.ndarray:
    """The rows that a user would bring. `counts` is the chance of single cells; `signal` scales the states."""
    latent = _scaled(latent)
    if rng.random() < 0.35:
        latent = _scaled(mixed(np.tanh(mixed(latent, 64, rng) * between(0.5, 2, rng) + rng.normal(size=64)), 32, rng))
    latent *= signal
    if rng.random() < counts:
        return _counts(latent, rng)
    return [_embedding, _embedding, _table, _table, _plain][rng.integers(5)](latent, rng)


def between(low: float, high: float, rng: Generator) -> float:
    """Log-uniform."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _standardised(X: np.ndarray) -> np.ndarray:
    return (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-9)


def mixed(X: np.ndarray, columns: int, rng: Generator) -> np.ndarray:
    return X @ rng.normal(size=(X.shape[1], columns)) / np.sqrt(X.shape[1])


def _scaled(X: np.ndarray) -> np.ndarray:
    X = X - X.mean(axis=0)
    return X / X.std()


def _plain(latent: np.ndarray, rng: Generator) -> np.ndarray:
    """The states in more columns, under even noise."""
    X = mixed(latent, int(between(latent.shape[1], 200, rng)), rng)
    return X + between(0.03, 1.2, rng) * rng.normal(size=X.shape)


def _embedding(latent: np.ndarray, rng: Generator) -> np.ndarray:
    """Features of a neural network: many columns, strong directions that ignore the class, rows of uneven length."""
    rows, columns = len(latent), int(between(48, 400, rng))
    style = mixed(rng.normal(size=(rows, int(between(1, 30, rng)))), columns, rng) * between(0.1, 1, rng)
    spectrum = np.arange(1, columns + 1) ** -rng.uniform(0.1, 0.6)
    noise = rng.normal(size=(rows, columns)) * spectrum / np.sqrt(np.mean(spectrum**2)) * between(0.3, 2, rng)
    clarity = np.exp(rng.uniform(0, 0.4) * rng.normal(size=(rows, 1)))
    X = mixed(latent, columns, rng) * clarity + style + noise
    return X / np.linalg.norm(X, axis=1, keepdims=True) if rng.random() < 0.5 else X


def _table(latent: np.ndarray, rng: Generator) -> np.ndarray:
    """Standardised numbers, some skewed or coarse, one-hot categories, and columns that say nothing."""
    rows, columns = len(latent), int(between(5, 60, rng))
    categorical, idle = rng.choice([0, 0, 0.3, 1]), rng.choice([0, 0.2, 0.6]) * (columns > 12)
    noise, skew, coarse = between(0.1, 0.9, rng), rng.uniform(0, 0.7), rng.choice([0, 0.3, 1])
    parts = []
    for _ in range(columns):
        levels = int(rng.integers(2, 5)) if rng.random() < categorical else 1
        values = mixed(latent, levels, rng) * (rng.random() >= idle) + noise * rng.normal(size=(rows, levels))
        if levels > 1:
            parts.append(np.eye(levels)[values.argmax(axis=1)])
            continue
        values = _standardised(values)
        if rng.random() < 0.4:
            values = np.exp(skew * values.clip(-5, 5)) + 1e-3 * values
        if rng.random() < coarse:
            values = np.round(_standardised(values) * between(0.5, 3, rng) + rng.random())
        parts.append(_standardised(values))
    return np.hstack(parts)


def _counts(latent: np.ndarray, rng: Generator) -> np.ndarray:
    """Single cells: overdispersed counts at uneven depth, normalised, logged and reduced to principal components."""
    rows, genes = len(latent), int(between(100, 700, rng))
    effects = mixed(latent, genes, rng) * between(0.3, 1.4, rng) * np.exp(rng.uniform(0, 0.7) * rng.normal(size=genes))
    rates = np.exp(effects.clip(-5, 5) + rng.uniform(0.7, 1.5) * rng.normal(size=genes))
    if rng.random() < 0.5:
        rates *= rng.gamma(between(1, 10, rng), size=rates.shape)
    depth = genes * between(0.2, 6, rng) * np.exp(rng.uniform(0.15, 0.7) * rng.normal(size=(rows, 1)))
    counts = rng.poisson(rates / rates.sum(axis=1, keepdims=True) * depth)
    total = np.median(depth) * rng.choice([1, between(1, 15, rng)])
    X = np.log1p(counts / (counts.sum(axis=1, keepdims=True) + 1) * total).astype(np.float32)
    return principal_components(X, 50)[0].astype(float)
