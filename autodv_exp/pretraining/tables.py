"""Synthetic tables of latent classes, as the table step turns them into features."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from autodv_exp.pretraining.forms import as_explored
from autodv_exp.pretraining.observation import between

FORMS = ("number", "scale", "flag", "category")


def table(rows: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Features and classes. Few-valued columns put rows on a lattice, whose steps are no borders between classes."""
    count, columns = int(min(between(2, 9, rng), max(2, rows / 25))), int(between(4, 36, rng))
    labels = rng.choice(count, rows, p=rng.dirichlet(np.full(count, between(2, 30, rng))))
    chances = np.eye(len(FORMS))[rng.integers(len(FORMS))] if rng.random() < 0.6 else rng.dirichlet(np.ones(len(FORMS)))
    apart, shared = between(3, 9, rng) / np.sqrt(2 * columns), rng.choice([0, 0.4, 0.8])
    factors, frame = rng.normal(size=(rows, 2)), {}
    for column in range(columns):
        form = rng.choice(FORMS, p=chances)
        levels = int(rng.integers(3, 6)) if form == "category" else 1
        values = apart * rng.normal(size=(count, levels))[labels] * (1 if form in FORMS[:2] else 1.5)
        values += rng.normal(size=(rows, levels)) + shared * factors @ rng.normal(size=(2, levels))
        frame[f"x{column}"] = _written(values, form, rng)
    return as_explored(pd.DataFrame(frame)).astype(float), labels


def _written(values: np.ndarray, form: str, rng: Generator) -> np.ndarray:
    if form == "category":
        return np.array(list("abcde"))[values.argmax(axis=1)]
    values = (values[:, 0] - values.mean()) / values.std()
    if form == "flag":
        return (values > rng.normal() / 2).astype(int)
    if form == "scale":
        return np.round(values * between(0.8, 2, rng) + rng.normal() / 2).clip(-2, rng.integers(1, 6))
    return np.exp(values * rng.uniform(0.2, 1)) if rng.random() < 0.3 else values
