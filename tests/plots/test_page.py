"""The page, driven in headless Chromium with the network off."""

import shutil

import numpy as np
import pandas as pd
import pytest

from autodv_exp.plots import page as module
from autodv_exp.plots.page import write_page
from autodv_exp.prepare.features import Prepared, Steps

DRAWN = "#map[aria-busy=false]"
LABELS = ["</script><b>bold</b>", "=1+1", '<img src=x onerror="alert(1)">{{script}}']


def write(path, dims=2, n=60):
    """Three groups in a row, from left to right."""
    rng, group = np.random.default_rng(0), np.arange(n) % 3
    Z = rng.normal(0, 0.3, (n, dims)) + 10 * group[:, None] * np.eye(dims)[0]
    frame = pd.DataFrame({"id": [f"{i:03}" for i in range(n)], "kind": np.array(LABELS)[group], "y": rng.random(n)})
    prepared = Prepared(Z, frame, Steps("kind", ["id"], None, None), ["<i>a note</i>"])
    return write_page(path, "<u>file</u>.csv", prepared, Z, rng.random(n), {"NMI": 0.5})


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def open_page(browser, tmp_path):
    page, problems = browser.new_page(offline=True, viewport={"width": 1000, "height": 600}), []
    page.set_default_timeout(90_000)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "blob:", "data:")) or problems.append(request))

    def open_page(**options):
        write(tmp_path / "map.html", **options)
        page.goto((tmp_path / "map.html").as_uri())
        page.wait_for_selector(DRAWN)
        return page

    yield open_page
    page.close()
    assert not problems


def select_middle(page):
    page.wait_for_selector(DRAWN)
    page.click("#select")
    page.wait_for_selector(DRAWN)
    page.mouse.move(250, 100)
    page.mouse.down()
    page.mouse.move(430, 500, steps=3)
    page.mouse.up()
    page.wait_for_selector("#clear:enabled")


def exported(page):
    page.wait_for_selector(DRAWN)
    with page.expect_download() as download:
        page.click("#export")
    return pd.read_csv(download.value.path(), dtype=str)


def test_the_page_hovers_zooms_and_recolours_and_labels_stay_text(open_page):
    page = open_page()
    assert sorted(page.locator("#legend span").all_text_contents()) == sorted(LABELS)
    assert page.title() == "<u>file</u>.csv"
    page.locator(".scatterlayer .trace").first.locator(".point").first.hover(force=True)
    page.wait_for_selector("#tip:not([hidden])")
    assert f"kind: {LABELS[0]}" in page.inner_text("#tip")

    width = "() => { const [a, b] = document.getElementById('map').layout.xaxis.range; return b - a }"
    before = page.evaluate(width)
    page.mouse.wheel(0, -300)
    page.wait_for_function(f"() => ({width})() < {0.95 * before}")

    assert page.locator("#colour option").all_text_contents() == ["(nothing)", "id", "kind", "reliability", "y_input"]
    page.select_option("#colour", "reliability")
    page.wait_for_selector("#legend .scale")
    assert page.evaluate(width) < 0.95 * before


def test_a_selection_survives_recolouring_and_is_exported_with_no_formula(open_page):
    page = open_page()
    select_middle(page)
    page.select_option("#colour", "y_input")
    page.wait_for_selector("#legend .scale")
    rows = exported(page)
    assert list(rows) == ["row", "id", "kind", "x", "y", "reliability", "y_input"]
    assert list(rows["id"]) == [f"{i:03}" for i in range(1, 60, 3)]
    assert set(rows["kind"]) == {"'=1+1"}

    page.click("#clear")
    page.select_option("#colour", "kind")
    page.click("#legend button")
    assert len(exported(page)) == 40


def test_a_large_3d_map_is_selected_from_in_a_flat_view(open_page):
    page = open_page(dims=3, n=3300)
    assert page.evaluate("document.getElementById('map').data[0].type") == "scatter3d"
    page.select_option("#view", "xz")
    select_middle(page)
    rows = exported(page)
    assert (len(rows), set(rows["kind"]), "z" in rows) == (1100, {"'=1+1"}, True)


def test_a_page_says_what_it_leaves_out(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "MOST_POINTS", 50)
    assert write(tmp_path / "map.html") == ["It shows 50 of the 60 rows, drawn at random"]
