"""A cluster's kind is what its map shows."""

import numpy as np
import pytest

from autodv_exp.cluster.kinds import kinds
from autodv_exp.cluster.tree import Tree


def discs(rows):
    """Four discs in a row: the first three touch, and the last lies a radius away."""
    rng, clusters = np.random.default_rng(0), np.arange(rows) % 4
    points = np.sqrt(rng.random(rows)) * np.exp(2j * np.pi * rng.random(rows)) + np.array([0, 1.9, 3.8, 6.8])[clusters]
    return clusters, np.c_[points.real, points.imag]


@pytest.mark.parametrize("rows", [400, 20_000])
def test_clusters_that_are_drawn_apart_are_islands_and_those_that_meet_are_not(rows):
    assert list(kinds(None, *discs(rows))) == ["touching"] * 3 + ["island"]


def test_a_few_strays_inside_another_cluster_leave_both_islands():
    clusters, points = discs(2000)
    points[[3, 7, 11]] = points[[0, 1, 2]]
    assert kinds(None, clusters, points)[3] == "island"


@pytest.mark.parametrize(
    ("continuum", "expected"),
    [([1, 1, 0, 1], ["stretch", "stretch", "touching", "island"]), ([0, 1, 0, 0], ["touching"] * 3 + ["island"])],
)
def test_a_stretch_meets_another_stretch(continuum, expected):
    clusters, points = discs(2000)
    tree = Tree(clusters, np.array([[0, 1], [1, 2], [2, 3]]), np.zeros(3), np.array(continuum), np.full(3, 4))
    assert list(kinds(tree, clusters, points)) == expected
