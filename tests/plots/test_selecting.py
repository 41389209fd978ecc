"""What a reader selects in the page is what they meant, and is counted and exported as it is."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from autodv_exp import explore
from autodv_exp.plots import packing
from autodv_exp.plots.content import MapContent
from autodv_exp.plots.page import Page

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def accounts(tmp_path_factory):
    """A table as a spreadsheet saves it, and what a page is told of it."""
    rng = np.random.default_rng(0)
    amounts, rates = rng.normal(0, 3000, 60), rng.normal(0, 9, 60)
    table = pd.DataFrame(
        {
            "balance": ["8,518.67", "18,518.67", "-8,518.67", *(f"{amount:,.2f}" for amount in amounts[3:])],
            "rate": ["115.9%", "-15.9%", "15.9%", *(f"{rate:.2f}%" for rate in rates[3:])],
            "fee": [f"{'-' if rate < 0 else ''}${abs(rate):.2f}" for rate in rates],
            "note": ["-2+3", "=A1", "-SUM(A1)", "+cmd|' /C calc'!A0", "@A1", "-1 A1:B2"] * 10,
        }
    )
    table.to_csv(path := tmp_path_factory.mktemp("accounts") / "accounts.csv", index=False)
    return table, explore(path, clusters=False)._content


def test_a_number_is_found_as_the_tooltip_shows_it_and_only_whole(show, accounts):
    page = show(accounts[1])
    assert [page.find(text) for text in ("8,518.67", "15.9%", "8518.67", "-15.9%", "518")] == [[0], [2], [0], [1], []]


def test_exported_amounts_stay_numbers_and_formulas_stay_text(show, accounts):
    table, rows = accounts[0], show(accounts[1]).exported()
    pd.testing.assert_frame_equal(rows[list(table)], table.assign(note="'" + table.note))


def test_search_gives_the_rows_that_hold_a_word_and_can_keep_to_a_column_or_to_whole_words(show, content):
    texts = ["Crypto?", "cryptocurrency", "买crypto的", *["other"] * 87]
    columns = content.columns.assign(body=texts, zip=["none"] * 89 + ["crypto desk"])
    named = content.clusters["cluster"].assign(name=["top, crypto", "middle", "right"])
    page = show(replace(content, columns=columns, verbatim={}, clusters=content.clusters | {"cluster": named}))
    assert page.find("crypto") == [0, 1, 2, 89]
    page.get_by_label("Whole words").check()
    expect(page.locator("#selection h2")).to_contain_text("3 rows")
    page.get_by_label("Column to search in").select_option(label="in body: 2")
    assert list(page.exported().row) == ["1", "3"]
    page.get_by_label("Column to search in").select_option(label="in the names of cluster: 30")
    expect(page.locator("#selection h2")).to_contain_text("30 rows")


def test_legends_count_the_rows_that_are_shown(show, content):
    page = show(content)
    page.get_by_label("Show =1+1").click()
    page.colour_by("band")
    expect(page.locator("#legend small")).to_have_text(["12"] * 5)
    expect(page.locator("#clusters b")).to_have_text(["left", "<i>right</i>"])
    page.colour_by("weight")
    expect(page.locator("#legend")).to_contain_text("Grey: 6 with no value")


def test_escape_in_a_field_clears_the_field_alone(show, content):
    page = show(content)
    page.colour_by("weight")
    page.pick("left")
    for label in ("New name of this cluster", "Show from", "Search"):
        field = page.get_by_label(label, exact=True)
        field.press_sequentially("" if label == "Search" else "50")
        field.press("Escape")
        expect(field).to_have_value("")
        expect(page.locator("#selection h2")).to_have_text("left 30 rows")
    page.locator("#map").press("Escape")
    expect(page.locator("#selection")).to_have_count(0)


@pytest.mark.parametrize("device", [{}, {"has_touch": True}], ids=["mouse", "touch"])
def test_a_dot_under_a_name_opens_its_row(show, device):
    Z = np.random.default_rng(0).random((400, 2))
    clusters = {"c": pd.DataFrame({"cluster": [0], "name": ["one wide cluster"]})}
    content = MapContent(Z, results=pd.DataFrame({"c": [0] * 400}), clusters=clusters)
    page = show(content, **device)
    dots, name = page.dots(content), page.place_of("one wide")
    row = np.abs((dots - name) / [50, 9]).max(axis=1).argmin()
    assert page.evaluate("([x, y]) => document.elementFromPoint(x, y).className", list(dots[row])) == "name"
    (page.touchscreen.tap if device else page.mouse.click)(*dots[row])
    expect(page.locator("#row h2")).to_have_text(f"Row {row + 1}")
    expect(page.locator("#selection")).to_have_count(0)
    page.locator("#row dl").get_by_role("button", name="one wide").click()
    expect(page.locator("#selection h2")).to_contain_text("400 rows")


def test_each_name_stands_on_its_own_cluster_or_has_a_line_to_it(show, crowded, misplaced):
    page = show(crowded)
    boxes = page.locator("#map .name").evaluate_all("all => all.map(name => name.getBoundingClientRect().toJSON())")
    corner = page.locator("#map").bounding_box()
    steps = page.locator("#map path").first.get_attribute("d").replace("L", ",").split("M")[1:]
    lines = np.array([step.split(",") for step in steps], float).reshape(-1, 2, 2) + np.array(
        [corner["x"], corner["y"]]
    )
    numbers = [int(name.split()[-1]) for name in page.locator("#map .name").all_text_contents()]
    extents = np.array([[[box["left"], box["top"]], [box["right"], box["bottom"]]] for box in boxes])
    assert len(numbers) >= 12 and 0 < len(lines) < len(numbers)
    assert not misplaced(dict(zip(numbers, extents, strict=True)), lines, page.dots(crowded))


def test_a_cluster_is_listed_with_what_is_known_of_it_until_its_rows_change(show, content):
    known = content.clusters["cluster"].assign(kind="stretch", stability=[0.5, 0.25, np.nan], quality=["", "dying", ""])
    page = show(replace(content, clusters=content.clusters | {"cluster": known}))
    facts = page.locator("#clusters .entry > small")
    expect(facts).to_have_text(["stretch · stability 0.50", "stretch · stability 0.25", "stretch"])
    expect(page.locator("#clusters .warning")).to_have_text("dying")
    page.find("t000")
    page.get_by_label("Name for these rows").fill("middle")
    page.get_by_role("button", name="Move there").click()
    page.get_by_role("button", name="Clear").click()
    expect(facts).to_have_text(["", "stretch", ""])


def test_another_levels_colours_bring_its_names(show, content):
    page = show(content)
    page.colour_by("fine")
    expect(page.locator("#map .name")).to_have_text([f"part {number}" for number in range(6)])


def test_texts_that_a_browser_could_not_hold_are_cut_and_the_page_says_so(show, content, monkeypatch):
    monkeypatch.setattr(packing, "MOST_LETTERS", 9000)
    monkeypatch.setattr(packing, "BLOCK_LETTERS", 2000)
    texts = [f"{row:02} " + ("short" if row % 2 else "word " * 2000 + "END") for row in range(90)]
    content = replace(content, columns=content.columns.assign(body=texts))
    assert Page(content).limits == ["It cuts each text of body after 192 characters"]
    page = show(content)
    expect(page.locator(".warning")).to_have_text("It cuts each text of body after 192 characters.")
    assert list(page.exported().body) == [text if "short" in text else f"{text[:192]}…" for text in texts]
    assert page.find("END") == []
    expect(page.locator("#selection .warning")).to_contain_text("Only the first 192 characters of body are searched")
