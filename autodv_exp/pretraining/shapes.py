"""Synthetic groups that are shapes: blobs, plates, arcs, rings, spirals and bands."""

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree

from autodv_exp.pretraining.observation import between, mixed

SCATTER = -1  # the label of rows that lie between the shapes
FIGURES = ("blob", "disc", "box", "arc", "line")


def shapes(rows: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Rows and their labels. Some shapes touch, or the model would learn to join whatever touches."""
    if rng.random() < 0.2:
        return _noisy_figures(rows, rng)
    family = (_blobs, _figures, _bands)[rng.choice(3, p=[0.45, 0.28, 0.27])]
    X, labels = family(rows, 2 if rng.random() < 0.75 else 3, rng)
    if rng.random() < 0.25:
        strewn = rng.random(rows) < between(0.01, 0.15, rng)
        X[strewn] = rng.uniform(X.min(axis=0), X.max(axis=0), X[strewn].shape)
        labels[strewn] = SCATTER
    if rng.random() < 0.3:
        X = X / X.std(axis=0)
    if rng.random() < 0.15:
        X = mixed(X, int(between(3, 30, rng)), rng)
        X += between(0.002, 0.03, rng) * X.std() * rng.normal(size=X.shape)
    return X, labels


def _labels(rows: int, most: int, rng: Generator) -> np.ndarray:
    """Sorted, with a dozen rows at least for each shape."""
    count = max(2, min(int(between(2, most + 1, rng)), rows // 25))
    shares = rng.dirichlet(np.full(count, between(1, 100, rng)))
    return np.repeat(np.arange(count), 12 + rng.multinomial(rows - 12 * count, shares))


def _turned(X: np.ndarray, rng: Generator) -> np.ndarray:
    return X @ np.linalg.qr(rng.normal(size=(X.shape[1], X.shape[1])))[0]


def _blobs(rows: int, dims: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Gaussians, at times skewed, from well apart to so near that the density between them only dips."""
    labels, dims = _labels(rows, 60, rng), dims if rng.random() < 0.55 else int(between(3, 80, rng))
    count, apart = labels[-1] + 1, between(3.2, 8, rng) * (dims / 2) ** 0.12
    spreads = np.exp(rng.choice([0, 0.2, 0.6]) * rng.normal(size=count))
    centres, looseness = np.zeros((count, dims)), between(0.02, 0.6, rng)
    packed = rng.random() < 0.5  # each then touches several others, and the whole looks like one sheet
    for new in range(1, count):
        least, near = apart * (spreads[:new] + spreads[new]) / 2, rng.integers(new, size=100)
        away = rng.normal(size=(100, dims))
        away *= (least[near] * (1 + rng.exponential(looseness, 100)) / np.linalg.norm(away, axis=1))[:, None]
        spots = centres[near] + away
        room = (np.linalg.norm(spots[:, None] - centres[:new], axis=2) / least).min(axis=1)
        centres[new] = spots[(room.clip(max=1) - 1e-4 * packed * np.linalg.norm(spots, axis=1)).argmax()]
    X, stretch = centres[labels], rng.choice([0, 0.2, 0.5])
    for label, size in enumerate(np.bincount(labels)):
        axes = np.exp(stretch * rng.normal(size=dims))
        X[labels == label] += spreads[label] * _turned(rng.normal(size=(size, dims)) * axes / axes.max() ** 0.7, rng)
    return np.exp(X / X.std(axis=0) * between(0.2, 0.8, rng)) if rng.random() < 0.12 else X, labels


def _figure(rows: int, dims: int, form: str, rng: Generator) -> np.ndarray:
    """One shape, about 1 in radius."""
    X, along = rng.normal(size=(rows, dims)), _spaced(rows, rng)
    outward = X / np.linalg.norm(X, axis=1, keepdims=True)
    if form == "blob":
        X *= 0.4
    elif form == "disc":
        X = outward * along[:, None] ** (1 / dims)
    elif form == "box":
        X = rng.uniform(-1, 1, X.shape)
    else:
        X *= between(0.01, 0.2, rng)
        turn = along * min(rng.uniform(2, 9), 2 * np.pi)
        wave = rng.choice([0, 0.3]) * np.sin(along * rng.uniform(3, 15))
        X[:, :2] += np.c_[np.cos(turn), np.sin(turn)] if form == "arc" else np.c_[4 * along - 2, wave]
    return _turned(X * np.exp(rng.choice([0, 0.35]) * rng.normal(size=dims)), rng)


def _spaced(rows: int, rng: Generator) -> np.ndarray:
    """Places from 0 to 1: at random, or as evenly as people draw them."""
    return rng.random(rows) if rng.random() < 0.7 else rng.permutation(np.arange(rows) + rng.random(rows)) / rows


def _figures(rows: int, dims: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Shapes of any size and density. Each moves out from the others until a gap opens, or only a neck is left."""
    labels, variety = _labels(rows, 9, rng), rng.choice([0, 0.3, 0.7])
    sizes = np.bincount(labels)
    scales = (sizes / rows) ** (1 / dims) * np.exp(variety * rng.normal(size=len(sizes)))
    X = _figure(sizes[0], dims, rng.choice(FIGURES), rng) * scales[0]
    for size, scale in zip(sizes[1:], scales[1:], strict=True):
        new, placed = _figure(size, dims, rng.choice(FIGURES), rng) * scale + X.mean(axis=0), KDTree(X)
        spacings = [np.median(tree.query(tree.data[:300], 4)[0][:, -1]) for tree in (placed, KDTree(new))]
        gap, heading = max(np.mean(spacings), 0.03 * scale) * between(1, 6, rng), rng.normal(size=dims)
        while np.quantile(placed.query(new[:300])[0], 0.015) < gap:
            new += heading / np.linalg.norm(heading) * max(gap / 2, scale / 20)
        X = np.vstack([X, new])
    return X, labels


def _noisy_figures(rows: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """A few shapes, far apart, under noise in many columns. Noise makes a curve look like a string of beads."""
    labels, dims = _labels(rows, 4, rng), int(between(2, 6, rng))
    forms = rng.choice(["arc", "line", "disc", "blob"], labels[-1] + 1, p=[0.4, 0.3, 0.15, 0.15])
    X = np.zeros((rows, dims + len(forms)))
    for label, (size, form) in enumerate(zip(np.bincount(labels), forms, strict=True)):
        X[labels == label, :dims] = _figure(size, dims, form, rng)
        X[labels == label, dims + label] = rng.uniform(1.5, 3)  # each lies out along an axis of its own
    columns = int(between(8, 100, rng))
    X = X @ np.linalg.qr(rng.normal(size=(max(columns, X.shape[1]), X.shape[1])))[0].T
    return X + between(0.05, 0.7, rng) / np.sqrt(X.shape[1]) * rng.normal(size=X.shape), labels


def _bands(rows: int, dims: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Bands side by side, 1 apart: straight or waved, bent into arcs, rings or shells, or wound into spirals."""
    labels = _labels(rows, 4, rng)
    count, along = labels[-1] + 1, _spaced(rows, rng)
    width = between(0.02, 0.2, rng)
    across = width * (rng.normal(size=rows) if rng.random() < 0.6 else rng.uniform(-1.7, 1.7, rows))
    longest = np.bincount(labels).min() / 9  # so that no gap within a band is as wide as that between two
    form = rng.choice(["waves", "rings", "spirals"], p=[0.3, 0.45, 0.25])
    if form == "waves":
        length = min(between(2, 15, rng), longest)
        along = length * (along + rng.choice([0, 0.3]) * rng.random(count)[labels])
        X = np.c_[along, labels + across + rng.choice([0, 0.5]) * np.sin(along * rng.uniform(0.5, 2))]
    else:
        if form == "rings":
            labels = np.argsort(np.bincount(labels)).argsort()[labels]  # the largest outside
            core = rng.choice([0, rng.uniform(0.4, 1.5)])
            turn, radius = along * min(rng.uniform(2.5, 15), 2 * np.pi), core + labels + across
        else:
            turn = along ** rng.uniform(0.5, 1) * min(rng.uniform(3, 13), np.sqrt(4 * np.pi * longest / count))
            radius = count * (turn + 2) / (2 * np.pi) + across
            turn = turn + 2 * np.pi * labels / count
        X = np.c_[np.cos(turn), np.sin(turn)] * radius[:, None]
        if form == "rings" and dims == 3:
            X = rng.normal(size=(rows, 3))
            X *= ((radius + labels) / np.linalg.norm(X, axis=1))[:, None]
    return np.c_[X, between(0.02, 0.5, rng) * rng.normal(size=(rows, dims - X.shape[1]))], labels
