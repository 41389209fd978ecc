"""Pages in a real browser with the network off. AUTODV_BROWSER=firefox picks Firefox over Chromium."""

import os
import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from autodv_exp.plots.content import MapContent
from autodv_exp.plots.page import Page

KINDS = ["</script><b>bold</b>", "=1+1", '<img src=x onerror="alert(1)">{{page.js}}']


@pytest.fixture
def content():
    """90 rows in three groups from left to right, each a cluster, and each of those two fine clusters."""
    rng, row = np.random.default_rng(0), np.arange(90)
    group, half = row % 3, row // 45
    Z = rng.normal(0, 0.25, (90, 2)) + np.column_stack([10 * group, 2 * half])
    days = pd.date_range("2024-01-01", periods=90)
    weights = [100 * g + i if i % 10 else np.nan for i, g in enumerate(group)]
    typed = {"zip": [f"{501 + i:05}" for i in row], "price": [f"{1234567.89 + i:.2f}" for i in row]}
    typed |= {"day": list(days.strftime("%d/%m/%Y")), "weight": [str(w).replace("nan", "-") for w in weights]}
    columns = {
        "id": [f"t{i:03}" for i in row],
        "kind": np.array(KINDS)[group],
        "body": [f"Ticket {i}, about\n{['Refunds', 'passwords', 'café'][i % 3]}" for i in row],
        "zip": typed["zip"],
        "price": np.array(typed["price"], float),
        "y": rng.random(90, np.float32),
        "weight": weights,
        "band": 20 + 10 * (row % 5),
        "day": days,
        "serial": np.linspace(100001, 100009, 90),
    }
    results = {"reliability": rng.random(90), "coarse": 0, "cluster": group, "fine": 2 * group + half}
    names = {"coarse": ["all"], "cluster": ["left", "middle", "<i>right</i>"], "fine": [f"part {i}" for i in range(6)]}
    return MapContent(
        Z,
        pd.DataFrame(columns),
        pd.DataFrame(results),
        verbatim={name: pa.array(cells) for name, cells in typed.items()},
        label="kind",
        identifiers=["id"],
        text="body",
        clusters={level: pd.DataFrame({"cluster": range(len(n)), "name": n}) for level, n in names.items()},
        neighbours=(row[:, None] + [3, 6, 1]) % 90,
        title="<u>file</u>.csv",
        scores={"NMI": 0.5},
        notes=["<i>a note</i>"],
    )


@pytest.fixture(scope="module")
def browser():
    name = os.environ.get("AUTODV_BROWSER", "chromium")
    if not (program := shutil.which(name)):
        pytest.skip(f"no {name} on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        if "firefox" in name:
            yield playwright.firefox.launch(executable_path=program, channel="moz-firefox")
        else:
            yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(viewport={"width": 1280, "height": 700})


@pytest.fixture
def show(browser, tab, tmp_path):
    """Opens a page, and fails the test if the page raises an error, opens a dialog or makes a request."""
    problems, opened = [], []
    listeners = {
        "pageerror": lambda error: problems.append(error),
        "dialog": lambda dialog: problems.append(dialog),
        "request": lambda request: request.url.startswith(("file:", "blob:", "data:")) or problems.append(request),
    }

    def show(content, inline=False, **device):
        page = browser.new_page(**device) if device else tab
        if page not in opened:
            opened.append(page)
            for event, listener in listeners.items():
                page.on(event, listener)
        path = tmp_path / "map.html"
        path.write_text(Page(content)._repr_html_() if inline else Page(content).html, "utf-8")
        page.set_default_timeout(60_000)
        page.goto(path.as_uri())
        return page

    yield show
    for page in opened:
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
        if page is not tab:
            page.close()
    assert not problems
