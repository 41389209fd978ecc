"""A wide prior over synthetic data sets, for the models to learn from: classes, shapes, tables, continua and clouds."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from autodv_exp.pretraining.observation import between, mixed, observed
from autodv_exp.pretraining.shapes import shapes
from autodv_exp.pretraining.tables import table

Kind = Literal["classes", "shapes", "table", "continuum", "noise", "cloud"]
KINDS: tuple[Kind, ...] = ("classes", "shapes", "table", "continuum", "noise", "cloud")
OUTLIER = -1
MOST_CLASSES = 200


class Draw(NamedTuple):
    X: np.ndarray
    labels: np.ndarray  # a class or OUTLIER. A continuum or a cloud of noise is class 0, and islands beside it follow
    places: np.ndarray | None = None  # along a continuum whose shape a flat map can keep
    branches: np.ndarray | None = None  # of a continuum that has several


def draw(kind: Kind, rows: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Rows, with their places along a continuum where those are known, and else their labels."""
    X, labels, places, _ = sample(kind, rows, rng)
    return X, labels if places is None else places


def sample(kind: Kind, rows: int, rng: Generator) -> Draw:
    makers = {
        "classes": _classes,
        "shapes": _shapes,
        "table": _table,
        "continuum": _continuum,
        "noise": _noise,
        "cloud": _cloud,
    }
    X, labels, places, branches = makers[kind](rows, rng)
    if kind not in ("noise", "table") and places is None and rng.random() < 0.2:
        far = rng.choice(rows, int(rows * between(0.003, 0.03, rng)) + 1, replace=False)
        X[far] += between(1.5, 6, rng) * X.std(axis=0).mean() * rng.normal(size=(len(far), X.shape[1]))
        labels[far] = OUTLIER
    return Draw(X.astype(np.float32), labels, places, branches)


def _shapes(rows: int, rng: Generator) -> Draw:
    return Draw(*shapes(rows, rng))


def _table(rows: int, rng: Generator) -> Draw:
    return Draw(*table(rows, rng))


def _classes(rows: int, rng: Generator) -> Draw:
    count = max(2, int(min(between(2, 17 if rng.random() < 0.65 else MOST_CLASSES + 1, rng), rows / 10)))
    if rng.random() < 0.3:
        shares = rng.permutation(np.arange(1.0, count + 1) ** -rng.uniform(0.6, 1.8))
    else:
        shares = rng.dirichlet(np.full(count, between(0.8, 30, rng)))
    labels = rng.choice(count, rows, p=shares / shares.sum())
    if rng.random() < 0.07:
        return Draw(_tight_clusters(labels, count, rng), labels)
    latent = _clusters(labels, count, rng) if rng.random() < 0.93 else _row_of_blobs(labels, count, rng)
    if rng.random() < 0.3:  # a rare class, well apart
        rare = rng.choice(rows, int(rng.integers(5, 14)), replace=False)
        centre = latent.mean(axis=0) + between(1.2, 2.5, rng) * latent.std(axis=0) * rng.normal(size=latent.shape[1])
        latent[rare] = centre + 0.5 * latent[labels == labels[0]].std(axis=0) * rng.normal(size=latent[rare].shape)
        labels[rare] = count
    X = observed(latent, rng, counts=0.2)
    if rng.random() < 0.15:  # near-copies
        copies = rng.choice(rows, int(rows * between(0.01, 0.08, rng)) + 2, replace=False)
        X[copies] = X[copies[0]] + 0.02 * X.std() * rng.normal(size=X[copies].shape)
        labels[copies] = labels[copies[0]]
    return Draw(X, labels)


def _clusters(labels: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """Classes in families of families, each with its own shape, size and modes."""
    dims = int(between(3 if count < 17 else 12, 48, rng))
    centres = np.zeros((1, dims))
    for branches, reach in ((int(count**0.4), rng.uniform(0, 0.9)), (int(rng.integers(count // 2) + 1), rng.random())):
        centres = centres[rng.integers(len(centres), size=branches)] + reach * rng.normal(size=(branches, dims))
    centres = centres[rng.integers(len(centres), size=count)] + rng.normal(size=(count, dims))
    centres *= (
        between(2, 5.5 if rng.random() < 0.85 else 15, rng) * (1 + np.log(max(1, count / 10)) / 4) / np.sqrt(dims)
    )
    latent, decay, tails = np.empty((len(labels), dims)), rng.uniform(0, 0.9), between(4, 60, rng)
    for label, centre in enumerate(centres):
        n = int(np.sum(labels == label))
        spread = np.arange(1, dims + 1) ** -decay
        spread *= between(0.7, 1.4, rng) / np.sqrt(np.mean(spread**2))
        cloud = rng.normal(size=(n, dims)) * spread / np.sqrt(rng.chisquare(tails, (n, 1)) / tails)
        if rng.random() < 0.3:
            cloud[:, 1] += rng.uniform(0, 0.6) * cloud[:, 0].clip(-3 * spread[0], 3 * spread[0]) ** 2 / spread[0]
        if rng.random() < 0.3:
            modes = rng.normal(size=(int(rng.integers(2, 6)), dims)) * rng.uniform(0.3, 0.9)
            cloud = 0.7 * cloud + modes[rng.integers(len(modes), size=n)]
        latent[labels == label] = centre + cloud @ np.linalg.qr(rng.normal(size=(dims, dims)))[0]
    return latent


def _tight_clusters(labels: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """Up to 100,000 times tighter than their spacing. Elsewhere only a curve with no noise has edges so short."""
    dims, spread = int(between(3, 60, rng)), between(1e-5, 0.2, rng)
    shapes = np.exp(rng.uniform(0, 0.7) * rng.normal(size=(count, dims)))
    return rng.normal(size=(count, dims))[labels] + spread * shapes[labels] * rng.normal(size=(len(labels), dims))


def _row_of_blobs(labels: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """Separate round classes along a line or on a plane, which is easily taken for a continuum."""
    latent = rng.normal(size=(len(labels), int(between(2, 20, rng))))
    across = count if rng.random() < 0.6 else int(np.ceil(np.sqrt(count)))
    latent[:, :2] += between(6, 16, rng) * np.c_[labels % across, labels // across]
    return latent


def _continuum(rows: int, rng: Generator) -> Draw:
    if rng.random() < 0.25:
        return _manifold(rows, rng)
    labels = np.zeros(rows, int)
    if rng.random() < 0.5:
        shares = rng.dirichlet(np.full(int(rng.integers(1, 6)), 2.0)) * rng.uniform(0.05, 0.4)
        labels = rng.choice(len(shares) + 1, rows, p=[1 - shares.sum(), *shares])
    (latent, branches), width = _lineage(rows, rng), between(0.02, 0.15, rng)
    for island in range(1, labels.max() + 1):
        members, reach = labels == island, max(between(0.8, 2, rng), 7 * width)
        away = rng.normal(size=(8, latent.shape[1]))
        spots = latent[rng.choice(rows, 8)] + reach * away / np.linalg.norm(away, axis=1, keepdims=True)
        centre = spots[cdist(spots, latent[:200]).min(axis=1).argmax()]
        latent[members] = centre + between(0.1, 1.5, rng) * width * rng.normal(size=latent[members].shape)
    latent += width * rng.normal(size=latent.shape)
    if rng.random() < 0.3:  # variation that all states share, such as the cell cycle
        angle = rng.uniform(0, 2 * np.pi, rows)
        latent = np.c_[latent, between(0.05, 0.35, rng) * np.c_[np.cos(angle), np.sin(angle)]]
    return Draw(observed(latent, rng, counts=0.5, signal=between(0.9, 2, rng)), labels, None, branches)


def _lineage(rows: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """States on a tree of bent branches, each about 1 long, and their branches. They linger in some places."""
    dims, count = int(between(4, 24, rng)), int(rng.integers(1, min(8, 2 + rows // 90)))
    branch = rng.choice(count, rows, p=rng.dirichlet(np.full(count, between(3, 30, rng))))
    states, forks, flowing = np.empty((rows, dims)), [np.zeros(dims)], between(0.27, 0.9, rng)
    meeting = [[], *([number] for number in range(count))]  # the branches that start or end at each fork
    for number in range(count):
        n = int(np.sum(branch == number))
        stops = rng.choice([0, 1, 1, rng.random(), rng.random()], int(rng.integers(1, 3)))
        lingering = rng.choice(stops, n) + between(0.05, 0.25, rng) * rng.normal(size=n)
        time = np.where(rng.random(n) < flowing, rng.random(n), 1 - np.abs(1 - np.abs(lingering)))[:, None]
        heading, bend, fan = rng.normal(size=(3, dims)) / np.sqrt(dims)
        heading *= between(0.6, 1.5, rng) / np.linalg.norm(heading)
        fork = forks[start := int(rng.integers(len(forks)))]
        meeting[start].append(number)
        sideways = rng.choice([0, 0, 0.3]) * time * rng.normal(size=(n, 1)) * fan
        states[branch == number] = fork + time * heading + rng.uniform(0, 1.5) * time * (1 - time) * bend + sideways
        forks.append(fork + heading)
    names = np.arange(count)
    for first, second in (ends for ends in meeting if len(ends) == 2):  # a bend is no fork: one branch goes on
        names[names == names[second]] = names[first]
    return states, names[branch]


def _manifold(rows: int, rng: Generator) -> Draw:
    """A ring, curve, tree, sheet, roll or slab in one piece, bent into more dimensions."""
    (u, v, w), branches = rng.random((3, rows)), None
    shape = rng.choice(["ring", "curve", "tree", "sheet", "roll", "slab"], p=[0.25, 0.15, 0.15, 0.15, 0.2, 0.1])
    if shape == "ring":
        X = places = np.c_[np.cos(2 * np.pi * u), np.sin(2 * np.pi * u) * rng.uniform(0.6, 1)]
    elif shape == "curve":
        X = np.c_[3 * u, np.sin(u[:, None] * rng.uniform(1, 9, 4) + rng.uniform(0, 6, 4)) * rng.uniform(0, 0.6, 4)]
        places = 3 * u[:, None]
    elif shape == "tree":
        arms = rng.normal(size=(int(rng.integers(3, 7)), int(between(3, 12, rng))))
        arms /= np.linalg.norm(arms, axis=1, keepdims=True)
        branches = rng.integers(len(arms), size=rows)
        X = places = arms[branches] * u[:, None]
    elif shape == "roll":
        turn = 1.5 * np.pi * (1 + rng.uniform(0.8, 2) * u)
        X = np.c_[turn * np.cos(turn), turn * np.sin(turn), v * rng.uniform(8, 25)] / 10
        places = np.c_[turn**2 / 20, X[:, 2]]
    else:
        places = np.c_[u * rng.uniform(1, 3), v, w * (shape == "slab") * rng.uniform(0.1, 0.6)]
        X = np.c_[places, np.sin(mixed(places, 3, rng) * 3) * rng.uniform(0, 0.4)]
    X = np.c_[X, np.zeros((rows, int(between(1, 40, rng)) - 1))]
    noise = rng.choice([0, between(0.01, 0.2, rng)]) / np.sqrt(X.shape[1])
    return Draw(X + noise * rng.normal(size=X.shape), np.zeros(rows, int), places, branches)


def _noise(rows: int, rng: Generator) -> Draw:
    """One cloud of independent columns, round or stretched, at times seen through many more columns."""
    size = (rows, int(between(2, 12, rng) if rng.random() < 0.45 else between(12, 300, rng)))
    X = getattr(rng, ("normal", "normal", "normal", "uniform", "uniform", "laplace")[rng.integers(6)])(size=size)
    if rng.random() < 0.5:
        X *= np.arange(1, size[1] + 1) ** -rng.uniform(0, 1.2)
    if rng.random() < 0.4:
        X = mixed(X, int(between(8, 200, rng)), rng)
        X += between(0.05, 1.5, rng) * X.std() * rng.normal(size=X.shape)
    return Draw(X, np.zeros(rows, int))


def _cloud(rows: int, rng: Generator) -> Draw:
    """One population as people measure it: with factors that its columns share, skew, coarse scales, or as cells."""
    columns, form = int(between(2, 60, rng)), rng.choice(["skewed", "heavy", "scales", "flags", "observed"])
    if form == "observed":
        latent = rng.normal(size=(rows, columns))
        return Draw(observed(latent, rng, counts=0.5, signal=between(0.03, 1, rng)), np.zeros(rows, int))
    columns = max(columns, {"scales": 4, "flags": 6}.get(form, 2))
    strongest = {"scales": 1.5, "flags": 0.7}.get(form, 3)  # past these, answers pile up at two ends, which are groups
    factors = mixed(rng.normal(size=(rows, int(between(1, 6, rng)))), columns, rng)
    X = rng.choice([0, between(0.3, strongest, rng)]) * factors + rng.normal(size=(rows, columns))
    X /= X.std(axis=0)
    if form == "skewed":
        X = np.exp(X * between(0.3, 1.5, rng) * rng.uniform(0.5, 1, columns))
    elif form == "heavy":
        tails = between(2, 8, rng)
        X /= np.sqrt(rng.chisquare(tails, (rows, rng.choice([1, columns]))) / tails)
    elif form == "scales":
        X = np.round(X * between(0.9, 2, rng) + rng.normal(size=columns) / 2).clip(-2, rng.integers(2, 6))
    else:
        X = (rng.choice([0, 0.5]) * rng.normal(size=columns) < X).astype(float)
    return Draw(X / (X.std(axis=0) + 1e-9) if rng.random() < 0.6 else X, np.zeros(rows, int))
