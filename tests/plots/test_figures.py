"""The page, Python and pandas give the same figures for the same rows."""

from dataclasses import replace

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from autodv_exp import explore, load
from autodv_exp.explain.markers import contrast
from autodv_exp.explain.phrases import find_phrases
from autodv_exp.explain.variables import Variables, of_columns
from autodv_exp.plots import genes, static
from autodv_exp.plots.content import Genes, MapContent

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

SIDE = np.arange(240) % 3


@pytest.fixture(scope="module")
def customers():
    """Three sides that differ in columns of every type."""
    rng, first = np.random.default_rng(0), SIDE == 0
    table = {
        "side": np.array(["north", "south", "west"])[SIDE],
        "fee": np.where(first, 905.05, 700) + rng.normal(0, 60, 240).round(2),
        "cost": np.exp(rng.normal(9 + SIDE, 0.7)).round(2),
        "bonus": np.where(rng.random(240) < np.where(first, 0.6, 0.1), np.nan, rng.normal(50 + 9 * first, 3)),
        "member": np.where(rng.random(240) < np.where(first, 0.9, 0.2), "yes", "no"),
        "reason": np.where(rng.random(240) < 0.5 * first + 0.05, rng.choice(["Moved", "moved", "Price"], 240), None),
    }
    return pd.DataFrame(table)


def assert_same(lines, markers):
    """Holds each line of the page to Python's marker, to the last digit that it shows."""
    for name, (here, said, there, _, effect) in lines.items():
        marker = markers.set_index("feature").loc[name]
        expected = marker[["median_inside", "median_outside"] if "median" in said else ["inside", "outside"]]
        assert ("median" in said) == (abs(marker.median_inside - marker.median_outside) > 0)
        for shown, value in zip((here, there), expected, strict=True):
            number = float(shown.replace(",", "").removesuffix("%"))
            assert number == (
                pytest.approx(100 * value, abs=0.051) if "%" in shown else pytest.approx(value, abs=0.0052)
            )
        assert float(effect[2:].replace("∞", "inf")) == pytest.approx(abs(marker.effect), abs=0.0055)
        assert f"in {marker.filled} of" in said or "filled" not in said


def test_columns_have_the_figures_of_python_and_pandas_against_the_rest_and_against_each_other(
    show, customers, prepared
):
    data = prepared(customers).data
    variables = of_columns(data, list(customers))
    page = show(MapContent(np.c_[SIDE, SIDE] + 0.0, data.frame, verbatim=data.verbatim, types=data.types))
    page.find("north")
    lines = page.figures()
    assert {"fee", "cost", "bonus", "bonus is empty", "member", "side = north"} < set(lines)
    assert any(name.lower() == "reason = moved" for name in lines)
    assert_same(lines, contrast(variables, SIDE == 0, SIDE != 0, 99))
    north = customers[SIDE == 0]
    assert lines["fee"][0] == f"{north.fee.mean():.2f}"
    assert lines["cost"][:2] == [f"{north.cost.median():,.2f}", "median"]
    assert lines["bonus"][1] == f"filled in {north.bonus.count()} of 80"

    page.get_by_role("button", name="Compare").click()
    page.find("west")
    higher, lower = page.figures("#higher-A"), page.figures("#higher-B")
    assert {"fee", "member"} < set(higher) and {"cost", "not member", "reason is empty"} < set(lower)
    assert_same(higher, contrast(variables, SIDE == 0, SIDE == 2, 99))
    turned = {name: [b, of_b, a, of_a, effect] for name, (a, of_a, b, of_b, effect) in lower.items()}
    assert_same(turned, contrast(variables, SIDE == 2, SIDE == 0, 99))


def test_rows_in_both_selections_count_in_both(show, content):
    page = show(content)
    page.pick("left")
    page.get_by_role("button", name="Compare").click()
    page.find("Ticket")
    expect(page.locator("#selection")).to_contain_text("30 rows in both A and B")
    assert page.figures("#higher-A")["refunds"][::2][:2] == ["100%", "33.3%"]


def test_words_have_the_figures_of_python_also_beyond_the_sample_that_chooses_them(show):
    rng, side = np.random.default_rng(0), np.arange(4000) % 2
    own = ["Refund!", "refunds", "the refund's date", "http://a.b/refund", "<b>caf&eacute;</b>&amp;amp;", "<i refund>"]
    texts = pd.Series([f"{rng.choice(own if rng.random() < (0.7, 0.1)[s] else ['other'])} #{s}" for s in side])
    page = show(MapContent(rng.random((4000, 2)), texts.to_frame("body"), text="body"))
    page.find("#0")
    phrases, held = find_phrases(texts)
    variables = Variables("columns", phrases, held, np.ones(len(phrases), bool), np.arange(4000), np.ones(4000))
    lines = page.figures()
    assert set(lines) == {"refund", "refunds", "café", "date", "the"}
    assert_same({name: lines[name] for name in set(lines) - {"the"}}, contrast(variables, side == 0, side == 1, 99))


@pytest.fixture(scope="module")
def cells():
    """Three types with ten markers each, and a gene that few cells hold."""
    rng, means = np.random.default_rng(0), np.full((3, 120), 1.0)
    for kind in range(3):
        means[kind, 10 * kind : 10 * kind + 10] = 9
    counts = rng.poisson(means[SIDE]).astype(np.float32)
    counts[:, -1] = 40 * (np.arange(240) % 40 == 0)
    obs = pd.DataFrame({"type": np.array(["alpha", "beta", "delta"])[SIDE], "donor": np.repeat(["d1", "d2"], 120)})
    var = pd.DataFrame(index=[*(f"G{number}" for number in range(119)), "GHRL"])
    return anndata.AnnData(sparse.csr_matrix(counts), obs.rename(index=str), var)


def test_fitted_cells_keep_their_genes_and_columns_after_load_and_place(show, cells, tmp_path):
    explore(cells[:180].copy(), "type").save(tmp_path / "map")
    content = load(tmp_path / "map").place(cells[180:].copy())._content
    names = list(cells.var_names)
    levels = sparse.vstack([part.genes.read(names) for part in (content.fitted, content)])
    variables = Variables("genes", names, levels, np.zeros(120, bool), np.arange(240), np.ones(240))
    page = show(content)
    expect(page.locator("#held")).to_have_text("This page holds all 120 genes.")
    expect(page.locator("#clusters .entry").first).to_contain_text("In the fitted rows: G")
    page.get_by_role("button", name="alpha").first.click()
    lines = {name: line for name, line in page.figures().items() if name in names}
    assert len(lines) == 8 and not any(line[1] for line in lines.values())
    assert_same(lines, contrast(variables, SIDE == 0, SIDE != 0, 99))
    page.get_by_label("Colour by gene").fill("GHRL")
    expect(page.locator("#legend")).to_contain_text("Grey: 234 with none of it")
    page.colour_by("donor")
    expect(page.locator("#legend small")).to_have_text(["120", "120"])


def test_a_gene_that_the_fitted_rows_lack_says_whose_its_figures_are(show, content):
    levels = np.random.default_rng(0).random((90, 1)) + 3.0 * (np.arange(90) % 3 == 0)[:, None]
    page = show(replace(content, genes=Genes([], ["New"], lambda names: levels), fitted=content))
    page.pick("left")
    assert page.figures()["New"][:2] == [f"{levels[::3].mean():.2f}", "known in 30 of 60"]
    page.get_by_label("Colour by gene").fill("New")
    expect(page.locator("#legend .quiet")).to_have_text("Grey: 90 fitted rows, for which it is not known")


def test_where_not_all_genes_fit_the_page_holds_those_named_and_says_what_it_compared(show, cells, monkeypatch):
    monkeypatch.setattr(genes, "MOST_VALUES", 2000)
    names = list(cells.var_names)
    held = Genes(["G0"], names, lambda asked: cells.X[:, [names.index(name) for name in asked]])
    page = show(MapContent(np.c_[SIDE, SIDE] + 0.0, cells.obs, genes=held), genes=["ghrl", "Nope"])
    expect(page.locator(".warning")).to_contain_text(["It lacks Nope", "of the 120 genes"])
    page.get_by_label("Colour by gene").fill("GHRL")
    expect(page.locator(".ends span")).to_have_text(["0", "40"])
    page.find("alpha")
    expect(page.locator("#selection .warning")).to_contain_text("genes on this page were compared, and not the other")


def test_a_skewed_column_has_one_scale_in_the_picture_and_the_page(show, customers):
    content = MapContent(np.c_[SIDE, SIDE] + 0.0, customers.assign(cost=customers.cost.mask(customers.index == 0, 1e8)))
    page = show(content)
    page.colour_by("cost")
    ends = [float(end.strip("≤≥ ")) for end in page.locator(".ends span").all_text_contents()]
    bar = static.picture(content, "cost").axes[0].child_axes[0]
    assert ends[1] < 1e6 and bar.get_ylim() == pytest.approx(ends, rel=0.05)
