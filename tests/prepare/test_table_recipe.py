import numpy as np
import pandas as pd
import pytest

from autodv_exp.prepare.columns import Role, find_column, is_continuous
from autodv_exp.prepare.tables import TableRecipe

N = 60
RNG = np.random.default_rng(0)
SIZES = RNG.normal(50, 10, N).round(1)


@pytest.fixture
def table():
    return pd.DataFrame({"size": SIZES, "colour": ["red", "green", "blue"] * 20, "kind": ["a", "b"] * 30})


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("n", RNG.permutation(N), Role.IDENTIFIER),
        ("patientId", RNG.integers(5, 900, N), Role.IDENTIFIER),
        ("Order number", RNG.permutation(N) * 7, Role.IDENTIFIER),
        ("name", [f"sample {i}" for i in range(N)], Role.IDENTIFIER),
        ("getDeviceId", RNG.integers(0, 2, N), Role.NUMBER),
        ("lipid", SIZES, Role.NUMBER),
        ("price", RNG.permutation(N) * 7, Role.NUMBER),
        ("dose", ["<0.1", *map(str, SIZES[1:])], Role.NUMBER),
        ("seen", [f"{day % 28 + 1}/03/2024" for day in range(N)], Role.DATE),
        ("seen", pd.date_range("2024-01-01", periods=N), Role.DATE),
        ("Visit date", RNG.integers(45_000, 45_100, N), Role.DATE),
        ("remark", [f"said {i % 40} things" for i in range(N)], Role.TEXT),
        ("site", ["north"] * N, Role.CONSTANT),
        ("unused", [np.nan] * N, Role.CONSTANT),
        ("smoker", [True, False] * 30, Role.CATEGORY),
    ],
)
def test_a_column_gets_the_role_an_analyst_would_give_it(table, name, values, role):
    assert TableRecipe.fit(table.assign(**{name: values})).roles[name] == role


def test_numbers_are_standardised_categories_one_hot_and_the_label_stays_out(table):
    features = TableRecipe.fit(table, label="KIND").apply(table)
    np.testing.assert_allclose(features[:, 0], (SIZES - SIZES.mean()) / SIZES.std(), atol=1e-6)
    np.testing.assert_array_equal(features[:, 1:], pd.get_dummies(table["colour"]))


def test_empty_cells_get_the_median_or_the_shares_of_the_categories(table):
    recipe = TableRecipe.fit(table, label="kind")
    gaps = recipe.apply(pd.DataFrame({"size": [np.nan, np.median(SIZES)], "colour": [None, "n/a"]}))
    np.testing.assert_allclose(gaps[0], gaps[1])
    np.testing.assert_allclose(gaps[0, 1:], 1 / 3)


def test_numbers_never_become_categories_or_gaps_unnoticed(table):
    table = table.assign(dose=["about 3", *map(str, SIZES[1:])], doors=["2", "4", "5more"] * 20)
    warnings = [line for line in TableRecipe.fit(table).describe(table) if line.startswith("Warning")]
    assert "dose (1, such as 'about 3')" in warnings[0]
    assert "doors" in warnings[1]


def test_a_stored_recipe_takes_columns_in_any_order_and_letter_case(table):
    recipe = TableRecipe.fit(table)
    other = table.iloc[:3, ::-1].rename(columns=str.upper).assign(COLOUR=["Red ", "GREEN", "blue"], extra=1)
    np.testing.assert_array_equal(TableRecipe.from_arrays(recipe.to_arrays()).apply(other), recipe.apply(table)[:3])


def test_an_unseen_category_matches_none_and_is_reported(table):
    recipe, new = TableRecipe.fit(table, label="kind"), pd.DataFrame({"size": [1.0], "colour": ["pink"]})
    assert not recipe.apply(new)[0, 1:].any()
    assert "colour ('pink')" in recipe.describe(new)[-1]


def test_a_missing_column_is_named(table):
    with pytest.raises(ValueError, match=r"lacks columns.*: size"):
        TableRecipe.fit(table).apply(table.drop(columns="size"))


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"ignore": ["size", "colour", "kind"]}, "no column is left"),
        ({"label": "size", "ignore": ["size"]}, "two roles"),
        ({"numbers": ["colour"]}, "holds no numbers"),
        ({"label": "color"}, "Did you mean 'colour'.*size, colour, kind"),
    ],
)
def test_impossible_choices_are_refused(table, choices, message):
    with pytest.raises(ValueError, match=message):
        TableRecipe.fit(table, **choices)


def test_a_name_that_fits_two_columns_is_not_guessed():
    assert find_column("type", ["Type", "type"]) == "type"
    with pytest.raises(ValueError, match="exact name"):
        find_column("TYPE", ["Type", "type"])


@pytest.mark.parametrize(
    ("name", "values", "quantity"),
    [
        ("age", range(18, 91), True),
        ("age", range(91), True),
        ("intent", range(77), False),
        ("cell type", range(100, 400, 3), False),
        ("dose", np.arange(12) / 2, True),
    ],
)
def test_whole_numbers_are_classes_if_they_number_them(name, values, quantity):
    assert is_continuous(pd.Series(np.repeat(values, 4), name=name)) == quantity
