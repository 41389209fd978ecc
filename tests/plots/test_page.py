"""The page, through what a reader does, sees and downloads."""

import io
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageColor

from autodv_exp import explore, load
from autodv_exp.plots import genes
from autodv_exp.plots import page as module
from autodv_exp.plots.colours import PALETTE, SCALE
from autodv_exp.plots.content import Genes, MapContent
from autodv_exp.plots.page import Page
from autodv_exp.prepare import images

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


def where(image, colour):
    """The rows and columns of the pixels that have about this colour."""
    return np.argwhere(np.abs(image - ImageColor.getrgb(colour)).max(axis=2) < 12)


def test_hover_click_and_export_give_every_column_as_typed_and_text_stays_text(show, content):
    page = show(content)
    assert page.title() == content.title
    assert sorted(page.locator("#legend span").all_text_contents()) == sorted(set(content.columns.kind))
    page.mouse.move(*page.dots(content)[2])
    expect(page.locator("#tip")).to_be_visible()
    hovered = page.fields("#tip")
    page.mouse.click(*page.dots(content)[2])
    seen = page.fields("#row")
    assert hovered.items() < seen.items()
    row = int(seen["id"][1:])
    assert {"id", "kind", "zip", "price", "y_input", "weight", "band", "day", "serial", "reliability"} <= set(seen)
    assert (seen["kind"], seen["zip"]) == (content.columns.kind[2], f"{501 + row:05}")
    assert page.locator("#row p.text").text_content() == content.columns.body[row]

    page.lasso("middle")
    expect(page.locator("#selection h2")).to_contain_text("30 rows")
    rows, expected = page.exported(), content.columns[1::3]
    assert list(rows) == ["row", *expected.rename(columns={"y": "y_input"}), "x", "y", *content.results]
    assert list(rows.loc[0, ["row", "zip", "price", "kind"]]) == ["2", "00502", "1234568.89", "'=1+1"]
    for name in ("id", "body", "weight", "day", "band", "serial"):
        typed = content.verbatim[name].to_pandas()[1::3] if name in content.verbatim else expected[name].astype(str)
        assert list(rows[name]) == list(typed)
    assert list(rows.y_input) == [str(value) for value in expected.y.to_numpy()]
    assert not page.locator("#app :is(b:text-is('bold'), i:text-is('right'), img, u)").count()


def test_a_hidden_class_stays_hidden_and_the_view_stays(show, content):
    page = show(content)
    before = where(page.pixels(), PALETTE[2]).mean(axis=0)
    page.locator("#legend input").first.click()
    expect(page.locator("#map .name")).to_have_count(2)
    image = page.pixels()
    assert not len(where(image, PALETTE[0]))
    assert where(image, PALETTE[2]).mean(axis=0) == pytest.approx(before, abs=3)

    page.colour_by("reliability")
    page.get_by_role("button", name="Box").click()
    page.drag((243, 100), (1000, 600))
    assert list(page.exported().cluster.value_counts().sort_index().items()) == [("1", 30), ("2", 30)]
    page.get_by_role("button", name="kind: 1 hidden").click()
    expect(page.locator("#map .name")).to_have_count(3)


def test_shift_grows_a_selection_which_is_listed_with_what_sets_it_apart(show, content):
    page = show(content)
    page.lasso("middle")
    expect(page.locator("#apart")).to_contain_text("passwords")
    assert page.locator("#apart button").all_text_contents() == ["passwords", "kind = =1+1"]
    page.lasso("left", shift=True)
    expect(page.locator("#selection h2")).to_contain_text("60 rows")
    expect(page.locator("#apart tr", has_text="weight")).to_contain_text("↓")
    page.locator("#selection th").get_by_role("button", name="weight").click(click_count=2)
    expect(page.locator("#selection td.identifier").first).to_have_text("t088")

    page.keyboard.press("Escape")
    page.pick("right")
    expect(page.locator("#selection h2")).to_have_text("<i>right</i> 30 rows")


def test_search_finds_text_and_identifiers_and_a_row_shows_its_nearest(show, content):
    page = show(content)
    for query, found in [("ABOUT CAFE\u0301", "30 rows"), ("<b>", "30 rows"), (".*", "0 rows"), ("00503", "1 row")]:
        page.fill("#search", query)
        expect(page.locator("#selection h2")).to_have_text(f"“{query}” {found}")
    assert page.fields("#row")["id"] == "t002"
    assert page.locator("#row td.identifier").all_text_contents() == ["t005", "t008", "t003"]
    page.get_by_label("Names").uncheck()
    ringed = where(page.pixels(), "#1d2430")
    assert ringed[:, 1].min() < 80 and ringed[:, 1].max() > 580  # t003 lies in the far group


def test_quantities_get_an_ordered_scale_and_a_range(show, content):
    page = show(content)
    page.get_by_label("Names").uncheck()
    for name, ends in [("serial", "100001 100009"), ("day", "2024-01-01 2024-03-30"), ("weight", "3 289")]:
        page.colour_by(name)
        expect(page.locator(".ends span")).to_have_text(ends.split())
    image = page.pixels()
    assert where(image, SCALE[2])[:, 1].max() < 100 < 500 < where(image, SCALE[-3])[:, 1].min()

    page.colour_by("day")
    page.get_by_label("Show from").fill("2024-02-01")
    page.get_by_label("up to").fill("2024-02-10")
    page.colour_by("band")
    expect(page.locator("#legend span")).to_have_text(["20", "30", "40", "50", "60"])
    swatches = page.locator("#legend input").evaluate_all("boxes => boxes.map(box => box.style.color)")
    assert [ImageColor.getrgb(swatch) for swatch in swatches] == [ImageColor.getrgb(c) for c in SCALE[::5]]
    assert list(page.exported().id) == [f"t{i:03}" for i in range(31, 41)]


def test_the_smallest_of_77_numbered_classes_has_a_colour_and_can_be_found(show):
    labels = np.append(np.arange(76).repeat(70), 76)
    Z = np.random.default_rng(0).random((len(labels), 2))
    page = show(MapContent(Z, pd.DataFrame({"intent": labels}), label="intent"))
    swatches = page.locator("#legend input").evaluate_all("boxes => boxes.map(box => box.style.color)")
    assert len(set(swatches)) == 77
    page.get_by_label("Find a class").fill("76")
    expect(page.locator("#legend li")).to_have_count(1)
    page.locator("#legend button").click()
    expect(page.locator("#selection td.label")).to_have_text("76")
    assert list(page.exported().row) == [str(len(labels))]  # which lies in the second block


def test_names_get_finer_on_zooming(show, content):
    page = show(content)
    expect(page.locator("#map .name")).to_have_text(["left", "middle", "<i>right</i>"])
    page.get_by_label("Zoom in").click()
    expect(page.locator("#map .name")).to_have_text(["part 2", "part 3"])


@pytest.mark.parametrize("text", ["body", None])
def test_the_tooltip_of_a_wide_row_is_small_and_a_click_shows_all(show, content, text):
    wide = content.columns.assign(body="many words " * 250 + "END", **{f"m{i}": i for i in range(38)})
    page = show(replace(content, columns=wide, text=text))
    page.drag((600, 100), np.add((600, 100), (890, 640)) - page.dots(content)[1])
    page.mouse.move(890, 640)
    box = page.locator("#tip").bounding_box()
    assert 0 <= box["x"] <= 1280 - box["width"] and 0 <= box["y"] <= 700 - box["height"]
    assert box["width"] * box["height"] < 650 * 650 / 4 and len(page.fields("#tip")) == 6
    page.mouse.click(890, 640)
    expect(page.locator("#row")).to_contain_text("END")
    assert page.fields("#row")["m37"] == "37"


def test_the_saved_picture_has_its_legend(show, content):
    page = show(content)
    width = 2 * int(page.locator("#map").bounding_box()["width"])
    image = np.asarray(Image.open(page.download("PNG")).convert("RGB"), int)
    for colour in (*PALETTE[:3], "#1d2430"):
        assert len(where(image[:, :width], colour)) and len(where(image[:, width:], colour))


def test_genes_colour_by_name_and_markers_are_always_held(show, content, monkeypatch):
    monkeypatch.setattr(genes, "MOST_VALUES", 130)
    levels = pd.DataFrame({"Actb": 1.0, "Left": 2.0, "Cd3e": 3.0 * (np.arange(90) % 3 == 2)})
    page = show(replace(content, genes=Genes(["Cd3e"], list(levels), lambda names: levels[names].to_numpy())))
    expect(page.locator("#held")).to_have_text("This page holds 2 of 3 genes.")
    page.get_by_label("Colour by gene").fill("cd3E")
    expect(page.locator(".ends span")).to_have_text(["0", "3"])
    assert where(page.pixels(), SCALE[-1])[:, 1].min() > 500
    page.get_by_label("Colour by gene").fill("Left")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Left is not among the genes on this page.")
    page.pick("right")
    expect(page.locator("#apart")).to_contain_text("Cd3e")
    assert set(page.exported().Cd3e) == {"3"}


def test_a_click_shows_the_thumbnail(show, content, tmp_path):
    Image.new("RGB", (300, 200), "red").save(tmp_path / "red.png")
    page = show(
        MapContent(np.array([[-1.0, 0], [0, 0], [1, 0]]), images=[tmp_path / "gone.png", tmp_path / "red.png", None])
    )
    page.click("#map")
    expect(page.locator("#row h2")).to_have_text("Row 2")
    assert (
        len(where(np.asarray(Image.open(io.BytesIO(page.locator("#row img").screenshot())))[..., :3], "red")) > 10_000
    )


def test_fitted_images_keep_their_thumbnails_after_load_and_place(show, own_folders, tmp_path, monkeypatch):
    colours = np.random.default_rng(0).integers(256, size=(40, 3))
    for number, colour in enumerate(colours):
        (folder := tmp_path / ("old" if number else "new")).mkdir(exist_ok=True)
        Image.new("RGB", (8, 8), tuple(colour)).save(folder / f"{number}.png")
    monkeypatch.setattr(images, "_load", lambda *_: lambda batch: np.float32([one.getpixel((0, 0)) for one in batch]))
    (tmp_path / "encoder").mkdir()
    explore(tmp_path / "old", encoder=str(tmp_path / "encoder")).save(tmp_path / "map")
    shutil.rmtree(tmp_path / "old")
    page = show(load(tmp_path / "map").place(tmp_path / "new")._content)
    page.get_by_role("button", name="New rows").click()
    page.locator("#selection tbody button").click()
    widths = page.locator("#row img").evaluate_all(
        "all => Promise.all(all.map(i => i.decode().then(() => i.naturalWidth)))"
    )
    assert widths == [8] * 11


def test_placed_rows_are_told_from_fitted_ones_and_keep_their_colours(show, content):
    new = MapContent(
        np.array([[5.0, 1], [15, 1]]),
        pd.DataFrame({"id": ["n1", "n2"], "kind": ["=1+1", "!unseen"]}),
        pd.DataFrame({"novelty": [0.1, 0.9], "novel": [False, True]}),
        label="kind",
        neighbours=np.array([[4], [5]]),
        fitted=content,
    )
    page = show(new)
    page.mouse.move(*page.dots(content)[1])
    expect(page.locator("#tip")).to_contain_text("Fitted row")
    page.get_by_label("Names").uncheck()
    image, corner = page.pixels(), page.locator("#map").bounding_box()
    near = np.abs(image - (0.85 * np.array(ImageColor.getrgb(PALETTE[2])) + 0.15 * 255)).max(axis=2) < 6
    y, x = np.argwhere(near).mean(axis=0)
    assert where(image, "#1d2430")[:, 1].min() > 400  # the one ring
    page.mouse.click(corner["x"] + x, corner["y"] + y)
    expect(page.locator("#row h2")).to_have_text("New row 1")
    expect(page.locator("#row td.identifier")).to_have_text("t004")
    page.get_by_role("button", name="Novel").first.click()
    assert page.exported()[["id", "origin"]].to_numpy().tolist() == [["n2", "new"]]


def test_a_3d_map_turns_and_is_selected_from_as_it_stands(show, content):
    page = show(replace(content, coordinates=content.coordinates[:, [1, 1, 0]]))
    before = page.place_of("left")[0] - page.place_of("right")[0]
    page.drag((500, 100), (630, 100))
    assert page.place_of("left")[0] - page.place_of("right")[0] < before - 200
    page.lasso("middle")
    rows = page.exported()
    assert (len(rows), set(rows.cluster), "z" in rows) == (30, {"1"}, True)


def test_the_keyboard_moves_opens_selects_and_searches_inside_a_notebook(show, content):
    page = show(content, inline=True)
    frame = page.frame_locator("iframe")
    frame.locator("#map").focus()
    for key in ["+", "+", "ArrowRight", "a"]:
        page.keyboard.press(key)
    expect(frame.locator("#selection h2")).to_contain_text("30 rows")
    page.keyboard.press("Enter")
    expect(frame.locator("#row .fields")).to_contain_text("=1+1")
    page.keyboard.press("Escape")
    expect(frame.locator("#trust")).to_be_visible()
    page.keyboard.type("/t007")
    expect(frame.locator("#row h2")).to_have_text("Row 8")


def test_fingers_tap_and_pinch_at_the_width_of_a_phone(show, content):
    page = show(content, viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    x, y = page.dots(content)[1]
    page.touchscreen.tap(x, y)
    expect(page.locator("#row h2")).to_be_in_viewport()
    device = page.context.new_cdp_session(page.page)
    for kind, reach in [("touchStart", 30), ("touchMove", 50), ("touchMove", 80), ("touchEnd", None)]:
        fingers = [{"x": x + side * reach, "y": y} for side in (-1, 1)] if reach else []
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    expect(page.locator("#map .name")).to_have_text(["part 2", "part 3"])


def test_a_page_says_what_it_leaves_out(show, content, monkeypatch):
    monkeypatch.setattr(module, "MOST_POINTS", 50)
    monkeypatch.setattr(module, "MOST_COLUMNS", 7)
    limits = ["It shows 50 of the 90 rows, drawn at random", "It leaves out the last 3 columns"]
    assert Page(content).limits == limits
    page = show(content)
    expect(page.locator(".warning")).to_have_text([f"{limit}." for limit in limits])
    rows = page.exported()
    assert len(rows) == 50 and list(rows.id) == [f"t{int(row) - 1:03}" for row in rows.row]


def test_the_page_carries_little_code_and_its_licences():
    html = Page(MapContent(np.zeros((2, 2)))).html
    assert len(html) < 300_000
    assert all(f"\n{package} " in html for package in ("preact", "d3-zoom", "fflate"))
