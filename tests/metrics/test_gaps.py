import numpy as np
import pytest

from autodv_exp.metrics.gaps import false_gap, true_gap

LINE = np.c_[np.linspace(0, 1, 1000), np.zeros(1000)]
ALL = np.ones(1000, bool)


def cut_at(place):
    return LINE + [1, 0] * (LINE[:, :1] > place)


def test_a_gap_is_a_share_of_the_width():
    assert false_gap(LINE, ALL) < 0.01
    assert false_gap(cut_at(0.5), ALL) == pytest.approx(0.5, abs=0.01)


def test_a_tip_that_breaks_off_is_no_gap():
    assert false_gap(cut_at(0.97), ALL) < 0.01


def test_a_few_strays_do_not_close_a_gap():
    Z = np.vstack([cut_at(0.5), [[0.7, 0], [0.9, 0], [1.1, 0], [1.3, 0]]])
    assert false_gap(Z, np.ones(len(Z), bool)) > 0.19  # the strays lie 0.1 of the width apart


def test_an_islands_gap_runs_to_its_near_side():
    island = LINE[:, 0] > 0.9
    assert true_gap(cut_at(0.9), ~island, island) == pytest.approx(0.5, abs=0.02)
    assert true_gap(LINE, ~island, island) < 0.02
