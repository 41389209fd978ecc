import numpy as np
import pytest

from autodv_exp.plots import static
from autodv_exp.plots.colours import GREY, classes

Z = np.random.default_rng(0).normal(size=(200, 2)) * [10, 1]


def test_forty_classes_have_their_own_colours_and_a_legend_clear_of_the_map():
    figure = static.picture(Z, [f"type{i % 40}" for i in range(200)], "kind")
    figure.draw_without_rendering()
    ax, legend = figure.axes[0], figure.legends[0]
    assert [text.get_text() for text in legend.get_texts()] == [f"type{i}" for i in range(40)]
    assert len(np.unique(ax.collections[0].get_facecolors(), axis=0)) == 40
    assert not legend.get_window_extent().overlaps(ax.get_window_extent())
    unit = ax.transData.transform((1, 1)) - ax.transData.transform((0, 0))
    assert unit[0] == pytest.approx(unit[1])


def test_small_classes_beyond_forty_and_missing_labels_are_grey():
    codes, names, colours = classes([None, "rare", "rarer", *[f"c{i}" for i in range(40)] * 2])
    assert [names[code] for code in codes[:4]] == ["(no label)", "(2 others)", "(2 others)", "c0"]
    assert colours[-2:] == [GREY, GREY]


def test_a_quantity_gets_a_colour_scale_and_numbered_classes_a_legend():
    assert len(static.picture(Z, Z[:, 0], "age").axes) == 2
    assert len(static.picture(Z, np.arange(200) % 3, "class").legends) == 1


@pytest.mark.parametrize(
    ("name", "start", "dims"), [("m.png", b"\x89PNG", 3), ("m.svg", b"<?xml", 2), ("m.pdf", b"%PDF", 2)]
)
def test_labels_that_look_like_markup_are_drawn_as_text(tmp_path, name, start, dims):
    points = np.column_stack([Z, Z[:, 0]])[:, :dims]
    static.save(
        static.picture(points, ["$x^$", "_a", "</svg>", None] * 50, r"$\nope$", points + 1), tmp_path / name, dpi=50
    )
    assert (tmp_path / name).read_bytes().startswith(start)
