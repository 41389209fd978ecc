"""The table step, on generated tables whose groups are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist

from autodv_exp.cli.main import main
from autodv_exp.prepare.pipeline import Pipeline

N = 600
GROUPS = np.arange(N) % 3


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def table(rng):
    """Three clear groups in four columns, whose values lie near 20."""
    centres = np.array([[17, 17, 23, 20], [23, 20, 17, 17], [20, 23, 20, 23]])
    return pd.DataFrame(centres[GROUPS] + 0.8 * rng.normal(size=(N, 4)), columns=list("abcd"))


def alike(X, labels):
    """The share of each row's ten nearest that have its label, as a mean over the rows."""
    labels = np.asarray(labels)
    return (labels[cdist(X, X).argsort(axis=1)[:, 1:11]] == labels[:, None]).mean(axis=1)


def note(result, start):
    return next((line for line in result.notes if line.startswith(start)), "")


def assert_same_shape(X, Y, tolerance=1e-4):
    ratios = pdist(X) / pdist(Y)
    np.testing.assert_allclose(ratios, np.median(ratios), rtol=tolerance)


def test_unrelated_columns_are_set_aside_and_named(prepared, table, rng):
    sex, region = rng.choice(["f", "m"], N), rng.choice(["north", "east", "south", "west"], N)
    noise = {f"noise_{letter}": rng.lognormal(size=N) for letter in "pqrstuvw"}
    result = prepared(table.assign(sex=sex, region=region, rare=rng.random(N) < 0.03, **noise))
    assert alike(result.X, GROUPS).mean() > 0.99
    assert alike(result.X, sex).mean() < 0.55
    assert all(name in note(result, "Set aside") for name in ("sex", "region", "rare", "noise_p"))
    assert "(4): " in note(result, "Columns that carry")


def test_a_category_and_a_flag_that_tell_of_the_groups_count(prepared, table):
    result = prepared(table.assign(plan=np.array(["x", "y", "z"])[GROUPS], first=GROUPS == 0))
    assert "(6): " in note(result, "Columns that carry")


def test_a_flag_that_only_leans_towards_a_group_does_not_cut_it_in_two(prepared, table, rng):
    leaning = rng.random(N) < np.array([0.35, 0.5, 0.65])[GROUPS]
    assert alike(prepared(table.assign(leaning=leaning)).X, leaning).mean() < 0.7


@pytest.mark.parametrize("spelling", [("no", "yes"), (False, True), ("stayed", "left"), (1, 2)])
def test_a_flag_counts_the_same_however_it_is_spelled(prepared, table, rng, spelling):
    flag = (rng.random(N) < np.array([0.05, 0.1, 0.7])[GROUPS]).astype(int)
    digits, words = (prepared(table.assign(flag=values)) for values in (flag, np.array(spelling)[flag]))
    assert digits.X.shape[1] == 5
    assert_same_shape(digits.X, words.X)


def test_groups_in_skewed_columns_come_back(prepared, table):
    result = prepared(np.exp(table / 2))
    assert alike(result.X, GROUPS).mean() > 0.99
    assert np.corrcoef(pdist(result.X), pdist(table))[0, 1] > 0.97
    assert "a, b, c, d" in note(result, "Skewed")


def test_a_small_far_group_is_not_taken_for_a_long_tail(prepared, rng):
    assert not note(prepared(pd.DataFrame(rng.normal(size=(N, 4)) + 9 * (np.arange(N) < 30)[:, None])), "Skewed")


def test_a_column_that_alone_has_two_modes_carries_the_map(prepared, rng):
    table = pd.DataFrame(rng.normal(size=(N, 12))).assign(dose=rng.normal(7 * (GROUPS == 0)))
    result = prepared(table)
    assert note(result, "Columns that carry").endswith("(1): dose 1.00")
    assert alike(result.X, GROUPS == 0).mean() > 0.99


@pytest.mark.parametrize("shape", ["rings", "spiral", "grid"])
def test_shapes_keep_their_geometry(prepared, rng, shape):
    turn = rng.uniform(0, 2 * np.pi, N)
    points = {
        "rings": (1 + GROUPS) * np.array([np.cos(turn), np.sin(turn)]),
        "spiral": turn * np.array([np.cos(3 * turn), np.sin(3 * turn)]),
        "grid": np.array([rng.integers(5, size=N), rng.integers(3, size=N), GROUPS]),
    }[shape].T
    points = points + 0.08 * rng.normal(size=points.shape)
    table = pd.DataFrame(points, columns=["x", "y", "z"][: points.shape[1]]).assign(side=rng.choice(["l", "r"], N))
    assert_same_shape(prepared(table).X, points, 1e-3)


def test_rings_count_beside_columns_of_noise(prepared, rng):
    turn = rng.uniform(0, 2 * np.pi, N)
    rings = {"x": (1 + GROUPS) * np.cos(turn), "y": (1 + GROUPS) * np.sin(turn)}
    assert alike(prepared(pd.DataFrame(rng.normal(size=(N, 6))).assign(**rings)).X, GROUPS).mean() > 0.98


@pytest.mark.parametrize(("stem", "width"), [("PC_", 4), ("V", 12), ("", 96)])
def test_components_and_embeddings_keep_their_scale(prepared, rng, stem, width):
    X = rng.normal(size=(N, width)) / np.arange(1, width + 1)
    X = X if stem else X @ rng.normal(size=(width, width))
    result = prepared(pd.DataFrame(X).add_prefix(stem))
    assert_same_shape(result.X, X)
    assert f"({width}): " in note(result, "Coordinates")


def test_numbered_measurements_in_other_units_are_no_coordinates(prepared, table):
    numbered = table.assign(e=table.a + table.b).set_axis([f"x{number}" for number in range(5)], axis=1)
    assert_same_shape(prepared(numbered * [1000, 100, 10, 1, 0.1]).X, prepared(numbered).X)


@pytest.mark.parametrize("values", [2, 5])
def test_coin_tosses_and_random_answers_are_known_to_be_groupless(prepared, rng, values):
    answers = pd.DataFrame(rng.integers(values, size=(N, 8)))
    result = prepared(answers)
    assert result.groupless
    assert len(set(result.pipeline.steps[-1].weights)) == 1
    assert not prepared(answers.assign(again=answers[0])).groupless
    assert not prepared(answers, weights={"0": 2}).groupless


def test_independent_amounts_that_are_often_zero_are_known_to_be_groupless(prepared, rng):
    assert prepared(pd.DataFrame(rng.lognormal(3, size=(N, 4)) * (rng.random((N, 4)) < 0.5))).groupless


def test_independent_columns_give_one_round_cloud(prepared, rng):
    result = prepared(pd.DataFrame(rng.lognormal(size=(N, 5))).assign(coin=rng.random(N) < 0.5))
    np.testing.assert_allclose(result.X.std(axis=0), np.ones(5), atol=0.05)
    assert np.abs(pd.DataFrame(result.X).skew()).max() < 0.6
    assert note(result, "No column was found to depend")


def test_filled_cells_bring_no_rows_together(prepared, table, rng):
    empty = rng.random(N) < 0.3
    X = prepared(table.assign(a=table.a.mask(empty), b=table.b.mask(empty))).X
    assert alike(X, empty)[empty].mean() < 0.45
    assert alike(X, GROUPS).mean() > 0.95


def test_filled_rows_are_no_near_copies_of_others(prepared, rng):
    table = pd.DataFrame(rng.normal(size=(N, 8)))
    filled, whole = (np.sort(cdist(X, X))[:, 1] for X in (prepared(table.mask(rng.random((N, 8)) < 0.3)).X, table))
    assert np.median(filled) > 0.85 * np.median(whole)


def test_rows_that_are_mostly_empty_borrow_no_answers(prepared, table):
    table.loc[:9, ["a", "b", "c"]] = np.nan
    assert not prepared(table).X[:10, :3].any()


@pytest.mark.parametrize("same_people", [False, True])
def test_nine_for_no_answer_is_empty_and_gets_a_warning(prepared, rng, same_people):
    answers = pd.DataFrame(np.clip(np.rint(3 + rng.normal(size=(N, 1)) + rng.normal(size=(N, 10))), 1, 5))
    skipped = rng.random(answers.shape) < (0.3 * (np.arange(N) < 60)[:, None] if same_people else 0.03)
    coded = prepared(answers.mask(skipped, 9))
    np.testing.assert_allclose(coded.X, prepared(answers.mask(skipped)).X)
    assert note(coded, "Warning").endswith("--missing 9")


def test_zeros_in_unrelated_rows_are_empty_also_in_new_rows(prepared, table, rng):
    zeros = rng.random(table.shape) < 0.05
    result = prepared(table.mask(zeros, 0))
    np.testing.assert_allclose(result.X, prepared(table.mask(zeros)).X)
    assert f"a (0 in {zeros[:, 0].sum()} rows)" in note(result, "Warning")
    np.testing.assert_allclose(prepared(table.mask(zeros, 0)[:50], like=result.pipeline).X, result.X[:50])


def test_real_zeros_stay_and_so_do_those_of_a_column_named_as_numbers(prepared, table, rng):
    real = prepared(table.assign(a=table.a.mask((GROUPS == 0) & (np.arange(N) < 150), 0)))
    named = prepared(table.assign(a=table.a.mask(rng.random(N) < 0.05, 0)), numbers=["A"])
    for result in (real, named):
        assert not note(result, "Warning") + note(result, "Empty")


def test_a_category_of_very_many_values_makes_few_features(prepared, table, rng):
    large = pd.concat([table] * 20, ignore_index=True)
    large["shop"] = np.char.add("shop ", rng.integers(3500, size=len(large)).astype(str))
    result = prepared(large, categories=["shop"])
    assert result.X.shape == (len(large), 4)
    assert not note(result, "Warning")
    assert prepared(large, categories=["shop"], weights={"shop": 1}).X.shape[1] == 4 + 64


def test_the_order_of_rows_and_columns_changes_nothing(prepared, table, rng):
    large = pd.concat([table] * 6, ignore_index=True) + rng.normal(size=(6 * N, 4))
    large = large.assign(plan=np.tile(["x", "y", "z"], 2 * N)).mask(rng.random((6 * N, 5)) < 0.05)
    order = rng.permutation(len(large))
    np.testing.assert_array_equal(prepared(large.iloc[order, ::-1]).X, prepared(large).X[order])


def test_the_stored_step_fills_and_scales_new_rows_as_its_own(prepared, table, rng):
    table = np.exp(table / 2).assign(plan=np.array(["x", "y", "z"])[GROUPS]).mask(rng.random((N, 5)) < 0.1)
    fitted = prepared(table)
    stored = Pipeline.from_arrays(fitted.pipeline.to_arrays())
    np.testing.assert_array_equal(prepared(table[:40], like=stored).X, fitted.X[:40])
    assert np.isfinite(prepared(table[:40].assign(a=-1e30), like=stored).X).all()


def test_the_user_overrules_the_weights(prepared, table, rng):
    table["sex"] = rng.choice(["f", "m"], N)
    asked = prepared(table, weights={"SEX": 2, "a": 0})
    assert alike(asked.X, table.sex).mean() == 1
    assert "(4): sex 2.00" in note(asked, "Columns that carry")
    assert note(asked, "Set aside").endswith("as asked (1): a")
    np.testing.assert_allclose(prepared(table, weights="equal").X.std(axis=0), np.ones(5), atol=0.02)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": {"e": 1}}, "no column 'e'"),
        ({"weights": {"a": -1}}, "from 0 to"),
        ({"weights": {"a": np.nan}}, "from 0 to"),
        ({"weights": ["a"]}, "a number for each"),
        ({"weights": dict.fromkeys("abcd", 0)}, "no column is left"),
        ({"weights": "equal", "kind": "array"}, "columns of a table"),
    ],
)
def test_impossible_weights_are_refused(prepared, table, options, message):
    with pytest.raises(ValueError, match=message):
        prepared(table, **options)


def test_the_command_takes_weights(table, tmp_path, capsys):
    table[:80].to_csv(file := tmp_path / "t.csv", index=False)
    assert main(["embed", str(file), "--no-clusters", "-o", str(tmp_path / "m.csv"), "--weights", "a=3", "b=0"]) == 0
    assert "(3): a 3.00" in capsys.readouterr().out
