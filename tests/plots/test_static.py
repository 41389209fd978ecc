from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from autodv_exp import explore
from autodv_exp.plots import static
from autodv_exp.plots.content import Genes, MapContent
from autodv_exp.plots.names import wrapped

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


def written(ax):
    return [text for text in ax.texts if text.get_text() and text.get_visible()]


def test_each_name_stands_on_its_own_cluster_or_has_a_line_to_it_also_after_the_axes_shrink(crowded, misplaced):
    ax = Figure(figsize=(9, 9)).subplots()
    for inches in (9, 6):
        figure = static.picture(crowded, ax=ax) if inches == 9 else ax.figure
        figure.set_size_inches(inches, inches)
        figure.draw_without_rendering()
        boxes = {int(text.get_text().split()[-1]): text.get_window_extent().get_points() for text in written(ax)}
        arrows = [text for text in ax.texts if text.arrow_patch and text.get_visible()]
        lines = [ax.transData.transform(a.xy) + np.outer([figure.dpi / 72, 0], a.get_position()) for a in arrows]
        assert len(boxes) >= 12 and 0 < len(lines) < len(boxes)
        assert not misplaced(boxes, lines, ax.transData.transform(crowded.coordinates))


def test_a_level_brings_its_own_names_and_they_can_be_left_out(content):
    assert {text.get_text() for text in written(static.picture(content, "fine").axes[0])} == {
        f"part {number}" for number in range(6)
    }
    bare = static.picture(content, "cluster", names=False)
    assert not written(bare.axes[0]) and list(legend(bare)) == ["left", "middle", "<i>right</i>"]


def test_a_long_column_breaks_at_an_underscore():
    assert wrapped("high PURCHASES_INSTALLMENTS_FREQUENCY", 26, 3) == "high PURCHASES_\nINSTALLMENTS_FREQUENCY"


def test_a_name_that_is_too_long_loses_whole_terms():
    assert (
        wrapped("high income, high basket, low number of visits to the shop", 26, 2) == "high income, high basket,\n…"
    )


def test_a_long_name_keeps_its_end(content):
    question = "Which of the following films have you seen? Please select all of those that apply to you"
    names = content.clusters["cluster"].assign(name=[f"{question}: Episode {number}" for number in "ABC"])
    content = replace(content, clusters={"cluster": names})
    assert {text.get_text()[-1] for text in written(static.picture(content).axes[0])} == set("ABC")
    assert [name[-1] for name in legend(static.picture(content, "cluster", names=False))] == list("ABC")


def test_panels_and_their_keys_lie_apart_inside_the_figure(content):
    figure = static.picture(content, ["kind", "weight", "band", "day"], title="$All$", names=False)
    figure.draw_without_rendering()
    boxes = [ax.get_tightbbox() for ax in figure.axes]
    assert [ax.get_title() for ax in figure.axes] == ["kind", "weight", "band", "day"]
    assert figure.get_suptitle() == "$All$"
    assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_an_atlas_draws_in_the_given_axes_with_titles_and_limits(blobs):
    atlas = explore(pd.DataFrame(blobs()[0]).add_prefix("m"))
    figure = Figure(layout="constrained")
    axes = figure.subplots(1, 3)
    assert atlas.plot(color=["m0", "m1"], ax=axes[:2], title=["a", "b"], vmin=-1, vmax=2) is figure
    assert [ax.get_title() for ax in axes] == ["a", "b", ""] and not axes[2].has_data()
    assert bar(figure, 0).get_ylim() == bar(figure, 1).get_ylim() == (-1, 2)
    with pytest.raises(ValueError, match="colour and color"):
        atlas.plot(colour="m0", color="m1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colour": "kind", "vmax": 3}, "kind has none"),
        ({"colour": "weight", "vmin": 1000}, "vmin must lie below vmax"),
        ({"colour": "weight", "vmin": "low"}, "vmin and vmax must be numbers"),
        ({"colour": ["kind", "band"], "ax": Figure().subplots()}, "as many axes as colours"),
        ({"colour": ["kind", "band"], "title": ["one"]}, "as many titles as colours"),
        ({"colour": []}, "empty"),
        ({"ax": Figure().add_subplot(projection="3d")}, "projection=None"),
    ],
)
def test_options_that_do_not_fit_are_refused(content, options, message):
    with pytest.raises(ValueError, match=message):
        static.picture(content, **options)
