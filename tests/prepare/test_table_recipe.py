import numpy as np
import pandas as pd
import pytest

from autodv_exp.prepare.pipeline import Pipeline
from autodv_exp.prepare.tables import standardised

N = 60
RNG = np.random.default_rng(0)
SIZES = RNG.normal(50, 10, N).round(1)


@pytest.fixture
def table():
    return pd.DataFrame({"size": SIZES, "colour": ["red", "green", "blue"] * 20, "kind": ["a", "b"] * 30})


def test_the_plain_features_are_standardised_numbers_and_one_hot_categories(table):
    features = standardised(table.drop(columns="kind"))[0]
    np.testing.assert_allclose(features[:, 0], (SIZES - SIZES.mean()) / SIZES.std(), atol=1e-6)
    np.testing.assert_array_equal(features[:, 1:], pd.get_dummies(table["colour"]))


def test_in_the_plain_features_empty_cells_get_the_median_or_the_shares_of_the_categories(table):
    new = pd.DataFrame({"size": [np.nan, np.median(SIZES)], "colour": [None, "n/a"]})
    gaps = standardised(pd.concat([new, table.drop(columns="kind")]))[0]
    np.testing.assert_allclose(gaps[0], gaps[1])
    np.testing.assert_allclose(gaps[0, 1:], 1 / 3)


def test_numbers_never_become_categories_or_gaps_unnoticed(prepared, table):
    table = table.assign(dose=["about 3", *map(str, SIZES[1:])], doors=["2", "4", "5more"] * 20)
    table["age"] = ["18-29", "30 to 44", "45+"] * 20
    warnings = [line for line in prepared(table).notes if line.startswith("Warning")]
    assert "dose (1, such as 'about 3')" in warnings[0]
    assert "doors" in warnings[1] and "age" not in warnings[1]


def test_a_stored_recipe_takes_columns_in_any_order_and_letter_case(prepared, table):
    fitted = prepared(table)
    other = table.iloc[:3, ::-1].rename(columns=str.upper).assign(COLOUR=["Red ", "GREEN", "blue"], extra=1)
    np.testing.assert_array_equal(
        prepared(other, like=Pipeline.from_arrays(fitted.pipeline.to_arrays())).X, fitted.X[:3]
    )


def test_an_unseen_category_matches_none_and_is_reported(prepared, table):
    recipe, new = prepared(table, label="kind", weights="equal"), pd.DataFrame({"size": [1.0], "colour": ["pink"]})
    placed = prepared(new, like=recipe.pipeline)
    np.testing.assert_array_equal(placed.X[0, 1:], recipe.X[:, 1:].min(axis=0))
    assert "colour ('pink')" in placed.notes[-1]


def test_a_missing_column_is_named(prepared, table):
    with pytest.raises(ValueError, match=r"lacks columns.*: size"):
        prepared(table.drop(columns="size"), like=prepared(table).pipeline)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"ignore": ["size", "colour", "kind"]}, "no column is left"),
        ({"label": "size", "ignore": ["size"]}, "is ignored, and named by another option too.*--show"),
        ({"numbers": ["size"], "categories": ["size"]}, "two types"),
        ({"numbers": ["colour"]}, "holds no numbers"),
        ({"label": "color"}, "Did you mean 'colour'.*size, colour, kind"),
    ],
)
def test_impossible_choices_are_refused(prepared, table, choices, message):
    with pytest.raises(ValueError, match=message):
        prepared(table, **choices)
