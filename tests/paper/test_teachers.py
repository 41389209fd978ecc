from dataclasses import replace

import numpy as np
import pytest

from autodv_exp.metrics.clustering import nmi
from autodv_exp.paper import teachers
from autodv_exp.paper.teachers import Teacher

QUICK = Teacher(trials=4, tsne_iterations=150, umap_epochs=30, compatibility_layout=False)


@pytest.mark.parametrize(("method", "largest"), [("tsne", 20), ("umap", 60)])
def test_the_search_keeps_its_best_trial_and_finds_neighbours_once(blobs, monkeypatch, method, largest):
    searches, real = [], teachers.NearestNeighbors
    monkeypatch.setattr(teachers, "NearestNeighbors", lambda **settings: searches.append(1) or real(**settings))
    X, labels = blobs(61)
    teacher = replace(QUICK, method=method)
    lesson = teacher.teach(X, labels)
    settings, scores = zip(*lesson.trials, strict=True)
    assert len(searches) == 1
    assert len(set(settings)) == 4
    assert 2 <= min(settings) <= max(settings) <= largest
    assert lesson.nmi == max(scores) == nmi(lesson.Z, labels) > 0.9
    np.testing.assert_array_equal(teacher.teach(X, labels).Z, lesson.Z)


@pytest.mark.parametrize("method", ["tsne", "umap", "pca"])
def test_fixed_teachers_need_no_labels(blobs, method):
    X, labels = blobs()
    lesson = replace(QUICK, method=method, trials=0, setting=10, n_components=3).teach(X)
    assert lesson.Z.shape == (len(X), 3)
    assert (lesson.nmi, lesson.setting) == (None, None if method == "pca" else 10)
    assert nmi(lesson.Z, labels) > 0.9


@pytest.mark.parametrize("labels", [None, np.zeros(61, int)])
def test_a_search_without_classes_names_the_way_out(blobs, labels):
    with pytest.raises(ValueError, match=r"data\.teacher\.trials"):
        QUICK.teach(blobs(61)[0], labels)


def test_the_recipe_holds_only_what_shapes_the_map():
    umap = replace(QUICK, method="umap")
    assert replace(umap, compatibility_layout=True).recipe() != umap.recipe()
    assert replace(umap, trials=5).recipe() != umap.recipe()
    assert replace(umap, tsne_iterations=1, min_nmi=0.5).recipe() == umap.recipe()
    assert "umap-learn" in umap.recipe()
