"""How long the page takes to open, recolour and select, beside datamapplot and Embedding Atlas.

Run it as `python -m autodv_exp.evaluation.benchmark.page`. All three are timed alike, from Chromium's screencast: a
step is done at the first frame from which the window stays nearly as it will end.
"""

import argparse
import base64
import io
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from autodv_exp._utils.doc_tables import markdown, write_tables
from autodv_exp.plots.content import MapContent
from autodv_exp.plots.page import Page as MapPage

CLASSES, MEASUREMENTS = 30, 10
LASSO = [(450, 180), (750, 180), (750, 420), (450, 420)]
NEARLY = 0.05  # the share of a step's changed pixels that may still be wrong when it counts as done
LEAST_CHANGE = 0.005  # the share of the window's pixels that every step changes
PATIENCE = 120
CHROMIUM = ["--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def table(rows: int) -> pd.DataFrame:
    """A map of 30 round clusters, with an identifier, a class and ten measurements for each row."""
    rng = np.random.default_rng(0)
    kind = rng.integers(CLASSES, size=rows)
    x, y = (10 * rng.normal(size=(CLASSES, 2))[kind] + rng.normal(size=(rows, 2))).astype(np.float32).T
    measurements = {f"m{j}": (rng.normal(size=rows) + kind % (j + 2)).round(2) for j in range(MEASUREMENTS)}
    names = {"id": [f"row{i}" for i in range(rows)], "kind": [f"kind {k}" for k in kind]}
    return pd.DataFrame({"x": x, "y": y, **names, **measurements})


def write_autodv(rows: pd.DataFrame, folder: Path) -> None:
    cluster, names = pd.factorize(rows["kind"])
    content = MapContent(
        rows[["x", "y"]].to_numpy(),
        rows.drop(columns=["x", "y"]),
        pd.DataFrame({"cluster": cluster}),
        label="kind",
        identifiers=["id"],
        clusters={"cluster": pd.DataFrame({"cluster": range(len(names)), "name": names})},
        neighbours=np.random.default_rng(0).integers(len(rows), size=(len(rows), 10)),
    )
    MapPage(content).save(folder / "index.html")


def write_datamapplot(rows: pd.DataFrame, folder: Path) -> None:
    import datamapplot
    from datamapplot.selection_handlers import DisplaySample

    datamapplot.create_interactive_plot(
        rows[["x", "y"]].to_numpy(),
        rows["kind"].to_numpy(),
        hover_text=rows["id"].to_numpy(),
        colormaps={f"m{j}": rows[f"m{j}"].to_numpy() for j in range(MEASUREMENTS)},
        selection_handler=DisplaySample(),
        enable_search=True,
        offline_mode=True,
    ).save(str(folder / "index.html"))


def write_embedding_atlas(rows: pd.DataFrame, folder: Path) -> None:
    rows.to_parquet(file := folder.with_suffix(".parquet"))
    program = [sys.executable, "-c", "from embedding_atlas.cli import main; main()"]
    options = ["--x", "x", "--y", "y", "--export-application", str(folder)]
    subprocess.run([*program, str(file), *options], check=True, stdout=subprocess.DEVNULL)


@dataclass(frozen=True)
class Viewer:
    package: str
    write: Callable[[pd.DataFrame, Path], None]
    loaded: str  # an element that is there once the data is
    colours: str  # the element that offers the columns to colour by: a <select>, or datamapplot's menu
    lasso_keys: tuple[str, ...] = ("Shift",)


VIEWERS = {
    "AutoDV": Viewer("autodv-exp", write_autodv, "#legend", "#colour"),
    "datamapplot": Viewer("datamapplot", write_datamapplot, ".color-map-selected", ".color-map-selected"),
    "Embedding Atlas": Viewer(
        "embedding-atlas", write_embedding_atlas, "text=row0", "select:has(option:has-text('m9'))", ("Shift", "Meta")
    ),
}


class Screen:
    """The frames that a tab has shown, each with its time."""

    def __init__(self, page: Page, quiet: float) -> None:
        self.page, self.quiet = page, quiet
        self.frames: list[tuple[float, str]] = []
        self.session = page.context.new_cdp_session(page)
        self.session.on("Page.screencastFrame", self._keep)
        self.session.send("Page.startScreencast", {"format": "jpeg", "maxWidth": 640})
        while not self.frames:
            page.wait_for_timeout(50)

    def _keep(self, frame: dict) -> None:
        if not self.frames or frame["data"] != self.frames[-1][1]:
            self.frames.append((frame["metadata"]["timestamp"], frame["data"]))
        self.session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    def _difference(self, first: int, second: int) -> float:
        files = (io.BytesIO(base64.b64decode(self.frames[at][1])) for at in (first, second))
        a, b = (np.asarray(Image.open(file).resize((640, 400)), int) for file in files)
        return float((np.abs(a - b).max(axis=2) > 24).mean())

    def seconds(self, act: Callable[[], object], prepare: Callable[[], object] = lambda: None) -> float:
        """From the start of `act` until the window has changed and come to rest."""
        before = len(self.frames) - 1
        prepare()
        start = time.time()
        act()
        acted = time.time()
        while time.time() - max(acted, self.frames[-1][0]) < self.quiet or self._difference(before, -1) < LEAST_CHANGE:
            if time.time() - start > PATIENCE:
                raise TimeoutError("the window did not change, or did not come to rest")
            self.page.wait_for_timeout(500)
            self.page.evaluate("new Promise(requestAnimationFrame)")  # a page that is stalled is not at rest
        done, allowed = len(self.frames) - 1, NEARLY * self._difference(before, -1)
        while self._difference(done - 1, -1) <= allowed:
            done -= 1
        return max(0, self.frames[done][0] - start)


def use(browser: Browser, viewer: Viewer, address: str, quiet: float) -> dict[str, float]:
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(1000 * PATIENCE)
    screen = Screen(page, quiet)
    times = {"Open": screen.seconds(lambda: (page.goto(address), page.wait_for_selector(viewer.loaded)))}

    menu = page.locator(viewer.colours).first
    if menu.evaluate("menu => menu.tagName") == "SELECT":
        value = menu.locator("option", has_text="m9").get_attribute("value")
        times["Recolour"] = screen.seconds(lambda: menu.select_option(value, force=True))
    else:
        option = page.locator(".color-map-dropdown .color-map-option", has_text="m9")
        times["Recolour"] = screen.seconds(lambda: option.dispatch_event("click"), menu.click)

    def draw_lasso() -> None:
        page.mouse.move(*LASSO[0])
        for key in viewer.lasso_keys:
            page.keyboard.down(key)
        page.mouse.down()
        for corner in LASSO[1:]:
            page.mouse.move(*corner, steps=2)

    times["Select"] = screen.seconds(page.mouse.up, draw_lasso)
    page.close()
    return times


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        """Leaves the requests out of the output."""


def run(cases: list[tuple[str, int]], repeats: int, quiet: float) -> pd.DataFrame:
    """Each viewer's median seconds, with every run in a new tab and an empty cache."""
    results = []
    with TemporaryDirectory() as root, sync_playwright() as playwright:
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=root))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM)
        for number, (name, rows) in enumerate(cases):
            viewer, folder = VIEWERS[name], Path(root, str(number))
            folder.mkdir()
            viewer.write(table(rows), folder)
            address = f"http://127.0.0.1:{server.server_port}/{number}/"
            times = pd.DataFrame([use(browser, viewer, address, quiet) for _ in range(repeats)]).median()
            size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
            results.append(
                {"Page": f"{name} {version(viewer.package)}", "Points": f"{rows:,}", "Size": f"{size / 1e6:.0f} MB"}
                | {step: f"{seconds:.2f} s" for step, seconds in times.items()}
            )
        server.shutdown()
    return pd.DataFrame(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=VIEWERS, default=list(VIEWERS))
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--quiet", type=float, default=2.5, help="seconds with no new frame that end a step")
    parser.add_argument("--docs", action="store_true", help="also write these rows into this checkout's docs")
    args = parser.parse_args()
    cases = [(name, 100_000) for name in args.only] + [("AutoDV", 1_000_000)] * ("AutoDV" in args.only)
    print(text := markdown(run(cases, args.repeats, args.quiet)))
    if args.docs:
        write_tables({"benchmark/page": text}, row_key=lambda page: page.rpartition(" ")[0])  # whatever the version


if __name__ == "__main__":
    main()
