"""Names given in the page reach Python: as a file of edits, and through the widget in a running JupyterLab."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

from autodv_exp import explore
from autodv_exp.plots.content import MapContent
from autodv_exp.plots.edits import Edits, header, read_edits

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

BLOBS, GROUPS = make_blobs(240, 6, centers=4, cluster_std=0.5, random_state=0)
TABLE = pd.DataFrame(BLOBS).add_prefix("m").assign(id=[f"r{row:03}" for row in range(240)])


@pytest.fixture(scope="module")
def atlas():
    return explore(TABLE[:200], n_clusters=4)


def give(page, name):
    page.locator(".naming input").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#selection h2")).to_contain_text(name)


def assert_same_clusters(rows, table):
    assert list(rows.cluster.astype(int)) == list(table.cluster)
    assert list(rows.cluster_name) == list(table.cluster_name.astype(object).fillna(""))


def test_edits_outlast_a_reload_and_give_in_python_what_the_page_shows(show, atlas):
    names = list(atlas.clusters.name)
    page = show(atlas._content)
    for old, new in [(names[3], "<b>big</b>"), (names[1], "<b>big</b>"), (names[0], "regretted")]:
        page.pick(old)
        give(page, new)
        page.get_by_role("button", name="Clear").click()
    page.get_by_role("button", name="Undo").click()
    for text, name in [("r01", "__proto__"), ("r015", names[2]), ("r02", "odd")]:
        page.find(text)
        give(page, name)
    give(page, "odder")
    page.reload()
    expect(page.locator("#edits")).to_contain_text("3 clusters named, 20 rows moved")
    expect(page.locator("#map")).to_contain_text("<b>big</b>")

    edited = atlas.apply_edits(page.download("Download edits"))
    assert set(edited.clusters.name) >= {"<b>big</b>", names[2], "__proto__", "odder"} and len(edited.clusters) == 5
    assert_same_clusters(page.exported().replace(names[0], edited.clusters.name[0]), edited.table)
    page.get_by_role("button", name="Discard all").click()
    assert_same_clusters(page.exported(), atlas.table)


def test_a_page_of_the_edited_map_does_not_take_up_the_old_edits(show, atlas):
    page = show(atlas._content)
    page.pick(atlas.clusters.name[0])
    give(page, "in the page")
    expect(show(atlas.rename({0: "in Python"})._content).locator("#map")).to_contain_text("in Python")


def test_a_browser_that_cannot_store_the_edits_says_so(show, atlas):
    page = show(atlas._content)
    page.evaluate("Storage.prototype.setItem = () => { throw new Error('full') }; 0")
    page.pick(atlas.clusters.name[0])
    give(page, "kept nowhere")
    expect(page.get_by_role("alert")).to_contain_text("Download them before you reload")


def test_placed_rows_can_be_named_and_those_edits_fit_only_the_same_rows(show, atlas):
    placed = atlas.place(TABLE[200:])
    page = show(placed._content)
    page.find("r20")
    give(page, "late")
    edits = page.download("Download edits")
    assert list(placed.apply_edits(edits).table.query("cluster_name == 'late'").id) == list(TABLE.id[200:210])
    for other in (atlas, atlas.place(TABLE[210:])):
        with pytest.raises(ValueError, match="place the same rows first"):
            other.apply_edits(edits)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "not a file of edits"),
        ({"version": 2}, "edits format 2, and this release reads 1"),
        ({"map": "0"}, "made on another map"),
        ({"rename": {"first": "a"}}, '"rename" must'),
        ({"rename": {"0": " "}}, '"rename" must'),
        ({"rename": {"9": "a"}}, "lacks some of their clusters or rows$"),
        ({"assign": {"a": [-1]}}, '"assign" must'),
        ({"assign": {"a": [90]}}, "lacks some of their clusters or rows$"),
        (b"\xff\x00 no JSON", "not a file of edits"),
    ],
)
def test_edits_that_do_not_fit_are_refused(content, tmp_path, change, message):
    path = tmp_path / "edits.json"
    path.write_bytes(change if isinstance(change, bytes) else json.dumps(header(content) | change).encode())
    with pytest.raises(ValueError, match=message):
        read_edits(path, content)


def test_edits_of_format_1_still_fit_their_map():
    clusters = {"c": pd.DataFrame({"cluster": [0, 1]})}
    content = MapContent(np.arange(6.0).reshape(3, 2), results=pd.DataFrame({"c": [0, 1, 1]}), clusters=clusters)
    assert read_edits(Path(__file__).with_name("edits_format_1.json"), content) == Edits({1: "β"}, {"odd": [0, 2]})


def test_a_widgets_selection_is_positions_or_a_mask(atlas):
    pytest.importorskip("anywidget")
    widget = atlas.widget()
    widget.selection = atlas.table.id.isin(["r007", "r003"])
    assert widget.selection == [3, 7]
    for wrong in ([200], [-1], ["r007"], [True, False], [0.5]):
        with pytest.raises(ValueError, match="positions from 0 to 199"):
            widget.selection = wrong


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab of its own on this machine, which serves `tmp_path`."""
    pytest.importorskip("jupyterlab"), pytest.importorskip("anywidget")
    folders = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", f"--notebook-dir={tmp_path}"]
    options += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    options += ["--LabApp.extension_manager=readonly"]
    environment = os.environ | folders | {"IPYTHONDIR": str(tmp_path / "ipython")}
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.split()[-1] for line in server.stderr if "http://127.0.0.1" in line)
        finally:
            server.terminate()
            server.communicate()


# A change reaches the kernel in its own time, so an observer reports it. A later cell could run before it.
FIRST_CELL = """
import autodv_exp, ipywidgets
atlas, said = autodv_exp.load("map"), ipywidgets.Label()
widget = atlas.widget()
widget.selection = [5, 9]
def tell(_): said.value = f"rows {widget.selection} of {atlas.apply_edits(widget.edits).table.cluster_name[10]}"
widget.observe(tell, ["selection", "edits"])
display(said, widget)
"""


def test_python_reads_and_sets_the_widgets_selection_in_jupyterlab(browser, lab, atlas, tmp_path):
    import nbformat

    atlas.save(tmp_path / "map")
    sources = [FIRST_CELL, "widget.selection = atlas.table.cluster == 2"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "map.ipynb")
    with browser.new_page(viewport={"width": 1500, "height": 1300}) as page:

        def run(cell):
            page.locator(".jp-Notebook .jp-InputPrompt").nth(cell).click()
            page.keyboard.press("Control+Enter")

        page.set_default_timeout(180_000)
        page.goto(lab.replace("/lab?", "/lab/tree/map.ipynb?"))
        page.get_by_text("| Idle").wait_for()
        run(0)
        frame = page.frame_locator("iframe[title='AutoDV map']")
        frame.get_by_text("Selected in Python 2 rows").wait_for()
        frame.locator("#search").fill("r01")
        expect(frame.locator("#selection h2")).to_contain_text("10 rows")
        frame.locator(".naming input").fill("tens")
        frame.locator(".naming input").press("Enter")
        page.get_by_text(f"rows {list(range(10, 20))} of tens").wait_for()
        run(1)
        frame.get_by_text(f"Selected in Python {atlas.clusters['size'][2]} rows").wait_for()
