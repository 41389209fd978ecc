from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from autodv_exp.plots import static
from autodv_exp.plots.content import Genes, MapContent

Z = np.random.default_rng(0).normal(size=(200, 2)) * [10, 1]


def labelled(labels, points=Z, name="kind"):
    return MapContent(points, pd.DataFrame({name: labels}), label=name)


def legend(figure):
    key = figure.axes[0].get_legend()
    entries = zip(key.get_texts(), key.legend_handles, strict=True)
    return {text.get_text(): handle.get_color() for text, handle in entries}


def bar(figure, panel=0):
    return figure.axes[panel].child_axes[0]


def test_77_classes_have_their_own_colours_and_a_legend_clear_of_the_map():
    figure = static.picture(labelled([f"type{i % 77}" for i in range(200)]))
    ax = figure.axes[0]
    assert list(legend(figure)) == [f"type{i}" for i in range(77)]
    assert len(np.unique(ax.collections[0].get_facecolors(), axis=0)) == 77
    assert not ax.get_legend().get_window_extent().overlaps(ax.get_window_extent())
    unit = ax.transData.transform((1, 1)) - ax.transData.transform((0, 0))
    assert unit[0] == pytest.approx(unit[1])


def test_a_class_keeps_its_colour_when_rows_are_placed():
    fitted = labelled(["b", "c", "d", "e"] * 50)
    before = legend(static.picture(fitted))
    placed = static.picture(replace(labelled(["a", "e"], Z[:2], "truth"), fitted=fitted))
    assert before.items() < legend(placed).items() and len(set(legend(placed).values())) == 5
    predicted = MapContent(Z[:1], results=pd.DataFrame({"predicted_label": ["e"]}), fitted=fitted)
    assert legend(static.picture(predicted)) == before


@pytest.mark.parametrize("dims", [2, 3])
def test_crowded_names_do_not_overlap(dims):
    clusters = pd.DataFrame({"cluster": range(8), "name": [f"name of cluster {i}" for i in range(8)]})
    content = MapContent(
        Z[:, [0, 1, 1][:dims]], results=pd.DataFrame({"c": np.arange(200) % 8}), clusters={"c": clusters}
    )
    figure = static.picture(content)
    figure.draw_without_rendering()
    names = [text for text in figure.axes[0].texts if text.get_text()]
    assert {text.get_text() for text in names} == set(clusters.name)
    assert not any(a.get_window_extent().overlaps(b.get_window_extent()) for a, b in combinations(names, 2))


def test_a_quantity_or_a_gene_gets_a_scale_whose_numbers_are_written_out(content):
    figure = static.picture(content, "Serial")
    figure.draw_without_rendering()
    assert "100005" in [text.get_text() for text in bar(figure).get_yticklabels()]
    gene = replace(content, genes=Genes([], ["Actb"], lambda names: np.arange(90.0)[:, None]))
    assert bar(static.picture(gene, "actb")).get_ylim() == (0, 89)
    with pytest.raises(ValueError, match="Did you mean 'Actb'"):
        static.picture(gene, "Actb1")


@pytest.mark.parametrize(
    ("name", "start", "dims"), [("m.png", b"\x89PNG", 3), ("m.svg", b"<?xml", 2), ("m.pdf", b"%PDF", 2)]
)
def test_labels_that_look_like_markup_are_drawn_as_text(tmp_path, name, start, dims):
    points = np.column_stack([Z, Z[:, 0]])[:, :dims]
    content = replace(labelled(["$x^$", "_a", "</svg>", None] * 50, points, r"$\nope$"), fitted=MapContent(points + 1))
    static.save(static.picture(content), tmp_path / name, dpi=50)
    assert (tmp_path / name).read_bytes().startswith(start)
