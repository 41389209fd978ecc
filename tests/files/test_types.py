"""A column gets one type, and the features, the names, the picture and the page all go by it."""

import numpy as np
import pandas as pd
import pytest

from autodv_exp import explore, load
from autodv_exp.columns.names import find_column
from autodv_exp.columns.types import ColumnType, is_continuous
from autodv_exp.plots.colours import Classes
from autodv_exp.plots.points import Points

N = 60
RNG = np.random.default_rng(0)
SIZES = RNG.normal(50, 10, N).round(1)


def saved(**columns):
    return pd.DataFrame(columns | {"size": SIZES}).to_csv(index=False)


def warned(result):
    return "\n".join(note for note in result.notes if note.startswith("Warning"))


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("n", RNG.permutation(N), ColumnType.IDENTIFIER),
        ("patientId", RNG.integers(5, 900, N), ColumnType.IDENTIFIER),
        ("Order number", RNG.permutation(N) * 7, ColumnType.IDENTIFIER),
        ("name", [f"sample {i}" for i in range(N)], ColumnType.IDENTIFIER),
        ("getDeviceId", RNG.integers(0, 2, N), ColumnType.FLAG),
        ("lipid", SIZES, ColumnType.NUMBER),
        ("price", RNG.permutation(N) * 7, ColumnType.NUMBER),
        ("dose", ["<0.1", *map(str, SIZES[1:])], ColumnType.NUMBER),
        ("seen", [f"{day % 28 + 1}/03/2024" for day in range(N)], ColumnType.DATE),
        ("seen", pd.date_range("2024-01-01", periods=N), ColumnType.DATE),
        ("remark", [f"said {i % 40} things" for i in range(N)], ColumnType.TEXT),
        ("smoker", [True, False] * 30, ColumnType.FLAG),
        ("smoker", ["Yes", "no", "n/a"] * 20, ColumnType.FLAG),
        ("zip", ["05798", "10115", "99501"] * 20, ColumnType.CODE),
        ("phone", RNG.integers(2 * 10**9, 10**10, N), ColumnType.IDENTIFIER),
        ("tweet", RNG.integers(2**63, size=N), ColumnType.IDENTIFIER),
        ("CustomerNo", RNG.choice(10**6, N, replace=False), ColumnType.IDENTIFIER),
        ("member", 5000 + RNG.choice(200, N, replace=False), ColumnType.IDENTIFIER),
        ("salary", np.sort(RNG.normal(55_000, 9000, N).round()), ColumnType.NUMBER),
        ("step", np.arange(N) * 10, ColumnType.IDENTIFIER),
        ("seen", 20240701 + np.arange(N) % 28, ColumnType.DATE),
    ],
)
def test_a_column_gets_the_type_an_analyst_would_give_it(prepared, name, values, expected):
    result = prepared(saved(**{name: values}))
    assert result.types[name] == expected
    assert "may be identifiers" not in warned(result)


@pytest.mark.parametrize("values", [["north"] * N, [np.nan] * N, [7] * N])
def test_a_constant_column_is_left_out(prepared, values):
    assert "Left out, constant or empty: site" in prepared(saved(site=values)).notes


def test_a_column_that_only_its_name_shows_to_be_dates_is_left_out(prepared):
    assert "Left out, dates and times: Visit date" in prepared(saved(**{"Visit date": 45_000 + SIZES // 1})).notes


@pytest.mark.parametrize("values", [RNG.integers(10_000, 99_999, N), np.sort(RNG.choice(10**6, N, replace=False))])
def test_numbers_that_may_be_codes_get_a_warning_until_the_user_says(prepared, values):
    assert "may be identifiers or codes: zip. If so, name them with --categories or --id zip" in warned(
        prepared(saved(zip=values))
    )
    assert not warned(prepared(saved(zip=values), numbers="zip"))


def test_digits_that_were_kept_as_text_are_codes_unless_all_numbers_are_text(prepared):
    table = pd.DataFrame({"branch": ["12", "7", "30"] * 20, "size": SIZES})
    assert prepared(table.to_parquet(), "t.parquet").types["branch"] == ColumnType.CODE
    assert prepared(table.astype({"branch": int}).astype({"branch": "category"})).types["branch"] == ColumnType.CODE
    assert prepared(table.astype(str)).types["branch"] == ColumnType.NUMBER


def test_na_is_a_value_among_others_like_it_also_in_new_rows(prepared):
    regions = prepared(saved(region=["EU", "NA", "APAC"] * 20))
    assert list(regions.frame["region"][:3]) == ["EU", "NA", "APAC"]
    np.testing.assert_array_equal(prepared(f"region,size\nNA,{SIZES[1]}\n", like=regions.pipeline).X, regions.X[1:2])
    for others in (
        {"region": ["north", "NA", "south"] * 20},
        {"region": ["EU", "NA", "US"] * 20, "a": ["NA", *SIZES[1:]]},
    ):
        assert prepared(saved(**others)).frame["region"].isna().sum() == 20


@pytest.mark.parametrize(
    "form",
    [
        *("%m/%d/%y", "%d/%m/%Y", "%d-%b-%y", "%Y%m%d", "%d.%m.%Y", "%d %B %Y", "%a, %b %d, %Y", "%Y/%m/%d"),
        *("%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p", "%d.%m.%y %H:%M"),
        *("%a %b %d %H:%M:%S +0000 %Y", "%a %b %e %H:%M:%S %Y", "%d%b%Y", "%d%b%Y:%H:%M:%S", "%B %dth, %Y"),
    ],
)
def test_dates_are_read_however_they_are_written(prepared, form):
    dates = pd.Series(pd.date_range("2021-04-01", periods=N, freq="77h" if "%M" in form else "3D")).mask(SIZES < 35)
    pd.testing.assert_series_equal(prepared(saved(day=dates.dt.strftime(form))).frame["day"], dates, check_names=False)


def test_dates_in_doubt_have_the_day_first_between_points_and_new_rows_the_maps_order(prepared):
    assert prepared(saved(day=["01.02.2023", "01.03.2023"] * 30)).frame["day"][0] == pd.Timestamp("2023-02-01")
    assert (
        "The dates in column 'day' are taken with the month first"
        in prepared(saved(day=["1/5/23", "1/6/23"] * 30)).notes
    )
    day_first = prepared(saved(day=["1/5/23", "13/5/23"] * 30)).pipeline
    assert prepared("day,size\n2/6/23,5\n", like=day_first).frame["day"][0] == pd.Timestamp("2023-06-02")


def test_the_picture_and_the_page_go_by_the_types_also_after_saving(tmp_path):
    days = [f"{1 + i % 12}/{1 + i % 28}/23" for i in range(N)]
    (tmp_path / "t.csv").write_text(saved(day=days, shop=np.arange(N) % 15 * 3, cost=[f"${s}" for s in SIZES]))
    atlas = explore(tmp_path / "t.csv", label="day", categories="shop")
    atlas.save(tmp_path / "map")
    for one in (atlas, load(tmp_path / "map")):
        points = Points(one._content)
        assert points.colouring("day").dates
        assert isinstance(points.colouring("shop"), Classes)
        assert list(points.colouring("cost").numbers) == list(SIZES)
        assert points.typed("cost")[0].as_py() == f"${SIZES[0]}"
        assert list(one.table["day"]) == days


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


def test_a_hash_that_looks_like_a_vast_number_is_text(prepared):
    hashes = ["81e3104049863", *(f"{number:x}a" for number in RNG.integers(2**44, size=N - 1))]
    assert list(prepared(saved(commit=hashes)).frame["commit"]) == hashes


def test_a_map_of_an_array_takes_all_numbers_of_a_table(prepared):
    array = np.column_stack([20240701 + np.arange(N) % 28, SIZES])
    np.testing.assert_array_equal(prepared(saved(day=array[:, 0]), like=prepared(array).pipeline).X, array)


def test_an_na_that_may_be_a_value_gets_a_warning_and_a_flag_and_sodium_is_one(prepared):
    text = saved(region=["Europe", "NA", "Asia"] * 20, element=["K", "Cl", "Na", "Na"] * 15)
    assert warned(prepared(text)).endswith("If it is a value, add --categories region")
    assert prepared(text, categories="region").frame[["region", "element"]].notna().all(axis=None)


def test_a_month_with_its_year_is_a_date_and_one_beyond_all_timestamps_is_empty(prepared):
    assert prepared(saved(day=["01/2021", "11/2022"] * 30)).frame["day"][1] == pd.Timestamp("2022-11-01")
    assert prepared(saved(day=[*(f"1/5/{1960 + i}" for i in range(59)), "4/11/2262 23:59"])).frame["day"].count() == 59
