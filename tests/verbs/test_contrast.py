import numpy as np
import pandas as pd
import pytest
from scipy import stats

import autodv_exp
from autodv_exp.explain import limma
from autodv_exp.explain.significance import exact_test, rank_test, wilson_interval


def test_the_tests_and_intervals_are_scipys():
    rng = np.random.default_rng(0)
    values, inside = rng.integers(5, size=(60, 1)).astype(float), np.arange(60) < 25
    values[:3] = np.nan
    expected = stats.mannwhitneyu(values[3:25, 0], values[25:, 0], use_continuity=False).pvalue
    assert rank_test(values, inside)[0] == pytest.approx(expected)
    assert exact_test(8, 20, 3, 40) == pytest.approx(2 * stats.fisher_exact([[8, 12], [3, 37]], "greater").pvalue)
    assert wilson_interval(np.array(0.4), np.array(20)) == pytest.approx(
        stats.binomtest(8, 20).proportion_ci(method="wilson")
    )

    a, b = rng.normal(size=(2, 5, 3))
    for samples, test in ((np.arange(10), stats.ttest_ind), (np.arange(10) % 5, stats.ttest_rel)):
        model = limma.fit(np.r_[a, b], limma.Design(np.arange(10) // 5, samples))
        np.testing.assert_allclose(model.test(1)[1], test(a, b).pvalue)


def test_a_contrast_of_rows_finds_what_was_planted(segments, customers, reloaded, tmp_path):
    found, table = reloaded(segments).contrast("period"), customers()
    shares = found.shares.set_index(["cluster", "group"])
    assert shares["share"][1, "2025"] == pytest.approx((table.query("period == '2025'")["segment"] == "b").mean())
    assert shares["low"][1, "2025"] > shares["high"][1, "2024"]
    assert shares["q"].idxmin()[0] == 1
    (difference,) = found.differences.itertuples()
    assert (difference.cluster, difference.group, difference.feature) == (0, "2025", "spend")
    assert difference.inside == pytest.approx(table.query("period == '2025' and segment == 'a'")["spend"].mean())
    assert "*" in {text.get_text() for text in found.plot(tmp_path / "shares.png").axes[0].texts}


def test_a_flag_that_differs_is_one_finding(customers):
    table = customers((60, 60)).eval("paid = period == '2025'")
    found = autodv_exp.explore(table, "segment", show=["period", "paid"]).contrast("period").differences
    assert found.query("cluster == 0 and feature.str.contains('paid')")["feature"].tolist() == ["paid"]


def test_dates_become_months_and_rows_without_one_are_left_out(segments):
    days = pd.Series(pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(400) % 90, "D")).mask(np.arange(400) < 5)
    found = segments.contrast(days)
    assert list(found.shares["group"][:3]) == ["2025-01", "2025-02", "2025-03"]
    assert found.shares["rows"].sum() == 395
    assert len(found.plot().axes) == 4


def test_the_donor_is_the_unit_for_cells(cell_types, reloaded):
    found = reloaded(cell_types).contrast("condition")
    assert found.differences[["cluster", "group", "feature"]].to_numpy().tolist() == [[0, "treated", "g99"]]
    assert found.differences["log2_fold_change"][0] == pytest.approx(2, abs=0.4)
    assert (found.shares["q"] > 0.05).all()
    assert found.samples.groupby(["cluster", "group"], observed=True)["share"].mean().tolist() == pytest.approx(
        found.shares["share"].tolist()
    )


def test_shuffled_donors_give_false_findings_at_the_stated_rate_where_cells_as_units_give_more(cell_types):
    frame = cell_types._rows.data.frame
    rates = {"donor": [], "cell": []}
    for chosen in (["d0", "d1", "d2"], ["d0", "d1", "d3"], ["d0", "d3", "d4"], ["d0", "d2", "d5"]):
        for unit, own in rates.items():
            own.append((cell_types.contrast(frame["donor"].isin(chosen), sample=unit).tests["p"] < 0.05).mean())
    assert 0 < np.mean(rates["donor"]) <= 0.05 < np.mean(rates["cell"])


def test_cells_without_replicates_get_no_p_values(cell_types, cells):
    unsampled = cells(np.repeat([0, 1], 60))
    del unsampled.obs["donor"]
    for atlas, column in ((cell_types, "donor"), (autodv_exp.explore(unsampled), "condition")):
        with pytest.warns(UserWarning, match="No p-values"):
            found = atlas.contrast(column)
        assert found.shares["p"].isna().all() and found.tests["q"].isna().all()
        assert "g99" in set(found.differences["feature"])


def test_a_profile_has_the_medians_and_shares_that_pandas_gives(segments, cell_types, customers, reloaded):
    profile, by_segment = reloaded(segments).profile(), customers().groupby("segment")
    for column in ("m0", "spend"):
        assert list(profile[column]) == pytest.approx(list(by_segment[column].median()))
    assert list(profile["period = 2025"]) == pytest.approx(
        list(by_segment["period"].agg(lambda p: (p == "2025").mean()))
    )
    assert f"{profile['spend'][0]:.0f}" in {t.get_text() for t in segments.plot_profile().axes[0].texts}

    gappy = autodv_exp.explore(customers((30, 30)).eval("spend = spend.where(m9 > -1)"))
    assert "spend is empty" in gappy.profile() and list(gappy.profile("spend"))[4:] == ["spend"]

    genes = cell_types.profile(["g0", "g25"])
    assert list(genes[["g0", "g25"]].idxmax()) == [0, 2]
    assert len(cell_types.plot_profile().axes[0].collections[0].get_offsets()) == 3 * 9


def test_three_samples_do_not_borrow_the_certainty_of_thousands():
    own = limma.fit(np.random.default_rng(0).normal(size=(3, 3000)), limma.Design(np.array([0, 0, 1]), np.arange(3)))
    assert own.df < limma.moderated(own).df <= 11
