"""Pages in a real browser with the network off."""

import io
import shutil
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from PIL import Image

from autodv_exp.plots.content import MapContent
from autodv_exp.plots.page import Page

KINDS = ["</script><b>bold</b>", "=1+1", '<img src=x onerror="alert(1)">{{page.js}}']


class Reader:
    """A page of Playwright, and what a reader does with a map."""

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        return getattr(self.page, name)

    def place_of(self, name):
        box = self.locator("#map").get_by_role("button", name=name).bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def dots(self, content):
        """Where each row of a flat map lies in the window, before any zooming."""
        box, Z = self.locator("#map").bounding_box(), content.coordinates * [1, -1]
        size = np.array([box["width"], box["height"]])
        scale = ((size - 2 * 28) / np.ptp(Z, axis=0)).min()
        return np.add([box["x"], box["y"]], size / 2) + scale * (Z - (Z.min(axis=0) + Z.max(axis=0)) / 2)

    def drag(self, *points, shift=False):
        if shift:
            self.keyboard.down("Shift")
        self.mouse.move(*map(float, points[0]))
        self.mouse.down()
        for point in points[1:]:
            self.mouse.move(*map(float, point))
        self.mouse.up()
        self.keyboard.up("Shift")

    def lasso(self, name, shift=False):
        self.get_by_role("button", name="Lasso").click()
        x, y = self.place_of(name)
        left, right = max(x - 60, 242), x + 60
        self.drag((left, y - 120), (right, y - 120), (right, y + 120), (left, y + 120), shift=shift)

    def download(self, button):
        with self.expect_download() as started:
            self.get_by_role("button", name=button).click()
        return started.value.path()

    def exported(self):
        return pd.read_csv(self.download("Export"), dtype=str, keep_default_na=False)

    def colour_by(self, name):
        self.select_option("#colour", label=name)

    def pixels(self):
        return np.asarray(Image.open(io.BytesIO(self.locator("#map").screenshot())).convert("RGB"), int)

    def fields(self, part):
        return dict(
            zip(*(self.locator(f"{part} .fields {tag}").all_text_contents() for tag in ("dt", "dd")), strict=True)
        )

    def pick(self, cluster):
        self.locator("#clusters").get_by_role("button", name=cluster).click()

    def find(self, text):
        """Searches, and returns the numbers from 0 of the rows that are found."""
        self.fill("#search", text)
        self.locator("#selection h2", has_text=f"“{text}”").wait_for()
        return [
            int(row.split()[-1]) - 1 for row in self.locator("#selection .table td:first-child").all_text_contents()
        ]

    def figures(self, table="#apart"):
        """For each line of a comparison: both values, what is said of each, and Cohen's d."""
        self.locator(table).wait_for()
        script = "lines => lines.map(line => [...line.querySelectorAll('button, b, span, small, td:last-child')])"
        script += ".map(cells => cells.map(cell => cell.textContent))"
        return {name: cells for name, *cells in self.locator(f"{table} tr:has(td)").evaluate_all(script)}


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
    if not (program := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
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

    def show(content, inline=False, genes=(), **device):
        page = browser.new_page(**device) if device else tab
        if page not in opened:
            opened.append(page)
            for event, listener in listeners.items():
                page.on(event, listener)
        path = tmp_path / "map.html"
        path.write_text(Page(content)._repr_html_() if inline else Page(content, genes).html, "utf-8")
        page.set_default_timeout(60_000)
        page.goto(path.as_uri())
        return Reader(page)

    yield show
    for page in opened:
        page.evaluate("localStorage.clear()")
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
        if page is not tab:
            page.close()
    assert not problems


@pytest.fixture
def crowded():
    """Two wide clusters, a ring around a third, and eleven small ones that touch."""
    rng = np.random.default_rng(0)
    turns = rng.uniform(0, 2 * np.pi, 300)
    parts = [rng.normal((x, 0), 1.3, (500, 2)) for x in (0, 20)]
    parts += [np.column_stack([10 + 2 * np.cos(turns), 6 + 2 * np.sin(turns)]), rng.normal((10, 6), 0.3, (100, 2))]
    parts += [rng.normal((8.5 + at % 4, -5 + at // 4), 0.2, (30, 2)) for at in range(11)]
    clusters = pd.DataFrame({"cluster": range(15), "name": [f"the name of {number}" for number in range(15)]})
    results = pd.DataFrame({"c": np.repeat(range(15), [len(part) for part in parts])})
    return MapContent(np.vstack(parts), results=results, clusters={"c": clusters})


@pytest.fixture
def misplaced(crowded):
    """Finds the names of `crowded` that overlap, or neither stand on their own dots nor have a line to one."""
    clusters = crowded.results["c"].to_numpy()

    def misplaced(boxes, lines, dots):
        wrong = [(a, b) for a, b in combinations(boxes, 2) if (boxes[a] - boxes[b][::-1]).prod(axis=0).max() < 0]
        for number, (low, high) in boxes.items():
            ends = [end for start, end in lines if (low - 3 < start).all() and (start < high + 3).all()]
            at = [np.linalg.norm(dots - end, axis=1).argmin() for end in ends]
            meant = clusters[at] if ends else clusters[((dots > low) & (dots < high)).all(axis=1)]
            if not len(meant) or (meant == number).mean() < 0.8:
                wrong.append(number)
        return wrong

    return misplaced
