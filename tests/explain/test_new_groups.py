import numpy as np
import pytest

from autodv_exp.explain.new_groups import new_groups

CENTRES = 10 * np.eye(30)[:5]


def rows_of(sizes, seed):
    kinds = np.repeat(np.arange(len(sizes)), sizes)
    return (CENTRES[kinds] + np.random.default_rng(seed).normal(size=(len(kinds), 30))).astype(np.float32), kinds


def kinds_found(fitted_sizes, new_sizes, shift=0.0, may_be_shifted=False, novel=(), nearer=0.0):
    (fitted, _), (new, kinds) = rows_of(fitted_sizes, 0), rows_of(new_sizes, 1)
    new[:, -1] += shift
    new[kinds == 3] += nearer * (CENTRES[0] - CENTRES[3])
    groups = new_groups(fitted, new, np.isin(kinds, novel), len(fitted) / (len(fitted) + len(new)), may_be_shifted)
    return [set(kinds[groups == group]) for group in range(groups.max() + 1)]


@pytest.mark.parametrize("may_be_shifted", [False, True])
@pytest.mark.parametrize("new_sizes", [(60, 60, 60, 30), (60, 0, 0, 30), (0, 0, 0, 30)])
def test_an_unseen_kind_is_found_whichever_known_ones_come_with_it(new_sizes, may_be_shifted):
    assert kinds_found((100, 100, 100), new_sizes, may_be_shifted=may_be_shifted) == [{3}]


def test_a_few_stray_rows_of_it_on_the_map_do_not_hide_it():
    assert kinds_found((100, 100, 100, 2), (60, 60, 60, 60)) == [{3}]


@pytest.mark.parametrize("may_be_shifted", [False, True])
def test_a_kind_that_has_grown_is_not_new(may_be_shifted):
    assert kinds_found((150, 150, 15), (60, 60, 200), may_be_shifted=may_be_shifted) == []


def test_in_another_batch_only_the_unseen_kind_is_new():
    assert kinds_found((100, 100, 100), (60, 60, 60, 30), shift=5, may_be_shifted=True) == [{3}]
    assert len(kinds_found((100, 100, 100), (60, 60, 60, 30), shift=5)) == 4


@pytest.mark.parametrize(("novel", "found"), [((), []), ((3,), [{3}]), ((1, 2, 3), [])])
def test_a_kind_that_could_be_a_known_one_of_another_batch_is_new_if_its_rows_alone_are_novel(novel, found):
    assert kinds_found((100, 100, 100), (0, 60, 60, 40), 4, may_be_shifted=True, novel=novel, nearer=0.7) == found
