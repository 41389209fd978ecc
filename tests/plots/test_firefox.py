"""The page in Firefox, driven through its own Marionette protocol."""

import base64
import io
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageColor

from autodv_exp.plots.colours import PALETTE
from autodv_exp.plots.edits import Edits, read_edits
from autodv_exp.plots.page import Page

driver = pytest.importorskip("marionette_driver")


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("no firefox on PATH")
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    prefs |= {"browser.download.alwaysOpenPanel": False}
    options = {"headless": True, "prefs": prefs, "gecko_log": str(tmp_path / "log"), "workspace": str(tmp_path)}
    browser = driver.marionette.Marionette(bin=program, app="fxdesktop", port=0, **options)
    try:
        browser.start_session()
        browser.timeout.implicit = 60
        browser.set_window_rect(width=1280, height=800)
        yield browser
    finally:
        browser.cleanup()


def test_a_reader_selects_compares_names_reloads_and_downloads_in_firefox(firefox, content, tmp_path):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def press(caption):
        firefox.find_element("xpath", f"//button[starts-with(., '{caption}')]").click()

    def downloaded(caption, name):
        press(caption)
        path = tmp_path / name
        driver.Wait(firefox, timeout=60).until(lambda _: path.exists() and path.stat().st_size)
        return path

    def has_the_dots(picture):
        image = np.asarray(Image.open(picture).convert("RGB"), int)
        return all((np.abs(image - ImageColor.getrgb(colour)).max(axis=2) < 12).any() for colour in PALETTE[:3])

    Page(content).save(tmp_path / "map.html")
    firefox.navigate((tmp_path / "map.html").as_uri())
    assert has_the_dots(io.BytesIO(base64.b64decode(firefox.screenshot(find("#map")))))
    assert has_the_dots(downloaded("PNG", "map.png"))

    press("Box")
    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(-90, -150, origin=find("#map")).pointer_down().pointer_move(90, 150, origin=find("#map"))
    mouse.pointer_up().perform()
    assert "passwords" in find("#apart").text
    rows = pd.read_csv(downloaded("Export", "selection.csv"), dtype=str)
    assert list(rows.id) == list(content.columns.id[1::3]) and set(rows.kind) == {"'=1+1"}

    find(".naming input").send_keys("logins" + driver.keys.Keys.ENTER)
    press("Compare")
    find("#search").send_keys("café")
    assert "passwords" in find("#higher-A").text and "café" in find("#higher-B").text
    firefox.refresh()
    assert "logins" in find("#map").text
    edits = read_edits(downloaded("Download edits", "edits.json"), content)
    assert edits == Edits({}, {"logins": list(range(1, 90, 3))})
