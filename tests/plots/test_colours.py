from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgba_array

from autodv_exp.plots.colours import GREY, PALETTE, SCALE, Classes, as_classes, as_scale, label_colouring

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
DEFICIENCIES = {
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("deficiency", DEFICIENCIES)
def test_the_first_ten_colours_differ_for_colour_blind_readers(deficiency):
    linear = to_rgba_array([*PALETTE[:10], GREY])[:, :3] ** 2.2
    seen = (linear @ np.transpose(DEFICIENCIES[deficiency])).clip(0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 0.1


def test_classes_come_in_natural_order_and_missing_ones_last_in_grey():
    classes = as_classes(pd.Series(["type10", None, 3.0, "type2", "3", -1, ["a list"]]))
    assert [classes.names[code] for code in classes.codes] == ["type10", "", "3", "type2", "3", "-1", "['a list']"]
    assert classes.names == ["-1", "3", "['a list']", "type2", "type10", ""]
    assert classes.colours == [*PALETTE[:5], GREY]


def test_an_ordered_categorical_is_coloured_along_the_scale():
    classes = as_classes(pd.Series(pd.Categorical(["high", "low"], ["low", "mid", "high"], ordered=True)))
    assert (classes.names, classes.colours) == (["low", "high"], [SCALE[0], SCALE[-1]])


@pytest.mark.parametrize(
    "cells", [["1", "2", "X"], ["May", "June"], [True, False], [None, None], pd.Categorical([1, 2])]
)
def test_other_columns_are_no_quantity(cells):
    assert as_scale(pd.Series(cells)) is None


def test_a_label_of_class_numbers_is_classes_and_one_of_measurements_is_not():
    assert isinstance(label_colouring(np.arange(200) % 3), Classes)
    assert not isinstance(label_colouring(np.linspace(0, 1, 200)), Classes)
